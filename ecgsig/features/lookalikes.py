"""Each beat's lookalikes by shape and by timing, and the columns that are means over them."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.fusion import across_leads
from ecgsig.features.neighbours import find_lookalikes
from ecgsig.features.spikes import SPIKE_JITTERS, SPIKE_MEASURES, SPIKE_TIMES
from ecgsig.features.usual import USUAL_REACH
from ecgsig.leads.running import filled, running_quantile
from ecgsig.templates.windows import centred, cosines, cut, mean, project, ratio, taper, unit

# The factors make a step of about 1 the least that matters in each column.
_LOG_RR_FACTOR = 10
_TIMING_FACTORS = {"rr_vs_longer": 5, "rr_vs_previous": 3}
_WAVE_FACTORS = {"sinus_p_fit": 1, "qrs_change": 3}
_RARITY_RANK = 2  # The distance to the third lookalike, so that a couplet is still rare.
_LEAST_RARITY = 1e-3  # Made-up signals repeat a beat exactly.
_CANDIDATE_LENGTH = 27
_CANDIDATE_BASIS = cosines(_CANDIDATE_LENGTH, 1, 9)  # Up to 18 Hz.
_SIZE_SCALE, _LEAST_SIZE = 0.3, 1e-3  # Doubling the size counts as much as a clear change of shape.
_NO_RIVAL_S = 2.5

LOOKALIKE_CANDIDATES = ("rarity", *(f"lookalikes_{x}" for x in ("height", "noise", "fit", "follow_by_s")))
LOOKALIKE_SHAPE = ("lookalikes_p_fit", "lookalikes_qrs_change")
LOOKALIKE_RHYTHM = (
    *("shape_rarity", "shape_rarity_vs_usual", "lookalikes_rr_vs_local", "lookalikes_rr_vs_next"),
    *("lookalikes_rr_jitter", "lookalikes_coupling_spread"),
)


@column_group(["same_shape"], needs=["shape_coordinates"])
def same_shape(table: ColumnTable) -> Columns:
    """`Lookalikes` by QRS complex and T wave."""
    return {"same_shape": find_lookalikes(table["shape_coordinates"].reshape(-1, len(table)))}


@column_group(["same_timing"], needs=["rr_s", "weight", *_TIMING_FACTORS, *_WAVE_FACTORS])
def same_timing(table: ColumnTable) -> Columns:
    """`Lookalikes` by RR intervals and P wave."""
    coordinates = [
        _LOG_RR_FACTOR * np.log(table["rr_s"]),
        *(factor * table[name] for name, factor in _TIMING_FACTORS.items()),
        *(factor * across_leads(table[name], table["weight"]) for name, factor in _WAVE_FACTORS.items()),
    ]
    return {"same_timing": find_lookalikes(filled(np.array(coordinates)))}


@column_group(LOOKALIKE_SHAPE + LOOKALIKE_RHYTHM, needs=["same_shape", "p_fit", "qrs_change", "rr_vs_local"])
def lookalikes(table: ColumnTable) -> Columns:
    alike, rr_s = table["same_shape"], table["rr_s"]
    rarity = alike.distance[:, _RARITY_RANK]
    return {
        "lookalikes_p_fit": alike.mean(table["p_fit"]),
        "lookalikes_qrs_change": alike.mean(table["qrs_change"]),
        "shape_rarity": rarity,
        "shape_rarity_vs_usual": rarity
        / (running_quantile(rarity, USUAL_REACH, USUAL_REACH) + _LEAST_RARITY),
        "lookalikes_rr_vs_local": alike.mean(table["rr_vs_local"]),
        "lookalikes_rr_vs_next": alike.mean(table["rr_vs_next"]),
        "lookalikes_rr_jitter": alike.mean(np.abs(table["rr_vs_previous"])),
        "lookalikes_coupling_spread": alike.mean(np.abs(np.log(ratio(rr_s, alike.mean(rr_s))))),
    }


@column_group([*SPIKE_MEASURES, *SPIKE_JITTERS, "own_spike_clarity"], needs=["spikes", "same_shape"])
def lookalikes_spikes(table: ColumnTable) -> Columns:
    """``(leads, beats)`` means over lookalikes, since one spike is easily lost in noise."""
    average, own = table["same_shape"].mean, table["spikes"].swapaxes(0, 1)
    means = average(own)
    jitters = average(np.abs(own[SPIKE_TIMES] - means[SPIKE_TIMES]))
    columns = dict(zip(SPIKE_MEASURES + SPIKE_JITTERS, (*means, *jitters), strict=True))
    return columns | {"own_spike_clarity": own[SPIKE_MEASURES.index("early_spike_clarity")]}


@column_group(LOOKALIKE_CANDIDATES)
def candidates_lookalikes(table: ColumnTable) -> Columns:
    (leads, found), weight = table.signal, table["lead_weight"]
    waves = centred(cut(leads.signal, found.positions - (_CANDIDATE_LENGTH // 2 - 0.5), _CANDIDATE_LENGTH))
    form = unit(project(waves * taper(_CANDIDATE_LENGTH), _CANDIDATE_BASIS)) * np.sqrt(mean(weight))[:, None]
    log_size = _SIZE_SCALE * np.log((weight * table["lead_size"]).sum(axis=0) + _LEAST_SIZE)
    alike = find_lookalikes(np.concatenate((form.reshape(-1, len(table)), log_size[None])))
    series = (
        table["height"],
        table["noise"],
        table["fit_dominant"],
        filled(table["higher_before_s"], _NO_RIVAL_S),
    )
    return dict(zip(LOOKALIKE_CANDIDATES, (alike.distance[:, 1], *map(alike.mean, series)), strict=True))
