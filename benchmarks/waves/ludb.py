"""The records of the Lobachevsky University Database, their marks and their folds."""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import ecgsig
from benchmarks.databases import DATA
from ecgsig.arrays import Floats, Ints
from ecgsig.waves.marks import MARKS, P_WAVE, QRS, T_WAVE

NUMBERS = tuple(number for number in range(1, 201) if number % 5 < 3)
"""The 120 records that are used. Each is of another patient."""
LEADS = ("i", "ii", "iii", "avr", "avl", "avf", "v1", "v2", "v3", "v4", "v5", "v6")
FS = 500
FOLDS = 5
NETWORKS = Path("build", "waves")
SAME_BEAT = 0.15 * FS


@dataclass(frozen=True)
class Reference:
    """One lead's marks in samples, with NaN for a boundary that is not marked.

    ``waves`` has the onset, peak and offset of each wave, under ``p``, ``N`` and ``t``.
    """

    waves: dict[str, Floats]

    @property
    def span(self) -> tuple[float, float]:
        """From the first mark to the last. Beats outside it are not marked."""
        marks = np.concatenate(list(self.waves.values()))
        return np.nanmin(marks), np.nanmax(marks)

    def events(self) -> list[Floats]:
        """Every marked time of each of `MARKS`, whether or not its wave belongs to a beat."""
        p, qrs, t = (self.waves[symbol].T for symbol in "pNt")
        return [times[~np.isnan(times)] for times in (*p, qrs[0], qrs[2], *t[1:])]

    def beats(self) -> Floats:
        """``(beats, marks)``. A beat has the last P wave before it, and the first T wave after it."""
        p, qrs, t = (self.waves[symbol] for symbol in "pNt")
        marks = np.full((len(qrs), len(MARKS)), np.nan)
        marks[:, QRS] = qrs[:, ::2]
        peaks = np.r_[-np.inf, qrs[:, 1], np.inf]
        for row, before, peak, after in zip(marks, peaks, peaks[1:], peaks[2:], strict=False):
            if len(own := p[(p[:, 1] > max(before, peak - 0.45 * FS)) & (p[:, 1] < peak)]):
                row[P_WAVE] = own[-1]
            if len(own := t[(t[:, 1] > peak) & (t[:, 1] < min(after, peak + 0.7 * FS))]):
                row[T_WAVE] = own[0, 1:]
        return marks

    def rows_at(self, peaks: Ints) -> Ints:
        """The row of `beats` at each peak, or -1."""
        apart = np.abs(peaks[:, None] - self.waves["N"][:, 1])
        return np.where(apart.min(axis=1) <= SAME_BEAT, apart.argmin(axis=1), -1)


def fold_of(number: int) -> int:
    return NUMBERS.index(number) % FOLDS


def network_path(folder: Path, fold: int) -> Path:
    return folder / f"fold-{fold}.npz"


def path_of(number: int) -> Path:
    for folder in ("ludb-waves", "ludb/data", "ludb"):
        if (DATA / folder / f"{number}.ii").exists():
            return DATA / folder / str(number)
    sys.exit(f"{DATA / 'ludb'} lacks record {number}; run 'ecgsig fetch ludb', or set ECGSIG_DATA")


@cache
def signals(number: int) -> Floats:
    """``(samples, leads)`` in the order of `LEADS`."""
    return ecgsig.read(path_of(number), lead=LEADS).read()


@cache
def reference(number: int, lead: str) -> Reference:
    annotations = ecgsig.io.read_annotations(path_of(number), lead)
    symbols, samples = ["", *annotations.symbols, ""], np.r_[0, annotations.samples, 0]
    waves: dict[str, list[tuple[float, float, float]]] = {"p": [], "N": [], "t": []}
    for i, symbol in enumerate(symbols):
        if symbol in waves:
            onset = samples[i - 1] if symbols[i - 1] == "(" else np.nan
            waves[symbol].append((onset, samples[i], samples[i + 1] if symbols[i + 1] == ")" else np.nan))
    return Reference({symbol: np.array(found, float).reshape(-1, 3) for symbol, found in waves.items()})


def joint_reference(number: int) -> Reference:
    """Each wave of lead II, from its second earliest onset in any lead to its second latest offset.

    The very first and last of twelve marks would measure their scatter more than the wave.
    """
    joint = {}
    for symbol, own in reference(number, "ii").waves.items():
        every = np.concatenate([reference(number, lead).waves[symbol] for lead in LEADS])
        joint[symbol] = own.copy()
        for wave in joint[symbol]:
            onsets, _, offsets = every[np.abs(every[:, 1] - wave[1]) <= SAME_BEAT].T
            wave[0], wave[2] = np.sort(onsets)[:2][-1], -np.sort(-offsets)[:2][-1]
    return Reference(joint)
