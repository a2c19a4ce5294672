"""The data that a page's scripts read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.beats import LETHAL, OBSCURED, SPAN_NAMES, Beats
from ecgsig.record import Record
from ecgsig.report import waveform
from ecgsig.report.disclosure import FILE_BLOCKS
from ecgsig.report.events import TITLES
from ecgsig.report.median import millivolts_per_unit
from ecgsig.report.packing import pack, pack_steps
from ecgsig.report.palette import CLASS_LOOKS, SPAN_COLOURS, SPAN_TERMS
from ecgsig.review import span_decisions
from ecgsig.review.corrections import Corrections
from ecgsig.review.document import DECISIONS
from ecgsig.review.groups import Group
from ecgsig.rhythm.timeline import Event, Timeline
from ecgsig.spans import Spans
from ecgsig.waves.figures import printed_order

UNDECIDED, WITHDRAWN, SINGLY = (
    -1,
    -2,
    8,
)  # A decision is an index into DECISIONS, to which SINGLY may be added.
TREND_STEPS_S = (5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21_600)
MOST_TREND_POINTS = 300
_SPELLINGS = {x.lower(): x for x in ("I", "II", "III", "aVR", "aVL", "aVF", *(f"V{n}" for n in range(1, 7)))}


def constants() -> dict[str, Any]:
    return {
        "looks": [{"label": label, **CLASS_LOOKS[label]._asdict()} for label in DECISIONS],
        "codes": {"undecided": UNDECIDED, "withdrawn": WITHDRAWN, "singly": SINGLY},
        "kinds": [{"kind": x, "term": term, "colour": SPAN_COLOURS[x]} for x, term in SPAN_TERMS.items()],
        "titles": list(TITLES.items()),
        "rules": {
            "lethal": LETHAL,
            "obscured": OBSCURED,
            "exclusive": span_decisions.EXCLUSIVE,
            "longestPauseS": span_decisions.LONGEST_PAUSE_S,
            "endsAf": span_decisions.ENDS_AF,
            "implied": list(span_decisions.IMPLIED.items()),
        },
    }


def beat_entry(beats: Beats, corrections: Corrections, groups: Sequence[Group]) -> dict[str, str]:
    """The model's beats, each with its group and the decision that has been applied to it."""
    applied = np.where(np.isin(beats.samples, corrections.withdrawn), WITHDRAWN, UNDECIDED)
    own, theirs = corrections.pair(beats.samples)
    applied[theirs] = _codes(corrections.labels[own])
    single, numbers = corrections.are_single(beats.samples), np.full(len(beats), -1)
    for number, group in enumerate(groups):
        numbers[group.members] = number
        if not corrections.saves:
            # No page has said how these were decided. A beat that differs from its group was decided alone.
            codes = np.maximum(applied[group.members], UNDECIDED)
            usual = np.bincount(codes - UNDECIDED).argmax() + UNDECIDED
            single[group.members] |= (codes != usual) & (codes != UNDECIDED)
    return {
        "samples": pack_steps(beats.samples),
        "automatic": pack(_codes(beats.labels), "i1"),
        "applied": pack(applied + SINGLY * single, "i1"),
        "confidence": pack(np.rint(100 * beats.confidence), "i1"),
        "group": pack(numbers, "<i4"),
        "premature": pack(np.zeros(len(beats)) if beats.premature is None else beats.premature, "i1"),
    }


def corrections_entry(corrections: Corrections, beats: Beats) -> dict[str, Any]:
    """What the page needs to save a whole file: all but the decisions that are in `beat_entry`."""
    placed, _ = corrections.pair(beats.samples)
    samples, labels = np.delete(corrections.samples, placed), np.delete(corrections.labels, placed)
    rest = replace(
        corrections,
        samples=samples,
        labels=labels,
        singly=np.intersect1d(corrections.singly, samples),
        withdrawn=np.setdiff1d(corrections.withdrawn, beats.samples),
    )
    # The file name is also shown in a command to type, so it keeps only what no shell interprets.
    stem = re.sub(r"^[.-]|[^\w.-]+", "_", corrections.record[-100:])
    return {"document": rest.to_document(), "file": f"{stem}.corrections.json"}


def span_entry(record: Record, beats: Beats, corrections: Corrections, corrected: Beats) -> dict[str, Any]:
    """The spans as the outputs have them, and as they would be with no decision on spans."""

    def listed(spans: Spans) -> list[dict[str, Any]]:
        return [
            {"kind": x.kind, "start": int(x.start), "stop": int(x.stop)}
            for x in spans
            if x.kind in SPAN_NAMES
        ]

    undecided = corrected
    if corrections.spans:
        bare = replace(beats, probabilities=None, traits=None, morphology=None)
        undecided = replace(corrections, spans=span_decisions.SpanDecisions()).apply(bare, record)
    return {"applied": listed(corrected.spans), "undecided": listed(undecided.spans)}


def event_entry(events: Sequence[Event], fs: float) -> dict[str, str]:
    """The events that are not spans, which the page cannot change."""
    episodes, kinds = [event for event in events if event.kind not in SPAN_NAMES], list(TITLES)
    return {
        "kind": pack([kinds.index(x.kind) for x in episodes], "i1"),
        "start": pack_steps([round(x.start_s * fs) for x in episodes]),
        "length": pack([round(x.duration_s * fs) for x in episodes], "<f8"),
        "beats": pack([x.beats for x in episodes], "<i4"),
        "rate": pack(np.rint([x.rate_bpm for x in episodes]), "<f4"),
        "reviewed": pack([x.reviewed for x in episodes], "i1"),
    }


def trend_entry(timeline: Timeline) -> dict[str, Any]:
    """The mean rate in equal steps of time, with the lowest and highest where a step is long enough."""
    beats = timeline.beats
    duration_s = beats.length / beats.fs
    step_s = next((x for x in TREND_STEPS_S if duration_s <= MOST_TREND_POINTS * x), TREND_STEPS_S[-1])
    starts = np.rint(np.arange(0, beats.length, step_s * beats.fs)).astype(np.int64)
    bounds = np.column_stack([starts, np.append(starts[1:], beats.length)])
    entry = {"stepS": step_s, "mean": _rounded(timeline.rates.means(bounds))}
    if step_s > timeline.settings.rate_window_s:
        extremes = [{x.kind: rate for x, rate in timeline.rates.extremes(*each).items()} for each in bounds]
        entry |= {
            kind: _rounded(np.array([x.get(kind, np.nan) for x in extremes]))
            for kind in ("lowest", "highest")
        }
    return entry


def signal_entry(record: Record, part: waveform.Part, peaks: Positions, files: int) -> dict[str, Any]:
    """The signal on the page, and the leads that it or its `files` hold, the clearest first."""
    ranked = part.ranked(peaks, record.fs)
    carried = ranked[: part.grid.room(len(part.blocks))]
    gains = millivolts_per_unit(record.units, np.array(part.heights))
    order = printed_order(record.leads)
    return {
        "leads": [
            {
                "number": lead,
                "name": _SPELLINGS.get(record.leads[lead].lower(), record.leads[lead]),
                "place": order.index(lead),
                "height": part.heights[lead],
                "millivolts": None if np.isnan(gains[lead]) else gains[lead],
            }
            for lead in (ranked if files else carried)
        ],
        "stride": part.grid.stride,
        "block": waveform.BLOCK,
        "invalid": waveform.INVALID,
        "files": files,
        "fileBlocks": FILE_BLOCKS,
        "part": part.entry(carried),
    }


def _codes(labels: np.ndarray) -> np.ndarray:
    return np.select([labels == label for label in DECISIONS], list(range(len(DECISIONS))), UNDECIDED)


def _rounded(rates: Floats) -> list[float | None]:
    return [None if np.isnan(rate) else round(rate, 1) for rate in rates.tolist()]
