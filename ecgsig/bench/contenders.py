"""Each library's way to compute the same answers."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numba
import numpy as np

from ecgsig import dtw
from ecgsig.arrays import Floats
from ecgsig.bench.cases import ITERATIONS, TASKS, Case, Series
from ecgsig.errors import EcgsigError, InputError

Call = Callable[[], Any]
MAX_TABLE_LENGTH = 4000  # Some peers hold a pair's whole table, which is 128 MB at this length.
_TOO_LONG = "its memory may grow with the square of the length"


@dataclass(frozen=True)
class Contender:
    """``bind(x, y, case)`` gives the call to time, or the reason why there is none."""

    name: str
    package: str
    bind: Callable[[Any, Any, Case], Call | str]
    tasks: tuple[str, ...] = ("matrix", "pair")
    dtype: type[np.floating[Any]] = np.float64
    squared: bool = False  # It leaves out the final square root.


def _ecgsig(x: Series, y: Series, case: Case) -> Call:
    radius = case.radius
    if case.call == "pair":
        return partial(dtw.distance, x[0], y[0], radius=radius)
    if case.call == "nearest":
        return lambda: dtw.nearest(x, y, radius=radius).distances
    if case.call == "search":
        return lambda: dtw.search(y[0], x, radius=radius).distances
    if case.call == "barycenter":
        return partial(dtw.barycenter, x, radius=radius, initial=y[0], iterations=ITERATIONS)
    return partial(dtw.distance_matrix, x, y, radius=radius, threads=case.threads)


def _dtaidistance(x: Series, y: Series, case: Case, *, pruning: bool) -> Call | str:
    from dtaidistance import dtw as peer
    from dtaidistance.dtw_barycenter import dba_loop

    window = None if case.radius is None else case.radius + 1
    if case.call == "barycenter":
        return lambda: dba_loop(x, y[0].copy(), max_it=ITERATIONS, thr=0, use_c=True, window=window or 0)
    options = {"window": window, "use_pruning": pruning}
    if case.call == "pair":
        return partial(peer.distance_fast, x[0], y[0], **options)
    if case.threads > 1 and not (peer.dtw_cc_omp and peer.dtw_cc_omp.is_openmp_supported()):
        return "it was built without OpenMP"
    both = [*x, *y] if case.call == "unequal" else np.concatenate([x, y])
    block = ((0, len(x)), (len(x), len(x) + len(y)))
    matrix = partial(
        peer.distance_matrix_fast, both, block, compact=True, parallel=case.threads > 1, **options
    )
    return (lambda: np.reshape(matrix(), (len(x), -1)).min(axis=1)) if case.call == "nearest" else matrix


def _wildboar(x: Floats, y: Floats, case: Case) -> Call | str:
    from wildboar import distance
    from wildboar.distance.dtw import dtw_average

    if case.length < 2 or (case.call == "barycenter" and len(x) < 2):
        return "it needs two samples or more, and two series to average"
    # A fraction of the length, rounded down to samples: the radius for a search, and elsewhere one more.
    reach = case.length if case.radius is None else case.radius + 0.5 + (case.call != "search")
    r = min(1.0, reach / case.length)
    if case.call == "search":
        return partial(
            distance.pairwise_subsequence_distance, y[0], x, metric="scaled_dtw", metric_params={"r": r}
        )
    if case.call == "barycenter":
        if case.length > MAX_TABLE_LENGTH:
            return _TOO_LONG
        return partial(dtw_average, x, r=r, init=y[0], max_epoch=ITERATIONS, tol=0)
    metric = {"metric": "dtw", "metric_params": {"r": r}}
    if case.call != "nearest":
        return partial(distance.pairwise_distance, x, y, n_jobs=case.threads, **metric)
    # It abandons early by itself. Handing it its own lower bounds as well makes it five times slower.
    return lambda: distance.argmin_distance(x, y, return_distance=True, **metric)[1]


def _aeon(x: Floats, y: Floats, case: Case) -> Call | str:
    from aeon import distances

    if case.length > MAX_TABLE_LENGTH:
        return _TOO_LONG
    if case.threads > vars(numba.config)["NUMBA_NUM_THREADS"]:
        return "it cannot use more threads than there are cores"
    # Its window is a fraction of the length, which it rounds down to samples.
    window = None if case.radius is None else min(1.0, (case.radius + 0.5) / case.length)
    if case.call == "pair":
        return partial(distances.dtw_distance, x[0], y[0], window=window)
    return partial(
        distances.dtw_pairwise_distance, x[:, None], y[:, None], window=window, n_jobs=case.threads
    )


def _tslearn(x: Floats, y: Floats, case: Case) -> Call | str:
    from tslearn import metrics

    if case.length > MAX_TABLE_LENGTH:
        return _TOO_LONG
    band = (
        {} if case.radius is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": case.radius}
    )
    if case.call == "pair":
        return partial(metrics.dtw, x[0], y[0], **band)
    return partial(metrics.cdist_dtw, x, y, n_jobs=case.threads, **band)


# The first is the one that every other answer is compared with.
CONTENDERS = (
    Contender("ecgsig float64", "ecgsig", _ecgsig, TASKS),
    Contender("ecgsig float32", "ecgsig", _ecgsig, ("matrix", "pair", "unequal", "nearest"), np.float32),
    Contender(
        "dtaidistance",
        "dtaidistance",
        partial(_dtaidistance, pruning=False),
        ("matrix", "pair", "unequal", "nearest", "barycenter"),
    ),
    # Pruning is dtaidistance's default for a pair, and not for a matrix.
    Contender("dtaidistance pruned", "dtaidistance", partial(_dtaidistance, pruning=True), ("pair",)),
    Contender(
        "wildboar",
        "wildboar",
        _wildboar,
        ("matrix", "pair", "nearest", "search", "barycenter"),
    ),
    Contender("aeon", "aeon", _aeon, squared=True),
    Contender("tslearn", "tslearn", _tslearn),
)
PEERS = {
    "dtaidistance": "dtaidistance.dtw_cc",
    "wildboar": "wildboar.distance",
    "aeon": "aeon.distances",
    "tslearn": "tslearn.metrics",
}


def choose(peers: Sequence[str] | None) -> tuple[list[Contender], list[str]]:
    """The contenders to time, and why others are left out. A peer asked for by name must be usable."""
    if unknown := set(peers or ()) - set(PEERS):
        raise InputError(f"unknown peer {min(unknown)!r}; choose from {', '.join(PEERS)}")
    problems = {peer: _problem(peer) for peer in (PEERS if peers is None else peers)}
    notes = [problem for problem in problems.values() if problem]
    if notes and peers is not None:
        raise EcgsigError(notes[0])
    usable = {"ecgsig"} | {peer for peer, problem in problems.items() if not problem}
    return [contender for contender in CONTENDERS if contender.package in usable], notes


def _problem(peer: str) -> str:
    if find_spec(peer) is None:
        source = (
            "add version 1.3 or later, for Python 3.12"
            if peer == "wildboar"
            else "in ecgsig's clone, run pip install '.[bench]'"
        )
        return f"{peer} is not installed; {source}"
    try:
        with warnings.catch_warnings(action="ignore"):  # tslearn warns of optional parts that are not timed.
            module = import_module(PEERS[peer])
    except ImportError as error:
        return f"{PEERS[peer]} does not load ({error}); reinstall {peer}"
    if peer == "dtaidistance" and import_module("dtaidistance.dtw").dtw_cc is not module:
        return "dtaidistance is not using its C code; reinstall it with a C compiler at hand"
    return ""
