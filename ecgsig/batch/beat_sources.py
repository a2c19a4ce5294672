"""Find what can give beats: recordings, annotation files, and columns of RR intervals."""

from dataclasses import dataclass
from pathlib import Path

from ecgsig import io
from ecgsig.errors import ReadError
from ecgsig.io.formats import TEXT, format_of, main_file, record_name
from ecgsig.io.search import with_unique_names
from ecgsig.io.text.rr_column import holds_intervals
from ecgsig.paths import Paths, as_paths

_END_OF_ANNOTATIONS = b"\0\0"


@dataclass(frozen=True)
class BeatSource(io.Source):
    """A recording to label, unless it has an ``annotator`` or ``is_intervals``."""

    annotator: str | None = None
    is_intervals: bool = False


def find_beat_sources(given: Paths, at: str | None, fs: float | None) -> list[BeatSource]:
    """A column of numbers with no heading is RR intervals if it can be, unless there is an ``fs``."""
    found: dict[Path, BeatSource] = {}
    for path in as_paths(given):
        for source in _in_folder(path, at, fs) if path.is_dir() else [_named(path, at, fs)]:
            found.setdefault(source.path.absolute(), source)
    if not found:
        wanted = f"file that ends in .{at}" if at else "recording or column of RR intervals"
        raise ReadError(f"found no {wanted} in {', '.join(map(str, as_paths(given)[:3]))}")
    return with_unique_names(list(found.values()))


def _named(path: Path, at: str | None, fs: float | None) -> BeatSource:
    if _is_annotation_file(path, at):
        return BeatSource(path.with_suffix(""), path.stem, path.suffix[1:])
    file = main_file(path)
    return BeatSource(file, record_name(file), at, at is None and _is_intervals(file, fs))


def _in_folder(folder: Path, at: str | None, fs: float | None) -> list[BeatSource]:
    recordings = io.find(folder)
    files = [
        x
        for x in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in x.relative_to(folder).parts)
    ]

    def name_of(file: Path) -> str:
        return file.relative_to(folder).with_suffix("").as_posix()

    if at is not None:
        stems = {stem for x in recordings for stem in (x.path, x.path.with_suffix(""))}
        alone = (x for x in files if x.suffix == f".{at}" and x.with_suffix("") not in stems)
        alone = (x for x in alone if not main_file(x.with_suffix("")).is_file())  # Such as an excerpt.
        return [
            *(BeatSource(x.path, x.name, at) for x in recordings),
            *(BeatSource(x.with_suffix(""), name_of(x), at) for x in alone),
        ]
    # The tables of beats in an output folder would count each recording beside them twice.
    columns = [
        x for x in files if not (recordings and x.name.endswith(".beats.csv")) and _is_intervals(x, fs)
    ]
    return [
        *(BeatSource(x.path, x.name) for x in recordings if x.path not in columns),
        *(BeatSource(x, name_of(x).removesuffix(".beats"), is_intervals=True) for x in columns),
    ]


def _is_intervals(path: Path, fs: float | None) -> bool:
    return format_of(path) is TEXT and path.is_file() and holds_intervals(path, needs_heading=fs is not None)


def _is_annotation_file(path: Path, at: str | None) -> bool:
    if not (path.suffix and path.is_file()) or format_of(path) or path.suffix.lower() in (".dat", ".eeg"):
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(_END_OF_ANNOTATIONS), 0))
        return path.suffix == f".{at}" or file.read() == _END_OF_ANNOTATIONS
