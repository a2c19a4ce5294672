"""One row of the table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from benchmarks.measuring import Cost

PEERS = ("NeuroKit2", "sleepecg", "wfdb")

Contender = Callable[[], Cost]


@dataclass(frozen=True)
class Race:
    """ecgsig and some of the `PEERS` at one task. A long one is run only ``once``."""

    name: str
    ours: Contender
    peers: Mapping[str, Contender] = field(default_factory=dict)
    once: bool = False
