"""From the samples of a recording to filtered leads at the working rate."""

from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ, high_pass, to_work_rate, work_length
from ecgsig.leads.running import median
from ecgsig.spans import Spans

DEAD_S = 1.0  # A live lead never holds one value this long; a clipped QRS does so for far less.
_DROPOUT_S = 0.025  # Missing samples up to this long cannot hide a QRS complex, and are bridged.
_BASELINE_HZ = 0.5  # The usual limit for monitoring: removes wander, keeps P and T waves.

SECOND = round(WORK_HZ)
"""In working samples."""


@dataclass(frozen=True)
class Leads:
    """The leads of one piece of a recording, in arbitrary units. There are none if all are dead.

    Attributes
    ----------
    numbers
        Which of the record's leads they are.
    original
        One array of ``length`` samples per lead, at the recording's rate ``fs``, with gaps bridged.
    scales
        What brings each lead back to the record's unit.
    signal
        ``(leads, samples)`` at `WORK_HZ`, without baseline wander or mains hum.
    valid
        ``(leads, samples)`` at `WORK_HZ`, false where a lead is missing or constant.
    """

    numbers: tuple[int, ...]
    original: tuple[Floats, ...]
    scales: tuple[float, ...]
    fs: float
    length: int
    signal: Floats
    valid: Mask

    def __len__(self) -> int:
        return len(self.signal)

    def take(self, rows: list[int]) -> "Leads":
        """Some of the leads, by their rows here."""
        return replace(
            self,
            numbers=tuple(self.numbers[row] for row in rows),
            original=tuple(self.original[row] for row in rows),
            scales=tuple(self.scales[row] for row in rows),
            signal=self.signal[rows],
            valid=self.valid[rows],
        )

    @property
    def live_seconds(self) -> Mask:
        """``(leads, seconds)`` true where a lead is valid for most of a second. The last may be shorter."""
        starts = np.arange(0, self.valid.shape[1], SECOND)
        counts = np.add.reduceat(self.valid.view(np.uint8), starts, axis=1, dtype=np.uint8)
        return counts > np.minimum(self.valid.shape[1] - starts, SECOND) // 2

    @property
    def any_valid(self) -> Mask:
        """``(samples,)`` true where some lead is live."""
        return self.valid[0] if len(self) == 1 else np.any(self.valid, axis=0)


def prepare(samples: Floats, fs: float) -> Leads:
    """Condition the live leads of ``(samples, leads)``, in which NaN marks missing samples."""
    length = work_length(len(samples), fs)
    numbers, originals, scales, valid = [], [], [], []
    for number, column in enumerate(samples.T):
        original, scale, live = _mend(np.require(column, np.float64, ["C", "W"]), fs)
        if np.count_nonzero(live):
            numbers.append(number)
            originals.append(original)
            scales.append(scale)
            valid.append(live)
    signal = [high_pass(to_work_rate(original, fs), _BASELINE_HZ) for original in originals]
    return Leads(
        numbers=tuple(numbers),
        original=tuple(originals),
        scales=tuple(scales),
        fs=fs,
        length=len(samples),
        signal=np.array(signal, np.float32).reshape(len(numbers), length),
        valid=np.array(valid, bool).reshape(len(numbers), length),
    )


def _mend(column: Floats, fs: float) -> tuple[Floats, float, Mask]:
    """A lead centred, scaled and with a line across each dead stretch; its scale; and where it is live."""
    live = np.ones(work_length(len(column), fs), bool)
    dead = np.zeros(len(column), bool)
    _mark_dead(column, min(round(DEAD_S * fs), len(column)), dead)
    gaps = Spans.from_mask("dead", dead).bounds if dead.any() else np.empty((0, 2), np.int64)
    some = (column[~dead] if len(gaps) else column)[:: 1 + len(column) // 2000]
    if not len(some):
        return np.zeros(0, np.float32), 1.0, ~live
    centre = median(some)[0]
    scale = median(np.abs(some - centre))[0] or np.abs(some - centre).max() or 1.0
    mended = np.empty(len(column), np.float32)
    _rescale(column, float(centre), 1 / scale, mended)
    if len(gaps):
        edges = np.unique(np.clip(gaps + np.array([-1, 0]), 0, len(column) - 1))
        edges = edges[~dead[edges]]
        mended[dead] = np.interp(np.flatnonzero(dead), edges, mended[edges])
        for start, stop in gaps[gaps[:, 1] - gaps[:, 0] > _DROPOUT_S * fs] * (WORK_HZ / fs):
            live[int(start) : int(np.ceil(stop))] = False
    return mended, float(scale), live


@kernel
def _mark_dead(column: Floats, least: int, dead: Mask) -> None:
    """Mark what is not finite, and every run of at least ``least`` equal samples."""
    for i in range(len(column)):
        dead[i] = not np.isfinite(column[i])
    stop = 0
    for probe in range(0, len(column), least):  # Any run that long holds one of these.
        if probe >= stop:
            start, stop = probe, probe + 1
            while start > 0 and column[start - 1] == column[probe]:
                start -= 1
            while stop < len(column) and column[stop] == column[probe]:
                stop += 1
            if stop - start >= least:
                for i in range(start, stop):
                    dead[i] = True


@kernel
def _rescale(column: Floats, centre: float, gain: float, out: Floats) -> None:
    for i in range(len(column)):
        # The limit keeps one absurd sample from overflowing the squares taken later.
        out[i] = min(max((column[i] - centre) * gain, -1e6), 1e6)
