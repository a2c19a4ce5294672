"""Letting several short records take each step of their work in turn.

A short record's time goes on fetching code and the model from memory, since little of either is used twice.
A step that follows the same step of another record finds both in the processor's cache. The records share
nothing else, so no result depends on the company.
"""

from collections.abc import Generator, Iterable
from typing import TypeAlias, TypeVar

from ecgsig.record import Record

SHORT_VALUES = 100_000
"""Of all leads together. A longer record gains little by waiting for others, and holds much memory."""

Done = TypeVar("Done")
Steps: TypeAlias = Generator[None, None, Done]
"""Work that yields between its steps, and returns its result."""


def is_short(record: Record) -> bool:
    return record.length * len(record.leads) <= SHORT_VALUES


def in_turns(works: Iterable[Steps[Done]]) -> list[Done]:
    """The result of each work, after taking a step of each in turn until all have ended."""
    going, results = dict(enumerate(works)), {}
    while going:
        for number, steps in list(going.items()):
            try:
                next(steps)
            except StopIteration as end:
                results[number] = end.value
                del going[number]
    return [results[number] for number in sorted(results)]


def finished(steps: Steps[Done]) -> Done:
    return in_turns([steps])[0]
