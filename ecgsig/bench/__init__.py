"""The DTW benchmark that users run: ecgsig beside the other libraries that are installed."""

from ecgsig.bench.cases import Case, Plan
from ecgsig.bench.results import Results, Timing
from ecgsig.bench.timing import run

__all__ = ["Case", "Plan", "Results", "Timing", "run"]
