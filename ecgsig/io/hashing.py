"""Recognise a signal wherever its files are."""

import hashlib

import numpy as np

from ecgsig.record import Record

# Samples per read. Small enough to stay in the processor's cache; the hash does not depend on it.
PIECE = 1 << 16


def fingerprint(record: Record) -> str:
    """A hash of the sampling rate and of every sample of the record's leads, as 32 hex digits.

    No name or path enters it. Models and manifests store it, so its definition must not change.
    """
    leads = [hashlib.sha256() for _ in record.leads]
    for start in range(0, record.length, PIECE):
        for lead, samples in zip(leads, record.read(start, start + PIECE).T, strict=True):
            with np.errstate(over="ignore"):
                lead.update(np.ascontiguousarray(samples, dtype="<f4").data)
    whole = hashlib.sha256(f"{record.fs:.9g}".encode() + b"".join(lead.digest() for lead in leads))
    return whole.hexdigest()[:32]
