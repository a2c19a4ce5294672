"""Tables of samples in files that are not plain text. Each becomes the `Layout` of a text table."""

import csv
import io
import json
import logging
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import libraries
from ecgsig.io.kinds import kind_of
from ecgsig.io.quiet import quiet
from ecgsig.io.text.layout import PIECE_CELLS, Layout
from ecgsig.record import MAX_ARRAY_LEADS, MIN_FS

if TYPE_CHECKING:
    import pandas as pd

MIN_SAMPLES = 100  # A shorter array or sheet is a setting or a list.
HEAD_CELLS = 20_000

_BINARY = "a WFDB signal file needs its .hea beside it, and docs/inputs.md lists the other formats"
_BIDS_LEVELS = 4  # From the folder of a kind of data up to that of the study.
_LABELS = re.compile(r"labels?|leads?|names?|channels?", re.IGNORECASE)


class Frames(Layout):
    """Columns that are numbers or times already. Only their first rows are written out, to be judged."""

    def __init__(
        self, path: Path, frames: "Callable[[], Iterable[pd.DataFrame]]", above: Sequence[str] = ()
    ) -> None:
        import pandas as pd

        self._frames, first = frames, next(iter(frames()), pd.DataFrame())
        top = [*(f"{x}\n" for x in above), *_as_lines([first.columns])]
        head = _frame_lines(first[: max(HEAD_CELLS // max(first.shape[1], 1), 2 * MIN_SAMPLES)])
        super().__init__(
            path, lambda: chain(top, *map(_frame_lines, frames())), [x[:-1] for x in (*top, *head)]
        )
        self.preamble = self.head[: len(top)]

    def pieces(self, remarks: list[str], **options: Any) -> "Iterator[pd.DataFrame]":
        import pandas as pd

        done = 0
        for frame in self._frames():
            cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(done, done + len(frame)))
            done += len(frame)
            yield pd.DataFrame({n: _number_or_text(cells[n]) for n in options["usecols"]})


def open_layout(path: Path) -> Layout:
    """By its suffix. Any file that is not listed here is text."""
    name, opener = _OPENERS.get(path.suffix.lower(), ("", None))
    if opener:
        with libraries.reading(path, name):
            return opener(path)
    layout = Layout.open(path, if_binary=_BINARY)
    if sidecars := bids_sidecars(path):
        above = _bids_lines(sidecars)
        return Layout(path, lambda: chain(above, layout.lines()), [*(x[:-1] for x in above), *layout.head])
    return layout


def bids_sidecars(path: Path) -> list[Path]:
    """The JSON files that describe a BIDS table, the nearest last. One further up names fewer entities."""
    if not path.name.endswith("_physio.tsv.gz"):
        return []
    entities = set(path.name.removesuffix(".tsv.gz").split("_"))
    found = (
        x
        for folder in path.absolute().parents[:_BIDS_LEVELS][::-1]
        for x in sorted(folder.glob("*physio.json"))
    )
    return [x for x in found if set(x.stem.split("_")) <= entities]


def _bids_lines(sidecars: list[Path]) -> list[str]:
    stated: dict[str, Any] = {}
    try:
        for sidecar in sidecars:
            stated |= json.loads(sidecar.read_bytes())
        units = [stated.get(name, {}).get("Units") for name in stated["Columns"]]
        names = [
            f"{name} [{unit}]" if unit else name for name, unit in zip(stated["Columns"], units, strict=True)
        ]
        return [f"fs = {float(stated['SamplingFrequency'])!r}\n", *_as_lines([names])]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ReadError(f"{sidecar} is not JSON that gives SamplingFrequency and Columns") from None


def _as_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    text = io.StringIO()
    cells = ([" ".join(x.split()) if isinstance(x, str) else x for x in row] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    return text.getvalue().splitlines(keepends=True)


def _frame_lines(frame: "pd.DataFrame") -> list[str]:
    return frame.to_csv(sep="\t", header=False, index=False, na_rep="nan", lineterminator="\n").splitlines(
        keepends=True
    )


def _number_or_text(cells: "pd.Series") -> "pd.Series":
    return cells if cells.dtype.kind in "iuf" else cells.astype(str).astype(object)


def _excel(path: Path) -> Layout:
    """A sheet may have titles above its table and numbers stored as text, so it is read as text."""
    from python_calamine import CalamineWorkbook

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        libraries.check_size(path, "spreadsheets", sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [
            x for x in map(book.get_sheet_by_name, book.sheet_names) if max(x.height, x.width) >= MIN_SAMPLES
        ]
    layouts = []
    for lines in (_as_lines(sheet.to_python()) for sheet in sheets):
        layouts.append(Layout(path, lines.__iter__, [x[:-1] for x in lines[: HEAD_CELLS // 2]]))
    return _only(path, [x for x in layouts if x.numeric], "sheet")


def _only(path: Path, layouts: Sequence[Layout], part: str) -> Layout:
    """Of several, the one that is headed as an ECG."""
    named = [x for x in layouts if any(kind_of(cell) == "ecg" for cell in "\t".join(x.head[:20]).split("\t"))]
    if not layouts:
        raise NoEcgError(f"{path} holds no table of samples")
    if len(named or layouts) > 1:
        raise ReadError(f"{path} has samples in more than one {part}; save each in a file of its own")
    return (named or layouts)[0]


def _parquet(path: Path) -> Layout:
    from pyarrow import parquet

    def frames() -> "Iterator[pd.DataFrame]":
        try:
            with parquet.ParquetFile(path) as file:
                for batch in file.iter_batches(PIECE_CELLS // max(len(file.schema_arrow), 4)):
                    yield batch.to_pandas(ignore_metadata=True)
        except (OSError, ValueError, NotImplementedError):
            raise libraries.damaged(path, "Parquet") from None

    return Frames(path, frames)


def _of_arrays(
    path: Path, arrays: Mapping[str, np.ndarray], above: Sequence[str] = (), labels: Sequence[str] = ()
) -> Layout:
    """Those as long as the ECG, or else the longest. A matrix has its samples along its longer side."""
    import pandas as pd

    tall = {
        name: x.reshape(len(x), -1)
        for name, x in arrays.items()
        if x.dtype.kind in "iuf" and 0 < x.ndim < 3 and x.size
    }
    tall = {name: x.T if x.shape[1] > len(x) else x for name, x in tall.items()}
    tall = {name: x for name, x in tall.items() if len(x) >= MIN_SAMPLES and x.shape[1] <= MAX_ARRAY_LEADS}
    if not tall:
        raise NoEcgError(f"{path} holds no array of samples with up to {MAX_ARRAY_LEADS} leads")
    length = len(tall[max(tall, key=lambda name: (kind_of(name) == "ecg", len(tall[name])))])
    tall, names = {name: x for name, x in tall.items() if len(x) == length}, list[str]()
    for name, x in tall.items():
        width = x.shape[1]
        names += (
            labels
            if len(labels) == width > 1
            else [name]
            if width == 1
            else [f"{name} {n + 1}" for n in range(width)]
        )
    step = PIECE_CELLS // max(len(names), 4)

    def frames() -> "Iterator[pd.DataFrame]":
        for start in range(0, length, step):
            yield pd.DataFrame(
                np.hstack([x[start : start + step].astype(float) for x in tall.values()]), columns=names
            )

    return Frames(path, frames, above)


def _numpy(path: Path) -> Layout:
    with path.open("rb") as file:
        if b"|O" in file.read(4096).partition(b"\n")[0]:
            raise NoEcgError(f"{path} holds Python objects, which are never loaded; save an array of numbers")
    array = np.load(path, mmap_mode="r")
    return _of_arrays(path, {name: array[name] for name in array.dtype.names or ()} or {"channel": array})


def _matlab(path: Path) -> Layout:
    from scipy.io import loadmat

    libraries.check_size(path, "MATLAB")
    try:
        with path.open("rb") as file:
            variables = loadmat(file, simplify_cells=True)
    except NotImplementedError:
        raise NoEcgError(
            f"{path} is a MATLAB 7.3 file, which is not read; save it with the option -v7"
        ) from None
    arrays = {name: np.asarray(x) for name, x in _fields(variables)}
    scalars = [f"{name} = {x}" for name, x in arrays.items() if not x.ndim and x.dtype.kind in "iuf"]
    labels = next((x for name, x in arrays.items() if _LABELS.fullmatch(name) and x.dtype.kind in "UO"), ())
    return _of_arrays(path, arrays, scalars, [str(x).strip() for x in np.atleast_1d(labels)])


def _fields(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """With the fields of each structure in its place. In one that is called ECG, so is its `data`."""
    for name, value in variables.items():
        if isinstance(value, dict):
            prefix = f"{name} " if kind_of(name) == "ecg" else ""
            yield from (
                (prefix * (np.size(x) >= MIN_SAMPLES and kind_of(field) == "unnamed") + field, x)
                for field, x in _fields(value)
            )
        elif not name.startswith("__") and not isinstance(value, list):
            yield name, value


def _xdf(path: Path) -> Layout:
    """The stamps are taken as they were recorded, since smoothing them would hide a brief dropout."""
    import pandas as pd
    import pyxdf

    libraries.check_size(path, "XDF")
    with quiet(logging.getLogger("pyxdf.pyxdf")) as logged:
        streams, layouts = pyxdf.load_xdf(str(path), dejitter_timestamps=False)[0], []
    if any(x.levelno >= logging.ERROR for x in logged):  # It skips what it cannot read.
        raise libraries.damaged(path, "XDF")
    for stream in streams:
        info, values = stream["info"], stream["time_series"]
        if float(info["nominal_srate"][0]) >= MIN_FS and isinstance(values, np.ndarray) and len(values):
            frame = pd.DataFrame(values, columns=_xdf_headings(info, values.shape[1]))
            frame.insert(0, "time [s]", stream["time_stamps"], allow_duplicates=True)
            layouts.append(Frames(path, [frame].__iter__))
    return _only(path, layouts, "stream")


def _xdf_headings(info: Mapping[str, Any], count: int) -> list[str]:
    def first(part: Any, *keys: str) -> Any:
        for key in keys:
            part = (part.get(key) or [None])[0] if isinstance(part, dict) else None
        return part

    channels = (first(info, "desc", "channels") or {}).get("channel") or []
    headings = []
    for number, channel in enumerate([*channels, *[None] * count][:count], 1):
        label, unit = first(channel, "label") or "", first(channel, "unit")
        stated = first(channel, "type") or first(info, "type") or first(info, "name") or "channel"
        if not label or kind_of(label) in ("unnamed", "unknown"):
            label = f"{stated} {number}" if count > 1 else stated
        headings.append(f"{label} [{unit}]" if unit else label)
    return headings


_OPENERS: Mapping[str, tuple[str, Callable[[Path], Layout]]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), ("spreadsheet", _excel)),
    ".parquet": ("Parquet", _parquet),
    ".npy": ("NumPy", _numpy),
    ".mat": ("MATLAB", _matlab),
    ".xdf": ("XDF", _xdf),
}
