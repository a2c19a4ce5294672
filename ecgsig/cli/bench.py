"""ecgsig bench"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ecgsig.cli.console import print_json, print_table, say
from ecgsig.cli.options import Json, Overwrite
from ecgsig.cli.progress import announce_compiling, progress
from ecgsig.errors import EcgsigError, InputError

if TYPE_CHECKING:
    from ecgsig.bench import Results

bench = typer.Typer(no_args_is_help=True, help="Measure speed on this machine.")


def _list_of(what: str) -> Any:
    return typer.Option(metavar="LIST", help=f"{what}, between commas.")


@bench.command()
def dtw(
    tasks: Annotated[
        str | None, _list_of("Of matrix, pair, unequal, nearest, search and barycenter (by default all)")
    ] = None,
    lengths: Annotated[str, _list_of("Samples in a beat")] = "32,128",
    pair_lengths: Annotated[str, _list_of("Samples in a beat for one pair a call")] = "128,10000",
    radii: Annotated[str, _list_of("Band radii, or none for no band")] = "12,none",
    threads: Annotated[
        str | None, _list_of("Thread counts for the matrix (by default 1 and all cores)")
    ] = None,
    peers: Annotated[
        str | None, _list_of("Of dtaidistance, wildboar, aeon and tslearn (by default all installed)")
    ] = None,
    beats: Annotated[int, typer.Option(metavar="N", min=1, help="Rows of the matrix.")] = 2000,
    templates: Annotated[int, typer.Option(metavar="N", min=1, help="Columns of the matrix.")] = 32,
    queries: Annotated[
        int, typer.Option(metavar="N", min=1, help="Series for nearest, barycenter and unequal.")
    ] = 200,
    candidates: Annotated[
        int, typer.Option(metavar="N", min=1, help="Series among which the nearest is found.")
    ] = 5000,
    windows: Annotated[int, typer.Option(metavar="N", min=1, help="Places that a search tries.")] = 200_000,
    rounds: Annotated[
        int, typer.Option(metavar="N", min=1, help="Turns for each library; the fastest counts.")
    ] = 3,
    seconds: Annotated[float, typer.Option(metavar="S", min=0, max=600, help="How long a turn lasts.")] = 0.1,
    json: Json = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw a .png, .svg or .pdf.")] = None,
    force: Overwrite = False,
) -> None:
    """Time DTW on real beats, beside the other DTW libraries that are installed."""
    from loky import cpu_count

    from ecgsig.bench import Plan, run
    from ecgsig.bench.cases import TASKS
    from ecgsig.bench.plot import TITLE, plot_format, save_plot
    from ecgsig.io.output import check_replaceable

    plan = Plan(
        beats=beats,
        templates=templates,
        lengths=_numbers(lengths, "--lengths", least=1),
        pair_lengths=_numbers(pair_lengths, "--pair-lengths", least=1),
        radii=_numbers(radii, "--radii", least=0, or_none=True),
        threads=_numbers(threads or f"1,{cpu_count()}", "--threads", least=1),
        tasks=TASKS if tasks is None else tuple(_items(tasks)),
        queries=queries,
        candidates=candidates,
        windows=windows,
    )
    if plot:
        plot_format(plot)
        check_replaceable(plot, TITLE.encode(), force=force)
    with announce_compiling(), progress("Timing") as advance:
        names = None if peers is None else _items(peers)
        results = run(plan, peers=names, rounds=rounds, round_s=seconds, advance=advance)
    if json:
        print_json(results.to_document())
    else:
        _print_results(results)
    for note in results.notes:
        say(note)
    if plot:
        save_plot(results, plot)
    if results.disagreements:
        raise EcgsigError(f"not timed, because the answers differ: {'; '.join(results.disagreements)}")


def _items(text: str) -> list[str]:
    return [item for item in dict.fromkeys(part.strip() for part in text.lower().split(",")) if item]


def _numbers(text: str, option: str, *, least: int, or_none: bool = False) -> tuple[Any, ...]:
    items = _items(text)
    for item in items:
        if not (item.isdecimal() and int(item) >= least) and not (or_none and item == "none"):
            raise InputError(
                f"{option} takes integers of at least {least}{' or none' * or_none}, not {item!r}"
            )
    return tuple(None if item == "none" else int(item) for item in items)


def _print_results(results: "Results") -> None:
    from ecgsig.bench.results import BASELINES

    baselines = [name for name in BASELINES if name in results.machine["versions"]]
    rows, previous = [], None
    for timing in results.timings:
        ratios = (
            *(results.against_baseline(timing, name) for name in baselines),
            results.against_one_thread(timing),
        )
        rows.append(
            [
                "" if timing.case == previous else timing.case,
                timing.library,
                f"{1000 * timing.call_s:,.4f}{' ' if timing.beats_timed == timing.case.beats else '*'}",
                f"{timing.cells_per_s / 1e9:.2f}",
                *("-" if ratio is None else f"{ratio:.2f}" for ratio in ratios),
                f"{timing.relative_error:.0e}",
            ]
        )
        previous = timing.case
    machine = results.machine
    versions = ", ".join(f"{package} {version}" for package, version in machine["versions"].items())
    headings = [
        "Case",
        "Library",
        "ms a call",
        "G cells/s",
        *(f"x {name}" for name in baselines),
        "x 1 thread",
        "Error",
    ]
    print_table(headings, rows, title=f"{machine['processor']}, {machine['cores']} cores; {versions}")
    if any(timing.beats_timed < timing.case.beats for timing in results.timings):
        print("* Scaled up from as many beats as fit in --seconds.")
    compiled = [f"{name} {seconds:.1f} s" for name, seconds in results.compile_seconds().items() if seconds]
    if compiled:
        print(f"Compiling or loading compiled code, not counted above: {', '.join(compiled)}")
