"""Windows of signal around each beat, at one rate, for other learners to use."""

import math
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from scipy.signal import butter, sosfiltfilt

from ecgsig import io
from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import Beats
from ecgsig.errors import EcgsigError, InputError, NoEcgError
from ecgsig.io.units import MILLIVOLTS
from ecgsig.labelling import label
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.heartbeats import check_heartbeats, screened
from ecgsig.labelling.time_scale import check_time_scale
from ecgsig.leads.running import running_mean
from ecgsig.paths import PathLike, Paths
from ecgsig.record import MAX_FS, Record
from ecgsig.templates.windows import RESTING_RR_S, RR_RANGE_S, cut
from ecgsig.training.recordings import LOG, Names, Notify, check_output, each_recording, warn

Arrays: TypeAlias = dict[str, np.ndarray]

FORMAT = "ecgsig-windows"
BEFORE_S, AFTER_S = 0.25, 0.45  # From the P wave to the end of the T wave, at rest.
NEIGHBOURS = 4  # Intervals to each side whose mean sets the width of an adaptive window.
MOST_SAMPLES = 100_000
UNSCALED = "Its unit is not known, so its windows are not in millivolts as others are; see is_mv."

_VALUES_AT_ONCE = 2_000_000
_PASSED_SHARE, _FILTER_ORDER = 0.8, 8  # Of the new Nyquist frequency, as `scipy.signal.decimate` has them.
_SETTLING = 50  # New samples after which that filter has forgotten the edge of a block.


@dataclass(frozen=True)
class _Cut:
    """What every window of one export shares."""

    before: float
    after: float
    rate: float
    adaptive: bool
    leads: int

    def __post_init__(self) -> None:
        if not 0 < self.rate <= MAX_FS:
            raise InputError(f"--rate must be above 0 and at most {MAX_FS:g} Hz, not {self.rate:g}")
        if not (
            min(self.before, self.after) >= 0 and 2 <= (self.before + self.after) * self.rate <= MOST_SAMPLES
        ):
            raise InputError(
                f"--before and --after must not be negative, and must span 2 to {MOST_SAMPLES:,} samples at "
                f"{self.rate:g} Hz; they are {self.before:g} and {self.after:g}"
            )
        if self.peak >= self.length:
            raise InputError(f"--after must leave room for the R peak's own sample at {self.rate:g} Hz")

    @property
    def length(self) -> int:
        return round((self.before + self.after) * self.rate)

    @property
    def peak(self) -> int:
        return round(self.before * self.rate)


@dataclass(frozen=True)
class _Export:
    sources: Sequence[tuple[str, Path]]
    read: Callable[[Path], Record]
    shape: _Cut
    beats_of: Callable[[str, Record, Path], Beats]
    name_type: np.dtype
    lead_type: np.dtype

    def constants(self) -> Arrays:
        return {
            "format": np.array(FORMAT, "S"),
            "fs": np.array(self.shape.rate),
            "peak": np.array(self.shape.peak),
        }

    def blocks(self, name: str, path: Path) -> Iterator[Arrays]:
        """The arrays of one recording, a block of beats at a time. There is always one."""
        record, shape = self.read(path), self.shape
        beats = self.beats_of(name, record, path)
        rr_s = beats.rr_s
        columns = {
            "y": beats.labels.astype("U1"),
            "record": np.broadcast_to(np.array(name, self.name_type), len(beats)),
            "sample": beats.samples.astype(np.int64),
            "rr_s": rr_s,
            "next_rr_s": np.roll(rr_s, -1),
            "leads": np.broadcast_to(
                np.array(record.leads[: shape.leads], self.lead_type), (len(beats), shape.leads)
            ),
            "is_mv": np.broadcast_to(_is_mv(record)[: shape.leads], (len(beats), shape.leads)),
        }
        steps = _widths_s(beats, shape) * record.fs / shape.rate
        usual_step = float(np.median(steps)) if len(beats) else 1.0
        # A block is bounded both in the signal that it reads and in the windows that it makes.
        work = beats.samples * len(record.leads) + np.arange(len(beats)) * shape.length * shape.leads
        for rows in np.split(np.arange(len(beats)), 1 + np.flatnonzero(np.diff(work // _VALUES_AT_ONCE))):
            windows, complete = _windows(record, beats.samples[rows], steps[rows], usual_step, shape)
            yield {"X": windows, **{key: x[rows] for key, x in columns.items()}, "complete": complete}


def beat_windows(paths: Paths, **options: Any) -> Arrays:
    """Cut the signal around every beat, in memory. A record that cannot be read raises its error.

    Parameters
    ----------
    paths, **options
        As for `write_windows`.

    Returns
    -------
    dict of numpy.ndarray
        The arrays of ``ecgsig windows``. ``X`` is ``(beats, samples, leads)``, and ``y`` has the classes.

    Examples
    --------
    >>> import ecgsig
    >>> arrays = ecgsig.beat_windows(ecgsig.SAMPLE, before=0.2, after=0.4, rate=100)
    >>> arrays["X"].shape[1:]
    (60, 1)
    """
    export = _plan(paths, None, **_known("beat_windows", options))
    blocks = [block for source in export.sources for block in export.blocks(*source)]
    return export.constants() | {name: np.concatenate([x[name] for x in blocks]) for name in blocks[0]}


def write_windows(
    paths: Paths, out: PathLike, *, progress: Callable[[float, int], None] | None = None, **options: Any
) -> tuple[tuple[int, ...], list[EcgsigError]]:
    """Cut the signal around every beat into a file, as ``ecgsig windows`` does, in constant memory.

    Parameters
    ----------
    paths
        Files, WFDB record names or folders.
    out
        The ``.npz`` file to write.
    progress
        Called with the records done and their total.
    **options
        The command's ``records``, ``at``, ``before``, ``after``, ``rate``, ``adaptive``, ``model``, ``lead``,
        ``fs`` and ``time_scale``; and ``notify``, which is called with each record's warnings.

    Returns
    -------
    tuple
        The shape of ``X``, and a list with the error of each record that was left out.

    Examples
    --------
    >>> import ecgsig
    >>> from ecgsig.training import write_windows
    >>> shape, failures = write_windows(ecgsig.SAMPLE, "windows.npz", rate=125)
    >>> failures
    []
    """
    check_output(out, paths)
    failures: list[EcgsigError] = []
    export = _plan(paths, failures.append, **_known("write_windows", options))
    with io.atomic(out) as temporary, ExitStack() as stack:
        spools: dict[str, _Spool] = {}
        rows, written = 0, False
        for done, source in enumerate(export.sources, 1):
            whole_rows = rows
            try:
                for block in export.blocks(*source):
                    spools = spools or {name: _Spool(x, temporary.parent, stack) for name, x in block.items()}
                    for name, values in block.items():
                        spools[name].put(values, rows)
                    rows += len(block["y"])
                written = True
            except EcgsigError as error:
                failures.append(error)
                rows = whole_rows
            if progress:
                progress(done, len(export.sources))
        if not written:
            raise failures[-1]
        with zipfile.ZipFile(temporary, "w") as archive:
            for name, value in export.constants().items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, value)
            for name, spool in spools.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    spool.save(member, rows)
    return (rows, export.shape.length, export.shape.leads), failures


class _Spool:
    """An array that grows in a temporary file. Rows that are put again replace the earlier ones."""

    def __init__(self, like: np.ndarray, folder: Path, stack: ExitStack) -> None:
        self._file = stack.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
        self._header = np.lib.format.header_data_from_array_1_0(np.empty((0, *like.shape[1:]), like.dtype))
        self._row_bytes = like.itemsize * math.prod(like.shape[1:])

    def put(self, values: np.ndarray, row: int) -> None:
        self._file.seek(row * self._row_bytes)
        self._file.write(values.tobytes())

    def save(self, target: IO[bytes], rows: int) -> None:
        self._file.truncate(rows * self._row_bytes)
        self._file.seek(0)
        np.lib.format.write_array_header_1_0(
            target, self._header | {"shape": (rows, *self._header["shape"][1:])}
        )
        shutil.copyfileobj(self._file, target)
        self._file.close()


def _known(function: str, options: dict[str, Any]) -> dict[str, Any]:
    if unknown := options.keys() - (names := _plan.__kwdefaults__ or {}):
        raise InputError(f"{function} has no option {min(unknown)!r}; its options are {', '.join(names)}")
    return options


def _is_mv(record: Record) -> Mask:
    return np.array([unit in MILLIVOLTS for unit in record.units])


def _plan(
    paths: Paths,
    failed: Callable[[EcgsigError], None] | None,
    *,
    records: Names = None,
    at: str | None = None,
    before: float | None = None,
    after: float | None = None,
    rate: float | None = None,
    adaptive: bool = False,
    model: ModelLike = None,
    lead: str | None = None,
    fs: float | None = None,
    time_scale: float | None = None,
    notify: Notify = LOG.warning,
) -> _Export:
    check_time_scale(time_scale)
    loaded = as_model(model)
    recordings = (
        replace(x, record=screened(x.record, loaded, time_scale))
        for x in each_recording(paths, records, lead=lead, fs=fs, failed=failed)
    )
    names, files, rates, leads, is_mv = zip(
        *((x.name, x.path, x.record.fs, x.record.leads, _is_mv(x.record)) for x in recordings), strict=True
    )
    stated = time_scale or 1.0  # All the records share one size of window, whatever scale is found in each.
    usual = (0.5, 0.5) if adaptive else (BEFORE_S / stated, AFTER_S / stated)
    usual_rate = min(rates) / (stated if adaptive else 1)  # A stretched second is a human's.
    shape = _Cut(
        usual[0] if before is None else before,
        usual[1] if after is None else after,
        float(usual_rate if rate is None else rate),
        adaptive,
        min(map(len, leads)),
    )

    unscaled = {name for name, x in zip(names, is_mv, strict=True) if not x[: shape.leads].all()}
    is_mixed = any(x[: shape.leads].any() for x in is_mv)

    def beats_of(name: str, record: Record, path: Path) -> Beats:
        if at is None:
            beats = label(record, model=loaded, time_scale=time_scale)
            try:
                check_heartbeats(path, record, beats, lead)
            except NoEcgError as error:
                notify(f"skipped: {error}")
                return beats[:0]
        else:
            beats = replace(io.beats_within(record, path, at), time_scale=stated, notices=record.notices)
        warn(name, (*beats.warnings, *[UNSCALED] * (is_mixed and name in unscaled)), notify)
        return beats

    def read(path: Path) -> Record:
        return screened(io.read(path, lead=lead, fs=fs), loaded, time_scale)

    sources = list(zip(names, files, strict=True))
    return _Export(sources, read, shape, beats_of, np.array(names).dtype, np.concatenate(leads).dtype)


def _widths_s(beats: Beats, shape: _Cut) -> Floats:
    """The time that one second of each window covers: a second, or else the mean of the nearby intervals."""
    if not shape.adaptive or not len(beats):
        return np.ones(len(beats))
    mean_s = running_mean(beats.rr_s * beats.time_scale, NEIGHBOURS, NEIGHBOURS)
    return np.clip(np.nan_to_num(mean_s, nan=RESTING_RR_S), *RR_RANGE_S).astype(np.float64) / beats.time_scale


def _windows(
    record: Record, samples: Positions, steps: Floats, usual_step: float, shape: _Cut
) -> tuple[Floats, Mask]:
    """``(beats, samples, leads)``, and whether each lies wholly in valid signal. Gaps are bridged."""
    if not len(samples):
        return np.empty((0, shape.length, shape.leads), np.float32), np.empty(0, bool)
    first = samples - shape.peak * steps
    last, margin = first + (shape.length - 1) * steps, _SETTLING * max(usual_step, 1)
    start = max(0, int(first.min() - margin))
    signal = record.read(start, int(last.max() + margin))[:, : shape.leads].T
    signal = signal * [[MILLIVOLTS.get(unit, 1.0)] for unit in record.units[: shape.leads]]
    missing = ~np.isfinite(signal)
    for lead, gaps in zip(signal, missing, strict=True):
        if gaps.any():
            lead[gaps] = (
                0 if gaps.all() else np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), lead[~gaps])
            )
    if usual_step > 1:
        low_pass = butter(_FILTER_ORDER, _PASSED_SHARE / usual_step, output="sos")
        signal = sosfiltfilt(low_pass, signal, padlen=min(int(margin), signal.shape[1] - 1))
    gaps_at = start + np.flatnonzero(missing.any(axis=0))
    is_whole = np.searchsorted(gaps_at, first) == np.searchsorted(gaps_at, last, side="right")
    return cut(signal, first - start, shape.length, steps).T, is_whole & (first >= 0) & (last < record.length)
