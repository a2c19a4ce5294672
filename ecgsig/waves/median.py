"""The median of a recording's dominant beats, in every lead."""

import math
from dataclasses import dataclass, field

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import OBSCURED, Beats
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import prepare
from ecgsig.record import Record
from ecgsig.waves.consensus import agree
from ecgsig.waves.delineation import MARGIN_S, MOST_VALUES, kinds_of, neighbours_of
from ecgsig.waves.legibility import legible_leads
from ecgsig.waves.marks import AFTER_S, BEFORE_S, FINE_TIMES_S, MARKS, P_ONSET, P_WAVE, QRS_ONSET, T_PEAK
from ecgsig.waves.network import Network
from ecgsig.waves.shapes import add_windows, curved, find_shapes

MOST_BEATS = 240  # The median of more is no cleaner to the eye.
RUN = 8  # A long recording gives runs of this many beats, spread evenly.
LEAST_NORMAL = (
    0.2  # Normal beats are the dominant ones if they are this share: in bigeminy they may be fewer.
)
LEAST_STEADY = 4
_LEVEL_S = (-0.1, -0.06)  # From the peak: about the PR segment, and two cycles of mains hum.
_ZERO_S = 0.02  # Just before the QRS onset.
INTERVALS = {
    "p": ("p_onset", "p_offset"),
    "pr": ("p_onset", "qrs_onset"),
    "qrs": ("qrs_onset", "qrs_offset"),
    "qt": ("qrs_onset", "t_offset"),
}


@dataclass(frozen=True, eq=False, repr=False)
class MedianBeat:
    """The aligned median of the commonest shape of beat.

    Attributes
    ----------
    signal
        ``(samples, leads)`` in the record's units, and 0 just before the QRS onset. A dead lead is NaN.
    fs, leads, units
        Those of the record.
    peak
        The row of ``signal`` at the R peak.
    marks
        Where among the rows each mark of `ecgsig.delineate` lies, from all leads together. NaN for a wave
        that is absent, or whose far end cannot be placed.
    count, label
        How many beats it is the median of, and their class.
    time_scale
        That of the beats.
    rr
        The median of the intervals before its beats, in samples. NaN if none is known.
    spreads
        The standard deviation of each mark in samples, also of one that was too unsure to be kept.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> median = ecgsig.median_beat(record)
    >>> median.leads, list(median.intervals_ms)
    (('MLII',), ['p', 'pr', 'qrs', 'qt'])
    """

    signal: Floats
    fs: float
    leads: tuple[str, ...]
    units: tuple[str, ...]
    peak: int
    marks: dict[str, float]
    count: int
    label: str
    time_scale: float = 1.0
    rr: float = np.nan
    spreads: dict[str, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<MedianBeat of {self.count} {self.label} beats in {', '.join(self.leads)} at {self.fs:g} Hz>"

    @property
    def times_s(self) -> Floats:
        """Of each row of ``signal``, from the R peak."""
        return (np.arange(len(self.signal)) - self.peak) / self.fs

    @property
    def intervals_ms(self) -> dict[str, float]:
        """The durations ``p``, ``pr``, ``qrs`` and ``qt``."""
        return {name: 1000 * (self.marks[b] - self.marks[a]) / self.fs for name, (a, b) in INTERVALS.items()}

    @property
    def spreads_ms(self) -> dict[str, float]:
        """The standard deviation of each of `intervals_ms`, from those of its two ends."""
        ends = {name: [self.spreads.get(x, np.nan) for x in pair] for name, pair in INTERVALS.items()}
        return {name: 1000 * math.hypot(*pair) / self.fs for name, pair in ends.items()}


def median_of(record: Record, beats: Beats, network: Network, rows: slice = slice(None)) -> MedianBeat | None:
    """The median among ``beats[rows]``, or None if none of them can be seen whole."""
    before, after = round(BEFORE_S * record.fs), round(AFTER_S * record.fs)
    first, stop, _ = rows.indices(len(beats))
    beats, skipped = beats[max(first - 1, 0) : stop + 1], min(first, 1)  # Their neighbours too.
    chosen = _candidates(beats, np.arange(stop - first) + skipped, before, after)
    if not len(chosen):
        return None
    chosen = _spread(chosen, MOST_VALUES // ((before + after) * len(record.leads)))
    samples, peaks = _read_around(record, beats.samples[chosen])
    leads = prepare(samples, record.fs)
    if not len(leads):
        return None
    kinds, p_unlikely = kinds_of(beats[chosen])
    shapes = find_shapes(leads, peaks, kinds)
    seen = shapes.weights.any(axis=0)
    if not seen.any():
        return None
    members = _commonest(shapes.shape, np.asarray(seen))

    signal = np.full((before + after, len(record.leads)), np.nan)
    live = np.zeros(len(record.leads), bool)
    for number, shows in zip(leads.numbers, shapes.weights > 0, strict=True):
        # A lead that was recorded at another time has beats that do not line up, so it is not marked.
        live[number] = (shows & members).any()
        own = shows & members if live[number] or not shows.any() else _commonest(shapes.shape, shows)
        signal[:, number] = _median(
            samples[:, number], shapes.centres_s[own] * record.fs, before, after, record.fs
        )
    live[list(leads.numbers)] &= legible_leads(shapes)[0][:, shapes.shape[members][0]]
    live &= np.isfinite(signal).all(axis=0)
    if not live.any():
        return None
    neighbours_s = _middle(neighbours_of(beats)[chosen[members]])
    marks_s, spreads_s = _mark(signal[:, live], record.fs, neighbours_s, p_unlikely[members][0], network)
    marks = np.clip(before + marks_s * record.fs, 0, len(signal) - 1)
    onset = round(marks[QRS_ONSET])
    signal -= signal[max(onset - round(_ZERO_S * record.fs), 0) : onset + 1].mean(axis=0)
    named, label = dict(zip(MARKS, marks.tolist(), strict=True)), str(beats.labels[chosen[0]])
    rr = _middle(beats.rr_s[chosen[members], None])[0] * record.fs
    spreads = dict(zip(MARKS, (spreads_s * record.fs).tolist(), strict=True))
    return MedianBeat(
        signal,
        record.fs,
        record.leads,
        record.units,
        before,
        named,
        int(members.sum()),
        label,
        rr=rr,
        spreads=spreads,
    )


def _commonest(shape: Ints, among: Mask) -> Mask:
    return among & (shape == np.bincount(shape[among]).argmax())


def _candidates(beats: Beats, rows: Ints, before: int, after: int) -> Ints:
    """Those of the dominant class whose windows lie in readable time.

    A beat after an ectopic one, or in atrial fibrillation, has an odd interval and T wave. It is a last
    resort.
    """
    starts, stops = beats.samples[rows] - before, beats.samples[rows] + after
    rows = rows[(starts >= 0) & (stops <= beats.length) & ~beats.spans_of(*OBSCURED).holds(starts, stops)]
    if not len(rows):
        return rows
    labels = beats.labels[rows]
    classes, counts = np.unique(labels, return_counts=True)
    rows = rows[labels == ("N" if np.mean(labels == "N") >= LEAST_NORMAL else classes[counts.argmax()])]
    steady = (beats.labels[rows - 1] == beats.labels[rows]) & ~np.isnan(beats.rr_s[rows])
    for preferred in (steady & ~beats.spans_of("af").holds(beats.samples[rows]), steady):
        if preferred.sum() >= max(LEAST_STEADY, LEAST_NORMAL * len(rows)):
            return rows[preferred]
    return rows


def _spread(rows: Ints, most: int) -> Ints:
    runs = max(min(most, MOST_BEATS) // RUN, 1)
    if len(rows) <= runs * RUN:
        return rows
    return rows[(np.linspace(0, len(rows) - RUN, runs).astype(int)[:, None] + np.arange(RUN)).ravel()]


def _read_around(record: Record, peaks: Ints) -> tuple[Floats, Ints]:
    """The stretches that hold the peaks, end to end, and the peaks' positions in them."""
    margin, parts, positions, length = round(MARGIN_S * record.fs), [], [], 0
    for run in np.split(peaks, np.flatnonzero(np.diff(peaks) > 2 * margin) + 1):
        start = max(run[0] - margin, 0)
        positions.append(run - start + length)
        parts.append(record.read(start, run[-1] + margin))
        length += len(parts[-1])
    return np.concatenate(parts), np.concatenate(positions)


def _median(lead: Floats, centres: Floats, before: int, after: int, fs: float) -> Floats:
    """The median of the windows, less a baseline drawn through the same moment of every beat.

    A filter would bend the ST segment, and this does not.
    """
    at = centres[:, None] + np.arange(-before, after)
    windows = _at(np.ascontiguousarray(lead), at)
    windows[np.isinf(windows)] = np.nan
    level = slice(*(before + round(time_s * fs) for time_s in _LEVEL_S))
    levels = windows[:, level].mean(axis=1)
    if (known := ~np.isnan(levels)).any():
        knots, levels = at[known, level].mean(axis=1), levels[known]
        near = np.abs(np.diff(knots)) < 2 * MARGIN_S * fs  # Other neighbours may lie in another stretch.
        windows = windows[known] - levels[:, None]
        slopes = np.where(near, np.diff(levels) / np.maximum(np.diff(knots), 1), 0)
        since = at[known] - knots[:, None]
        windows -= since * np.where(since < 0, np.r_[0, slopes][:, None], np.r_[slopes, 0][:, None])
    return _middle(windows)


@kernel
def _at(lead: Floats, positions: Floats) -> Floats:
    """Between the samples. Lined up to whole ones at 100 Hz, the beats would blur their median by 10 ms."""
    values = np.empty(positions.shape)
    for beat in range(len(positions)):
        for i in range(positions.shape[1]):
            values[beat, i] = curved(lead, positions[beat, i])
    return values


def _middle(rows: Floats) -> Floats:
    """The median of the known values in each column; `numpy.nanmedian` is slow, and warns of empty ones."""
    if not len(rows):
        return np.full(rows.shape[1], np.nan)
    ordered, known = np.sort(rows, axis=0), np.count_nonzero(~np.isnan(rows), axis=0)
    columns = np.arange(rows.shape[1])
    return (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2


def _mark(
    signal: Floats, fs: float, neighbours_s: Floats, p_unlikely: bool, network: Network
) -> tuple[Floats, Floats]:
    """The marks in seconds from the peak, and their spreads."""
    fine = np.zeros((signal.shape[1], 1, len(FINE_TIMES_S)), np.float32)
    start_s = np.array([round(BEFORE_S * fs) / fs - BEFORE_S])
    for lead, out in zip(signal.T, fine, strict=True):
        scaled = (lead / (np.ptp(lead) or 1)).astype(np.float32)
        add_windows(scaled, fs, start_s, np.ones(1), np.zeros(1, np.int64), out)
    reading = network.read(fine, neighbours_s[None])
    marks_s, spreads_s = (x[0] for x in agree(reading, np.ones((len(fine), 1), bool), np.array([p_unlikely])))
    if marks_s[P_ONSET] <= marks_s[T_PEAK] + neighbours_s[0]:  # That is the T wave of the beat before.
        marks_s[P_WAVE] = spreads_s[P_WAVE] = np.nan
    return marks_s, spreads_s
