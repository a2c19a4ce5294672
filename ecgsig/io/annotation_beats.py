"""Convert between WFDB annotations and labelled beats."""

import os
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ecgsig.beats import Beats
from ecgsig.errors import InputError
from ecgsig.io.output import atomic
from ecgsig.io.wfdb.annotation_file import Annotations, encode
from ecgsig.spans import Span, Spans

_MEMBERS = {"N": "NLRB", "S": "AaJSejn", "V": "VrE", "F": "F", "Q": "Q/f?"}
BEAT_CLASSES: Mapping[str, str] = {symbol: label for label, symbols in _MEMBERS.items() for symbol in symbols}
"""The AAMI class of each WFDB beat symbol, as EC57 assigns it. No other symbol is a beat."""

UNREADABLE_BITS = 0x30  # In a noise annotation's subtype: neither of the first two signals can be read.


class Notation(NamedTuple):
    """How one kind of span appears in an annotation file.

    Attributes
    ----------
    brackets
        The symbol and subtype at its first sample, and those at its last.
    notes
        The notes of the rhythm marks that begin it. The first is the one written.
    """

    brackets: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()


NOTATIONS: Mapping[str, Notation] = {
    "unreadable": Notation(brackets=(("~", -1), ("~", 0))),
    "vf": Notation(brackets=(("[", 0), ("]", 0))),
    "af": Notation(notes=("(AFIB",)),
    "vt": Notation(notes=("(VT",)),
    "asystole": Notation(notes=("(ASYS",)),
}


def annotations_to_beats(
    annotations: Annotations, *, fs: float, length: int, classes: Mapping[str, str] = BEAT_CLASSES
) -> Beats:
    """The beats and spans that annotations mark, on a record of ``length`` samples at ``fs`` hertz.

    Every beat is kept, even inside a span or past the end. A span left open runs to the end.
    """
    annotations = annotations.at_rate(fs)
    samples, symbols = annotations.samples, annotations.symbols
    distinct, inverse = np.unique(symbols, return_inverse=True)
    labels = np.array([classes.get(symbol, "") for symbol in distinct], "U1")[inverse]
    is_beat = labels != ""

    spans = Spans(span for kind in NOTATIONS for span in _read_spans(kind, annotations, length))
    return Beats(samples[is_beat], labels[is_beat], np.ones(is_beat.sum()), fs, length, spans)


def write_annotations(path: str | os.PathLike[str], beats: Beats) -> None:
    """Write beats and their spans to the WFDB annotation file ``path``, whole or not at all."""
    marks = [mark for span in beats.spans for mark in _marks(span, beats.length)]
    blank = np.zeros(len(beats), np.int64)
    columns = [beats.samples, blank, beats.labels, blank, np.full(len(beats), "", object)]
    if marks:
        columns = [np.concatenate(pair) for pair in zip(columns, zip(*marks, strict=True), strict=True)]
    samples, precedence, symbols, subtypes, notes = columns
    order = np.lexsort((precedence, samples))
    data = encode(Annotations(samples[order], symbols[order], subtypes[order], notes[order], beats.fs))
    with atomic(path) as partial:
        partial.write_bytes(data)


def _read_spans(kind: str, annotations: Annotations, length: int) -> Spans:
    brackets, notes = NOTATIONS[kind]
    if brackets:
        (opening, subtype), (closing, _) = brackets
        at = np.flatnonzero(np.isin(annotations.symbols, [opening, closing]))
        bits = subtype & UNREADABLE_BITS
        opens = (annotations.symbols[at] == opening) & (annotations.subtypes[at] & bits == bits)
        edges = annotations.samples[at] + ~opens  # A closing bracket is the last sample of its span.
    else:
        at = np.flatnonzero(annotations.symbols == "+")
        at = at[[note.startswith("(") for note in annotations.notes[at]]]
        opens = np.array([note.strip() in notes for note in annotations.notes[at]], bool)
        edges = annotations.samples[at]
    changes = np.append(edges[np.diff(opens, prepend=False)], length)
    return Spans.from_bounds(kind, changes[: len(changes) // 2 * 2]).crop(0, length)


def _marks(span: Span, length: int) -> list[tuple[int, int, str, int, str]]:
    """Each mark's sample, its order among those at that sample (a beat's is 0), symbol, subtype and note."""
    if span.kind not in NOTATIONS:
        raise InputError(f"a span of kind {span.kind!r} cannot be written; use {', '.join(NOTATIONS)}")
    brackets, notes = NOTATIONS[span.kind]
    if brackets:
        return [(span.start, -1, *brackets[0], ""), (span.stop - 1, 1, *brackets[1], "")]
    closing = [(span.stop, -3, "+", 0, "(N")] if span.stop < length else []
    return [(span.start, -2, "+", 0, notes[0]), *closing]
