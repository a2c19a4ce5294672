"""Which signals show a heartbeat, where their names do not say that they are an ECG.

An alpha rhythm looks like ventricular flutter, so a signal that was merely not ruled out must show beats.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.beats import Beats
from ecgsig.errors import NoEcgError
from ecgsig.io.kinds import kind_of, surely_ecg
from ecgsig.io.leads import LeadChoice
from ecgsig.labelling.analysis import find_beats
from ecgsig.labelling.time_scale import at_human_pace
from ecgsig.models.model import Model
from ecgsig.record import Record

_CLEAN, _LEAST_BEATS, _LEAST_S = 0.9, 3, 4.0  # Some waves of any signal pass for beats, for a moment.
_EXCERPTS, _EXCERPT_S = 4, 20.0


def screened(record: Record, model: Model, time_scale: float | None = None) -> Record:
    """With only the signals that show a heartbeat, if they have no names of leads and some of them do."""
    if len(record.leads) == 1 or any(map(surely_ecg, record.leads)):
        return record
    if all(kind_of(name) == "unnamed" for name in record.leads):
        return record
    fs, kept = at_human_pace(record, 1.0 if time_scale is None else time_scale).fs, set()
    length = round(_EXCERPT_S * fs)
    for start in np.linspace(0, max(record.length - length, 0), min(-(-record.length // length), _EXCERPTS)):
        for lead, signal in enumerate(record.read(round(start), round(start) + length).T):
            if lead not in kept and (found := find_beats(signal[:, None], fs, model)).quality is not None:
                at = found.peaks.samples
                assert found.usable is not None
                quality = (found.quality * found.usable)[0].take((at / fs).astype(int), mode="clip")
                kept |= {lead} if _is_heartbeat(at, quality, fs) else set()
    if len(kept) in (0, len(record.leads)):
        return record
    leads = sorted(kept)
    names, units = (tuple(x[lead] for lead in leads) for x in (record.leads, record.units))
    notice = f"No signal is named as an ECG, so those that show a heartbeat are used: {', '.join(names)}."
    return replace(
        record,
        leads=names,
        units=units,
        source=lambda start, stop: record.source(start, stop)[:, leads],
        notices=(*record.notices, notice),
    )


def needs_heartbeats(record: Record, lead: LeadChoice) -> bool:
    """Whether neither the signals' names nor the user speak for an ECG."""
    return lead is None and not any(surely_ecg(x) or kind_of(x) == "unnamed" for x in record.leads)


def check_heartbeats(path: Path, record: Record, beats: Beats, lead: LeadChoice) -> None:
    """Refuse a file in which nothing but the ``beats`` could speak for an ECG, and they do not."""
    if not needs_heartbeats(record, lead):
        return
    if beats.quality is None or not _is_heartbeat(beats.samples, beats.quality, beats.fs / beats.time_scale):
        raise NoEcgError(
            f"{path} holds no ECG that shows a heartbeat (signals: {', '.join(record.leads[:40])}); if one "
            "is an ECG, which may then be in fibrillation or asystole, name it with --lead"
        )


def _is_heartbeat(samples: Positions, quality: Floats, fs: float) -> bool:
    clean = samples[quality > _CLEAN]
    return len(clean) >= _LEAST_BEATS and bool(clean[-1] - clean[0] >= _LEAST_S * fs)
