"""From a recording to its wave marks, its median beat and its table of measurements."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.atria import FLUTTER
from ecgsig.beats import Beats
from ecgsig.errors import InputError
from ecgsig.findings import FINDINGS, findings_of
from ecgsig.labelling.arguments import ModelLike, as_model, as_record
from ecgsig.labelling.belonging import check_belonging
from ecgsig.labelling.heartbeats import screened
from ecgsig.labelling.pipeline import label
from ecgsig.labelling.time_scale import at_human_pace
from ecgsig.record import Record
from ecgsig.spans import periods
from ecgsig.waves.delineation import mark_beats
from ecgsig.waves.figures import FIGURES, amplitudes_of, figures_of, reasons_of
from ecgsig.waves.marks import MARKS
from ecgsig.waves.median import MedianBeat, median_of
from ecgsig.waves.network import load_network

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("start_s", "stop_s", "beats", "median_beats", "median_label", "unmeasured", *FIGURES, *FINDINGS)
"""Those of `measure` that every record has. Each lead's amplitudes follow."""

LEAST_PERIOD_S = 5.0  # Room for a few whole beats.


def delineate(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    beats: Beats | None = None,
    model: ModelLike = None,
    time_scale: float | None = None,
) -> "pd.DataFrame":
    """Mark the P wave, the QRS complex and the T wave of every beat, from all the leads together.

    Parameters
    ----------
    recording, fs, model, time_scale
        As for `label`. For one lead's own marks, pass only that lead.
    beats
        The recording's beats, if they have been labelled already. They bring their own time scale. Another
        recording's are refused.

    Returns
    -------
    pandas.DataFrame
        A row per beat, indexed by the ``sample`` of its R peak: ``p_onset``, ``p_peak``, ``p_offset``,
        ``qrs_onset``, ``qrs_offset``, ``t_peak`` and ``t_offset``, in fractional samples. NaN where a wave is
        absent, and in unreadable time or ventricular fibrillation.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> marks = ecgsig.delineate(record)
    >>> qt_ms = (marks.t_offset - marks.qrs_onset) * 1000 / record.fs
    """
    import pandas as pd

    record, beats = _with_beats(recording, fs, beats, model, time_scale)
    marks = mark_beats(*_at_human_pace(record, beats), load_network())
    return pd.DataFrame(marks, pd.Index(beats.samples, name="sample"), _mark_columns().copy(), copy=False)


@cache
def _mark_columns() -> "pd.Index":
    """Building this takes a tenth as long as marking a short record."""
    import pandas as pd

    return pd.Index(MARKS)


def median_beat(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    beats: Beats | None = None,
    model: ModelLike = None,
    time_scale: float | None = None,
) -> MedianBeat:
    """Make a clean, typical beat: the aligned median of the commonest shape, in every lead.

    Parameters
    ----------
    recording, fs, beats, model, time_scale
        As for `delineate`.

    Returns
    -------
    MedianBeat
        From 0.5 s before the R peak to 0.7 s after it, with its waves marked.

    Raises
    ------
    InputError
        No beat lies whole in readable time.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> ecgsig.median_beat(record).label
    'N'
    """
    record, beats = _with_beats(recording, fs, beats, model, time_scale)
    if (median := dominant_median(record, beats)) is None:
        raise InputError(f"{record.name} has no whole beat in readable time, so it has no median beat")
    return median


def measure(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    period_s: float | None = None,
    beats: Beats | None = None,
    model: ModelLike = None,
    time_scale: float | None = None,
) -> "pd.DataFrame":
    """The rate, and the intervals, axes and amplitudes of the median beat.

    Parameters
    ----------
    recording, fs, beats, model, time_scale
        As for `delineate`. An array has no unit and no lead names, so it gives no amplitudes or axes.
    period_s
        Give a row for each period of this many seconds, and not one for the whole recording.

    Returns
    -------
    pandas.DataFrame
        The columns of ``ecgsig measure`` from ``start_s`` on, with NaN for what cannot be measured.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> table = ecgsig.measure(record, period_s=100)
    >>> table[["rate_bpm", "pr_ms", "qrs_ms", "qt_ms"]].shape
    (3, 4)
    """
    import pandas as pd

    check_period(period_s)
    return pd.DataFrame(measured_rows(*_with_beats(recording, fs, beats, model, time_scale), period_s))


def check_period(period_s: float | None) -> None:
    if period_s is not None and not (isinstance(period_s, Real) and LEAST_PERIOD_S <= period_s < np.inf):
        raise InputError(f"the period must be at least {LEAST_PERIOD_S:g} seconds, not {period_s!r}")


def measured_rows(record: Record, beats: Beats, period_s: float | None) -> Iterator[dict[str, Any]]:
    """The rows of `measure`."""
    rr_s = beats.rr_s
    for start, stop in periods(record.length, (period_s or np.inf) * record.fs):
        rows = slice(*np.searchsorted(beats.samples, (start, stop)))
        median = dominant_median(record, beats, rows)
        yield {
            "start_s": start / record.fs,
            "stop_s": stop / record.fs,
            "beats": int(rows.stop - rows.start),
            "median_beats": 0 if median is None else median.count,
            "median_label": "" if median is None else median.label,
            "unmeasured": " ".join(reasons_of(median)),
            **figures_of(median, rr_s[rows]),
            **dict.fromkeys(FINDINGS),
            **findings_of(median),
            "flutter": _flutter(beats, rows),
            **amplitudes_of(median, record.leads),
        }


def _flutter(beats: Beats, rows: slice) -> float:
    """Whether most of the beats are in flutter. NaN if the atria were not looked at."""
    if beats.atria is None or not len(atria := beats.atria[rows]):
        return np.nan
    return float(np.mean((atria == FLUTTER) & beats.spans_of("af").holds(beats.samples[rows])) > 0.5)


def dominant_median(record: Record, beats: Beats, rows: slice = slice(None)) -> MedianBeat | None:
    """The median among ``beats[rows]``, or None if there is none."""
    median = median_of(*_at_human_pace(record, beats), load_network(), rows)
    return median and replace(median, fs=record.fs, time_scale=beats.time_scale)


def _at_human_pace(record: Record, beats: Beats) -> tuple[Record, Beats]:
    paced = at_human_pace(record, beats.time_scale)
    return paced, beats if paced is record else replace(beats, fs=paced.fs, time_scale=1.0)


def _with_beats(
    recording: Record | ArrayLike,
    fs: float | None,
    beats: Beats | None,
    model: ModelLike,
    time_scale: float | None,
) -> tuple[Record, Beats]:
    record = screened(as_record(recording, fs), as_model(model), getattr(beats, "time_scale", time_scale))
    if beats is None:
        return record, label(record, model=model, time_scale=time_scale)
    if not isinstance(beats, Beats):
        raise InputError("beats must be a Beats; for your own peaks, pass ecgsig.label(recording, at=peaks)")
    check_belonging(record, beats)
    return record, beats
