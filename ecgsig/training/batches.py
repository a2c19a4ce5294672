"""What fitting a network asks of its examples."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.layers import Layers
from ecgsig.training.tables import Tabulated


class Batch(NamedTuple):
    """The arguments of a network's ``log_odds``, and each output's target and weight."""

    inputs: tuple[Floats, ...]
    yes: Mask
    weights: Floats


@dataclass(frozen=True)
class Batches(ABC):
    """A ``network``'s examples end to end, as plain arrays that processes can share."""

    network: ClassVar[type[Layers]]

    @classmethod
    @abstractmethod
    def of(cls, example: Tabulated, fold: int) -> Self: ...

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(x, field.name) for x in parts]) for field in fields(cls)))

    @property
    @abstractmethod
    def steps(self) -> int:
        """How many batches to learn from."""

    @abstractmethod
    def without_fold(self, fold: int) -> Iterator[Batch]:
        """That many, drawn from the other folds."""
