"""What a WFDB header states that only training may use. None of it must reach an output."""

from pathlib import Path

from ecgsig.io.wfdb.header import read_header


def header_comments(path: Path) -> list[str]:
    """The comments of a recording's main file, where databases keep diagnoses. Other formats have none."""
    if path.suffix.lower() != ".hea":
        return []
    lines = map(str.strip, path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    return [line.lstrip("# \t") for line in lines if line.startswith("#")]


def signal_names(path: Path) -> list[str]:
    """Every signal of a one-segment WFDB record, ECG or not. Other formats give none."""
    return [signal.name for signal in read_header(path).signals] if path.suffix.lower() == ".hea" else []
