"""From one piece of signal to the rows of its beats. Labelling and training both take these steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.columns import ColumnTable
from ecgsig.detection.candidates import Candidates, find_candidates
from ecgsig.features import registry
from ecgsig.features.measuring import measure_beats
from ecgsig.labelling.peaks import Peaks, given_peaks, select_peaks
from ecgsig.leads.conditioning import Leads, prepare
from ecgsig.models.model import Model

Value = TypeVar("Value")


class _Step(Generic[Value]):
    """A `functools.cached_property` without its lock, which before Python 3.12 all threads share."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, analysis: Any, owner: type | None = None) -> Value:
        value = vars(analysis)[self._compute.__name__] = self._compute(analysis)
        return value


@dataclass
class Analysis:
    """Each step runs when it is first read, with as many stages as the model has so far.

    ``samples`` is ``(samples, leads)``, and ``given`` replaces the detected peaks. An empty table is None.
    """

    samples: Floats
    fs: float
    model: Model
    given: Positions | None = None

    @_Step
    def leads(self) -> Leads:
        return prepare(self.samples, self.fs)

    @_Step
    def found(self) -> Candidates | None:
        return find_candidates(self.leads, self.model.settings.peaks) if len(self.leads) else None

    @_Step
    def candidates(self) -> ColumnTable | None:
        if self.found is None or not len(at := self.found.positions):
            return None
        table = ColumnTable(
            registry.CANDIDATES, {"position": at}, self.leads.numbers, len(at), (self.leads, self.found)
        )
        return self.model.judge("candidates", table)

    @_Step
    def peaks(self) -> Peaks:
        if self.given is None and self.found is not None:
            return select_peaks(self.leads, self.found, self.candidates, self.model.settings.decisions)
        return given_peaks(
            self.leads, self.found, np.empty(0, np.int64) if self.given is None else self.given
        )

    @_Step
    def beats(self) -> ColumnTable | None:
        """Not yet judged, since that needs the rest of the record."""
        peaks, settings = self.peaks, self.model.settings.templates
        if self.found is None or not len(peaks.samples):
            return None
        columns, signal = measure_beats(
            self.leads, self.found, peaks.samples, peaks.broken, warp=settings.radius
        )
        columns |= {"position": peaks.samples, "beat_chance": peaks.chance}
        columns |= {"templates": self.model.templates, "template_settings": settings}
        return ColumnTable(registry.BEATS, columns, self.leads.numbers, len(peaks.samples), signal)
