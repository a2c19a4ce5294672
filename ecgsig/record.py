"""A recording whose samples are read on demand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats
from ecgsig.errors import InputError

MIN_FS = 50.0  # Below this a QRS complex is three samples or fewer.
MAX_FS = 50_000.0  # Well above high-resolution ECG, which stops near 10 kHz.
MAX_DAYS = 62  # Twice the longest patch monitor's wear time.
MAX_ARRAY_LEADS = 32  # An array with more columns is nearly always a transposed one.


@dataclass(frozen=True, eq=False)
class Record:
    """The ECG leads of one recording.

    Attributes
    ----------
    name
        The record's name, or the file's stem.
    fs
        Sampling rate in hertz.
    length
        Samples per lead, gaps included.
    leads
        Lead names, the most useful first. Labelling prefers the earlier of two that are equally clean.
    source
        ``source(start, stop)`` returns ``(stop - start, leads)`` float64, NaN where a lead is invalid.
    files
        The files that the samples come from.
    units
        Each lead's unit: ``V``, ``mV``, ``uV`` or ``nV`` for a voltage, and empty where it is not known.
    start
        When the first sample was taken, if the file says: a `datetime`, or a `time` if it gives no date.
    notices
        Sentences on what the file lacks, such as samples that it states. They join the beats' warnings.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> record.duration_s, record.read(0, 3600).shape
    (300.0, (3600, 1))
    """

    name: str
    fs: float
    length: int
    leads: tuple[str, ...]
    source: Callable[[int, int], Floats] = field(repr=False)
    files: tuple[Path, ...] = field(default=(), repr=False)
    units: tuple[str, ...] = ()
    start: datetime | time | None = field(default=None, repr=False)  # A date can identify a patient.
    notices: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if len(self.units) != len(self.leads):  # None were given, or `replace` has changed the leads.
            object.__setattr__(self, "units", ("",) * len(self.leads))
        check_limits(self.name, fs=self.fs, length=self.length)

    @property
    def duration_s(self) -> float:
        return self.length / self.fs

    def read(self, start: int = 0, stop: int | None = None) -> Floats:
        """Read the samples, or a stretch of them.

        Parameters
        ----------
        start, stop
            The first sample, and the one after the last. They are clipped to the record.

        Returns
        -------
        numpy.ndarray
            ``(samples, leads)`` in the record's `units`. NaN marks where a lead is not valid.
        """
        start = max(0, int(start))
        stop = self.length if stop is None else min(int(stop), self.length)
        return self.source(start, stop) if start < stop else np.empty((0, len(self.leads)))

    @classmethod
    def from_array(cls, signal: ArrayLike, *, fs: float, name: str = "signal") -> "Record":
        """Make a record of a signal that is in memory.

        Parameters
        ----------
        signal
            ``(samples,)`` or ``(samples, leads)``, in any unit. Over 32 columns are refused as transposed.
        fs
            The sampling rate in hertz.
        name
            What messages and pages call it.

        Returns
        -------
        Record
            Its leads have no known unit.
        """
        samples = _as_columns(signal, name)
        leads = tuple(f"lead {number + 1}" for number in range(samples.shape[1]))

        def source(start: int, stop: int) -> Floats:
            return samples[start:stop].astype(np.float64)

        try:
            rate = float(fs)
        except (TypeError, ValueError):
            raise InputError(f"{name}: the sampling rate must be a number of hertz, not {fs!r}") from None
        return cls(name, rate, len(samples), leads, source)


def check_limits(name: str, *, fs: float, length: int) -> None:
    """Refuse a rate or a duration that no real ECG has, before anything is allocated for it."""
    if not MIN_FS <= fs <= MAX_FS:
        raise InputError(f"{name}: a sampling rate of {fs:g} Hz is outside {MIN_FS:g} to {MAX_FS:g} Hz")
    days = length / fs / 86_400
    if days > MAX_DAYS:
        raise InputError(f"{name}: {days:.0f} days is longer than the limit of {MAX_DAYS}; split it")


def _as_columns(signal: ArrayLike, name: str) -> Floats:
    try:
        if np.ma.isMaskedArray(signal):
            signal = np.ma.filled(np.ma.asarray(signal, dtype=np.float64), np.nan)
        samples = np.asarray(signal)
        if samples.dtype == object:
            samples = samples.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a rectangular array of numbers: {error}") from None
    if samples.dtype.kind not in "iuf":
        raise InputError(f"{name} must hold real numbers, not {samples.dtype}")
    if samples.ndim not in (1, 2) or samples.size == 0:
        raise InputError(f"{name} has shape {samples.shape}; expected (samples,) or (samples, leads)")
    samples = samples.reshape(len(samples), -1)
    if samples.shape[1] > MAX_ARRAY_LEADS:
        raise InputError(
            f"{name} has shape {samples.shape}, which is {samples.shape[1]} leads; "
            "expected (samples, leads), so transpose it"
        )
    return samples
