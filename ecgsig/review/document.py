"""Read a corrections file of any version into the fields of `Corrections`. docs/review.md has the format."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig.arrays import Labels, Positions
from ecgsig.beats import CLASSES, SPAN_NAMES
from ecgsig.errors import ReadError
from ecgsig.review.span_decisions import NOT_A_BEAT, SpanDecisions
from ecgsig.spans import Span, Spans

FORMAT = "ecgsig-corrections"
VERSION = 2
DECISIONS = (*CLASSES, NOT_A_BEAT)
MAX_BYTES = 256 * 2**20  # Holds every beat of the longest recording allowed, at 200 a minute.


def read_fields(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ReadError(f"{path} is over the {MAX_BYTES >> 20} MB limit of a corrections file")
        document = json.loads(path.read_bytes(), object_pairs_hook=_unique, parse_float=_number)
        return _fields(_migrated(document, path))
    except OSError as error:
        raise ReadError(f"{path} cannot be read: {error.strerror}; check the path") from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise ReadError(
            f"{path} is not a usable corrections file ({error}); save it again from the report page"
        ) from None


def _number(text: str) -> float:
    """A script may write the position 483 as 483.0."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of two equal keys, which would drop decisions from a file joined in an editor."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0][:20]!r} appears twice")
    return entries


def _entry(document: dict[str, Any], key: str, *types: type) -> Any:
    if type(document.get(key)) not in types:
        raise ValueError(f'"{key}" is missing or of the wrong type')
    return document[key]


def _migrated(document: Any, path: Path) -> dict[str, Any]:
    """The document in the present version, with every key that may be left out."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')
    version = _entry(document, "version", int)
    if version > VERSION:
        raise ReadError(f"{path} has format version {version}, from a later release; upgrade ecgsig")
    new_in_2: dict[str, Any] = {"singly": [], "withdrawn": [], "spans": {}, "saves": []}
    # Version 1 ignored unknown keys, so a script may have used these for its own ends.
    return {"time_scale": 1} | (document | new_in_2 if version < 2 else new_in_2 | document)


def _fields(document: dict[str, Any]) -> dict[str, Any]:
    """Unknown keys are ignored, so that a later release can add some."""
    fs, scale = (float(_entry(document, key, int, float)) for key in ("fs", "time_scale"))
    for value, name in ((fs, "sampling rate"), (scale, "time scale")):
        if not 0 < value < np.inf:
            raise ValueError(f"{value} is no {name}")
    length = _entry(document, "length", int)
    samples, labels = _decisions(_entry(document, "labels", dict), length)
    singly, withdrawn = (_positions(document[key], f'"{key}"', length) for key in ("singly", "withdrawn"))
    if (both := np.intersect1d(samples, withdrawn)).size:
        raise ValueError(f"sample {both[0]} is both labelled and withdrawn")
    return {
        **{key: _entry(document, key, str) for key in ("record", "fingerprint")},
        **{"fs": fs, "length": length, "time_scale": scale, "samples": samples, "labels": labels},
        "singly": np.intersect1d(samples, singly),
        "withdrawn": withdrawn,
        "spans": _span_decisions(_entry(document, "spans", dict), length),
        "saves": tuple(_whole_numbers(document["saves"], '"saves"').tolist()),
    }


def _whole_numbers(values: Any, name: str) -> Positions:
    if not isinstance(values, list) or any(type(value) is not int for value in values):
        raise ValueError(f"the entries of {name} are not a list of whole numbers")
    return np.unique(np.array(values, np.int64))


def _positions(values: Any, name: str, length: int) -> Positions:
    samples = _whole_numbers(values, name)
    if (outside := samples[(samples < 0) | (samples >= length)]).size:
        raise ValueError(f"sample {outside[0]} is outside the recording")
    return samples


def _decisions(positions_by_label: dict[str, Any], length: int) -> tuple[Positions, Labels]:
    columns = [np.empty(0, np.int64)]
    for label, positions in positions_by_label.items():
        if label not in DECISIONS:
            raise ValueError(f"{label[:20]!r} is none of the labels {', '.join(DECISIONS)}")
        columns.append(_positions(positions, label, length))
    samples = np.concatenate(columns)
    labels = np.repeat(np.array(["", *positions_by_label]), [len(column) for column in columns])
    order = np.argsort(samples)
    samples, labels = samples[order], labels[order]
    if (twice := samples[1:][np.diff(samples) == 0]).size:
        raise ValueError(f"sample {twice[0]} has two labels")
    return samples, labels


def _span_decisions(entries: dict[str, Any], length: int) -> SpanDecisions:
    verdicts = vars(SpanDecisions())
    if unknown := entries.keys() - verdicts:
        raise ValueError(f'{min(unknown)[:20]!r} in "spans" is none of {", ".join(verdicts)}')
    decided = {key: Spans(_span(x, length) for x in _entry(entries, key, list)).merged() for key in entries}
    together = Spans(span for spans in decided.values() for span in spans)
    if len(together.merged(gap=-1)) < len(together):
        raise ValueError("two decisions on one kind of span overlap")
    return SpanDecisions(**decided)


def _span(entry: Any, length: int) -> Span:
    if not isinstance(entry, list) or list(map(type, entry)) != [str, int, int]:
        raise ValueError("a span is not a kind, a start and a stop")
    kind, start, stop = entry
    return checked_span(kind, start, stop, length)


def checked_span(kind: str, start: int, stop: int, length: int) -> Span:
    if kind not in SPAN_NAMES:
        raise ValueError(f"{str(kind)[:20]!r} is none of the kinds {', '.join(SPAN_NAMES)}")
    if not 0 <= start < stop <= length:
        raise ValueError(f"the span from {start} to {stop} is empty or outside the recording")
    return Span(kind, start, stop)
