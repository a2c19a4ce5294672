"""Recognise a signal wherever its files are."""

import hashlib

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.record import Record

# Samples per read. Small enough to stay in the processor's cache; the hash does not depend on it.
PIECE = 1 << 16


def fingerprint(record: Record) -> str:
    """A hash of the sampling rate and of every sample of the record's leads, as 32 hex digits.

    No name or path enters it. Models and manifests store it, so its definition must not change.
    """
    return Fingerprinter(record).finish()


class Fingerprinter:
    """A source of a record's samples that hashes them in passing, so that they need be read only once."""

    def __init__(self, record: Record) -> None:
        self._record, self._leads, self._hashed = record, [hashlib.sha256() for _ in record.leads], 0

    def __call__(self, start: int, stop: int) -> Floats:
        samples = self._record.read(start, stop)
        if start <= self._hashed < stop:
            with np.errstate(over="ignore"):
                for lead, column in zip(self._leads, samples[self._hashed - start :].T, strict=True):
                    lead.update(np.ascontiguousarray(column, dtype="<f4").data)
            self._hashed = stop
        return samples

    def finish(self) -> str:
        """The `fingerprint`. What has not passed yet is read now."""
        while self._hashed < self._record.length:
            self(self._hashed, self._hashed + PIECE)
        digests = b"".join(lead.digest() for lead in self._leads)
        return hashlib.sha256(f"{self._record.fs:.9g}".encode() + digests).hexdigest()[:32]
