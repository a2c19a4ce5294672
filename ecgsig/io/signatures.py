"""Tell Holter and hospital formats by their first bytes, without the libraries that read them."""

import re
from pathlib import Path

HEAD_BYTES = 4096
DICOM_ECG = b"1.2.840.10008.5.1.4.1.1.9.1."  # How the identifiers of DICOM's ECG waveform classes start.

_BINARY = {
    "ISHNE": re.compile(rb"ISHNE1\.0"),
    "DICOM": re.compile(rb".{128}DICM", re.DOTALL),
    # Section 0 comes first, and its first pointer is to itself, at byte 7.
    "SCP-ECG": re.compile(rb".{8}\0\0.{12}\0\0.{4}\x07\0\0\0", re.DOTALL),
}
_XML_ROOTS = {b"annotatedecg": "HL7 aECG", b"restingecg": "GE MUSE", b"restingecgdata": "Philips XML"}
_XML_ROOT = re.compile(rb"<(?:[\w.-]+:)?(%s)[\s>]" % b"|".join(_XML_ROOTS))


def hospital_format(path: Path) -> str | None:
    """The name of a file's format, if it is one of these."""
    if path.suffix.lower() == ".acq":  # It has no signature.
        return "BIOPAC"
    head = _head(path)
    root = _XML_ROOT.search(head.replace(b"\0", b"").lower())  # Philips writes UTF-16.
    binary = (name for name, signature in _BINARY.items() if signature.match(head))
    return next(binary, _XML_ROOTS[root[1]] if root else None)


def is_recording(path: Path) -> bool:
    """Other XML documents, and DICOM images, are not."""
    try:
        name = hospital_format(path) if path.is_file() else None
        return name is not None and (name != "DICOM" or DICOM_ECG in _head(path))
    except OSError:
        return bool(path.suffix)  # Reading it will say why.


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)
