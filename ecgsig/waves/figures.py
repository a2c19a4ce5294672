"""Intervals, axes and amplitudes of a median beat."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.io.kinds import standard_name
from ecgsig.io.units import MILLIVOLTS
from ecgsig.waves.median import INTERVALS, MedianBeat

FIGURES = (
    *("rate_bpm", "p_ms", "pr_ms", "qrs_ms", "qt_ms", "qtc_bazett_ms", "qtc_fridericia_ms"),
    *("p_axis_deg", "qrs_axis_deg", "t_axis_deg"),
    *("rr_ms", *(f"{name}_spread_ms" for name in INTERVALS)),
)
AMPLITUDES = ("p", "q", "r", "s", "st", "t")
ST_AFTER_S = 0.06  # From the QRS offset.
LEAST_DEFLECTION_MV = 0.02  # Less is not counted as a Q, R or S wave.

# What each limb lead sees of the heart's vector: its leftward part, and its downward part.
_I, _II = np.array([1, 0]), np.array([1, np.sqrt(3)]) / 2
_LIMBS = {
    "i": _I,
    "ii": _II,
    "iii": _II - _I,
    "avr": -(_I + _II) / 2,
    "minus_avr": (_I + _II) / 2,
    "avl": _I - _II / 2,
    "avf": _II - _I / 2,
}


def figures_of(median: MedianBeat | None, intervals_s: Floats) -> dict[str, float]:
    """The `FIGURES`, given the RR intervals. NaN where one cannot be measured."""
    known_s = intervals_s[intervals_s > 0]
    figures = dict.fromkeys(FIGURES, np.nan) | {"rate_bpm": 60 / known_s.mean() if len(known_s) else np.nan}
    if median is not None:
        figures["rr_ms"] = 1000 * median.rr / median.fs
        human_rr_s = median.rr / median.fs * median.time_scale
        figures |= {f"{name}_spread_ms": spread for name, spread in median.spreads_ms.items()}
        figures |= {f"{name}_ms": length for name, length in median.intervals_ms.items()}
        figures["qtc_bazett_ms"] = figures["qt_ms"] / human_rr_s ** (1 / 2)
        figures["qtc_fridericia_ms"] = figures["qt_ms"] / human_rr_s ** (1 / 3)
        names = column_names(median.leads)
        figures |= {f"{name}_axis_deg": _axis(wave, names) for name, wave in _waves(median).items()}
    return figures


def reasons_of(median: MedianBeat | None) -> Iterator[str]:
    """Why intervals are empty."""
    if median is None:
        yield "No beat lies whole in readable time."
        return
    for mark, interval, wave, end in (("p_onset", "PR", "P", "start"), ("t_offset", "QT", "T", "end")):
        if np.isnan(median.spreads.get(mark, np.nan)):
            yield f"{interval}: no {wave} wave can be made out."
        elif np.isnan(median.marks[mark]):
            yield f"{interval}: the {end} of the {wave} wave cannot be placed."
    if np.isnan(median.rr):
        yield "QTc: the intervals before the beats are not known."


def amplitudes_of(median: MedianBeat | None, leads: Sequence[str]) -> dict[str, float]:
    """``LEAD_WAVE_mv`` for each of `AMPLITUDES`, from the level before the QRS onset."""
    heights = np.full((len(leads), len(AMPLITUDES)), np.nan)
    if median is not None:
        waves, signal = _waves(median), _millivolts(median)
        st = min(
            round(median.marks["qrs_offset"] + ST_AFTER_S * median.fs / median.time_scale), len(signal) - 1
        )
        for lead in np.flatnonzero(~np.isnan(signal).any(axis=0)):
            p, qrs, t = (wave[:, lead] for wave in waves.values())
            heights[lead] = _extreme(p), *_deflections(qrs), signal[st, lead], _extreme(t)
    names, order = column_names(leads), printed_order(leads)
    columns = (f"{names[lead]}_{wave}_mv" for lead in order for wave in AMPLITUDES)
    return dict(zip(columns, heights[order].ravel().tolist(), strict=True))


def printed_order(leads: Sequence[str]) -> list[int]:
    """The positions of the twelve standard leads as an ECG prints them, then those of any others."""
    standard = (*_LIMBS, "v1", "v2", "v3", "v4", "v5", "v6")
    ranks = [(*standard, name).index(name) for name in column_names(leads)]
    return sorted(range(len(leads)), key=ranks.__getitem__)


def column_names(leads: Sequence[str]) -> list[str]:
    """One spelling for a lead in every record: ``II``, ``MLII`` and ``ECG II`` share columns."""
    names: list[str] = []
    for number, lead in enumerate(leads, 1):
        name = standard_name(lead) or "_".join(re.findall(r"[^\W_]+", lead.casefold())) or "lead"
        while name in names:
            name += f"_{number}"
        names.append(name)
    return names


def _millivolts(median: MedianBeat) -> Floats:
    return median.signal * [MILLIVOLTS.get(unit, np.nan) for unit in median.units]


def _waves(median: MedianBeat) -> dict[str, Floats]:
    """``(samples, leads)`` of each wave in millivolts, with no samples if it is absent."""
    marks, signal = median.marks, _millivolts(median)

    def between(first: float, last: float) -> Floats:
        return signal[:0] if np.isnan(first + last) else signal[round(first) : round(last) + 1]

    p = between(marks["p_onset"], marks["p_offset"])
    if len(p):  # The PR segment lies below the level at which a P wave starts.
        p = p - np.linspace(p[0], p[-1], len(p))
    return {
        "p": p,
        "qrs": between(marks["qrs_onset"], marks["qrs_offset"]),
        "t": between((marks["qrs_offset"] + marks["t_peak"]) / 2, marks["t_offset"]),
    }


def _axis(wave: Floats, names: Sequence[str]) -> float:
    """The direction in the frontal plane that best explains the wave's net area in two or more limb leads."""
    areas = wave.sum(axis=0)
    limbs = [lead for lead, name in enumerate(names) if name in _LIMBS and not np.isnan(areas[lead])]
    if len(limbs) < 2 or not len(wave):
        return np.nan
    left, down = np.linalg.lstsq([_LIMBS[names[lead]] for lead in limbs], areas[limbs])[0]
    return float(np.degrees(np.arctan2(down, left)))


def _extreme(wave: Floats) -> float:
    return float(wave[np.abs(wave).argmax()]) if len(wave) else np.nan


def _deflections(qrs: Floats) -> tuple[float, float, float]:
    """Q before the first upward wave, the tallest R, and S after the first R. One that is lacking is 0."""
    upward = np.flatnonzero(qrs >= LEAST_DEFLECTION_MV)
    first = upward[0] if len(upward) else len(qrs)
    q, r, s = (
        height if abs(height) >= LEAST_DEFLECTION_MV else 0.0
        for height in (qrs[:first].min(initial=0), qrs.max(initial=0), qrs[first:].min(initial=0))
    )
    return q, r, s
