"""One recording's report and review page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig.beats import Beats
from ecgsig.checked import checked
from ecgsig.findings import SWAPPED_ARMS, findings_of
from ecgsig.measurement import dominant_median
from ecgsig.paths import PathLike, as_path
from ecgsig.record import Record
from ecgsig.report import entries, signing
from ecgsig.report.cards import OVERLAY_S, Card, describe_groups, describe_morphologies
from ecgsig.report.disclosure import signal_writers
from ecgsig.report.events import EventStrip, every_event, notable_events, viewed_spans
from ecgsig.report.median import lay_out
from ecgsig.report.rendering import link, moment, render
from ecgsig.report.waveform import Grid, read_part
from ecgsig.review.corrections import Corrections
from ecgsig.review.groups import group_beats
from ecgsig.rhythm import RhythmSettings
from ecgsig.rhythm.settings import DEFAULTS
from ecgsig.rhythm.summary import summary_of
from ecgsig.rhythm.tables import hourly_columns
from ecgsig.rhythm.time_of_day import clock_changes, seconds_of_day
from ecgsig.rhythm.timeline import Timeline
from ecgsig.spans import Spans
from ecgsig.waves.figures import figures_of, reasons_of
from ecgsig.waves.median import MedianBeat

VIEWER_S = 14.0
STOPS = 200  # Evenly spread places at which a long recording's page can show the signal.
SHEET_LEADS = 6


@checked
def write_page(
    path: PathLike,
    record: Record,
    beats: Beats,
    *,
    corrections: Corrections | None = None,
    name: str | None = None,
    index: PathLike | None = None,
    groups: int | None = None,
    settings: RhythmSettings = DEFAULTS,
    clock: bool = False,
    full_disclosure: bool = False,
) -> Path:
    """Write an HTML page on which the beats and spans can be seen and corrected, with no server.

    Parameters
    ----------
    path, record
        The file to write, and the recording.
    beats
        The automatic labels of `record`.
    corrections
        Earlier decisions. The page shows them applied, lets them be changed, and saves them with new ones.
    name
        The title, if not the record's name.
    index
        An index page to link back to.
    groups
        How many beat groups to show. By default 12, more for over an hour, and none for up to 14 s.
    settings
        The thresholds of the summary figures.
    clock
        Whether times are those of the clock, if the record states its start.
    full_disclosure
        Whether to write the whole signal beside a page that has no room for it, from ``STEM.signal-0001.js``.

    Returns
    -------
    pathlib.Path
        The page.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> beats = ecgsig.label(record)
    >>> ecgsig.report.write_page("sample.html", record, beats).name
    'sample.html'
    """
    path = as_path(path)
    writers = signal_writers(record, beats.time_scale) if full_disclosure else {}
    write_page_alone(
        path,
        record,
        beats,
        corrections=corrections,
        name=name or record.name,
        index=index,
        groups=groups,
        settings=settings,
        clock=clock,
        signal_files=len(writers),
    )
    for suffix, write in writers.items():
        write(path.with_name(path.stem + suffix))
    return path


def write_page_alone(
    path: Path,
    record: Record,
    beats: Beats,
    *,
    corrections: Corrections | None,
    name: str,
    index: PathLike | None,
    groups: int | None = None,
    settings: RhythmSettings,
    clock: bool,
    signal_files: int,
) -> None:
    """As `write_page`, for a caller that writes the so many `signal_files` itself."""
    if corrections is None:
        corrections = _implied_by(beats, record)
    corrections = replace(corrections, record=name, time_scale=beats.time_scale)
    corrected = corrections.apply(replace(beats, probabilities=None, traits=None), record)
    timeline = Timeline(corrected, settings)
    is_brief = record.duration_s * beats.time_scale <= VIEWER_S
    cards = [] if is_brief and groups is None else describe_groups(beats, group_beats(beats, groups))
    strips = [] if is_brief else notable_events(corrected, settings)
    morphologies, events, stops = describe_morphologies(corrected), every_event(timeline), _stops(beats)
    overlays = [*(beats.samples[x.overlaid].tolist() for x in cards), *(x.overlaid for x in morphologies)]

    grid = Grid.of(record, beats.time_scale)
    viewed = [*stops, *(x.overlaid[0] for x in morphologies)]
    needed = _spans_shown(beats, cards, strips, overlays, viewed)
    part = read_part(record, grid, grid.choose(needed, viewed_spans(events, corrected, VIEWER_S)))
    signal = entries.signal_entry(record, part, beats.samples, signal_files)
    start_s = seconds_of_day(record.start) if clock and record.start is not None else None
    data = {
        **entries.constants(),
        "fs": beats.fs,
        "length": beats.length,
        "timeScale": beats.time_scale,
        "startOfDay": start_s,
        "clockChanges": clock_changes(record.start, record.duration_s) if clock else [],
        "seconds": {"viewer": VIEWER_S, "overlay": OVERLAY_S, "tolerance": corrections.tolerance_s},
        "beats": entries.beat_entry(beats, corrections, [card.group for card in cards]),
        "spans": entries.span_entry(record, beats, corrections, corrected),
        "corrections": entries.corrections_entry(corrections, beats),
        "events": entries.event_entry(events, beats.fs),
        "trend": None if is_brief else entries.trend_entry(timeline),
        "overlays": overlays,
        "signal": signal,
        "stops": None if grid.is_whole or signal_files else stops,
    }
    summary, median = summary_of(timeline), dominant_median(record, corrected)
    render(
        "page.html",
        path,
        name=name,
        record=record,
        is_brief=is_brief,
        has_sheet=is_brief and len(record.leads) >= SHEET_LEADS,
        summary=summary,
        warnings=[*summary.warnings, *[SWAPPED_ARMS] * (findings_of(median)["arms_swapped"] == 1)],
        moment=partial(moment, of_s=record.duration_s, start=record.start if clock else None),
        findings=list(signing.findings(timeline, summary, median)),
        courses=[] if is_brief else signing.courses(record, corrected),
        settings=timeline.settings,
        hours=hourly_columns(timeline),
        samples=beats.samples,
        median=median and _median_entry(median, corrected),
        strips=strips,
        morphologies=morphologies,
        cards=cards,
        index=None if index is None else link(as_path(index), page=path),
        data=data,
    )


def _implied_by(beats: Beats, record: Record) -> Corrections:
    """The decisions that already corrected `beats` carry, so that saving from the page keeps them."""
    reviewed = np.zeros(len(beats), bool) if beats.reviewed is None else beats.reviewed
    empty = Corrections.for_record(record)
    return replace(empty, samples=beats.samples[reviewed], labels=beats.labels[reviewed])


def _median_entry(median: MedianBeat, beats: Beats) -> dict[str, Any]:
    figures = {name: x for name, x in figures_of(median, beats.rr_s).items() if not np.isnan(x)}
    return {
        "median": median,
        "sheet": lay_out(median),
        "figures": figures,
        "reasons": " ".join(reasons_of(median)),
    }


def _stops(beats: Beats) -> list[int]:
    """In each equal share of the time, the beat most worth a look: ectopic before normal, then doubtful."""
    share = beats.samples * STOPS // beats.length
    order = np.lexsort((beats.confidence, beats.labels == "N", share))
    return beats.samples[order[np.unique(share[order], return_index=True)[1]]].tolist()


def _spans_shown(
    beats: Beats,
    cards: Sequence[Card],
    strips: Sequence[EventStrip],
    overlays: Sequence[Sequence[int]],
    viewed: Sequence[int],
) -> Spans:
    """The time that the page draws. Lengths in seconds are those of a human heart."""
    second = beats.fs / beats.time_scale
    centred = [
        *((beats.samples[x.beat], x.length_s) for card in cards for x in card.examples),
        *((sample, OVERLAY_S) for overlay in overlays for sample in overlay),
        *((sample, VIEWER_S) for sample in viewed),
        *((second * (x.start_s + x.length_s / 2), x.length_s) for x in strips),
    ]
    bounds = [(at - second * length_s / 2, at + second * length_s / 2) for at, length_s in centred]
    return Spans.from_bounds("shown", np.rint(bounds))
