"""The steps from a lead to its R peaks."""

from collections.abc import Sequence

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes

from ecgsig.arrays import Floats
from ecgsig.checked import checked
from ecgsig.detection.candidates import PeakSettings
from ecgsig.detection.emd import sift
from ecgsig.errors import InputError
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.pieces import pieces
from ecgsig.leads.filters import WORK_HZ
from ecgsig.record import Record
from ecgsig.report.plots.canvas import ACCENT, FAINT, INK, sample_span

PANELS = 4


@checked
def plot_emd(
    record: Record,
    *,
    start_s: float = 0,
    duration_s: float = 4,
    model: ModelLike = None,
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """Draw how empirical mode decomposition (EMD) finds the R peaks.

    The four panels are the first lead in use, one sift, the QRS mode, and the peaks of its envelope. The
    pipeline runs up to the place shown, so a late one in a long recording takes longer.

    Parameters
    ----------
    record, start_s, duration_s
        As for `plot_strip`.
    model
        A model or its file. The shipped one by default.
    axes
        Four axes to draw on. A new figure by default.

    Returns
    -------
    list of matplotlib.axes.Axes
        The four panels.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> len(ecgsig.report.plot_emd(record, start_s=20))
    4
    """
    start, stop = sample_span(record, start_s, duration_s)
    if axes is not None and len(axes) != PANELS:
        raise InputError(f"plot_emd draws on {PANELS} axes, not {len(axes)}")
    model = as_model(model)
    piece = next(piece for piece in pieces(record, model) if start < piece.stop)
    found = piece.analysis.found
    if found is None:
        raise InputError(f"{record.name} has no live lead at {start_s:g} s; choose another start_s")
    if axes is None:
        axes = list(plt.subplots(PANELS, sharex=True, figsize=(10, 7.5), layout="constrained")[1])
    lead_ax, sift_ax, mode_ax, peak_ax = axes

    left_s, right_s = start / record.fs, stop / record.fs
    times_s = piece.offset / record.fs + np.arange(len(found.fused)) / WORK_HZ
    shown = (times_s >= left_s) & (times_s <= right_s)

    def draw(ax: Axes, trace: Floats, colour: str = INK, label: str | None = None) -> None:
        ax.plot(times_s[shown], trace[shown], color=colour, linewidth=1, label=label)

    draw(lead_ax, piece.analysis.leads.signal[0])
    sifted, name = _sifted(found.band[0], model.settings.peaks)
    draw(sift_ax, sifted, FAINT, name)
    draw(sift_ax, sifted - sift(sifted), ACCENT, "mean of its envelopes, to be subtracted")
    draw(mode_ax, found.mode[0])
    draw(peak_ax, found.fused)
    crests = found.positions[shown[found.positions]]
    peak_ax.plot(times_s[crests], found.fused[crests], "o", color=ACCENT, fillstyle="none", label="candidate")
    peaks_s = (piece.analysis.peaks.samples + piece.offset) / record.fs
    peaks_s = peaks_s[(peaks_s >= left_s) & (peaks_s < right_s)]
    for ax in (lead_ax, peak_ax):
        ax.vlines(peaks_s, 0, 1, ACCENT, ":", transform=ax.get_xaxis_transform(), label="R peak")

    titles = ("The lead, cleaned", "One sift", "The mode that holds the QRS", "Its envelope, over the leads")
    for number, (ax, title) in enumerate(zip(axes, titles, strict=True), 1):
        ax.set_title(f"{number}. {title}", loc="left", fontsize="medium")
        ax.set(xlim=(left_s, right_s), yticks=[])
    for ax in (sift_ax, peak_ax):
        ax.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=2,
            frameon=False,
            borderaxespad=0,
            fontsize="small",
        )
    peak_ax.set_xlabel("Time (s)")
    return list(axes)


def _sifted(band: Floats, settings: PeakSettings) -> tuple[Floats, str]:
    """What the first sift is given, and its name. Masking also sifts with the sine inverted."""
    name = "{:g} to {:g} Hz".format(*settings.band_hz)
    if settings.method != "masking":
        return band, name
    mask = settings.mask_amplitude * np.sin(2 * np.pi * settings.mask_hz / WORK_HZ * np.arange(len(band)))
    return band + mask.astype(band.dtype), f"{name}, plus a {settings.mask_hz:g} Hz masking sine"
