"""A stretch of signal with what is known of it: what training learns from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ecgsig.arrays import Floats, Labels, Mask, Positions
from ecgsig.spans import Span, Spans

GIVEN = "given"
"""The kind of example whose beats are given, with some left out, in place of being detected."""

_QRS_REACH_S = 0.06
_ENOUGH_BEATS = 200


@dataclass(frozen=True)
class Truth:
    """What is known of a strip, in its samples.

    Attributes
    ----------
    positions, labels
        The reference beats. A label lists the classes that its beat may have, usually one.
    marked
        The time in which every beat is among them.
    rhythms
        Of the kinds in `ecgsig.training.rhythm_labels.RHYTHMS`.
    faults
        For each lead, if any has some: spans of the kinds in ``FAULTS`` there.
    """

    positions: Positions = field(default_factory=lambda: np.empty(0, np.int64))
    labels: Labels = field(default_factory=lambda: np.empty(0, "U1"))
    marked: Spans = field(default_factory=Spans)
    rhythms: Spans = field(default_factory=Spans)
    faults: tuple[Spans, ...] = ()

    @property
    def in_af(self) -> Mask:
        return self.rhythms.of_kind("af").holds(self.positions)

    def keeping(self, beats: Mask) -> "Truth":
        return replace(self, positions=self.positions[beats], labels=self.labels[beats])

    def with_faults(self, faults: Iterable[Iterable[Span]]) -> "Truth":
        return replace(self, faults=tuple(map(Spans, faults)))

    def excerpt(self, start: int, stop: int) -> "Truth":
        part = self.keeping((self.positions >= start) & (self.positions < stop))
        marked, rhythms, *faults = (
            spans.crop(start, stop).shift(-start) for spans in (self.marked, self.rhythms, *self.faults)
        )
        return Truth(part.positions - start, part.labels, marked, rhythms, tuple(faults))


@dataclass(frozen=True)
class Strip:
    """``(samples, leads)`` at ``fs``, and the truth about them."""

    samples: Floats
    fs: float
    truth: Truth

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.fs

    def excerpt(self, start: int, stop: int) -> "Strip":
        return Strip(self.samples[start:stop], self.fs, self.truth.excerpt(start, stop))

    def qrs_size(self, lag_s: float = 0.0) -> Floats:
        """``(leads,)`` median peak-to-peak amplitude of the QRS complexes, or what lies that much later."""
        reach = np.arange(-round(_QRS_REACH_S * self.fs), round(_QRS_REACH_S * self.fs) + 1)
        some = self.truth.positions[:: 1 + len(self.truth.positions) // _ENOUGH_BEATS] + round(
            lag_s * self.fs
        )
        around = np.nan_to_num(self.samples[np.clip(some[:, None] + reach, 0, len(self.samples) - 1)])
        return np.median(np.ptp(around, axis=1), axis=0)


@dataclass(frozen=True)
class Example:
    """A strip, what was done to it (``real``, ``noise``, a rhythm's name), and the weight of its rows."""

    kind: str
    weight: float
    strip: Strip


def without_ecg(samples: Floats, fs: float) -> Strip:
    """``(samples, leads)`` that hold no heartbeat."""
    whole = Spans.from_bounds("marked", [0, len(samples)])
    return Strip(samples, fs, Truth(marked=whole).with_faults([whole.renamed("off")] * samples.shape[1]))


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
