"""Finding from the signal how many times as fast as a human heart this one runs."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.detection.plausibility import fast_complexes
from ecgsig.errors import InputError
from ecgsig.features.shape import own_form, qrs_and_t_waves
from ecgsig.labelling.analysis import Analysis, find_beats
from ecgsig.labelling.pieces import Piece, pieces
from ecgsig.labelling.time_scale import TIME_SCALES, at_human_pace
from ecgsig.leads.running import median
from ecgsig.models.model import Model
from ecgsig.record import MIN_FS, Record
from ecgsig.scoring import match
from ecgsig.templates.bank import BEFORE, LENGTH
from ecgsig.templates.windows import cut

_HUMAN_BPM = 75
_FASTEST_BPM = 320  # No human ventricle sustains distinct beats beyond about 300 a minute.
_FASTEST_SLOWED_BPM = 170  # Where the sampling rate allows no more slowing, the model still copes with this.
# By the column `qrs_width`: below a newborn's complex, and below an adult's. Between the two, a signal stays
# human if nearly all its beats are found so. Both were chosen on training records that were played faster.
_NARROWEST_S, _NARROW_S, _NEARLY_ALL = 0.024, 0.045, 0.9
_SAME_BEAT = 0.15  # Of the interval between complexes.
_SURE, _MOST = 0.9, 0.7  # The chance of a sure beat, and the share of the complexes that must be such.
_LASTING_S, _PARTS = 10.0, 3
# Complexes that outnumber other, sure beats by this much lie on top of a heartbeat, as a scanner's spikes do.
_ARTEFACT_RATE, _LEAST_BEATS = 3.0, 4


def scaled_pieces(
    record: Record,
    model: Model,
    time_scale: float | None,
    given: Positions | None = None,
    *,
    threads: int = 1,
) -> tuple[float, Iterator[Piece]]:
    """The time scale, which the first piece shows unless it is stated, and the pieces at a human pace."""
    if time_scale is None:
        found = pieces(record, model, given, threads=threads)
        first = next(found)
        if (time_scale := _time_scale(first.analysis, record, model)) == 1:
            return time_scale, chain(iter([first]), found)  # Which lets go of the first in its turn.
    return time_scale, pieces(at_human_pace(record, time_scale), model, given, threads=threads)


def _time_scale(human: Analysis, record: Record, model: Model) -> float:
    """1, unless the signal is an ECG when it is slowed down, and no human heart is so fast or so narrow."""
    leads = human.leads or human.all_leads
    if not leads or not (complexes := fast_complexes(leads.original[0], record.fs)):
        return 1.0
    excerpt, rate_bpm = complexes
    bounds = excerpt.start, excerpt.stop
    expected = rate_bpm / 60 * (excerpt.stop - excerpt.start) / record.fs
    scale = min(round(rate_bpm / _HUMAN_BPM, 1), TIME_SCALES[1], int(10 * record.fs / MIN_FS) / 10)
    slowed = find_beats(human.samples[excerpt], record.fs / scale, model)
    beats, inside = slowed.peaks.samples + excerpt.start, slice(*human.peaks.samples.searchsorted(bounds))
    there, is_sure = human.peaks.samples[inside], human.peaks.chance[inside] > _SURE
    alike = len(match(beats, there, window=round(_SAME_BEAT * 60 / rate_bpm * record.fs)).test)
    if _LEAST_BEATS <= len(there) < expected / _ARTEFACT_RATE and is_sure.mean() > _MOST > alike / len(there):
        return 1.0
    if rate_bpm <= _FASTEST_SLOWED_BPM * scale and np.sum(slowed.peaks.chance > _SURE) > _MOST * expected:
        narrowest_s = _NARROWEST_S if alike > _NEARLY_ALL * len(beats) else _NARROW_S
        return scale if rate_bpm > _FASTEST_BPM or _width_s(slowed) < narrowest_s * scale else 1.0
    if rate_bpm > _FASTEST_BPM and _is_lasting(leads.original[0], record.fs):
        raise InputError(
            f"{record.name} has about {rate_bpm:.0f} complexes a minute at {record.fs:g} Hz, which no human "
            "heart has, and slowing it down shows no clear beats; correct the sampling rate with --fs, or "
            "state the --time-scale, which is 1 for a person"
        )
    return 1.0


def _is_lasting(lead: Floats, fs: float) -> bool:
    """A few seconds of fibrillation can pass for such complexes, and must never cost a record its labels."""
    parts = (fast_complexes(part, fs) for part in np.array_split(lead, _PARTS))
    return len(lead) > _LASTING_S * fs and all(x and x.rate_bpm > _FASTEST_BPM for x in parts)


def _width_s(piece: Analysis) -> float:
    """Of the median complex, in the lead that shows it widest."""
    beat = median(cut(piece.leads.signal, piece.peaks.centres - BEFORE, LENGTH))
    return float(own_form(*qrs_and_t_waves(beat))["qrs_width"].max())
