"""The benchmark's figures as a chart."""

from pathlib import Path

from matplotlib.figure import Figure

from ecgsig.bench.results import Results
from ecgsig.errors import InputError
from ecgsig.io import atomic

FORMATS = ("png", "svg", "pdf")
TITLE = "ecgsig bench dtw"  # In the metadata, by which a later run knows the file for its own.
MARKERS = "osD^vPX"  # One for each library, so that colour is not the only cue.


def plot_format(path: Path) -> str:
    """The image format that the file's name asks for."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in one of .{', .'.join(FORMATS)}")
    return suffix


def save_plot(results: Results, path: Path) -> None:
    """A row for each case and a mark for each library. The scale is logarithmic, so a ratio is a distance."""
    cases = list(dict.fromkeys(timing.case for timing in results.timings))
    libraries = dict.fromkeys(timing.library for timing in results.timings)
    figure = Figure(figsize=(9, 1.8 + 0.3 * len(cases)), layout="constrained")
    axes = figure.subplots()
    for library, marker in zip(libraries, MARKERS, strict=False):
        own = [timing for timing in results.timings if timing.library == library]
        rates, rows = [timing.cells_per_s for timing in own], [cases.index(timing.case) for timing in own]
        axes.plot(rates, rows, marker, label=library, alpha=0.85)
    axes.set_yticks(range(len(cases)), [str(case) for case in cases])
    axes.set(xscale="log", xlabel="Cells per second (further right is faster)", ylim=(len(cases) - 0.5, -0.5))
    axes.set_title(f"DTW on {results.machine['processor']}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    with atomic(path) as temporary:
        figure.savefig(temporary, format=plot_format(path), dpi=150, metadata={"Title": TITLE})
