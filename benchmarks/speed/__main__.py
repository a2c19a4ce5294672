"""Time every feature, as a command and as a call, on small and large inputs, beside its peers.

    python -m benchmarks.speed [--rounds 3] [--only TEXT]

It takes three to six minutes, and needs MIT-BIH and the 'bench' extra. Rows whose database is missing are
left out. In brackets is how many times as fast as the peer ecgsig is.
"""

import argparse
import compileall
import statistics
import tempfile
import warnings
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import ecgsig
from benchmarks.measuring import machine, print_markdown
from benchmarks.speed.calls import calls
from benchmarks.speed.commands import commands
from benchmarks.speed.race import PEERS, Race


def row(race: Race, rounds: int) -> list[str]:
    """The contenders take turns, and the median of the rounds counts."""
    contenders = {"ecgsig": race.ours, **race.peers}
    turns = [{name: run() for name, run in contenders.items()} for _ in range(1 if race.once else rounds)]
    seconds = {name: statistics.median(turn[name].wall_s for turn in turns) for name in contenders}
    ours, peak_mb = seconds["ecgsig"], max(turn["ecgsig"].peak_mb for turn in turns)
    peers = [f"{written(seconds[x])} ({seconds[x] / ours:.2f})" if x in seconds else "" for x in PEERS]
    return [race.name, written(ours), f"{peak_mb:,.0f}" if peak_mb else "", *peers]


def written(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose names hold this")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(ecgsig.__file__).parent, quiet=1)  # As pip does, and did for the peers.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        races = chain(commands(Path(folder)), calls(Path(folder)))
        rows = [row(race, arguments.rounds) for race in races if arguments.only in race.name]
    print(machine(), *(f"{name} {version(name)}" for name in PEERS), sep=", ")
    print_markdown(["Task", "ecgsig", "Peak MB", *PEERS], rows)


if __name__ == "__main__":
    main()
