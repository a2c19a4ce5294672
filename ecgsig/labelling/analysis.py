"""From one piece of signal to the rows of its beats. Labelling and training both take these steps."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.columns import Columns, ColumnTable
from ecgsig.detection.candidates import Candidates, find_candidates
from ecgsig.features import registry
from ecgsig.features.measuring import measure_beats
from ecgsig.labelling.peaks import Peaks, given_peaks, select_peaks, without_signal
from ecgsig.leads.choice import choose, usable_seconds
from ecgsig.leads.conditioning import Leads, prepare
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.model import Model
from ecgsig.odds import chance_of

Computed = TypeVar("Computed")


class _Step(Generic[Computed]):
    """A `functools.cached_property` without its lock, which before Python 3.12 all threads share."""

    def __init__(self, compute: Callable[[Any], Computed]) -> None:
        self._compute = compute

    def __get__(self, analysis: Any, owner: type | None = None) -> Computed:
        value = vars(analysis)[self._compute.__name__] = self._compute(analysis)
        return value


@dataclass
class Analysis:
    """Each step runs when it is first read, with as many stages as the model has so far.

    ``samples`` is ``(samples, leads)``, and ``given`` replaces the detected peaks. The leads ``named``
    have the names of ECG leads. An empty table is None.
    """

    samples: Floats
    fs: float
    model: Model
    given: Positions | None = None
    named: tuple[int, ...] = ()

    @_Step
    def all_leads(self) -> Leads:
        return prepare(self.samples, self.fs)

    @_Step
    def seconds(self) -> ColumnTable | None:
        if not len(leads := self.all_leads):
            return None
        live = leads.live_seconds
        columns = {"live": live} | self.model.learnt_columns("seconds")
        table = ColumnTable(registry.SECONDS, columns, leads.numbers, live.shape[1], leads)
        return self.model.judge("seconds", table)

    @_Step
    def usable(self) -> Mask:
        """``(all leads, seconds)``. A lead that shows a tachycardia is never set aside as no ECG."""
        settings, live = self.model.settings.leads, self._column("live")
        lethal = self._column("joint_tachycardia_odds") + settings.tachycardia_odds
        odds = np.maximum(self._column("joint_ecg_odds"), lethal)
        by_signal = usable_seconds(chance_of(odds), live, settings)
        if not self.named or by_signal.all():
            return by_signal
        named = np.array([[settings.name_odds * (x in self.named)] for x in self.all_leads.numbers])
        by_name = usable_seconds(chance_of(odds + named), live, settings)
        return by_signal | (by_name & ~np.any(by_signal & live, axis=0))

    @_Step
    def quality(self) -> Floats:
        """``(all leads, seconds)`` the chance of being a clean ECG."""
        return chance_of(self._column("clean_odds")) * self._column("live")

    @_Step
    def leads(self) -> Leads:
        if self.seconds is None:
            return self.all_leads
        return choose(self.all_leads, self.usable, self.quality, self.model.settings.leads)

    @_Step
    def found(self) -> Candidates | None:
        return find_candidates(self.leads, self.model.settings.peaks) if len(self.leads) else None

    @_Step
    def candidates(self) -> ColumnTable | None:
        if self.found is None or not len(at := self.found.positions):
            return None
        table = ColumnTable(
            registry.CANDIDATES,
            {"position": at} | self._odds_at(at / WORK_HZ, "tachycardia_odds", "standstill_odds"),
            self.leads.numbers,
            len(at),
            (self.leads, self.found),
        )
        return self.model.judge("candidates", table)

    @_Step
    def peaks(self) -> Peaks:
        decisions, given = self.model.settings.decisions, self.given
        if self.found is None or self.seconds is None:
            return without_signal(self.leads, np.empty(0, np.int64) if given is None else given)
        if given is not None:
            return given_peaks(self.leads, self.seconds, self.found, given, decisions)
        return select_peaks(self.leads, self.seconds, self.found, self.candidates, decisions)

    @_Step
    def beats(self) -> ColumnTable | None:
        """Not yet judged, since that needs the rest of the record."""
        peaks, settings = self.peaks, self.model.settings.templates
        if self.found is None or self.seconds is None or not len(peaks.samples):
            return None
        times_s = peaks.samples / self.fs
        quality = (self.quality * self.usable).take(times_s.astype(int), axis=1, mode="clip")
        chosen = np.array([number in self.leads.numbers for number in self.all_leads.numbers])
        shown = slice(None) if len(self.leads) == len(chosen) else chosen | quality.any(axis=1)
        columns, signal = measure_beats(
            self.leads,
            self.found,
            peaks.samples,
            peaks.broken,
            warp=settings.radius,
            usable_leads=(self.all_leads.signal[shown], quality[shown]),
        )
        columns["quality"] = quality[chosen].max(axis=0)
        columns |= self._odds_at(times_s, "tachycardia_odds")
        columns |= {"position": peaks.samples, "beat_chance": peaks.chance}
        columns |= self.model.learnt_columns("beats")
        return ColumnTable(registry.BEATS, columns, self.leads.numbers, len(peaks.samples), signal)

    def steps(self, measured: Iterable[str]) -> Iterator[None]:
        """Take every step now, up to the ``measured`` columns of any beats, and yield after each."""
        for step in ("all_leads", "seconds", "leads", "found", "candidates", "peaks", "beats"):
            getattr(self, step)
            yield
        if self.beats is not None:
            yield from self.beats.computing(measured)

    def _column(self, name: str) -> Any:
        assert self.seconds is not None
        return self.seconds[name]

    def _odds_at(self, times_s: Floats, *names: str) -> Columns:
        """The seconds' columns of these names at these times, as ``NAME_here``."""
        middles_s = np.arange(len(self._column(names[0]))) + 0.5
        return {f"{x}_here": np.interp(times_s, middles_s, self._column(x)).astype(np.float32) for x in names}
