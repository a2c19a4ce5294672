"""Convert between WFDB annotations and labelled beats."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Mask, Positions
from ecgsig.beats import LETHAL, OBSCURED, Beats
from ecgsig.checked import checked
from ecgsig.errors import InputError, ReadError
from ecgsig.io.formats import local_path, main_file
from ecgsig.io.output import atomic
from ecgsig.io.reading import check_rate, read
from ecgsig.io.wfdb.annotation_file import Annotations, encode, read_annotations
from ecgsig.io.wfdb.files import HEADER
from ecgsig.io.wfdb.header import read_header
from ecgsig.paths import PathLike
from ecgsig.record import Record
from ecgsig.spans import Spans

_MEMBERS = {"N": "NLRB", "S": "AaJSejn", "V": "VrE", "F": "F", "Q": "Q/f?"}
BEAT_CLASSES: Mapping[str, str] = {symbol: label for label, symbols in _MEMBERS.items() for symbol in symbols}
"""The AAMI class of each WFDB beat symbol, as EC57 assigns it. No other symbol is a beat."""

UNREADABLE_BITS = 0x30  # In a noise annotation's subtype: neither of the first two signals can be read.
SHUTDOWN_MARGIN_S = 0.15  # Between the span of a lone mark and the beats on either side.


class Notation(NamedTuple):
    """How one kind of span appears in an annotation file.

    Attributes
    ----------
    written
        The note of the rhythm mark at its start. A kind with brackets gets one only to end another rhythm.
    notes
        The notes that are read as its start.
    brackets
        The symbol and subtype at its first sample, and those at its last.
    """

    written: str
    notes: tuple[str, ...] = ()
    brackets: tuple[tuple[str, int], ...] = ()


NOTATIONS: Mapping[str, Notation] = {
    "unreadable": Notation("(NOISE", brackets=(("~", -1), ("~", 0))),
    "vf": Notation("(VF", ("(VF", "(VFIB", "(VFL"), brackets=(("[", 0), ("]", 0))),
    "asystole": Notation("(ASYS", ("(ASYS",)),
    "vt": Notation("(VT", ("(VT",)),
    "af": Notation("(AFIB", ("(AFIB",)),
}
"""A file states one rhythm at a time, so where spans without brackets overlap, the earlier kind here wins."""

SINUS_NOTE, VENTRICULAR_NOTE = "(N", "(IVR"


class _Mark(NamedTuple):
    sample: int
    order: int  # Among the annotations at that sample. A beat's is 0.
    symbol: str
    subtype: int = 0
    note: str = ""


@checked
def read_beats(
    path: PathLike,
    annotator: str | None = None,
    *,
    fs: float | None = None,
    classes: Mapping[str, str] = BEAT_CLASSES,
) -> Beats:
    """The beats and spans of any WFDB annotation file.

    Parameters
    ----------
    path, annotator
        A recording and the file's extension, as in ``("mitdb/208", "atr")``, or the file alone. The rate and
        length are the recording's. Where there is none, the last annotation ends it.
    fs
        The sampling rate in hertz, if neither the recording nor the file states one.
    classes
        The class of each beat symbol.

    Returns
    -------
    Beats
        Every annotated beat, with the spans that the file marks.

    Examples
    --------
    >>> import ecgsig
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "out")
    >>> beats = ecgsig.read_beats("out/sample", "ecgsig")
    >>> beats.fs
    360.0
    """
    check_rate(fs)
    path = local_path(path)
    if annotator is None:
        if not path.suffix or path.suffix.lower() == HEADER:
            raise InputError(f"{path} is not an annotation file; name one, or add an annotator such as 'atr'")
        path, annotator = path.with_suffix(""), path.suffix[1:]
    rate, length = timing(path, fs=fs) if main_file(path).is_file() else (fs, None)
    annotations = read_annotations(path, annotator, fs=rate)
    length = length or 1 + int(annotations.samples.max(initial=0))
    return annotations_to_beats(annotations, fs=annotations.fs, length=length, classes=classes)


def beats_within(record: Record, path: Path, annotator: str) -> Beats:
    """The annotated beats that lie inside ``record``, which was read from ``path``."""
    annotations = read_annotations(path, annotator, fs=record.fs)
    beats = annotations_to_beats(annotations, fs=record.fs, length=record.length)
    return beats[beats.samples < record.length].as_complete()


def timing(path: Path, *, fs: float | None = None) -> tuple[float, int | None]:
    """A recording's rate and length. A WFDB header gives the rate, and mostly the length, without signals."""
    header = read_header(file) if (file := main_file(path)).suffix.lower() == HEADER else None
    if header and header.frames and fs is None and {signal.per_frame for signal in header.signals} == {1}:
        return header.frame_rate, header.frames
    try:
        record = read(path, fs=fs)
        return record.fs, record.length
    except ReadError:
        if header is None:
            raise
        return header.frame_rate, header.frames


def annotations_to_beats(
    annotations: Annotations,
    *,
    fs: float,
    length: int,
    classes: Mapping[str, str] = BEAT_CLASSES,
    rhythms: bool = True,
) -> Beats:
    """The beats and spans that annotations mark, on a record of ``length`` samples at ``fs`` hertz.

    Every beat is kept, even inside a span or past the end. A span left open runs to the end. Without
    ``rhythms``, only brackets make spans, as when EC57 counts beats.
    """
    annotations = annotations.at_rate(fs)
    samples, symbols = annotations.samples, annotations.symbols
    distinct, inverse = np.unique(symbols, return_inverse=True)
    labels = np.array([classes.get(symbol, "") for symbol in distinct], "U1")[inverse]
    is_beat = labels != ""

    spans = Spans()
    for kind in NOTATIONS:
        bracketed = _bracketed(kind, annotations, length, is_beat, as_bxb=not rhythms)
        # Where a file marks one episode both ways, the brackets are its bounds.
        noted = _noted(kind, annotations, length) if rhythms else ()
        spans = Spans((*spans, *bracketed, *(x for x in noted if not bracketed.holds(x.start, x.stop - 1))))
    return Beats(samples[is_beat], labels[is_beat], np.ones(is_beat.sum()), fs, length, spans)


@checked
def write_annotations(path: PathLike, beats: Beats) -> None:
    """Write beats and their spans as a WFDB annotation file, whole or not at all.

    Parameters
    ----------
    path
        The file to write. Its extension is the annotator's name.
    beats
        The beats to write. A span of an unknown kind is refused.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.Beats([360, 648], ["N", "V"], [1, 1], fs=360, length=3600)
    >>> ecgsig.io.write_annotations("sample.mine", beats)
    >>> ecgsig.read_beats("sample.mine").labels.tolist()
    ['N', 'V']
    """
    if unknown := {span.kind for span in beats.spans} - NOTATIONS.keys():
        raise InputError(
            f"{path}: a span of kind {min(unknown)!r} cannot be written; use {', '.join(NOTATIONS)}"
        )
    marks = [*_brackets(beats), *(_Mark(sample, -2, "+", note=note) for sample, note in _rhythms(beats))]
    blank = np.zeros(len(beats), np.int64)
    columns = [beats.samples, blank, beats.labels, blank, np.full(len(beats), "", object)]
    if marks:
        columns = [np.concatenate(pair) for pair in zip(columns, zip(*marks, strict=True), strict=True)]
    samples, precedence, symbols, subtypes, notes = columns
    order = np.lexsort((precedence, samples))
    data = encode(Annotations(samples[order], symbols[order], subtypes[order], notes[order], beats.fs))
    with atomic(path) as partial:
        partial.write_bytes(data)


def _bracketed(kind: str, annotations: Annotations, length: int, is_beat: Mask, *, as_bxb: bool) -> Spans:
    if not NOTATIONS[kind].brackets:
        return Spans()
    (opening, subtype), (closing, _) = NOTATIONS[kind].brackets
    at, bits = np.isin(annotations.symbols, [opening, closing]), subtype & UNREADABLE_BITS
    opens = (annotations.symbols[at] == opening) & (annotations.subtypes[at] & bits == bits)
    if kind != "unreadable":
        return _between(kind, annotations.samples[at] + ~opens, opens, length)
    # A mark that nothing closes is a lone one. For bxb, only the very next annotation can close it.
    rows, samples = np.flatnonzero(at), annotations.samples
    is_closed = np.append(~opens[1:] & ((np.diff(rows) == 1) | (not as_bxb)), False)[: len(rows)]
    beats_after = np.append(np.flatnonzero(is_beat), -1)[np.flatnonzero(is_beat).searchsorted(rows)]
    is_lone = opens & ~is_closed & (rows + 1 < len(samples) if as_bxb else beats_after >= 0)
    paired = _between(kind, (samples[rows] + ~opens)[~is_lone], opens[~is_lone], length)
    if not is_lone.any():
        return paired
    last = np.maximum.accumulate(np.where(is_beat | (annotations.symbols == "]"), samples, 0))
    window, lone = round(SHUTDOWN_MARGIN_S * annotations.fs), rows[is_lone]
    stops = samples[lone + 1 if as_bxb else beats_after[is_lone]] - window + 1
    return paired | Spans.from_bounds(
        kind, np.column_stack((last[lone] + window, stops))[stops > last[lone] + window].ravel()
    ).crop(0, length)


def _noted(kind: str, annotations: Annotations, length: int) -> Spans:
    at = annotations.symbols == "+"
    at[at] = [note.startswith("(") for note in annotations.notes[at]]
    opens = np.array([note.strip() in NOTATIONS[kind].notes for note in annotations.notes[at]], bool)
    return _between(kind, annotations.samples[at], opens, length)


def _between(kind: str, edges: Positions, opens: Mask, length: int) -> Spans:
    """From each edge that opens a span to the next that does not."""
    changes = np.append(edges[np.diff(opens, prepend=False)], length)
    return Spans.from_bounds(kind, changes[: len(changes) // 2 * 2]).crop(0, length)


def _brackets(beats: Beats) -> Iterator[_Mark]:
    for span in beats.spans.merged():
        if brackets := NOTATIONS[span.kind].brackets:
            yield from (_Mark(span.start, -1, *brackets[0]), _Mark(span.stop - 1, 1, *brackets[1]))


def _rhythms(beats: Beats) -> Iterator[tuple[int, str]]:
    """The sample and note of each rhythm mark. Unreadable time inside a rhythm does not interrupt it."""
    stated, obscured = Spans(), beats.spans_of(*OBSCURED)
    for kind in (kind for kind, notation in NOTATIONS.items() if not notation.brackets):
        if spans := beats.spans.of_kind(kind):
            stated = Spans((*stated, *(spans.merged() - (*stated, *beats.spans_of("vf")))))
    if not stated:
        return
    any_beat, other_than_v = (
        np.append(x, beats.length) for x in (beats.samples, beats.samples[beats.labels != "V"])
    )
    for span, until in zip(stated, [*stated.bounds[1:, 0], beats.length], strict=False):
        yield span.start, NOTATIONS[span.kind].written
        if span.kind == "asystole" and span.start < beats.length - 1 < span.stop:
            yield beats.length - 1, NOTATIONS[span.kind].written  # No beat shows how long it lasts.
        # What follows is called sinus rhythm only from where there are beats to show it.
        at = min(span.stop, beats.length)
        beat, other = (int(x[np.searchsorted(x, at)]) for x in (any_beat, other_than_v))
        hiding = np.flatnonzero((obscured.bounds[:, 1] > at) & (obscured.bounds[:, 0] < min(beat, until)))
        for gap in (obscured[i] for i in hiding):
            if at < min(gap.stop, until):
                yield at, NOTATIONS[gap.kind].written
                at = gap.stop
        if len(hiding) and beat >= until:
            continue
        if span.kind in LETHAL and beat < other and at < min(other, until):
            yield at, VENTRICULAR_NOTE
            at = other
        if at < until:
            yield at, SINUS_NOTE
