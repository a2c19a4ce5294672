"""Putting the pieces' answers together as one recording's `Beats`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Ints, Labels, Mask, Positions
from ecgsig.beats import CLASSES, Beats
from ecgsig.columns import ColumnTable
from ecgsig.features.fusion import across_leads
from ecgsig.labelling.classes import Classified
from ecgsig.labelling.peaks import NOISY
from ecgsig.labelling.pieces import Piece
from ecgsig.leads.filters import WORK_HZ
from ecgsig.patient_templates import PatientTemplates
from ecgsig.record import Record
from ecgsig.rhythm.lethal import silences, vt_spans
from ecgsig.spans import Spans
from ecgsig.templates.bank import BEFORE, LENGTH, Bank

# What tells apart the beats of one template, each scaled to a spread of about 1 on the training records.
_TRAITS = {"rr_vs_ordinary": 5, "rr_vs_longer": 5, "rr_vs_next": 3, "p_fit": 1, "peers_p_change": 2}
_SCALES, _FARTHEST = np.array([*_TRAITS.values()], np.float32)[:, None, None], 8
_CLASSES = np.array(CLASSES)


class Rows(NamedTuple):
    """A row for each of a piece's own beats. ``template`` is a number of the bank's, or -1."""

    samples: Positions
    labels: Labels
    confidence: Floats
    probabilities: Floats
    traits: Floats
    quality: Floats
    template: Ints
    in_af: Mask
    offsets: Floats
    atria: Ints
    premature: Mask


def rows_of(piece: Piece, table: ColumnTable | None, classified: Classified | None) -> Rows:
    """A given position with no signal is Q."""
    count, own, peaks = len(piece.samples), piece.own, piece.analysis.peaks
    offsets = np.zeros(count) if peaks.offsets is None else peaks.offsets[own]
    if table is None or classified is None:
        nothing, chances = np.zeros(count, np.float32), np.eye(len(CLASSES), dtype=np.float32)[[-1] * count]
        traits = np.zeros((count, 1 + len(_TRAITS)), np.float32)
        return Rows(
            piece.samples,
            np.full(count, "Q"),
            nothing,
            chances,
            traits,
            nothing,
            np.full(count, -1),
            nothing > 0,
            offsets,
            np.zeros(count, np.int8),
            nothing > 0,
        )
    labels, chances = classified.labels, classified.probabilities.T
    confidence = chances[labels[:, None] == _CLASSES] * table["beat_chance"]
    misfit = table["template_distances"].min(axis=0, initial=_FARTHEST)
    scaled = across_leads(_SCALES * table.stack(_TRAITS, table.shape(per_lead=True)), table["weight"])
    traits = np.concatenate((misfit[None], scaled), dtype=np.float32)
    return Rows(
        piece.samples,
        labels[own],
        confidence[own],
        chances[own],
        traits.clip(-_FARTHEST, _FARTHEST).T[own],
        table["quality"][own],
        table["template_number"][own],
        classified.in_af[own],
        offsets,
        classified.atria[own],
        classified.premature[own] & (labels[own] == "N"),
    )


def assembled(parts: Sequence[Rows], obscured: Spans, bank: Bank, record: Record, time_scale: float) -> Beats:
    """In true time. Asystole, tachycardia and atrial fibrillation follow from the beats."""
    rows = Rows(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]
    template, templates = _numbered(rows, bank, record, time_scale)
    beats = Beats(
        *rows[:3],
        fs=record.fs,
        length=record.length,
        spans=obscured - obscured.of_kind(NOISY),
        probabilities=rows.probabilities,
        traits=rows.traits,
        quality=rows.quality,
        time_scale=float(time_scale),
        offsets=rows.offsets,
        atria=rows.atria,
        premature=rows.premature,
        template=template,
        templates=templates,
    )
    spans = beats.spans | silences(replace(beats, spans=obscured.renamed("unreadable")))
    return replace(beats, spans=spans | vt_spans(beats) | _af_spans(rows, spans, record.length))


def _af_spans(rows: Rows, others: Spans, length: int) -> Spans:
    """From midway between two beats, and across unreadable time."""
    if not len(runs := Spans.from_mask("af", rows.in_af).bounds):
        return Spans()
    edges = np.concatenate(([0], (rows.samples[:-1] + rows.samples[1:] + 1) // 2, [length]))
    within = Spans.from_bounds("af", rows.samples[runs - np.array([0, 1])])
    breaks = (x for x in others if x.kind != "unreadable" or not within.holds(x.start))
    return Spans.from_bounds("af", edges[runs]) - breaks


def _numbered(rows: Rows, bank: Bank, record: Record, time_scale: float) -> tuple[Ints, PatientTemplates]:
    """Each beat's template among those that were kept, from 1 for the commonest, and those templates."""
    row_of = np.full(bank.started + 1, len(bank))  # The last stands for any that is gone, and for none.
    row_of[bank.numbers] = np.arange(len(bank))
    row = row_of[rows.template]
    cell = (rows.labels[:, None] == _CLASSES).argmax(axis=1) * (len(bank) + 1) + row
    by_class = np.bincount(cell, minlength=len(CLASSES) * (len(bank) + 1)).reshape(len(CLASSES), -1)[:, :-1]
    counts = by_class.sum(axis=0)
    order = (-counts).argsort(kind="stable")[: np.count_nonzero(counts)]
    number = np.zeros(len(bank) + 1, np.int64)
    number[order] = 1 + np.arange(len(order))
    signal: Floats = np.empty((0, LENGTH, len(record.leads)), np.float32)
    if len(order):
        signal = (bank.mean("wave").value * bank.mean("size").value[:, None]).take(order, axis=2).T
    times_s = (np.arange(LENGTH) - BEFORE) / (WORK_HZ * time_scale)
    labels = _CLASSES[by_class.argmax(axis=0)[order]]
    return number[row], PatientTemplates(signal, times_s, record.leads, record.units, counts[order], labels)
