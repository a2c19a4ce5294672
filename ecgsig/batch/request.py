"""What is asked for one record, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ecgsig import __version__
from ecgsig.batch.files import FileSet
from ecgsig.batch.result import Result
from ecgsig.review.kept import KEPT_CORRECTIONS
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings


@dataclass(frozen=True)
class Options:
    """What all the records of a run share. `model` and `release` are what every worker must have."""

    output: Path
    model_file: Path | None
    model: str
    lead: str | None = None
    fs: float | None = None
    at: str | None = None
    report: bool = False
    force: bool = False
    clock: bool = False
    pause: float | None = None
    time_scale: float | None = None
    full_disclosure: bool = False
    release: str = __version__

    def settings(self, time_scale: float) -> RhythmSettings:
        """`pause` is in true seconds, and the settings are those of a human heart."""
        return DEFAULTS if self.pause is None else RhythmSettings(pause_s=self.pause * time_scale)


@dataclass(frozen=True)
class Task:
    """Label `path` as `name`, unless `previous` shows that this has been done.

    `reviewed` gives, by fingerprint, the name under which the folder keeps a recording's corrections.
    `parts` are the files that `path` lists.
    """

    path: Path
    name: str
    origin: str
    previous: Result | None
    options: Options
    reviewed: Mapping[str, str] = field(default_factory=dict)
    parts: tuple[Path, ...] = ()

    @property
    def files(self) -> FileSet:
        return FileSet(f"{self.options.output}/{self.name}", self.previous.outputs if self.previous else {})

    def corrections_file(self, signal: str) -> str:
        return f"{self.options.output}/{self.reviewed.get(signal, self.name)}{KEPT_CORRECTIONS}"


@dataclass(frozen=True)
class Outcome:
    """A result, whether it was there already, and anything else that the user should hear."""

    result: Result
    reused: bool = False
    notes: tuple[str, ...] = ()
