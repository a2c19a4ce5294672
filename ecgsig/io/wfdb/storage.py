"""How WFDB signal files store samples, and a decoder of the commonest formats.

wfdb decodes the others. Importing it brings pandas, which takes as long as labelling three MIT-BIH records.
The tests hold the tables and the decoder to wfdb's.
"""

from pathlib import Path

import numpy as np

from ecgsig.arrays import Ints

COMPRESSED = ("508", "516", "524")
BYTES_PER_SIX = {
    **{"8": 6, "80": 6, "16": 12, "61": 12, "160": 12, "24": 18, "32": 24, "212": 9, "310": 8, "311": 8},
    **dict.fromkeys(COMPRESSED, 0),
}
"""Six samples fill a whole number of bytes in every format."""

_BITS = {8: "80 508", 10: "310 311", 12: "212", 16: "16 61 160 516", 24: "24 524", 32: "32"}
INVALID = {name: -(1 << (bits - 1)) for bits, names in _BITS.items() for name in names.split()}
"""The value that stands for no sample, in the formats that have one."""

DECODED_HERE = ("16", "212")
_FLAC_BITS = {"PCM_S8": 8, "PCM_16": 16, "PCM_24": 24}
_FLAC_STEP = 1 << 20  # libsndfile fails on over 2**24 samples at once, and a file has up to eight signals.


def read_samples(path: Path, format_name: str, offset: int, start: int, stop: int) -> Ints:
    """The samples ``start:stop`` in the order in which they are stored, after ``offset`` bytes."""
    pair_bytes, first = BYTES_PER_SIX[format_name] // 3, start - start % 2
    data = bytearray((stop - first + 1) // 2 * pair_bytes)
    with path.open("rb") as file:
        file.seek(offset + first // 2 * pair_bytes)
        if 2 * file.readinto(data) < (stop - first) * pair_bytes:
            raise EOFError("it ends too soon")
    samples = np.frombuffer(data, "<i2") if format_name == "16" else _from_212(data)
    return samples[start - first : stop - first]


def read_flac(path: Path, format_name: str, signals: int, start: int, stop: int) -> Ints:
    """``(signals, stop - start)`` samples."""
    import soundfile

    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        bits = _FLAC_BITS[sound.subtype]
        if sound.format != "FLAC" or bits > int(format_name) % 100 or sound.channels != signals:
            raise ValueError(f"it is not {signals} signals in format {format_name}")
        samples = np.empty((stop - start, signals), np.int16 if bits <= 16 else np.int32)
        sound.seek(start)
        for part in (samples[at : at + _FLAC_STEP] for at in range(0, len(samples), _FLAC_STEP)):
            if len(sound.read(out=part)) < len(part):
                raise EOFError("it ends too soon")
    samples >>= 8 * samples.itemsize - bits  # They come in the high bits.
    return samples.T


def _from_212(data: bytearray) -> Ints:
    """Two samples have a byte each for their low bits, and share the byte between for their high four."""
    pairs = np.empty((len(data) // 3, 2), np.int16)
    first, second = (
        np.ndarray(len(pairs), x, data, i, 3).astype(np.int16) for i, x in enumerate(("<i2", ">i2"))
    )
    pairs[:, 0], pairs[:, 1] = first << 4 >> 4, second >> 4 & ~0xFF | second & 0xFF
    return pairs.ravel()
