"""Couplets and runs of ectopic beats, counted as ANSI/AAMI EC57 and WFDB's ``rxr`` count them.

Fibrillation counts as a long run, and flutter with it, so this reads the annotations and not `Beats`.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ecgsig.io import Annotations
from ecgsig.io.annotation_beats import UNREADABLE_BITS
from ecgsig.scoring.score import Events
from ecgsig.spans import Span, Spans

LONG = 6
RUN_SIZES = {"couplet": range(2, 3), "short": range(3, LONG), "long": range(LONG, LONG + 1)}
RUN_KINDS = ("v_runs", "s_runs")

_UNREADABLE = "U"
_VF, _AF = "[]", "{}"  # The marks of each one's start and end.
_MEMBERS = {"v_runs": ("VF", _VF), "s_runs": ("S", _AF)}

Mark = tuple[int, str]


class _Run(NamedTuple):
    length: int
    first: int
    last: int


def compare_runs(
    reference: Annotations, test: Annotations, scored: Span, *, window: int, classes: Mapping[str, str]
) -> dict[str, dict[str, Events]]:
    """For each of `RUN_KINDS`, the counts of each of `RUN_SIZES`. Both files must be at one rate.

    A run is a hit if the other file has one of its size or larger between its ends, give or take ``window``.
    """
    marks = [_thinned(_marks(annotations, classes), scored.start) for annotations in (reference, test)]
    counts = {}
    for kind, (members, edges) in _MEMBERS.items():
        sides = [
            _answers(list(_runs(own, members, edges, scored)), other, members, edges, window)
            for own, other in (marks, marks[::-1])
        ]
        counts[kind] = {
            name: Events.of(
                *([answer >= sizes[0] for length, answer in side if length in sizes] for side in sides)
            )
            for name, sizes in RUN_SIZES.items()
        }
    return counts


def _marks(annotations: Annotations, classes: Mapping[str, str]) -> Iterator[Mark]:
    """Each beat's class, the edges of fibrillation, and the start of unreadable time. N is S within AF."""
    rhythm, unreadable = "", False
    columns = (annotations.samples, annotations.symbols, annotations.subtypes, annotations.notes)
    for at, symbol, subtype, note in zip(*(column.tolist() for column in columns), strict=True):
        if label := classes.get(symbol):
            yield at, "S" if label == "N" and rhythm == _AF else label
        elif symbol == "~":
            was, unreadable = unreadable, subtype & UNREADABLE_BITS == UNREADABLE_BITS
            if unreadable and not was:
                yield at, _UNREADABLE
        elif symbol in ("+", "[") or (symbol == "]" and rhythm == _VF):
            now = _VF if symbol == "[" else {"(VF": _VF, "(AF": _AF}.get(note[:3] * (symbol == "+"), "")
            if now != rhythm:
                yield at, now[0] if now else rhythm[1]
            rhythm = now


def _thinned(marks: Iterable[Mark], start: int) -> list[Mark]:
    """One N ends a run as well as many do. The first in the scored time may end one that began before."""
    kept: list[Mark] = [(-1, "")]
    for mark in marks:
        if mark[1] != "N" or kept[-1][1] != "N" or kept[-1][0] < start <= mark[0]:
            kept.append(mark)
    return kept[1:]


def _runs(marks: list[Mark], members: str, edges: str, scored: Span) -> Iterator[_Run]:
    """The runs in the scored time. Fibrillation that began before it is a run from its start."""
    earlier = [mark for at, mark in marks if at < scored.start and mark in (edges[0], _VF[1], _AF[1])]
    run = _Run(LONG, scored.start, scored.start) if earlier[-1:] == [edges[0]] else None
    for at, mark in (x for x in marks if scored.start <= x[0] <= scored.stop):
        if run is None:
            if mark in members or mark == edges[0]:
                run = _Run(1 if mark in members else LONG, at, at)
        elif mark in members or mark == edges[1]:
            run = _Run(min(LONG, run.length + (mark in members)), run.first, at)
        elif mark.isalpha():
            yield run
            run = None
    if run:
        yield run


def _answers(
    runs: list[_Run], other: list[Mark], members: str, edges: str, window: int
) -> list[tuple[int, int]]:
    """The length of each run, and that of the longest that the ``other`` file has at its time."""
    if not (runs := [run for run in runs if run.length > 1]):
        return []
    beats = [(at, mark in members) for at, mark in other if mark.isalpha()]
    ends = np.array([(run.first - window, run.last + window + 1) for run in runs])
    in_episode = Spans(_episodes(other, edges)).holds(ends[:, 0], ends[:, 1] - 1)
    bounds, answers = np.searchsorted([at for at, _ in beats], ends).tolist(), []
    for run, (first, stop), is_long in zip(runs, bounds, in_episode, strict=True):
        lengths = (len(list(row)) for member, row in groupby(x for _, x in beats[first:stop]) if member)
        answers.append((run.length, LONG if is_long else max(lengths, default=0)))
    return answers


def _episodes(marks: list[Mark], edges: str) -> Iterator[Span]:
    """Fibrillation of one kind, until its end, the other kind or unreadable time."""
    start = None
    for at, mark in marks:
        if start is None and mark == edges[0]:
            start = at
        elif start is not None and mark in (edges[1], _VF[0], _AF[0], _UNREADABLE):
            yield Span(edges, start, at)
            start = None
    if start is not None:
        yield Span(edges, start, np.iinfo(np.int64).max)
