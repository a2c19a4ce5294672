"""A stretch of signal with its reference beats: what training learns from."""

from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Floats, Labels, Mask, Positions

UNKNOWN = -1
"""The target of a row that teaches nothing."""


@dataclass(frozen=True)
class Strip:
    """Samples and the truth about them.

    Attributes
    ----------
    samples
        ``(samples, leads)`` at ``fs``.
    positions, labels
        The reference beats.
    in_af
        Per beat: 1 in atrial fibrillation or flutter, 0 outside, or `UNKNOWN`.
    unmarked
        Per sample: true where beats may have gone unannotated, as in ventricular fibrillation.
    """

    samples: Floats
    fs: float
    positions: Positions
    labels: Labels
    in_af: Positions
    unmarked: Mask

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.fs

    def keeping(self, beats: Mask) -> "Strip":
        return replace(
            self, positions=self.positions[beats], labels=self.labels[beats], in_af=self.in_af[beats]
        )

    def excerpt(self, start: int, stop: int) -> "Strip":
        part = self.keeping((self.positions >= start) & (self.positions < stop))
        return replace(
            part,
            samples=self.samples[start:stop],
            positions=part.positions - start,
            unmarked=self.unmarked[start:stop],
        )

    def qrs_size(self) -> Floats:
        """``(leads,)`` median peak-to-peak amplitude of the QRS complexes."""
        reach = np.arange(-round(0.06 * self.fs), round(0.06 * self.fs) + 1)
        some = self.positions[:: 1 + len(self.positions) // 200]
        around = np.nan_to_num(self.samples[np.clip(some[:, None] + reach, 0, len(self.samples) - 1)])
        return np.median(np.ptp(around, axis=1), axis=0)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
