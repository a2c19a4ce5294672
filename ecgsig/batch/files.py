"""Put files into an output folder without losing any that ecgsig did not write."""

import os
import re
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ecgsig import io
from ecgsig.io.output import sha256

ANNOTATOR = "ecgsig"
ANNOTATIONS = f".{ANNOTATOR}"
BEAT_TABLE = ".beats.csv"
EVENTS = ".events.csv"
HOURS = ".hourly.csv"
REPORT = ".report"
PAGE = f"{REPORT}.html"
OUTPUTS = (ANNOTATIONS, BEAT_TABLE, EVENTS, HOURS, PAGE)

_PARTIAL = re.compile(r"\.[0-9a-f]{16}\.part")  # As `io.atomic` names them too.

Writer = Callable[[Path], object]


@dataclass(frozen=True)
class FileSet:
    """Files that belong together, named ``stem + suffix``.

    Attributes
    ----------
    known
        The SHA-256, by suffix, of the files that ecgsig last wrote here. Only those are ever replaced.
    """

    stem: str
    known: Mapping[str, str]

    def path(self, suffix: str) -> Path:
        return Path(self.stem + suffix)

    @property
    def has_page(self) -> bool:
        """Also while the page is retired."""
        return any(suffix.startswith(PAGE) for suffix in self.known)

    @property
    def has_signal_files(self) -> bool:
        """Whether any is left of the files that hold the whole signal for the page."""
        return any(x.startswith(REPORT) and x.endswith(".js") and self.path(x).exists() for x in self.known)

    def is_intact(self) -> bool:
        return all(sha256(self.stem + suffix) == digest for suffix, digest in self.known.items())

    def replace(self, writers: Mapping[str, Writer], notify: Callable[[str], None]) -> dict[str, str]:
        """Write a new set and return its hashes. No file changes until all are whole."""
        paths = {suffix: self.path(suffix) for suffix in writers}
        partials = {suffix: path.with_name(f".{secrets.token_hex(8)}.part") for suffix, path in paths.items()}
        digests: dict[str, str] = {}
        try:
            for suffix, write in writers.items():
                if not digests:
                    paths[suffix].parent.mkdir(parents=True, exist_ok=True)
                write(partials[suffix])
                digests[suffix] = sha256(partials[suffix])
            # The old set goes first, so that a kill cannot leave a mixture of old and new.
            in_place = self._clear(digests, notify)
            for suffix, path in paths.items():
                if suffix not in in_place:
                    partials[suffix].replace(path)
                    del partials[suffix]
        except (OSError, io.WriteError) as error:
            cause = error if isinstance(error, OSError) else error.__cause__
            reason = getattr(cause, "strerror", None) or error
            raise io.WriteError(f"cannot write {self.path(suffix)}: {reason}") from cause
        finally:
            for partial in partials.values():
                with suppress(OSError):
                    partial.unlink()
        return digests

    def move(self, suffixes: Iterable[str], stem: str) -> None:
        """Give these files another stem, where that displaces nothing."""
        for suffix in suffixes:
            if self.path(suffix).is_file() and not os.path.lexists(target := Path(stem + suffix)):
                target.parent.mkdir(parents=True, exist_ok=True)
                self.path(suffix).rename(target)

    def remove(self) -> None:
        """Delete the files that are as ecgsig wrote them."""
        self._clear({}, lambda message: None)

    def retire(self) -> dict[str, str]:
        """Rename outputs that no longer hold, so that none looks current. Returns what is then `known`."""
        known = {suffix: digest for suffix, digest in self.known.items() if suffix not in OUTPUTS}
        for suffix in OUTPUTS:
            with suppress(OSError):
                if self.path(suffix).is_file():
                    aside = self.set_aside(suffix)
                    if suffix in self.known:
                        known[aside] = self.known[suffix]
        return known

    def _clear(self, new: Mapping[str, str], notify: Callable[[str], None]) -> set[str]:
        """Make way for `new`. Returns those that a killed run wrote and never recorded, which are right."""
        in_place = set()
        for suffix in (x for x in {**self.known, **new} if os.path.exists(self.stem + x)):  # noqa: PTH110
            path = self.path(suffix)
            present = sha256(path)
            if present and present == self.known.get(suffix):
                path.unlink()
            elif present == new.get(suffix):
                in_place.add(suffix)
            elif suffix in new:
                aside = self.path(self.set_aside(suffix))
                notify(f"{path} was not as ecgsig left it, so it is kept as {aside.name}")
        return in_place

    def set_aside(self, suffix: str) -> str:
        """Rename a file to end in ``.old``, and return its new suffix."""
        return suffix + io.set_aside(self.path(suffix)).suffix


def annotation_files(recording: Path, annotator: str) -> tuple[Path, Path]:
    """The two places where `io.read_annotations` looks."""
    return Path(f"{recording}.{annotator}"), recording.parent / f"{recording.stem}.{annotator}"


def remove_partials(folders: Iterable[Path]) -> None:
    """Delete the temporary files that a killed process left."""
    for folder in folders:
        with suppress(OSError):
            for path in folder.glob(".*.part"):
                if _PARTIAL.fullmatch(path.name):
                    path.unlink()
