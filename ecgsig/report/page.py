"""One recording's report and review page."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Labels
from ecgsig.beats import Beats
from ecgsig.measurement import dominant_median
from ecgsig.record import Record
from ecgsig.report import waveform
from ecgsig.report.cards import OVERLAY_S, Card, describe_groups
from ecgsig.report.events import EventStrip, notable_events
from ecgsig.report.median import lay_out
from ecgsig.report.palette import CLASS_LOOKS, SPAN_COLOURS
from ecgsig.report.rendering import link, render
from ecgsig.review.corrections import DECISIONS, Corrections
from ecgsig.review.groups import group_beats
from ecgsig.rhythm import RhythmSettings, rr_intervals, summarise
from ecgsig.rhythm.settings import DEFAULTS
from ecgsig.spans import Spans
from ecgsig.waves.figures import figures_of

VIEWER_S = 14.0
STOPS = 200  # Evenly spread places at which a long recording's page can show the signal.


def write_page(
    path: str | PathLike[str],
    record: Record,
    beats: Beats,
    *,
    corrections: Corrections | None = None,
    name: str | None = None,
    index: str | PathLike[str] | None = None,
    groups: int | None = None,
    settings: RhythmSettings = DEFAULTS,
) -> Path:
    """Write a self-contained HTML page on which the beats can be seen and corrected.

    Parameters
    ----------
    beats
        The automatic labels of `record`.
    corrections
        Earlier decisions. The page shows them applied, lets them be changed, and saves them with new ones.
    name
        The title, if not the record's name.
    index
        An index page to link back to.
    groups
        How many beat groups to show. By default 12, and more for over an hour.
    settings
        The thresholds of the summary figures.
    """
    path, name = Path(path), name or record.name
    if corrections is None:
        corrections = _implied_by(beats, record)
    corrections = replace(corrections, time_scale=beats.time_scale)
    corrected = corrections.apply(replace(beats, probabilities=None, traits=None, morphology=None), record)
    beats, applied = corrections.align(beats)
    cards = describe_groups(beats, group_beats(beats, groups))
    events = notable_events(corrected, settings)
    stops = _stops(beats)
    signal = waveform.excerpt(record, _spans_shown(beats, cards, events, stops), beats.samples)
    data = {
        "fs": beats.fs,
        "length": beats.length,
        "looks": [{"label": label, **CLASS_LOOKS[label]._asdict()} for label in DECISIONS],
        "spans": [[span.kind, int(span.start), int(span.stop)] for span in corrected.spans],
        "spanColours": SPAN_COLOURS,
        "beats": _beat_columns(beats, applied, cards),
        "overlays": [card.overlaid for card in cards],
        "signal": _signal_entry(signal),
        "stops": None if signal.whole else stops,
        "seconds": {"viewer": VIEWER_S, "overlay": OVERLAY_S, "tolerance": corrections.tolerance_s},
        "corrections": _corrections_entry(replace(corrections, record=name), beats),
    }
    render(
        "page.html",
        path,
        name=name,
        record=record,
        signal=signal,
        summary=summarise(corrected, settings),
        settings=settings.scaled(beats.time_scale),
        times_s=beats.times_s,
        median=_median_entry(record, corrected),
        events=events,
        cards=cards,
        index=None if index is None else link(Path(index), page=path),
        data=data,
    )
    return path


def _implied_by(beats: Beats, record: Record) -> Corrections:
    """The decisions that already corrected `beats` carry, so that saving from the page keeps them."""
    reviewed = np.zeros(len(beats), bool) if beats.reviewed is None else beats.reviewed
    empty = Corrections.for_record(record)
    return replace(empty, samples=beats.samples[reviewed], labels=beats.labels[reviewed])


def _median_entry(record: Record, beats: Beats) -> dict[str, Any] | None:
    if (median := dominant_median(record, beats)) is None:
        return None
    figures = {name: x for name, x in figures_of(median, rr_intervals(beats)).items() if not np.isnan(x)}
    return {"median": median, "sheet": lay_out(median), "figures": figures}


def _stops(beats: Beats) -> list[int]:
    """In each equal share of the time, the beat most worth a look: ectopic before normal, then doubtful."""
    share = beats.samples * STOPS // beats.length
    order = np.lexsort((beats.confidence, beats.labels == "N", share))
    return order[np.unique(share[order], return_index=True)[1]].tolist()


def _spans_shown(
    beats: Beats, cards: Sequence[Card], events: Sequence[EventStrip], stops: Sequence[int]
) -> Spans:
    """The time that the page draws."""
    times_s = beats.times_s
    centred = [
        *((example.beat, example.length_s) for card in cards for example in card.examples),
        *((beat, OVERLAY_S) for card in cards for beat in card.overlaid),
        *((beat, VIEWER_S) for beat in stops),
    ]
    bounds_s = [(strip.start_s, strip.start_s + strip.length_s) for strip in events] + [
        (times_s[beat] - length_s / 2, times_s[beat] + length_s / 2) for beat, length_s in centred
    ]
    return Spans.from_bounds("shown", np.rint(np.multiply(bounds_s, beats.fs)))


def _beat_columns(beats: Beats, applied: Labels, cards: Sequence[Card]) -> dict[str, str]:
    def codes(labels: Labels) -> ArrayLike:
        return np.select([labels == label for label in DECISIONS], list(range(len(DECISIONS))), -1)

    group = np.zeros(len(beats), int)
    for number, card in enumerate(cards):
        group[card.group.members] = number
    return {
        "steps": _pack(np.diff(beats.samples, prepend=0), "<f8"),
        "automatic": _pack(codes(beats.labels), "i1"),
        "applied": _pack(codes(applied), "i1"),
        "confidence": _pack(np.rint(100 * beats.confidence), "i1"),
        "follows": _pack(~np.isnan(rr_intervals(beats)), "i1"),
        "group": _pack(group, "<i4"),
    }


def _signal_entry(signal: waveform.Waveform) -> dict[str, Any]:
    return {
        "leads": signal.leads,
        "stride": signal.stride,
        "block": waveform.BLOCK,
        "unit": waveform.UNIT,
        "invalid": waveform.INVALID,
        "blocks": _pack(signal.blocks, "<i4"),
        # Steps compress better than values. They wrap around at 16 bits, and so does the page's running sum.
        "steps": [_pack(np.diff(lead, prepend=0), "<i2") for lead in signal.points],
    }


def _corrections_entry(corrections: Corrections, beats: Beats) -> dict[str, Any]:
    """What the page needs to save a whole file: the header, and the decisions on none of its beats."""
    placed, _ = corrections.pair(beats.samples)
    samples, labels = np.delete(corrections.samples, placed), np.delete(corrections.labels, placed)
    # The file name is also shown in a command to type, so it keeps only what no shell interprets.
    stem = re.sub(r"^[.-]|[^\w.-]+", "_", corrections.record[-100:])
    return {
        "document": replace(corrections, samples=samples, labels=labels).to_document(),
        "digest": hashlib.sha256(json.dumps(corrections.to_document()["labels"]).encode()).hexdigest(),
        "file": f"{stem}.corrections.json",
    }


def _pack(values: ArrayLike, dtype: str) -> str:
    raw = np.asarray(values).astype(dtype).tobytes()
    return base64.b64encode(gzip.compress(raw, compresslevel=4, mtime=0)).decode("ascii")
