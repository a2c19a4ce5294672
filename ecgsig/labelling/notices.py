"""What only the signal shows, and a reader of the result must be told."""

from dataclasses import dataclass, field

import numpy as np

from ecgsig.beats import ASYSTOLE_S, SPAN_NOTICES, Beats
from ecgsig.labelling.analysis import Analysis
from ecgsig.leads.filters import WORK_HZ
from ecgsig.record import Record
from ecgsig.rhythm import wide_tachycardia
from ecgsig.spans import Spans

_LONGEST_LIKELY_ASYSTOLE_S = 15.0  # Longer silences are more often a lead off the skin.
_LEFT_OUT_SHARE = 0.1  # A lead that is usable for less of its live time is reported as left out.


@dataclass
class Notices:
    """Gathers the evidence piece by piece."""

    record: Record
    is_scale_found: bool
    live_s: dict[int, int] = field(default_factory=dict)
    usable_s: dict[int, int] = field(default_factory=dict)
    flat: bool = False

    def add(self, analysis: Analysis) -> None:
        leads = analysis.all_leads
        if analysis.seconds is not None and analysis.usable is not None:
            for number, live, usable in zip(
                leads.numbers, analysis.seconds["live"], analysis.usable, strict=True
            ):
                self.live_s[number] = self.live_s.get(number, 0) + live.sum()
                self.usable_s[number] = self.usable_s.get(number, 0) + (usable & live).sum()
            if unreadable := analysis.peaks.spans.of_kind("unreadable"):
                seconds = analysis.seconds
                still = np.any((seconds["lead_standstill_odds"] > 0) & seconds["live"], axis=0)
                still &= unreadable.holds((np.arange(len(seconds)) + 0.5) * leads.fs)
                self.flat |= bool(np.any(np.diff(Spans.from_mask("still", still).bounds) > ASYSTOLE_S))
        if analysis.peaks.spans:
            for dead in Spans.from_mask("dead", ~leads.any_valid):
                middle = analysis.samples[int((dead.start + dead.stop - 1) / 2 * leads.fs / WORK_HZ)]
                self.flat |= dead.stop - dead.start > ASYSTOLE_S * WORK_HZ and bool(np.isfinite(middle).any())

    def sentences(self, beats: Beats) -> tuple[str, ...]:
        record, found = self.record, []
        if wide_tachycardia.wide_tachycardias(beats):
            found.append(wide_tachycardia.NOTICE)
        if self.is_scale_found and beats.time_scale != 1:
            found.append(
                "The beats are too fast or too narrow for a human heart, so a time scale of "
                f"{beats.time_scale:g} was used; for a person, check the sampling rate of {record.fs:g} Hz."
            )
        if self.flat:
            found.append(SPAN_NOTICES["unreadable"])
        longest = _LONGEST_LIKELY_ASYSTOLE_S * record.fs / beats.time_scale
        if any(x.stop - x.start > longest for x in beats.spans_of("asystole")):
            found.append(SPAN_NOTICES["asystole"])
        left_out = [n for n, live in sorted(self.live_s.items()) if self.usable_s[n] < _LEFT_OUT_SHARE * live]
        if left_out:
            found.append(f"Left out as no ECG: {', '.join(record.leads[n] for n in left_out)}.")
        if left_out and len(left_out) == len(self.live_s) and not self.flat:
            found.append("No lead shows an ECG, which cannot be told from asystole.")
        return (*found, *record.notices)
