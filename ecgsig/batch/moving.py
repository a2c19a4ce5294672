"""Move a recording's results to its new output name."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ecgsig.batch.files import FileSet
from ecgsig.batch.manifest import Manifest
from ecgsig.batch.naming import Placement
from ecgsig.batch.result import Result
from ecgsig.review.kept import KEPT_CORRECTIONS


def move_results(placements: Sequence[Placement], manifest: Manifest, notify: Callable[[str], None]) -> None:
    """Leave each recording with one result, under its present name."""
    waiting = {x.record: (x, to.name) for to in placements for x in to.former if x.record != to.name}
    moved = []
    # One recording may be taking the name that another is leaving.
    while ready := [old for old, (_, new) in waiting.items() if new not in waiting]:
        for old in ready:
            result, new = waiting.pop(old)
            _move(result, new, manifest)
            moved.append(f"{old} is now {new}")
    if moved:
        manifest.compact()
        others = f", and {len(moved) - 1:,} more results have moved" if len(moved) > 1 else ""
        notify(f"In {manifest.path.parent}, {moved[0]}{others}")


def _move(result: Result, name: str, manifest: Manifest) -> None:
    output = manifest.path.parent
    old, stem = FileSet(str(output / result.record), result.outputs), str(output / name)
    if name in manifest.results and manifest.results[name].signal:
        old.remove()
    else:
        old.move(result.outputs, stem)
        # A page holds its record's name and the way to the index, so that record is labelled again.
        manifest.results[name] = replace(result, record=name, release="" if old.has_page else result.release)
    old.move([KEPT_CORRECTIONS], stem)
    manifest.remove_result(result.record)
    for folder in Path(result.record).parents[:-1]:
        with suppress(OSError):  # It is not empty.
            (output / folder).rmdir()
