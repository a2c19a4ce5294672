"""Open a text table of samples. Text cannot be read from the middle, so its leads are held in memory."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.formats import record_name
from ecgsig.io.gaps import Runs, WithGaps
from ecgsig.io.leads import LeadChoice, choose_leads
from ecgsig.io.text.columns import MIN_ROWS, Column, TextTable, read_table, signal_kinds
from ecgsig.io.text.preamble import names_time, split_unit
from ecgsig.io.text.rows import load
from ecgsig.io.text.time_axis import Sampling, UnevenTimesError, find_sampling, unwrap_counter
from ecgsig.io.units import standard_unit
from ecgsig.record import Record, check_limits

MAX_BYTES = 4 << 30
AGREEMENT = 0.02  # A device's true rate is this close to its nominal one.
MIN_PRECISION = 0.1  # A clock that ticks only a few times in the whole file gives no rate.
# Units of time lie a thousandfold apart, so at most one of them gives a rate in these ranges.
RATES_IN_SECONDS = (50.0, 5000.0)
RATES_IN_SMALLER_UNITS = (100.0, 2048.0)
UNIX_MS = 1e12  # September 2001. No counter starts this high.


@dataclass(frozen=True, eq=False)
class _Stored:
    samples: Floats

    def __call__(self, start: int, stop: int) -> Floats:
        return self.samples[start:stop]


def read_text(path: Path, lead: LeadChoice, fs: float | None) -> Record:
    """The rate is that of the time column, else the one stated above the table, else ``fs``."""
    table = read_table(path)
    if path.stat().st_size > MAX_BYTES:
        raise ReadError(
            f"{path} is over the limit of {MAX_BYTES >> 30} GB for text; split it or save it as EDF"
        )
    names, units = [c.title for c in table.signals], [c.unit for c in table.signals]
    if isinstance(lead, str) and lead not in names:
        lead = split_unit(lead)[0] or lead
    leads = [
        table.signals[i] for i in choose_leads(path, names, units, lead, kinds=signal_kinds(table.signals))
    ]
    if not table.is_timed and fs is None:
        if table.looks_sampled():
            raise _no_rate(table)
        raise NoEcgError(f"{path} does not look like a recording; if it is one, pass its rate with --fs")

    samples, times = load(table, leads)
    if table.axis is None or times is None:
        samples = _without_footer(samples)
        rate, runs = _given_rate(table, fs), Runs.unbroken(len(samples))
    else:
        samples, times = _timed_rows(samples, times)
        try:
            sampling = find_sampling(unwrap_counter(times) if table.axis.role == "counter" else times)
            rate = _rate(table, table.axis, sampling, fs)
            check_limits(str(path), fs=rate, length=0)
            runs = sampling.runs(rate)
        except UnevenTimesError as error:
            raise ReadError(
                f"{path}: {table.axis.title} {error} near data row {error.row + 1:,}; "
                "sort or split the file, or remove that column and pass --fs"
            ) from None
    check_limits(str(path), fs=rate, length=runs.length)
    source = WithGaps(_Stored(samples), runs, len(leads))
    return Record(
        record_name(path),
        float(rate),
        runs.length,
        tuple(c.title for c in leads),
        source,
        (path,),
        tuple(standard_unit(c.unit) for c in leads),
    )


def _without_footer(samples: Floats) -> Floats:
    """Drop a few last rows that hold no number. Many of them are a gap."""
    filled = np.flatnonzero(~np.isnan(samples[-MIN_ROWS:]).all(axis=1))
    return samples[: max(0, len(samples) - MIN_ROWS) + filled[-1] + 1] if len(filled) else samples


def _timed_rows(samples: Floats, times: Floats) -> tuple[Floats, Floats]:
    """The rows that are samples, oldest first, each with a time."""
    is_empty, is_untimed = np.asarray(np.isnan(samples).all(axis=1)), np.isnan(times)
    keep = ~(is_empty & is_untimed)
    keep[-1] &= not is_empty[-1] or is_empty[-2:].all()  # A last line that was cut short.
    timed = np.flatnonzero(keep & ~is_untimed)
    if len(timed) < 2:
        return samples, np.zeros(len(samples))
    is_stamped_by_packet = len(timed) < 0.9 * keep.sum()
    if not is_stamped_by_packet:  # Totals below the table have numbers and no time.
        keep[: timed[0]] = keep[timed[-1] + 1 :] = False
    if not keep.all():
        samples, times = samples[keep], times[keep]
    if np.isnan(times).any():
        rows, timed = np.arange(len(times)), np.flatnonzero(~np.isnan(times))
        if is_stamped_by_packet:
            times = times[timed[np.maximum(np.searchsorted(timed, rows, "right") - 1, 0)]]
        else:
            times = np.interp(rows, timed, times[timed])
    if len(times) > 2 and abs(times[-1] - times[-2]) > abs(times[-2] - times[0]) > 0:
        samples, times = samples[:-1], times[:-1]  # A total of the times, too.
    is_newest_first = np.sum(times[1:] < times[:-1]) > 10 * np.sum(times[1:] > times[:-1])
    return (samples[::-1], times[::-1]) if is_newest_first else (samples, times)


def _rate(table: TextTable, axis: Column, sampling: Sampling, fs: float | None) -> float:
    unit_s = axis.unit_s or (None if table.rates else _only_possible_unit(axis, sampling))
    if unit_s is None or sampling.precision > MIN_PRECISION:
        return _given_rate(table, fs)
    rate = sampling.rate(unit_s)
    nominal = min(table.rates or {fs or rate}, key=lambda stated: abs(stated - rate))
    if abs(nominal - rate) <= sampling.precision * rate:
        return nominal
    if table.rates and not abs(nominal - rate) <= AGREEMENT * rate:
        raise ReadError(
            f"{table.path} states {nominal:g} Hz, but {axis.title} gives {rate:g} Hz; remove the wrong one"
        )
    return rate


def _only_possible_unit(axis: Column, sampling: Sampling) -> float | None:
    """The unit of a time column that names none, if just one is credible. Steps of 1 may only be counting."""
    is_unix = np.nanmax(axis.values) > UNIX_MS
    if axis.role == "counter" or (abs(sampling.period - 1) < 1e-3 and not is_unix):
        return None
    if RATES_IN_SECONDS[0] <= sampling.rate(1.0) <= RATES_IN_SECONDS[1]:
        return 1.0
    low, high = RATES_IN_SMALLER_UNITS
    units = (1e-3, 1e-6, 1e-9) if names_time(axis.name) or is_unix else ()
    return next((unit for unit in units if low <= sampling.rate(unit) <= high), None)


def _given_rate(table: TextTable, fs: float | None) -> float:
    if len(table.rates) == 1:
        return next(iter(table.rates))
    if fs is None:
        raise _no_rate(table)
    return fs


def _no_rate(table: TextTable) -> ReadError:
    if table.rates:
        rates = " and ".join(f"{rate:g}" for rate in sorted(table.rates))
        return ReadError(f"{table.path} states sampling rates of {rates} Hz; pass the ECG's with --fs")
    hint = ""
    if table.axis and table.axis.role != "counter":
        hint = f", and {table.axis.title} {'is too coarse' if table.axis.unit_s else 'has no unit'}"
    return ReadError(f"{table.path} states no sampling rate{hint}; pass --fs")
