"""Make one record of the stretches of signal in a file, each at its own time."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.io.formats import record_name
from ecgsig.io.kinds import Kind
from ecgsig.io.leads import LeadChoice, choose_leads
from ecgsig.io.no_sample import no_sample_values
from ecgsig.io.spool import Spool, Spooled, windows
from ecgsig.io.units import MILLIVOLTS, standard_unit
from ecgsig.record import Record, check_limits

UNTIMED_GAP_S = 3.0  # Long enough that no interval crosses it.
UNTIMED_NOTICE = (
    f"The recording was interrupted for a time that the file does not state; {UNTIMED_GAP_S:g} s are left "
    "for each interruption, so later times are not exact."
)
_ROUNDING = 2  # Samples by which the stated times of two stretches may overlap.


@dataclass(frozen=True)
class Stretch:
    """Of the ``signal`` with that key. Physical values are ``samples[span] * scale + offset``."""

    signal: Hashable
    name: str
    kind: Kind
    unit: str
    fs: float
    samples: Any
    scale: float = 1.0
    offset: float = 0.0
    start_s: float = 0.0
    rows: range | None = None

    @property
    def kept(self) -> range:
        return range(len(self.samples)) if self.rows is None else self.rows

    @property
    def stop_s(self) -> float:
        return self.start_s + len(self.kept) / self.fs


@dataclass(frozen=True)
class Contents:
    """What a library found in a file. ``start`` is when the time of the stretches is zero."""

    stretches: Sequence[Stretch]
    start: datetime | None = None
    notices: tuple[str, ...] = ()
    other_files: tuple[Path, ...] = ()


def interrupted(contents: Contents, breaks: Iterable[tuple[float, float | None]]) -> Contents:
    """Of signals that were stored end to end. A break is its stored time, and its true one if known."""
    cuts, is_untimed = [(0.0, 0.0)], False
    for stored_s, true_s in sorted(breaks, key=lambda each: each[0]):
        joined_s = cuts[-1][1] + stored_s - cuts[-1][0]
        is_untimed |= true_s is None
        cuts.append((stored_s, joined_s + UNTIMED_GAP_S if true_s is None else max(true_s, joined_s)))

    def parts(whole: Stretch) -> Iterator[Stretch]:
        edges = [*(round(stored_s * whole.fs) for stored_s, _ in cuts), len(whole.samples)]
        for (first, stop), (_, start_s) in zip(pairwise(edges), cuts, strict=True):
            yield replace(whole, start_s=start_s, rows=whole.kept[first:stop])

    stretches = [part for whole in contents.stretches for part in parts(whole)]
    return replace(contents, stretches=stretches, notices=contents.notices + (UNTIMED_NOTICE,) * is_untimed)


def record_of(path: Path, contents: Contents, lead: LeadChoice) -> Record:
    """The chosen leads that have the first one's rate, from their earliest sample to their last."""
    signals: dict[Hashable, list[Stretch]] = {}
    for stretch in contents.stretches:
        if stretch.kept:
            signals.setdefault(stretch.signal, []).append(stretch)
    each = [sorted(group, key=lambda x: x.start_s - x.stop_s) for group in signals.values()]
    names, units, kinds = ([getattr(x[0], field) for x in each] for field in ("name", "unit", "kind"))
    shown = choose_leads(path, names, units, lead, kinds=kinds)
    fs = each[next(iter(shown))][0].fs
    check_limits(str(path), fs=fs, length=0)
    leads = {i: _without_repeats(path, own) for i in shown if (own := [x for x in each[i] if x.fs == fs])}
    taken = [x for own in leads.values() for x in own]
    for other in (x for i in shown for x in each[i] if x.fs != fs):
        if not any(x.start_s <= (other.start_s + other.stop_s) / 2 <= x.stop_s for x in taken):
            raise ReadError(
                f"{path} changes its sampling rate part of the way through; export each part alone"
            )
    zero_s = min(x.start_s for x in taken)
    length = max(round((x.start_s - zero_s) * fs) + len(x.kept) for x in taken)
    check_limits(str(path), fs=fs, length=length)
    known = tuple(standard_unit(each[i][0].unit) for i in leads)
    placed = [
        [(round((x.start_s - zero_s) * fs), _spooled(path, x, unit)) for x in own]
        for own, unit in zip(leads.values(), known, strict=True)
    ]
    return Record(
        record_name(path),
        fs,
        length,
        tuple(shown[i] for i in leads),
        _Placed(placed),
        (path, *contents.other_files),
        known,
        contents.start and contents.start + timedelta(seconds=zero_s),
        contents.notices,
    )


@dataclass(frozen=True, eq=False)
class _Placed:
    """A record's source, made from the first sample and the spool of each stretch of each lead."""

    leads: list[list[tuple[int, Spooled]]]

    def __call__(self, start: int, stop: int) -> Floats:
        rows = np.full((len(self.leads), stop - start), np.nan)
        for row, stretches in zip(rows, self.leads, strict=True):
            for first, stored in stretches:
                low, high = max(start, first), min(stop, first + len(stored.leads[0][0]))
                if low < high:
                    row[low - start : high - start] = stored(low - first, high - first)[:, 0]
        return rows.T


def _without_repeats(path: Path, longest_first: list[Stretch]) -> list[Stretch]:
    """A rhythm strip repeats the short stretch of its lead. Any other overlap leaves the time in doubt."""
    kept: list[Stretch] = []
    for new in longest_first:
        slack_s = _ROUNDING / new.fs
        old = next(
            (x for x in kept if min(x.stop_s, new.stop_s) - max(x.start_s, new.start_s) > slack_s), None
        )
        if old is None:
            kept.append(new)
            continue
        is_within = old.start_s - slack_s <= new.start_s and new.stop_s <= old.stop_s + slack_s
        is_repeat = len(new.kept) < len(old.kept) or np.array_equal(new.samples, old.samples, equal_nan=True)
        if not (is_within and is_repeat):
            raise ReadError(f"{path} holds two recordings of one lead at the same time; export each alone")
    return kept


def _spooled(path: Path, stretch: Stretch, unit: str) -> Spooled:
    own_unit = standard_unit(stretch.unit)
    if own_unit != unit and not {own_unit, unit} <= MILLIVOLTS.keys():
        raise ReadError(f"{path} changes a lead's unit part of the way through; export each part alone")
    factor = MILLIVOLTS.get(own_unit, 1) / MILLIVOLTS.get(unit, 1)
    scale, offset, spool, no_sample = stretch.scale * factor, stretch.offset * factor, Spool(), set()
    for span, own in windows(len(stretch.kept)):
        rows = stretch.kept[span][own]
        raw = np.asarray(stretch.samples[rows.start : rows.stop], np.float64)
        no_sample |= {value * scale + offset for value in no_sample_values(raw)}
        spool.append(raw * scale + offset)
    return Spooled([(spool, no_sample)])
