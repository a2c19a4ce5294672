"""Read a recording in whichever format it is."""

from collections.abc import Sequence
from numbers import Real
from pathlib import Path

from ecgsig.errors import InputError, ReadError
from ecgsig.io.formats import format_of, format_to_read, local_path, main_file
from ecgsig.io.leads import LeadChoice
from ecgsig.paths import PathLike
from ecgsig.record import MAX_FS, MIN_FS, Record


def read(path: PathLike, *, lead: LeadChoice = None, fs: float | None = None) -> Record:
    """Open the ECG leads of a WFDB record, an EDF, Holter, hospital or lab file, or a table.

    Parameters
    ----------
    path
        A file, or a WFDB record's name with or without ``.hea`` or ``.dat``.
    lead
        The signals to use: a name in any case, or several as a list or separated by commas. By default,
        every ECG lead, the most useful first.
    fs
        The sampling rate in hertz of a table or an array that gives none. A file's own rate always wins.

    Returns
    -------
    Record
        Its `Record.read` gives the samples.

    Raises
    ------
    NoEcgError
        The file is sound but holds no ECG.
    ReadError
        It is missing, damaged or ambiguous.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> record.fs, record.leads, record.units
    (360.0, ('MLII',), ('mV',))
    """
    check_rate(fs)
    if lead is not None and not (
        isinstance(lead, Sequence) and lead and all(isinstance(n, str) for n in lead)
    ):
        raise InputError(f"lead must be a name or a list of names, not {lead!r}")
    file = local_path(path)
    try:
        return _read(main_file(file), lead, fs)
    except InputError as error:  # A rate or a length beyond the limits is the file's fault, not the caller's.
        raise ReadError(str(error)) from None
    except OSError as error:
        raise ReadError(f"cannot read {error.filename or file}: {error.strerror or error}") from error


def check_rate(fs: float | None) -> None:
    if fs is not None and not (isinstance(fs, Real) and MIN_FS <= fs <= MAX_FS):
        raise InputError(f"fs must be a sampling rate from {MIN_FS:g} to {MAX_FS:g} Hz, not {fs!r}")


def _read(file: Path, lead: LeadChoice, fs: float | None) -> Record:
    if file.is_dir():
        next(file.iterdir(), None)  # A folder that cannot be listed says so here.
        raise ReadError(f"{file} is a folder; name a recording in it")
    if not file.is_file():
        if (named := format_of(file)) and any(file.with_suffix(s).is_file() for s in named.part_suffixes):
            raise ReadError(f"the header {file} is missing")
        raise ReadError(f"{file}: no such file or WFDB record")
    return format_to_read(file).read(file, lead, fs)
