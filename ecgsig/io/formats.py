"""Read a recording in whichever format it is."""

import os

from ecgsig.errors import ReadError
from ecgsig.io.leads import LeadChoice
from ecgsig.io.locating import EDF_SUFFIXES, HEADER, local_path, main_file
from ecgsig.record import Record


def read(path: str | os.PathLike[str], *, lead: LeadChoice = None, fs: float | None = None) -> Record:
    """Open the ECG leads of a WFDB record, an EDF or BDF file, or a text table.

    Parameters
    ----------
    path
        A file, or a WFDB record's name with or without ``.hea`` or ``.dat``.
    lead
        The signals to use: a name in any case, or several as a list or separated by commas. By default,
        every ECG lead, the most useful first.
    fs
        The sampling rate in hertz of a text file that gives none. A file's own rate always wins.

    Raises
    ------
    NoEcgError
        The file is sound but holds no ECG.
    ReadError
        It is missing, damaged or ambiguous.
    """
    file = main_file(local_path(path))
    try:
        if file.is_dir():
            raise ReadError(f"{file} is a folder; name a recording in it")
        if not file.is_file():
            raise ReadError(f"{file}: no such file or WFDB record")
        if file.suffix.lower() == HEADER:
            from ecgsig.io.wfdb_record import read_wfdb

            return read_wfdb(file, lead)
        if file.suffix.lower() in EDF_SUFFIXES:
            from ecgsig.io.edf_record import read_edf

            return read_edf(file, lead)
        from ecgsig.io.text_record import read_text

        return read_text(file, lead, fs)
    except OSError as error:
        raise ReadError(f"cannot read {error.filename or file}: {error.strerror or error}") from error
