"""Give each recording one output name: never another recording's, and never two."""

import hashlib
import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ecgsig import io
from ecgsig.batch.result import Result
from ecgsig.errors import EcgsigError
from ecgsig.io.formats import TEXT
from ecgsig.io.search import folded


@dataclass(frozen=True)
class Placement:
    """The output `name` of a source, and the results that the folder holds for it under `former` names."""

    source: io.Source
    origin: str
    name: str
    former: list[Result]


class ResultsBySamples:
    """Finds a recording's result whatever it is called. It is read once for each set of reading options."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._by_options: dict[tuple[str | None, float | None], dict[str | None, Result]] = defaultdict(dict)
        for result in results:
            self._by_options[result.options.get("lead"), result.options.get("fs")][result.signal] = result

    def find(self, path: Path) -> Result | None:
        found = (x.get(signal_of(path, lead=lead, fs=fs)) for (lead, fs), x in self._by_options.items())
        return next(filter(None, found), None)


def origin(path: Path, resolve: Callable[[str], str] = os.path.realpath) -> str:
    """A hash of where a recording is, the same with and without a header's extension."""
    folder, name = os.path.split(path)
    return _hashed(os.path.join(resolve(folder), name))  # noqa: PTH118


def place(sources: Sequence[io.Source], earlier: Mapping[str, Result]) -> list[Placement]:
    """Name the outputs of each source, and find those that it got under other names.

    These were made from the same file, reached through another folder, or from a file with the same samples
    that is no longer there.
    """
    resolve = cache(os.path.realpath)
    origins = [origin(source.path, resolve) for source in sources]
    present = {
        at: source for at, source in zip(origins, sources, strict=True) if os.path.lexists(source.path)
    }
    held, former = {}, defaultdict(list)
    for result in earlier.values():
        if result.origin in present and folded(result.record) != folded(present[result.origin].name):
            former[result.origin].append(result)
        else:
            held[folded(result.record)] = result
    placements = list(_named(sources, origins, held, former))
    labelled = {name: result for name, result in held.items() if result.signal}
    new = [x for x in placements if not labelled.pop(folded(x.name), None) and not x.former]
    if new and labelled:
        gone = {result.record: result for result in _gone(labelled.values(), [x.source for x in new])}
        by_samples = ResultsBySamples(gone.values())
        for placement in new:
            if (found := by_samples.find(placement.source.path)) and gone.pop(found.record, None):
                placement.former.append(found)
    return placements


def signal_of(path: Path, *, lead: str | None, fs: float | None) -> str | None:
    """A recording's fingerprint, or ``None`` if it cannot be read."""
    try:
        return io.fingerprint(io.read(path, lead=lead, fs=fs))
    except EcgsigError:
        return None


def _named(
    sources: Sequence[io.Source],
    origins: Sequence[str],
    held: Mapping[str, Result],
    former: Mapping[str, list[Result]],
) -> Iterator[Placement]:
    """Each source's own name. If another recording has that, the name it had, or ``NAME-2`` and so on."""
    taken = {folded(source.name) for source in sources}
    for source, at in zip(sources, origins, strict=True):
        had = former.get(at, [])
        others = itertools.chain((x.record for x in had), (f"{source.name}-{n}" for n in itertools.count(2)))
        for name in itertools.chain([source.name], (name for name in others if folded(name) not in taken)):
            holder = held.get(folded(name))
            if holder is None or not holder.signal or _is_same_recording(source.path, at, holder):
                taken.add(folded(name))
                yield Placement(source, at, holder.record if holder else name, had)
                break


def _is_same_recording(path: Path, at: str, result: Result) -> bool:
    """It is in the same place, though it may have been edited; or it has moved, with the same samples."""
    return result.origin == at or ResultsBySamples([result]).find(path) is not None


def _gone(results: Iterable[Result], sources: Sequence[io.Source]) -> Iterator[Result]:
    """The results whose input lay among the sources and lies there no more.

    No path is stored, so each is guessed from the result's name and confirmed by its hash.
    """
    roots = {(x.path.absolute().parents[: x.name.count("/") + 1][-1], x.path.suffix) for x in sources}
    roots |= {(root, other) for root, suffix in roots if suffix in TEXT.suffixes for other in TEXT.suffixes}
    roots = {(root.resolve(), suffix) for root, suffix in roots}
    for result in results:
        names = {result.record, result.record.rpartition("/")[2]}
        guesses = (root / (name + suffix) for root, suffix in roots for name in names)
        if any(_hashed(path) == result.origin and not os.path.lexists(path) for path in guesses):
            yield result


def _hashed(path: Path | str) -> str:
    return hashlib.sha256(os.fsencode(path).removesuffix(b".hea")).hexdigest()[:32]
