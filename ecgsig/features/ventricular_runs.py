"""Columns for a rhythm that the ventricles drive: the beats around each, and their templates."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.fusion import across_leads
from ecgsig.leads.running import running_mean, running_quantile, shifted

_RUN, _STRETCH = 2, 10  # Beats to each side: the shortest run, and a sustained one.

_OF_TEMPLATE = (
    *("qrs_width", "qrs_bulk", "qrs_steepness", "t_size", "t_discordance", "p_size", "p_coherence", "p_gain"),
    *("qrs_dtw", "qrs_steepness_vs_resting", "kin_start_prematurity", "kin_end_pause", "rr_vs_resting"),
    *("kin_run_jitter", "share"),
)
_PER_LEAD = ("ventricular_odds", "paced_odds", "noise")
_PER_BEAT = ("similar_ventricular_odds", "similar_paced_odds", "rr_s", "tachycardia_odds_here", "beat_chance")
_SERIES = (*_PER_LEAD, *_PER_BEAT, *(f"template_{name}" for name in _OF_TEMPLATE))
_COMPUTED = (
    *(f"{name}_{reach}" for reach in ("in_run", "in_stretch") for name in _SERIES),
    *(f"ventricular_odds_{where}" for where in ("here", "before", "after")),
    *("template_qrs_dtw", "template_qrs_width"),
)
VENTRICULAR_RUNS = (
    *_COMPUTED,
    "similar_ventricular_odds",
    "rr_jitter_nearby",
    "rr_least_jitter",
    "run_start",
    "run_end",
    "rr_vs_local",
)


@column_group(_COMPUTED, needs=[*_PER_LEAD, *_PER_BEAT, "weight", "template", "patient_templates"])
def ventricular_runs(table: ColumnTable) -> Columns:
    """``(beats,)`` columns. ``_in_run`` is a median over five beats, and ``_in_stretch`` a mean over 21."""
    templates = table["patient_templates"]
    of_template = across_leads(templates.stack(_OF_TEMPLATE, templates["weight"].shape), templates["weight"])
    series = np.concatenate(
        (
            across_leads(table.stack(_PER_LEAD), table["weight"]),
            table.stack(_PER_BEAT),
            of_template.take(table["template"], axis=1),
        )
    )
    odds, own = series[0], (series[_SERIES.index(name)] for name in _COMPUTED[-2:])
    values = (
        running_quantile(series, _RUN, _RUN),
        running_mean(series, _STRETCH, _STRETCH),
        (odds, shifted(odds, -1), shifted(odds, 1), *own),
    )
    return stacked(_COMPUTED, np.concatenate(values))
