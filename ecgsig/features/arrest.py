"""Columns for each second over all leads. Noise can look like fibrillation in one lead, but rarely in all."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.fusion import across_leads
from ecgsig.leads.running import running_mean
from ecgsig.odds import chance_of

_JUDGED = (
    *("joint_tachycardia_odds", "joint_vf_odds", "lead_standstill_odds", "clean_odds", "joint_ecg_odds"),
    "log_size_vs_beating",  # No fibrillation is ten times as tall as the patient's beats.
)
_REACHES_S = {"near": (1, 1), "before": (4, 0), "after": (0, 4), "wide": (10, 10)}
_LEAST_WEIGHT = np.float32(1e-3)
_ECG_SHARE = 0.3  # Of the best lead's chance of being an ECG. A lead below that has no vote.

ARREST = tuple(f"{name}_{part}" for name in _JUDGED for part in ("mean", "least", "most", *_REACHES_S))


@column_group(ARREST, needs=[*_JUDGED, "live"])
def arrest(table: ColumnTable) -> Columns:
    """``(seconds,)`` the leads' mean, least and greatest value, and that mean over the seconds nearby."""
    is_ecg = running_mean(chance_of(table["joint_ecg_odds"]), *_REACHES_S["wide"]) + _LEAST_WEIGHT
    weight = is_ecg * table["live"]
    weight *= weight >= _ECG_SHARE * weight.max(axis=0)
    odds = np.where(weight > 0, table.stack(_JUDGED), np.float32(np.nan))
    total = weight.sum(axis=0)
    mean = across_leads(odds, weight) / np.where(total > 0, total, np.float32(np.nan))
    parts = (
        *(mean, np.fmin.reduce(odds, axis=1), np.fmax.reduce(odds, axis=1)),
        *(running_mean(mean, *reach) for reach in _REACHES_S.values()),
    )
    return stacked(ARREST, np.array(parts).swapaxes(0, 1).reshape(len(ARREST), -1))
