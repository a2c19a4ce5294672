"""Columns for each of the patient's templates: its form, its history, and its likeness to the resting one.

A template's kin are those within twice the threshold. Breathing and noise can split one shape among several
templates, and the history of all of them says more than that of each.
"""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.fusion import across_leads
from ecgsig.features.shape import own_form, qrs_and_t_waves
from ecgsig.features.spikes import SPIKE_JITTERS, SPIKE_MEASURES, SPIKE_TIMES, measure_spikes
from ecgsig.features.usual import QRS_LENGTH
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import filled
from ecgsig.templates.bank import BEFORE, MOST_ACTIVE, SHAPE, Bank, Mean
from ecgsig.templates.distances import distances_to, lead_distances
from ecgsig.templates.windows import (
    RESTING_RR_S,
    RR_RANGE_S,
    adaptive_windows,
    centred,
    compare,
    cosines,
    detrended,
    differences,
    dot,
    norm,
    project,
    ratio,
    unit,
)

KIN_REACH = 2.0
"""In thresholds: the distance at which the thresholded similarity falls to zero."""

_P_WAVE = slice(BEFORE - 36, BEFORE - 10)  # From 0.3 s before the middle of the QRS complex to 0.08 s.
_P_BASIS = cosines(_P_WAVE.stop - _P_WAVE.start, 2, 9)  # From 5 Hz, above the slope of a T wave, to 18.
_HALF = QRS_LENGTH // 2

_OWN = (
    *("log_rr", "rr_vs_local", "rr_vs_next", "rr_vs_recent", "early_share", "run_jitter", "run_rr"),
    *("start_share", "lone_share", "start_rr", "start_prematurity", "start_change", "start_growth"),
    *("end_pause", "compensation", "like_previous", "scatter"),
    *("noise", "quality", "beat_chance", "tachycardia_odds_here"),
)
_SHARED = (
    *("log_rr", "rr_vs_local", "rr_vs_next", "early_share", "run_jitter", "start_share", "lone_share"),
    *("start_rr", "start_prematurity", "start_change", "end_pause", "compensation", "noise"),
)
TEMPLATE_HISTORY = (
    *(*_OWN, "count", "share", "starts", "coupling_spread", "rr_vs_resting", "resting_scatter", "threshold"),
    *(*(f"kin_{name}" for name in _SHARED), "kin_count", "kin_starts", "kin_coupling_spread"),
)
_MEANS = (*_OWN, "start_rr_squared")
_WITH_KIN = (
    *(f"{whose}{name}" for whose in ("", "kin_") for name in _MEANS),
    *(f"{whose}{name}" for name in ("count", "starts", "coupling_spread") for whose in ("", "kin_")),
)
TEMPLATE_SPIKES = (*SPIKE_MEASURES, *SPIKE_JITTERS, *(f"averaged_{name}" for name in SPIKE_MEASURES))
"""The mean of its beats' measures, the scatter of their times, and the measures of their mean."""

_FORM = ("qrs_width", "qrs_bulk", "qrs_steepness", "qrs_sharpness", "t_size", "t_discordance")
_MORE_FORM = ("upstroke_share", "p_size", "p_slope", "p_coherence")
_UNLIKE = (
    *("qrs_dtw", "qrs_fit", "slope_fit", "upstroke_fit", "downstroke_fit", "qrs_size_vs_resting"),
    *("qrs_residue", "t_fit", "t_residue", "p_fit", "p_gain", "p_residue"),
)
_OVER_LEADS: tuple[str, ...] = (
    "qrs_dtw",
    "qrs_residue",
    "qrs_width",
    "qrs_steepness_vs_resting",
    "p_gain",
    "p_coherence",
)
_OVER_LEADS += ("t_residue", "qrs_size_vs_resting")
_FUSED = tuple(f"{name}_{how}" for how in ("over_leads", "least", "most") for name in _OVER_LEADS)
_LEGIBLE = 0.3  # Of the best lead's weight.
TEMPLATE_FORM = (
    *(f"{prefix}{name}" for prefix in ("", "resting_") for name in _FORM + _MORE_FORM),
    *(f"{name}_vs_resting" for name in _FORM[:-1]),
    *(*_UNLIKE, *_FUSED),
)
_PER_LEAD = TEMPLATE_FORM[: -len(_FUSED)]
_TO_FUSE = np.array([_PER_LEAD.index(name) for name in _OVER_LEADS])


def similarity_of(distances: Floats) -> Floats:
    """From distances in thresholds: 1 for the same shape, and 0 from `KIN_REACH` on."""
    return np.maximum(1 - np.square(distances / np.float32(KIN_REACH)), 0)


def p_waves(waves: Floats) -> Floats:
    """``(leads, coefficients, count)`` of whole beats or templates."""
    return project(detrended(waves[:, _P_WAVE]), _P_BASIS)


def template_rows(
    bank: Bank, present: Ints, resting: int, leads: list[int], threshold: float, radius: int
) -> Columns:
    """The first columns of the templates ``present`` in a piece, in these of the record's ``leads``."""
    shapes, of_leads = bank.shapes(leads), bank.by_lead.value[leads]
    wave, size, p_energy, spikes, squares = (
        of_leads[:, bank.rows[0][name]]
        for name in ("wave", "size", "p_energy", "spikes", "spike_times_squared")
    )
    evidence = bank.mean("size").weight[leads].take(present, axis=1)
    weight = ratio(evidence, evidence.sum(axis=0))
    # The earlier lone beats are among the active templates, and a PVC may have come only once.
    others = ((bank.idle == 0) & (bank.counts > 1) | (np.arange(len(bank)) < MOST_ACTIVE)).nonzero()[0]
    distances = distances_to(shapes.take(others, axis=2), shapes.take(present, axis=2), weight, radius)
    kin = similarity_of(distances / threshold) * (others[:, None] != present)

    sums = np.array((bank.series.total, bank.series.weight)).take([bank.rows[1][x] for x in _MEANS], axis=1)
    own = sums.take(present, axis=2)
    total, count = np.concatenate((own, own + sums.take(others, axis=2) @ kin), axis=1)
    means = Mean(total, count).value
    starts, counts = (count[_MEANS.index(x) :: len(_MEANS)] for x in ("start_rr", "start_share"))
    start_rr, start_rr_squared = (means[_MEANS.index(x) :: len(_MEANS)] for x in ("start_rr", _MEANS[-1]))
    spread = np.where(starts >= 2, np.sqrt(np.maximum(start_rr_squared - np.square(start_rr), 0)), np.nan)
    jitters = np.sqrt(np.maximum(squares - np.square(spikes[:, SPIKE_TIMES]), 0))
    averaged = measure_spikes(bank.mean("spike_wave").total[leads])
    spike_columns = np.concatenate((spikes, np.where(bank.counts > 1, jitters, np.nan), averaged), axis=1)
    of_resting = Mean(*sums[..., resting]).value
    with_resting = np.concatenate((present, [resting]))  # So that one call measures them all.
    return {
        **stacked(_WITH_KIN, np.concatenate((means, counts, starts, spread))),
        **stacked(TEMPLATE_SPIKES, spike_columns.take(present, axis=2).swapaxes(0, 1)),
        "share": counts[1] / counts[0].sum(),
        "rr_vs_resting": means[_MEANS.index("log_rr")] - of_resting[_MEANS.index("log_rr")],
        "resting_scatter": of_resting[_MEANS.index("scatter")].repeat(len(present)),
        "threshold": np.full(len(present), threshold),
        "weight": weight,
        "waves": filled(wave.take(with_resting, axis=2)),
        "sizes": size.take(with_resting, axis=1),
        "p_energies": p_energy.take(with_resting, axis=1),
        "counts": bank.counts[with_resting],
    }


@column_group(["windows"], needs=["waves", "log_rr", "template_settings"])
def template_windows(table: ColumnTable) -> Columns:
    """``(leads, samples, templates)`` RR-adaptive windows, upright like the model's own templates."""
    waves, length = table["waves"][..., :-1], table["template_settings"].length
    qrs = waves[:, SHAPE]
    lifted = qrs - np.sort(qrs, axis=1)[:, qrs.shape[1] // 2, None]
    waves = waves * np.where(dot(lifted, np.square(lifted)) < 0, np.float32(-1), np.float32(1))[:, None]
    leads, samples, count = waves.shape
    half_width = filled(np.exp(table["log_rr"]), RESTING_RR_S).clip(*RR_RANGE_S) * (WORK_HZ / 2)
    centres = BEFORE + samples * np.arange(count, dtype=float)
    in_a_row = waves.swapaxes(1, 2).reshape(leads, -1)
    return {"windows": adaptive_windows(in_a_row, centres, np.minimum(half_width, BEFORE - 1), length)}


@column_group(TEMPLATE_FORM, needs=["waves", "sizes", "p_energies", "counts", "weight", "match_settings"])
def template_form(table: ColumnTable) -> Columns:
    """``(leads, templates)`` columns. A size is in units of the resting QRS complex."""
    waves, counts = table["waves"], table["counts"]
    growth = ratio(table["sizes"], table["sizes"][:, -1:])
    wave, t_wave = qrs_and_t_waves(waves)
    slopes, p, shapes = differences(wave), p_waves(waves), unit(centred(waves[:, SHAPE]))
    # Noise alone leaves one part in `counts` of its energy in a mean.
    coherence = (ratio(np.square(norm(p)), table["p_energies"]) * counts - 1) / np.maximum(counts - 1, 1)
    form = own_form(wave, t_wave) | {
        "upstroke_share": ratio(norm(slopes[:, : _HALF - 2]), norm(slopes[:, _HALF + 2 :])),
        "p_size": norm(p),
        "p_slope": norm(centred(waves[:, _P_WAVE])),
        "p_coherence": np.where(counts > 1, coherence, np.nan),
    }

    gain = filled(growth, 1)[:, None]

    def against_resting(parts: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        return compare(parts * gain, parts[..., -1:].repeat(parts.shape[2], axis=2))

    qrs_fit, qrs_residue, _, _ = against_resting(centred(wave))
    t_fit, t_residue, _, _ = against_resting(centred(t_wave))
    p_fit, p_residue, _, _ = against_resting(p)
    unlike = {
        "qrs_dtw": lead_distances(shapes, shapes[..., -1:], table["match_settings"].radius)[:, 0],
        "qrs_fit": qrs_fit,
        "slope_fit": against_resting(slopes)[0],
        "upstroke_fit": against_resting(slopes[:, :_HALF])[0],
        "downstroke_fit": against_resting(slopes[:, _HALF:])[0],
        "qrs_size_vs_resting": growth,
        "qrs_residue": qrs_residue,
        "t_fit": t_fit,
        "t_residue": t_residue,
        "p_fit": p_fit,
        "p_gain": growth * ratio(dot(p, p[..., -1:]), np.square(form["p_size"][:, -1:])),
        "p_residue": p_residue,
    }
    own = np.array([form[name] for name in _FORM + _MORE_FORM], np.float32)
    resting = own[..., -1:].repeat(len(counts), axis=2)
    parts = own, resting, ratio(own, resting)[: len(_FORM) - 1], [unlike[name] for name in _UNLIKE]
    columns, weight = np.concatenate(parts)[..., :-1], table["weight"]
    legible = np.where(weight >= _LEGIBLE * weight.max(axis=0), some := columns[_TO_FUSE], np.nan)
    fused = across_leads(some, weight), np.fmin.reduce(legible, axis=1), np.fmax.reduce(legible, axis=1)
    return stacked(_PER_LEAD, columns) | stacked(_FUSED, np.concatenate(fused))
