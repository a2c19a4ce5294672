"""Keep corrections in the output folder: one file for each recording, found by its samples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path

from ecgsig.batch.files import FileSet
from ecgsig.batch.manifest import MANIFEST
from ecgsig.batch.naming import Placement, signal_of
from ecgsig.batch.result import Result
from ecgsig.batch.task import Options
from ecgsig.errors import InputError
from ecgsig.review.corrections import Corrections
from ecgsig.review.kept import KEPT_CORRECTIONS, kept_in


def owner_of(
    file: Path,
    corrections: Corrections,
    placements: Sequence[Placement],
    results: Mapping[str, Result],
    options: Options,
) -> str:
    """The output name of the recording that was reviewed.

    Only the samples decide. The manifest and the name just say which recordings to read first.
    """

    def unlikeliness(placement: Placement) -> tuple[bool, bool, bool]:
        seen = (x.signal for x in (results.get(placement.name), *placement.former) if x)
        name, stem = placement.name, placement.source.path.stem
        return corrections.fingerprint not in seen, name != corrections.record, stem != corrections.record

    for placement in sorted(placements, key=unlikeliness):
        if signal_of(placement.source.path, lead=options.lead, fs=options.fs) == corrections.fingerprint:
            return placement.name
    raise InputError(
        f"{file} was made for another recording ({corrections.record}) than any given here; "
        "give the one that was reviewed, with the same --lead and --fs"
    )


def keep_corrections(
    output: Path, results: Mapping[str, Result], given: Sequence[tuple[str, Corrections]]
) -> dict[str, str]:
    """Add the decisions `given` for each name to those kept. If any is refused, none is kept.

    Returns the name under which the folder then keeps each recording's decisions, by its fingerprint.
    """
    # Another output folder keeps its own, and a damaged file is left to fail its own record.
    found = dict(kept_in(output, boundary=MANIFEST, damaged=lambda error: None))
    for name, corrections in given:
        path = output / (name + KEPT_CORRECTIONS)
        if path.exists() and Corrections.load(path).fingerprint != corrections.fingerprint:
            raise InputError(f"{path} was made on other samples than the corrections given; move it away")
    names, labelled_as = defaultdict(list), defaultdict(list)
    for name, corrections in found.items():
        names[corrections.fingerprint].append(name)
    for result in results.values():
        if result.status == "ok" and result.signal in names:
            labelled_as[result.signal].append(result.record)

    homes = {}
    for signal in {*names, *(corrections.fingerprint for _, corrections in given)}:
        held, added = names[signal], [(name, x) for name, x in given if x.fingerprint == signal]
        free = (x for x in labelled_as[signal] if not (output / (x + KEPT_CORRECTIONS)).exists())
        choices = (*(name for name, _ in added), *(x for x in held if x in labelled_as[signal]), *free, *held)
        homes[signal] = home = choices[0]
        if added or held != [home]:
            decisions = [*(found[name] for name in held), *(corrections for _, corrections in added)]
            reduce(Corrections.merge, decisions).save(output / (home + KEPT_CORRECTIONS))
        for files in (FileSet(str(output / name), {}) for name in held if name != home):
            if len(held) > 1:  # The files may have disagreed.
                files.set_aside(KEPT_CORRECTIONS)
            else:
                files.path(KEPT_CORRECTIONS).unlink()
    return homes
