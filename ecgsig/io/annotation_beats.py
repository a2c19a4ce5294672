"""Convert between WFDB annotations and labelled beats."""

import os
from collections.abc import Iterator, Mapping

import numpy as np

from ecgsig.arrays import Mask, Positions
from ecgsig.beats import Beats, Span, SpanKind
from ecgsig.io.output import atomic
from ecgsig.io.wfdb.annotation_file import Annotations, encode

_MEMBERS = {"N": "NLRB", "S": "AaJSejn", "V": "VrE", "F": "F", "Q": "Q/f?"}
BEAT_CLASSES: Mapping[str, str] = {symbol: label for label, symbols in _MEMBERS.items() for symbol in symbols}
"""The AAMI class of each WFDB beat symbol, as EC57 assigns it. No other symbol is a beat."""

UNREADABLE_BITS = 0x30  # In a noise annotation's subtype: neither of the first two signals can be read.
AF_NOTE = "(AFIB"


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

    noise, flutter, rhythm = symbols == "~", np.isin(symbols, ["[", "]"]), symbols == "+"
    rhythm[rhythm] = [note.startswith("(") for note in annotations.notes[rhythm]]
    unreadable = annotations.subtypes[noise] & UNREADABLE_BITS == UNREADABLE_BITS
    fibrillating = np.array([note.strip() == AF_NOTE for note in annotations.notes[rhythm]], bool)
    # A closing ``~`` or ``]`` is the last sample of its span; a ``+`` is the first of the next rhythm.
    spans = [
        *_spans("unreadable", samples[noise] + ~unreadable, unreadable, length),
        *_spans("vf", samples[flutter] + (symbols[flutter] == "]"), symbols[flutter] == "[", length),
        *_spans("af", samples[rhythm], fibrillating, length),
    ]
    spans.sort(key=lambda span: span.start)
    return Beats(samples[is_beat], labels[is_beat], np.ones(is_beat.sum()), fs, length, tuple(spans))


def write_annotations(path: str | os.PathLike[str], beats: Beats) -> None:
    """Write beats and their spans to the WFDB annotation file ``path``, whole or not at all."""
    marks = [mark for span in beats.spans if span.start < span.stop for mark in _marks(span, beats.length)]
    blank = np.zeros(len(beats), np.int64)
    columns = [beats.samples, blank, beats.labels, blank, np.full(len(beats), "", object)]
    if marks:
        columns = [np.concatenate(pair) for pair in zip(columns, zip(*marks, strict=True), strict=True)]
    samples, precedence, symbols, subtypes, notes = columns
    order = np.lexsort((precedence, samples))
    data = encode(Annotations(samples[order], symbols[order], subtypes[order], notes[order], beats.fs))
    with atomic(path) as partial:
        partial.write_bytes(data)


def _spans(kind: SpanKind, edges: Positions, opens: Mask, length: int) -> Iterator[Span]:
    changes = np.minimum(edges[np.diff(opens, prepend=False)], length).tolist()
    for start, stop in zip(changes[::2], [*changes[1::2], length], strict=False):
        if start < stop:
            yield Span(kind, start, stop)


def _marks(span: Span, length: int) -> list[tuple[int, int, str, int, str]]:
    """Each mark's sample, its order among those at that sample (a beat's is 0), symbol, subtype and note."""
    if span.kind == "unreadable":
        return [(span.start, -1, "~", -1, ""), (span.stop - 1, 1, "~", 0, "")]
    if span.kind == "vf":
        return [(span.start, -1, "[", 0, ""), (span.stop - 1, 1, "]", 0, "")]
    closing = [(span.stop, -3, "+", 0, "(N")] if span.stop < length else []
    return [(span.start, -2, "+", 0, AF_NOTE), *closing]
