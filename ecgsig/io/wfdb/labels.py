"""What a WFDB header states that only training may use. None of it must reach an output."""

from pathlib import Path

from ecgsig.io.wfdb.header import read_header
from ecgsig.paths import PathLike, as_path


def header_comments(path: PathLike) -> list[str]:
    """The comments of a WFDB header, where databases keep diagnoses. They may identify a patient.

    Parameters
    ----------
    path
        A recording's main file, as `find` gives it.

    Returns
    -------
    list of str
        The lines without their ``#``. Other formats have none.

    Examples
    --------
    >>> from pathlib import Path
    >>> import ecgsig
    >>> header = Path("a.hea")
    >>> size = header.write_text("# Dx: 426783006")
    >>> ecgsig.io.header_comments(header)
    ['Dx: 426783006']
    """
    if (path := as_path(path)).suffix.lower() != ".hea":
        return []
    lines = map(str.strip, path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    return [line.lstrip("# \t") for line in lines if line.startswith("#")]


def signal_names(path: Path) -> list[str]:
    """Every signal of a one-segment WFDB record, ECG or not. Other formats give none."""
    return [signal.name for signal in read_header(path).signals] if path.suffix.lower() == ".hea" else []
