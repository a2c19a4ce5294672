"""A median beat laid out on ECG paper, for the page and the plot alike. Lengths are in large squares."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.io.units import MILLIVOLTS
from ecgsig.report.palette import WAVE_COLOURS
from ecgsig.waves.figures import printed_order
from ecgsig.waves.marks import AFTER_S, BEFORE_S
from ecgsig.waves.median import MedianBeat

LARGE_S, LARGE_MV, SMALL_SQUARES = 0.2, 0.5, 5
INTERVAL_NAMES = {"p": "P", "pr": "PR", "qrs": "QRS", "qt": "QT"}
MOST_COLUMNS = 4
MOST_POINTS = 600  # Of a trace.
FITTED_HEIGHT = 3.0  # Of a lead that has no unit, or one that no ECG could have.
CREDIBLE_MV = (0.01, 12.0)  # Formats fill in millivolts by default, even for raw numbers.


class Trace(NamedTuple):
    name: str
    x: Floats
    y: Floats
    zero: float


class Band(NamedTuple):
    name: str
    left: float
    right: float
    colour: str


class Sheet(NamedTuple):
    """``y`` rises from the lower edge. ``scale`` says in words what a square is."""

    width: int
    height: int
    traces: list[Trace]
    bands: list[Band]
    scale: str


def millivolts_per_unit(units: Sequence[str], heights: Floats) -> Floats:
    """For each lead, given the height of its beats. NaN where the unit is unknown or cannot be true."""
    gains = np.array([MILLIVOLTS.get(unit, np.nan) for unit in units])
    return np.where(CREDIBLE_MV[0] < np.fmax.reduce(heights * gains) < CREDIBLE_MV[1], gains, np.nan)


def lay_out(median: MedianBeat) -> Sheet:
    """The live leads in columns, in the order of a printed ECG."""
    live = [lead for lead in printed_order(median.leads) if not np.isnan(median.signal[:, lead]).any()]
    rows, column_width = math.ceil(len(live) / MOST_COLUMNS), round((BEFORE_S + AFTER_S) / LARGE_S)
    columns, step = math.ceil(len(live) / rows), math.ceil(len(median.signal) / MOST_POINTS)

    signal = median.signal[:, live]
    heights = np.ptp(signal, axis=0)
    gains = millivolts_per_unit([median.units[lead] for lead in live], heights)
    calibrated = ~np.isnan(gains)
    squares = signal * np.where(calibrated, gains / LARGE_MV, FITTED_HEIGHT / np.where(heights, heights, 1))

    x, traces, height = np.linspace(0, column_width, len(signal), endpoint=False), [], 0
    for row in reversed(range(rows)):
        zero = height + math.ceil(0.5 - squares[:, row::rows].min())
        height = zero + max(math.ceil(squares[:, row::rows].max()), 1)
        for column, (lead, y) in enumerate(zip(live[row::rows], squares.T[row::rows], strict=True)):
            traces.append(
                Trace(median.leads[lead], x[::step] + column * column_width, y[::step] + zero, zero)
            )
    bands = [
        Band(name, left + x[1] * median.marks[first], left + x[1] * median.marks[last], WAVE_COLOURS[name])
        for name, first, last in (
            ("P", "p_onset", "p_offset"),
            ("QRS", "qrs_onset", "qrs_offset"),
            ("ST-T", "qrs_offset", "t_offset"),
        )
        if not np.isnan(median.marks[last])
        for left in range(0, columns * column_width, column_width)
    ]
    scale = f"Large squares are {(BEFORE_S + AFTER_S) / column_width / median.time_scale:.3g} s"
    scale += f" and {LARGE_MV:g} mV." if calibrated.all() else ". Height is scaled to fit, not calibrated."
    return Sheet(columns * column_width, height, traces, bands, scale)
