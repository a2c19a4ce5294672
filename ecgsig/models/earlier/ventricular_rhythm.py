"""Columns for a rhythm that the ventricles drive, from evidence that stands without a normal beat.

Most shape columns compare a beat with the dominant one, and in a sustained tachycardia that is ventricular.
These give its own form, rate and P wave, and compare it with the patient's slowest and narrowest beats.
"""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.fusion import across_leads
from ecgsig.leads.running import running_mean, running_quantile, shifted

_RUN, _STRETCH = 2, 10  # Beats to each side: the shortest run, and a sustained one.
_STEP, _STEPS = 8, 75  # Every eighth of 600 beats to each side stands for the patient's other rhythms.
_RARE = 0.03  # The share of those that is enough to show another rhythm.
_NEARLY_SLOWEST = 0.1  # In log RR.
_SHAPE_COORDINATES = 8  # The T wave, and the QRS complex up to 13 Hz.

_FORM = ("qrs_width", "qrs_bulk", "qrs_steepness", "qrs_sharpness", "t_size", "t_discordance")
_UNLIKE = ("qrs_fit", "qrs_change", "qrs_residue", "qrs_size_vs_usual", "qrs_steepness_vs_usual")
_PER_LEAD = (
    *_FORM,
    *_UNLIKE,
    "like_next",
    "noise",
    "usual_p_size",
    "usual_p_clarity",
    "p_fit",
    "sinus_p_fit",
)
_ODDS = ("ventricular_odds", "paced_odds", "atrial_odds")
_PER_BEAT = ("rr_s", "tachycardia_odds_here", "beat_chance")
_KEPT = ("rr_jitter_nearby", "rr_least_jitter", "run_start", "run_end", "rr_vs_local")
_SERIES = (*_PER_LEAD, *_ODDS, *_PER_BEAT)
_COMPUTED = (
    *(f"{reach}_{name}" for reach in ("run", "stretch") for name in _SERIES),
    *("own_ventricular_odds", "previous_ventricular_odds", "next_ventricular_odds", "own_qrs_width"),
    *(
        "widest_qrs",
        "clearest_p",
        "least_change",
        "own_qrs_change",
        "width_vs_narrowest",
        "steepness_vs_steepest",
        "rr_vs_slowest",
    ),
    *("unlike_slowest", "width_vs_slowest"),
)
VENTRICULAR_RHYTHM = _KEPT + _COMPUTED


@column_group(_COMPUTED, needs=[*_SERIES, "weight", "shape_coordinates"])
def ventricular_rhythm(table: ColumnTable) -> Columns:
    """``(beats,)`` columns. ``run_`` is a median over five beats, and ``stretch_`` a mean over 21."""
    weight = table["weight"]
    series = np.concatenate((across_leads(table.stack(_PER_LEAD + _ODDS), weight), table.stack(_PER_BEAT)))
    own = dict(zip(_SERIES, series, strict=True))
    run = dict(zip(_SERIES, running_quantile(series, _RUN, _RUN), strict=True))
    stretch = dict(zip(_SERIES, running_mean(series, _STRETCH, _STRETCH), strict=True))

    def best_lead(name: str, sign: int = 1) -> Floats:
        return np.fmax.reduce(
            running_mean(np.where(weight > 0, sign * table[name], np.nan), _RUN, _RUN), axis=0
        )

    log_rr, reach = np.log(run["rr_s"]), _STEP * _STEPS
    slowest = _extreme(log_rr, 1 - _RARE)
    slow = np.where(log_rr > slowest - _NEARLY_SLOWEST, np.float32(0), np.float32(np.nan))
    shape = table["shape_coordinates"][:, :_SHAPE_COORDINATES]
    change = running_mean(shape, _RUN, _RUN) - running_mean(shape + slow, reach, reach)
    return {
        **{f"run_{name}": column for name, column in run.items()},
        **{f"stretch_{name}": column for name, column in stretch.items()},
        "own_ventricular_odds": own["ventricular_odds"],
        "previous_ventricular_odds": shifted(own["ventricular_odds"], -1),
        "next_ventricular_odds": shifted(own["ventricular_odds"], 1),
        "own_qrs_width": own["qrs_width"],
        "widest_qrs": best_lead("qrs_width"),
        "least_change": -best_lead("qrs_change", -1),
        "own_qrs_change": own["qrs_change"],
        "clearest_p": best_lead("usual_p_clarity"),
        "width_vs_narrowest": run["qrs_width"] - _extreme(run["qrs_width"], _RARE),
        "steepness_vs_steepest": run["qrs_steepness"] - _extreme(run["qrs_steepness"], 1 - _RARE),
        "rr_vs_slowest": log_rr - slowest,
        "unlike_slowest": np.sqrt(np.square(change).sum(axis=(0, 1))),
        "width_vs_slowest": run["qrs_width"] - running_mean(run["qrs_width"] + slow, reach, reach),
    }


def _extreme(column: Floats, quantile: float) -> Floats:
    return running_quantile(column[::_STEP], _STEPS, _STEPS, quantile).repeat(_STEP)[: len(column)]
