"""Open a text table of samples. Text cannot be read from the middle, so its leads are spooled."""

from collections import Counter
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from ecgsig.delimited import is_larger, words
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.formats import record_name
from ecgsig.io.gaps import Runs, WithGaps
from ecgsig.io.leads import LeadChoice, choose_leads
from ecgsig.io.text.clock import Clock, moment
from ecgsig.io.text.containers import bids_sidecars
from ecgsig.io.text.headings import TIME_NAME, split_unit
from ecgsig.io.text.rows import Loaded
from ecgsig.io.text.statements import stated_rates, stated_starts
from ecgsig.io.text.table import Column, TextTable, signal_kinds
from ecgsig.io.text.time_axis import Sampling, UnevenTimesError, complete, unwrap_counter
from ecgsig.io.units import standard_unit
from ecgsig.record import MAX_ARRAY_LEADS, Record, check_limits

MAX_BYTES = 4 << 30
AGREEMENT = 0.02  # A device's true rate is this close to its nominal one.
MIN_PRECISION = 0.1  # A clock that ticks only a few times in the whole file gives no rate.
# Units of time lie a thousandfold apart, so at most one of them gives a rate in these ranges.
RATES_IN_SECONDS = (50.0, 5000.0)
RATES_IN_SMALLER_UNITS = (100.0, 2048.0)
LONGEST_CYCLE = 1024  # A counter that starts again after fewer rows than this is a packet's.
UNIX_S = (1e9, 4e9)  # The years 2001 to 2096.


def read_text(path: Path, lead: LeadChoice, fs: float | None) -> Record:
    """The rate is that of the time column, else the one stated above the table, else ``fs``."""
    table = TextTable(path)
    if is_larger(path, MAX_BYTES):
        raise ReadError(
            f"{path} is over the limit of {MAX_BYTES >> 30} GB for text; split it or save it as EDF"
        )
    leads = _choose(table, lead)
    if not table.is_timed and fs is None and not table.looks_sampled():
        raise NoEcgError(f"{path} does not look like a recording; if it is one, pass its rate with --fs")
    if not table.is_timed:
        _given_rate(table, fs)  # Before the wait for a long file.
    rows = Loaded(table, leads)
    if table.rates and stated_rates(set(rows.remarks), table.layout.separator) - table.rates:
        raise ReadError(f"{path} changes its sampling rate from one block to another; save each by itself")

    unbroken = Runs.unbroken(len(rows.kept))
    rate, runs = _timing(table, table.axis, rows, fs) if table.axis else (_given_rate(table, fs), unbroken)
    check_limits(str(path), fs=rate, length=runs.length)
    source = WithGaps(rows.samples, runs, len(rows.leads))
    names, units = zip(*((lead.title, standard_unit(lead.unit)) for lead in rows.leads), strict=True)
    start = _start(table)
    if rows.kept.step < 0:  # The first row is the last sample.
        start = start - timedelta(seconds=(runs.length - 1) / rate) if isinstance(start, datetime) else None
    if isinstance(start, datetime) and table.axis and table.axis.clock:
        start = table.axis.clock.zoned(start, float(rows.times[:1][0]))
    files = (path, *bids_sidecars(path))
    return Record(record_name(path), float(rate), runs.length, names, source, files, units, start)


def _choose(table: TextTable, lead: LeadChoice) -> list[Column]:
    signals = table.signals
    if (key := table.key) is not None:  # A stream may start anywhere in the file.
        pieces = table.layout.pieces([], usecols=[key], as_text=[key])
        signals = table.streams(sum((Counter(words(piece[key])) for piece in pieces), Counter()))
    elif lead is None and len(signals) == 1 and not table.has_known_heading:
        signals[0].name = ""  # The line above the samples may name a person, and no name is needed.
    names, units = [c.name or c.title for c in signals], [c.unit for c in signals]
    if isinstance(lead, str) and lead not in names:
        lead = split_unit(lead)[0] or lead
    kinds, shown = signal_kinds(signals), [c.title for c in signals]
    return [signals[i] for i in choose_leads(table.path, names, units, lead, kinds=kinds, shown=shown)]


def _timing(table: TextTable, axis: Column, rows: Loaded, fs: float | None) -> tuple[float, Runs]:
    count = len(rows.times)
    try:
        unwrap = axis.clock.unwrap if axis.clock else unwrap_counter if axis.role == "counter" else None
        sampling = Sampling(complete(rows.times, unwrap))
        sizes = np.diff([0, *sampling.restarts, count])
        # The first block of a table of equal ones, whether its time or its counter starts again.
        block = rows.times[-1:][0] - axis.values[0] + 1 if axis.role == "counter" else sizes[0]
        is_long = axis.role != "counter" or block > max(LONGEST_CYCLE, count / MAX_ARRAY_LEADS)
        if is_long and block < count and not (count % block or np.ptp(sizes) or rows.remarks):
            raise UnevenTimesError("goes back in time, as if leads were stacked,", int(block))
        rate = _rate(table, axis, sampling, fs)
        check_limits(str(table.path), fs=rate, length=0)
        if len(stamps := stated_starts([*table.layout.preamble, *rows.remarks])) != len(sizes):
            return rate, sampling.runs(rate)
        clock = Clock(stamps[0])
        return rate, sampling.runs(rate, clock.unwrap(clock.read(pd.Series(stamps, dtype=object))))
    except UnevenTimesError as error:
        raise ReadError(
            f"{table.path}: {axis.title} {error} near data row {error.row + 1:,}; "
            "sort or split the file, or remove that column and pass --fs"
        ) from None


def _rate(table: TextTable, axis: Column, sampling: Sampling, fs: float | None) -> float:
    unit_s = axis.unit_s or (None if table.rates else _only_possible_unit(axis, sampling))
    if unit_s is None or sampling.precision > MIN_PRECISION:
        return _given_rate(table, fs)
    rate = sampling.rate(unit_s)
    nominal = min(table.rates or {fs or rate}, key=lambda stated: abs(stated - rate))
    if table.rates and not abs(nominal - rate) <= max(AGREEMENT, sampling.precision) * rate:
        raise ReadError(
            f"{table.path} states {nominal:g} Hz, but {axis.title} gives {rate:g} Hz; remove the wrong one"
        )
    return nominal if abs(nominal - rate) <= sampling.precision * rate else rate


def _only_possible_unit(axis: Column, sampling: Sampling) -> float | None:
    """The unit of a time column that names none, if just one is credible. Steps of 1 may only be counting."""
    is_unix = np.max(axis.values) > 1000 * UNIX_S[0]  # No counter starts this high.
    if axis.role == "counter" or (abs(sampling.period - 1) < 1e-3 and not is_unix):
        return None
    if RATES_IN_SECONDS[0] <= sampling.rate(1.0) <= RATES_IN_SECONDS[1]:
        return 1.0
    low, high = RATES_IN_SMALLER_UNITS
    units = (1e-3, 1e-6, 1e-9) if TIME_NAME.search(axis.name) or is_unix else ()
    return next((unit for unit in units if low <= sampling.rate(unit) <= high), None)


def _given_rate(table: TextTable, fs: float | None) -> float:
    if (rate := min(table.rates) if len(table.rates) == 1 else fs) is not None:
        return rate
    if rates := " and ".join(f"{rate:g}" for rate in sorted(table.rates)):
        raise ReadError(f"{table.path} states sampling rates of {rates} Hz; pass the ECG's with --fs")
    hint = ""
    if table.axis and table.axis.role != "counter":
        hint = f", and {table.axis.title} {'is too coarse' if table.axis.unit_s else 'has no unit'}"
    raise ReadError(f"{table.path} states no sampling rate{hint}; pass --fs")


def _start(table: TextTable) -> datetime | time | None:
    """By the first row's timestamp, else by a line above the table, else by Unix time."""
    layout, axis = table.layout, table.axis
    cells = [layout.rows[0][layout.kinds.index(kind)] for kind in ("date", "clock") if kind in layout.kinds]
    start = next(filter(None, map(moment, [" ".join(cells), *stated_starts(layout.preamble)])), None)
    if start is None and axis and not axis.clock:
        seconds = (axis.values[0] * (axis.unit_s or unit_s) for unit_s in (1, 1e-3, 1e-6, 1e-9))
        return next((datetime.fromtimestamp(s, UTC) for s in seconds if UNIX_S[0] < s < UNIX_S[1]), None)
    return start
