"""What became of one record, and what produced it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["ok", "skipped", "failed"]


@dataclass(frozen=True)
class Result:
    """One row of the summary, and one line of the manifest. Fields may be added, but never renamed.

    Attributes
    ----------
    record
        The name of the outputs, relative to the output folder.
    status, reason
        ``ok``, ``skipped`` (no ECG) or ``failed``, and why if not ``ok``.
    origin
        A hash of where the input was. It tells namesakes apart without storing a path.
    signal, model, release
        The `ecgsig.io.fingerprint` of the samples, the model's digest and the version of ecgsig.
    options
        ``lead``, ``fs``, ``at``, ``pause`` and ``time_scale`` as given, any ``found_time_scale``, the
        start of the ``clock``, and hashes of the given ``positions`` and the ``corrections``.
    leads, fs
        The signals that were read, and their rate in hertz.
    outputs
        The SHA-256 of each file written, by what follows `record` in its name.
    figures
        The numbers of `ecgsig.rhythm.Summary`.
    warnings
        Those of the `ecgsig.Beats`, the gravest first.
    inputs
        A hash of the input's bytes and the options, for some formats. It spares a later run the decoding.
    """

    record: str
    status: Status
    reason: str = ""
    origin: str = ""
    signal: str = ""
    model: str = ""
    release: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    leads: list[str] = field(default_factory=list)
    fs: float | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    figures: dict[str, float | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    inputs: str = ""

    @property
    def time_scale(self) -> float:
        """The one at which the record was labelled."""
        return self.options.get("time_scale", self.options.get("found_time_scale", 1.0))

    @property
    def complaint(self) -> str:
        """The line that tells of a record that is not ``ok``."""
        return f"{'error' if self.status == 'failed' else 'skipped'}: {self.reason}"
