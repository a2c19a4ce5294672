"""Hearts that run faster or slower than a human one."""

from dataclasses import replace
from numbers import Real

from ecgsig.errors import InputError
from ecgsig.record import Record

TIME_SCALES = (0.1, 25.0)  # Beyond a diving whale and a shrew.


def check_time_scale(time_scale: float | None) -> None:
    least, most = TIME_SCALES
    if time_scale is not None and not (isinstance(time_scale, Real) and least <= time_scale <= most):
        raise InputError(f"the time scale must be a number from {least:g} to {most:g}, not {time_scale!r}")


def at_human_pace(record: Record, time_scale: float) -> Record:
    """The same samples, played slowly enough for the heart to pass for a human one."""
    check_time_scale(time_scale)
    try:
        return record if time_scale == 1 else replace(record, fs=record.fs / time_scale)
    except InputError as error:
        raise InputError(f"{error} (once its {record.fs:g} Hz is divided by the time scale)") from None
