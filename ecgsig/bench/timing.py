"""Check that the libraries agree, then time them in turns."""

import platform
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import groupby, product
from timeit import timeit
from typing import Any, cast

import numpy as np
from llvmlite import binding
from loky import cpu_count
from numba.core import event
from numba.core.errors import NumbaWarning
from threadpoolctl import threadpool_limits

from ecgsig.arrays import Floats
from ecgsig.bench.cases import Case, Plan, Series
from ecgsig.bench.contenders import Call, Contender, choose
from ecgsig.bench.results import Results, Timing

TOLERANCES = {np.float64: 1e-9, np.float32: 1e-4}
CHECKED_BEATS = 40  # More than one vector's worth, so that a full and a partial one are both checked.
CHECKED_CELLS = 30_000_000  # Fewer beats are checked when they are long.


def run(
    plan: Plan,
    *,
    peers: Sequence[str] | None = None,
    rounds: int = 3,
    round_s: float = 0.1,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Results:
    """Time every case of `plan` with ecgsig and `peers`, or with every peer that is installed.

    In each round every library runs for about `round_s`, so that all meet the same disturbances. Its fastest
    round counts.
    """
    cases = plan.cases()
    contenders, notes = choose(peers)
    results = Results(_machine(contenders), [], notes, [])
    jobs = [list(same) for _, same in groupby(cases, lambda case: replace(case, threads=1))]
    for done, job in enumerate(jobs):
        advance(done, len(jobs))
        entries = _enter(job, contenders, round_s, results)
        turns = [(call, first.case, max(1, round(round_s / first.seconds))) for call, first in entries]
        seconds = [[_time(*turn) for turn in turns] for _ in range(rounds)]
        for (_, timing), best in zip(entries, np.min(seconds, axis=0), strict=True):
            results.timings.append(replace(timing, seconds=float(best)))
    return results


def _enter(
    job: list[Case], contenders: list[Contender], round_s: float, results: Results
) -> list[tuple[Call, Timing]]:
    """The calls that give the right answer, warmed up and sized to a round, each with a first estimate."""
    x, y = job[0].inputs()
    checked = x[: max(1, min(CHECKED_BEATS, CHECKED_CELLS // (len(y) * job[0].pair_cells)))]
    if job[0].call == "search":  # A part of a signal is pruned less, so every library gets all of it.
        checked = x
    entries, expected = [], None
    for case, contender in product(job, contenders):
        if case.call not in contender.tasks:
            continue
        call = _bind(contender, checked, y, case)
        if isinstance(call, str):
            results.notes.append(f"{contender.name} is not timed on {case}: {call}")
            continue
        found, compile_s = _first_call(call, case)
        found = np.sqrt(found) if contender.squared else found
        expected = found if expected is None else expected
        error = float(np.max(np.abs(found - expected) / np.maximum(np.abs(expected), np.finfo(float).tiny)))
        if not error <= TOLERANCES[contender.dtype]:
            results.disagreements.append(
                f"{contender.name} differs from {contenders[0].name} by {error:.1e} on {case}"
            )
            continue
        timing = Timing(
            case, contender.name, min(len(checked), case.beats), _time(call, case, 1), error, compile_s
        )
        fitting = max(len(checked), int(len(x) * round_s / timing.call_s))
        beats = len(x) if contender.package == "ecgsig" else min(len(x), fitting)
        if beats > len(checked):
            call = cast(Call, _bind(contender, x[:beats], y, case))
            timing = replace(timing, beats_timed=beats, seconds=_time(call, case, 1))
        entries.append((call, timing))
    return entries


def _bind(contender: Contender, x: Series, y: Series, case: Case) -> Call | str:
    def typed(series: Series) -> Series:
        return (
            [one.astype(contender.dtype) for one in series]
            if isinstance(series, list)
            else series.astype(contender.dtype)
        )

    return contender.bind(typed(x), typed(y), case)


def _first_call(call: Call, case: Case) -> tuple[Floats, float]:
    """The answers, and the seconds that numba took to compile or load code for them."""
    compiling: list[float] = []
    with (
        threadpool_limits(case.threads),
        event.install_timer("numba:compiler_lock", compiling.append),
        warnings.catch_warnings(action="ignore", category=NumbaWarning),  # about a peer's own code
    ):
        found = call()
    return np.ravel(found).astype(np.float64), sum(compiling)


def _time(call: Call, case: Case, number: int) -> float:
    """The mean wall-clock seconds of `number` calls."""
    with threadpool_limits(case.threads):
        return timeit(call, number=number) / number


def _machine(contenders: list[Contender]) -> dict[str, Any]:
    packages = dict.fromkeys([*(contender.package for contender in contenders), "numba", "numpy"])
    return {
        "processor": f"{platform.machine()} {binding.get_host_cpu_name()}",
        "cores": cpu_count(),
        "versions": {package: version(package) for package in packages},
    }
