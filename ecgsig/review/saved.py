"""The corrections files that a user names or points to, and the order in which they count."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecgsig.errors import ReadError
from ecgsig.review.corrections import Corrections
from ecgsig.review.document import FORMAT
from ecgsig.spans import Spans

SNIFFED_BYTES = 4096


class SavedFile(NamedTuple):
    """``named`` is false for a file that was found in a folder.

    ``saved_ms`` is the time that the page wrote into it. Where there is none, it is the file's own time in
    a folder, and infinite for a named file, which so counts last.
    """

    path: Path
    corrections: Corrections
    saved_ms: float
    named: bool


def saved_files(path: Path, notify: Callable[[str], None]) -> list[SavedFile]:
    """That file, or the corrections files directly in that folder, whatever a browser has called them."""
    if not path.is_dir():
        return [_load(path, math.inf, named=True)]
    try:
        # The shorter name first, so that "(1)" follows the first download and "(10)" follows "(9)" in a tie.
        paths = sorted(filter(_holds_corrections, path.iterdir()), key=lambda x: (len(x.name), x.name))
        files = [_load(file, 1000 * file.stat().st_mtime, named=False) for file in paths]
    except OSError as error:
        raise ReadError(f"{path} cannot be read: {error.strerror}; check the path") from None
    if not files:
        notify(f"{path} holds no corrections file")
    return files


def merge_saved(
    kept: Corrections | None, files: Sequence[SavedFile], notify: Callable[[str], None]
) -> Corrections:
    """One recording's decisions, the last saved winning, so that an old file never undoes later work.

    Given again, the newest file wins over what is `kept` only if it is named: it may have been edited.
    """
    ranked = [((file.saved_ms, 2 * file.named), str(file.path), file.corrections) for file in files]
    if kept is not None:
        kept_ms = max(kept.saves, default=-math.inf)
        ranked.append(((kept_ms, 1), "the corrections that are already applied", kept))
        for file in files:
            if file.named and file.saved_ms < kept_ms:
                notify(f"{file.path} was saved before corrections that are already applied, which stand")
    ordered = [(name, x) for _, name, x in sorted(ranked, key=lambda entry: entry[0])]
    # A file that a later one includes is an earlier state of the same review, and no second opinion.
    opinions = [
        (name, x)
        for index, (name, x) in enumerate(ordered)
        if not any(x.saves and {*x.saves} <= {*later.saves} for _, later in ordered[index + 1 :])
    ]
    for (loser, earlier), (winner, later) in combinations(opinions, 2):
        beats, spans = _overruled(earlier, later)
        if beats or spans:
            notify(
                f"{loser} and {winner} disagree on {beats:,} of the beats and {spans:,} of the spans; "
                "the latter wins"
            )
    return reduce(Corrections.merge, (x for _, x in ordered))


def _overruled(earlier: Corrections, later: Corrections) -> tuple[int, int]:
    """How many of the `earlier` decisions on beats, and on spans, do not survive whole."""
    merged = earlier.merge(later)
    own, theirs = earlier.pair(merged.samples)
    verdicts = (earlier.spans.added, merged.spans.added), (earlier.spans.removed, merged.spans.removed)
    lost = [Spans([span]) - now.of_kind(span.kind) for before, now in verdicts for span in before]
    return len(earlier) - int(np.sum(earlier.labels[own] == merged.labels[theirs])), sum(map(bool, lost))


def _load(path: Path, default_ms: float, *, named: bool) -> SavedFile:
    corrections = Corrections.load(path)
    return SavedFile(path, corrections, max(corrections.saves, default=default_ms), named)


def _holds_corrections(path: Path) -> bool:
    """By its name, so that a damaged one is an error, or by its content, so that a renamed one counts."""
    if path.suffix.lower() != ".json" or path.name.startswith(".") or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        if f'"{FORMAT}"'.encode() in file.read(SNIFFED_BYTES):
            return True
    return ".corrections" in path.name
