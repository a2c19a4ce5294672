"""Columns for the course of each template's mean beat: its QRS bounds, its P wave, and its profile.

A wide complex starts sooner before its middle than a narrow one. So its P wave is sought before its own
onset, and at any distance: a conducted beat has the resting P wave, and a fusion has it too close.
"""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import filled
from ecgsig.templates.bank import BEFORE, LENGTH, SHAPE
from ecgsig.templates.windows import cosines, differences, dot, mean, ratio

# Times are in working samples from the middle of the QRS complex.
_QRS_REACH = 17
_LEVEL_SLOPE = 0.12  # Of the steepest slope.
_BOUNDS, _BLUR = np.array([0.03, 0.97], np.float32)[:, None, None], 0.02  # Shares of the complex's travel.
_FIRST_SLOPES = np.arange(1, 4)[:, None]  # A ventricular beat is slow in its first 25 ms.
_LEVEL = slice(BEFORE - 16, BEFORE - 10)

_P_LENGTH, _ONSETS = 15, (-13, -4)
_P_ENDS = np.arange(_P_LENGTH - BEFORE, 1)[:, None]  # Of each stretch that may hold a P wave.
_EARLIEST_P_END, _OVERLAP = -32, 4  # A fusion's complex cuts into its P wave.
_OTHER_HUMP = 9  # This far from the tallest, a hump is another wave.
_LAG_COST = 0.0008  # Per squared sample. Among so many stretches, a distant one would fit by chance.
_TREND = np.vander(np.linspace(-1, 1, _P_LENGTH), 2)
_P_BASIS = np.linalg.qr(np.hstack((_TREND, cosines(_P_LENGTH, 2, 6).T)))[0][:, 2:].astype(np.float32)
_STRETCHES = np.array(
    [np.pad(x, (start, len(_P_ENDS) - 1 - start)) for x in _P_BASIS.T for start in range(len(_P_ENDS))]
)

_KNOTS = np.array([-40, -32, -26, -20, -16, -13, *range(-10, 11, 2), 13, 16, 20, 26, 33, 40, 48])
_HATS = np.array([np.interp(np.arange(LENGTH) - BEFORE, _KNOTS, x) for x in np.eye(len(_KNOTS))], np.float32)
_HATS /= _HATS.sum(axis=1, keepdims=True)
_TIMES = [f"{abs(1000 * x / WORK_HZ):.0f}_ms_{'before' if x < 0 else 'after'}" for x in _KNOTS]

_OWN = ("qrs_onset", "qrs_end", "qrs_duration", "initial_slope", "p_height", "pr_segment")
TEMPLATE_WAVES = (
    *(f"{name}{suffix}" for name in _OWN for suffix in ("", "_vs_resting")),
    *(
        "time_to_peak",
        "p_rival",
        "resting_p_lag",
        "resting_p_match",
        "resting_p_lead_match",
        "resting_p_gain",
    ),
    *(f"{name}_{time}" for name in ("level", "slope_change") for time in _TIMES),
)


@column_group(TEMPLATE_WAVES, needs=["waves", "sizes", "weight"])
def template_waves(table: ColumnTable) -> Columns:
    """``(templates,)`` and ``(leads, templates)`` columns. The last of the ``waves`` is the resting one."""
    waves, growth = table["waves"], filled(ratio(table["sizes"], table["sizes"][:, -1:]), 1)[:, None]
    weight = np.concatenate((table["weight"], mean(table["weight"])), axis=1)[:, None]
    slopes, each = differences(waves), np.arange(waves.shape[2])
    onset, end = _qrs_bounds(np.sqrt((np.square(slopes) * weight).sum(axis=0)))
    first = BEFORE + onset.astype(int)
    from_onset = np.abs(waves[:, SHAPE] - waves[:, first, each][:, None])
    columns = {
        "qrs_onset": onset,
        "qrs_end": end,
        "qrs_duration": end - onset,
        "initial_slope": np.abs(slopes[:, first + _FIRST_SLOPES, each]).sum(axis=1),
        "time_to_peak": from_onset.argmax(axis=1) + (SHAPE.start - BEFORE) - onset,
        **_p_wave(waves * growth, weight, onset),
    }
    columns |= {f"{name}_vs_resting": columns[name] - columns[name][..., -1:] for name in _OWN}

    lifted = waves - mean(waves[:, _LEVEL])
    upright = np.where(dot(qrs := lifted[:, SHAPE], qrs * qrs)[:, None] < 0, -lifted, lifted)
    change = np.abs(slopes * growth - slopes[..., -1:]) / (1 + growth)
    profiles = np.concatenate((_HATS @ upright, _HATS[:, :-1] @ change), axis=1)
    columns = {name: x[..., :-1] for name, x in columns.items()}
    return columns | stacked(TEMPLATE_WAVES[-2 * len(_KNOTS) :], profiles.swapaxes(0, 1)[..., :-1])


def _qrs_bounds(steepness: Floats) -> Floats:
    """``(2, templates)`` onset and end, from the ``(samples, templates)`` steepness over all leads."""
    steepness = steepness[BEFORE - _QRS_REACH : BEFORE + _QRS_REACH]
    travel = np.maximum(steepness - _LEVEL_SLOPE * steepness.max(axis=0), 0).cumsum(axis=0)
    return ((_BOUNDS - ratio(travel, travel[-1])) / _BLUR + 0.5).clip(0, 1).sum(axis=1) - _QRS_REACH


def _p_wave(waves: Floats, weight: Floats, onset: Floats) -> Columns:
    """The tallest hump before each complex, and the stretch that is most like the resting template's."""
    stretches = (_STRETCHES @ waves[:, :BEFORE]).reshape(len(waves), _P_BASIS.shape[1], len(_P_ENDS), -1)
    each, room = np.arange(len(onset)), onset.clip(*_ONSETS) - _P_ENDS
    humps = np.sqrt((np.square(stretches[:, 0]) * weight).sum(axis=0))
    humps *= (room >= -1) & (_P_ENDS >= _EARLIEST_P_END)
    tallest = humps.argmax(axis=0)
    rival = (humps * (np.abs(_P_ENDS - _P_ENDS[tallest, 0]) > _OTHER_HUMP)).max(axis=0)

    resting, lags = stretches[:, :, tallest[-1], -1, None, None], _P_ENDS - _P_ENDS[tallest[-1]]
    shared, own, usual = (x.sum(axis=1) for x in (stretches * resting, stretches**2, resting**2))
    match = ratio(2 * (shared * weight).sum(axis=0), ((own + usual) * weight).sum(axis=0))
    match = np.where(room >= -_OVERLAP, match, -1) - _LAG_COST * np.square(lags)
    best = match.argmax(axis=0)
    return {
        "p_height": np.abs(stretches[:, 0, tallest, each]),
        "pr_segment": onset - _P_ENDS[tallest, 0],
        "p_rival": ratio(rival, humps.max(axis=0)),
        "resting_p_lag": lags[best, 0],
        "resting_p_match": match[best, each],
        "resting_p_lead_match": ratio(2 * shared[:, best, each], own[:, best, each] + usual[:, 0]),
        "resting_p_gain": ratio(shared[:, best, each], usual[:, 0]),
    }
