"""Keep corrections in the output folder: one file for each recording, found by its samples."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING

from ecgsig.batch.files import FileSet
from ecgsig.batch.manifest import MANIFEST
from ecgsig.batch.naming import Placement, signal_of
from ecgsig.batch.request import Options
from ecgsig.batch.result import Result
from ecgsig.errors import InputError
from ecgsig.review.kept import KEPT_CORRECTIONS, kept_in

if TYPE_CHECKING:
    from ecgsig.review.corrections import Corrections
    from ecgsig.review.saved import SavedFile

Owned = Sequence[tuple[str, "SavedFile"]]
"""Files, each with the output name of the recording that was reviewed."""


def find_owners(
    files: Sequence["SavedFile"],
    placements: Sequence[Placement],
    results: Mapping[str, Result],
    options: Options,
    notify: Callable[[str], None],
) -> Owned:
    """Match each file to its recording. One that has none is refused, unless it was found in a folder.

    Only the samples decide. The manifest and the name just say which recordings to read first.
    """
    signal_at = cache(partial(signal_of, lead=options.lead, fs=options.fs))

    def unlikeliness(corrections: "Corrections", placement: Placement) -> tuple[bool, bool, bool]:
        seen = (x.signal for x in (results.get(placement.name), *placement.former) if x)
        name, stem = placement.name, placement.source.path.stem
        return corrections.fingerprint not in seen, name != corrections.record, stem != corrections.record

    owned, strays = [], []
    for file in files:
        likeliest = sorted(placements, key=partial(unlikeliness, file.corrections))
        owners = (x.name for x in likeliest if signal_at(x.source.path) == file.corrections.fingerprint)
        if (owner := next(owners, None)) is not None:
            owned.append((owner, file))
        elif file.named:
            raise InputError(
                f"{file.path} was made for another recording ({file.corrections.record}) than any given "
                "here; give the one that was reviewed, with the same --lead and --fs"
            )
        else:
            strays.append(file.path)
    if strays:
        more = f" and {len(strays) - 1:,} more" if len(strays) > 1 else ""
        notify(f"Not applied, as made for other recordings or another --lead or --fs: {strays[0]}{more}")
    return owned


def keep_corrections(
    output: Path, results: Mapping[str, Result], given: Owned, notify: Callable[[str], None]
) -> dict[str, str]:
    """Add the decisions `given` for each name to those kept. If any is refused, none is kept.

    Returns the name under which the folder then keeps each recording's decisions, by its fingerprint.
    """
    # Another output folder keeps its own, and a damaged file is left to fail its own record.
    found = dict(kept_in(output, boundary=MANIFEST, damaged=lambda error: None))
    if not found and not given:
        return {}
    from ecgsig.review.corrections import Corrections
    from ecgsig.review.saved import merge_saved

    for name, file in given:
        path = output / (name + KEPT_CORRECTIONS)
        if path.exists() and Corrections.load(path).fingerprint != file.corrections.fingerprint:
            raise InputError(f"{path} was made on other samples than the corrections given; move it away")
    names, labelled_as = defaultdict(list), defaultdict(list)
    for name, corrections in found.items():
        names[corrections.fingerprint].append(name)
    for result in results.values():
        if result.status == "ok" and result.signal in names:
            labelled_as[result.signal].append(result.record)

    homes = {}
    for signal in {*names, *(file.corrections.fingerprint for _, file in given)}:
        held, added = names[signal], [(name, x) for name, x in given if x.corrections.fingerprint == signal]
        free = (x for x in labelled_as[signal] if not (output / (x + KEPT_CORRECTIONS)).exists())
        choices = (*(name for name, _ in added), *(x for x in held if x in labelled_as[signal]), *free, *held)
        homes[signal] = home = choices[0]
        if added or held != [home]:
            kept = reduce(Corrections.merge, (found[name] for name in held)) if held else None
            merge_saved(kept, [file for _, file in added], notify).save(output / (home + KEPT_CORRECTIONS))
        for files in (FileSet(str(output / name), {}) for name in held if name != home):
            if len(held) > 1:  # The files may have disagreed.
                files.set_aside(KEPT_CORRECTIONS)
            else:
                files.path(KEPT_CORRECTIONS).unlink()
    return homes
