"""Keep a recording from taking the output name that an earlier run gave to another."""

import hashlib
import itertools
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ecgsig import io
from ecgsig.batch.result import Result
from ecgsig.errors import EcgsigError


def origin(path: Path) -> str:
    """A hash of where a recording is, the same with and without a header's extension."""
    place = path.parent.resolve() / path.name.removesuffix(".hea")
    return hashlib.sha256(os.fsencode(place)).hexdigest()[:32]


def output_names(sources: Sequence[io.Source], earlier: Mapping[str, Result]) -> Iterator[str]:
    """Each source's own name or, if that holds another recording's results, ``NAME-2`` and so on."""
    held = {_folded(name): result for name, result in earlier.items()}
    taken = {_folded(source.name) for source in sources}
    for source in sources:
        numbered = (f"{source.name}-{number}" for number in itertools.count(2))
        for name in itertools.chain([source.name], (name for name in numbered if _folded(name) not in taken)):
            holder = held.get(_folded(name))
            if holder is None or not holder.signal or _is_same_recording(source.path, holder):
                taken.add(_folded(name))
                yield holder.record if holder else name
                break


def signal_of(path: Path, *, lead: str | None, fs: float | None) -> str | None:
    """A recording's fingerprint, or ``None`` if it cannot be read."""
    try:
        return io.fingerprint(io.read(path, lead=lead, fs=fs))
    except EcgsigError:
        return None


def _is_same_recording(path: Path, result: Result) -> bool:
    """It is in the same place, though it may have been edited; or it has moved, with the same samples."""
    if result.origin == origin(path):
        return True
    return result.signal == signal_of(path, lead=result.options.get("lead"), fs=result.options.get("fs"))


def _folded(name: str) -> str:
    """A name as the file systems of macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()
