"""Learning a decoder's costs from log odds on unseen patients, where the states may be known only in part.

Both each row's chance of its own state and the chance of the whole path are fitted. The first alone would
let episodes flicker, and the second alone would smooth every brief attack away.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ecgsig.arrays import Floats, Mask
from ecgsig.labelling.activity import possible_states
from ecgsig.labelling.classes import rhythm_odds
from ecgsig.models.decoder import ACTIVITY, RHYTHM, Decoder, log_chances, posterior
from ecgsig.models.model import Model
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.spans import Spans
from ecgsig.training import targets
from ecgsig.training.activity_targets import VF, activity_targets
from ecgsig.training.cache import Entry
from ecgsig.training.fitting import Tables, in_parallel
from ecgsig.training.tables import Tabulated, load_tables

# What a row of fibrillation, and of a brief ventricular run, weighs, since a miss is the worse mistake.
_MISSED_VF, _MISSED_RUN, _BRIEF_BEATS = 10.0, 4.0, 12
_PRIOR_ROWS = 1.0  # Pulls towards taking the log odds as they are, which decides where there are few rows.
_PLAIN_ODDS = -4.0  # A sequence that stays below this, and in the first state, teaches nothing.
_EVIDENCE_RANGE = (0.1, 1.5)
_PATH_WEIGHT = 0.08  # Of the path beside the rows. Chosen on the lethal rhythms of training patients.
_WRONG_LABELS, _WRONG_PATHS = 0.01, 1e-4  # These bound what a wrong label can cost a row, and a path.
_NUDGE = 1e-6  # Of the scores, for the slope of the chances (Domke, 2010).


class Sequence(NamedTuple):
    """``(tasks, rows)`` log odds, and the ``(rows, states)`` that are possible and that the labels allow."""

    odds: Floats
    possible: Mask
    known: Mask
    weights: Floats


def fit_decoder(name: str, tables: Tables, models: Mapping[int, Model]) -> Decoder:
    """That of the ``activity`` or the ``rhythm``, from each fold's tables as its own model judges them."""
    found = in_parallel(_sequences, [(name, entry, models[fold]) for fold, entry in tables])
    return learn_costs([x for some in found for x in some], len(ACTIVITY if name == "activity" else RHYTHM))


def _sequences(name: str, entry: Entry, model: Model) -> list[Sequence]:
    table, read = ("timeline", _activity) if name == "activity" else ("beats", _rhythm)
    found = (read(example, model) for example in load_tables(entry, table, model))
    return [x for x in found if x.odds.max() > _PLAIN_ODDS or not x.known[:, 0].all()]


def _activity(example: Tabulated, model: Model) -> Sequence:
    table, (states, weights) = model.judge("timeline", example.table), activity_targets(example)
    known = states[:, None] >> np.arange(len(ACTIVITY)) & 1 > 0
    odds = table.stack(STAGE_KINDS["activity"].outputs)
    return Sequence(odds, possible_states(table), known, weights * np.where(states == VF, _MISSED_VF, 1))


def _rhythm(example: Tabulated, model: Model) -> Sequence:
    odds = rhythm_odds(model.judge("beats", example.table), model)
    (in_run, run_weights), (in_af, af_weights) = (
        targets.rhythm_targets(example),
        targets.af_episode_targets(example),
    )
    outside = in_run != targets.YES
    for first, stop in Spans.from_mask("run", ~outside).bounds:
        run_weights[first:stop] *= _MISSED_RUN if stop - first <= _BRIEF_BEATS else 1
    known = np.column_stack(
        (outside & (in_af != targets.YES), outside & (in_af != targets.NO), in_run != targets.NO)
    )
    return Sequence(odds, np.ones(known.shape, bool), known, np.where(outside, af_weights, run_weights))


def learn_costs(sequences: list[Sequence], states: int) -> Decoder:
    """The decoder under which the states that the labels allow are likeliest."""
    prior = np.append(np.ones(states - 1), np.zeros(states * states))
    if not sequences:
        return _decoder(prior, states)
    said = log_chances(np.concatenate([x.odds for x in sequences], axis=1)).reshape(states - 1, -1)
    possible, known, row_weights = map(np.concatenate, list(zip(*sequences, strict=True))[1:])
    starts = np.concatenate([np.arange(len(x.known)) == 0 for x in sequences])

    def loss(values: Floats) -> tuple[float, Floats]:
        decoder, change = _decoder(values, states), values - prior
        weights, steps = (
            np.exp(decoder.evidence @ said).reshape(-1, states) * possible,
            np.exp(-decoder.costs),
        )
        chances, taken, log_total = posterior(weights, steps, starts)
        right = np.einsum("rs,rs->r", chances, known) + _WRONG_LABELS
        nudged = posterior(weights * (1 - _NUDGE * (row_weights / right)[:, None] * known), steps, starts)
        labelled = posterior(weights * np.where(known, 1, _WRONG_PATHS), steps, starts)
        by_score = (nudged[0] - chances) / _NUDGE + _PATH_WEIGHT * (chances - labelled[0])
        by_cost = (taken - nudged[1]) / _NUDGE + _PATH_WEIGHT * (labelled[1] - taken)
        surprise = _PATH_WEIGHT * (log_total - labelled[2]) - row_weights @ np.log(right)
        slopes = np.append(said @ by_score.ravel(), by_cost)
        return surprise + _PRIOR_ROWS * change @ change, slopes + 2 * _PRIOR_ROWS * change

    bounds = [_EVIDENCE_RANGE] * (states - 1) + [(None, None)] * states**2
    return _decoder(minimize(loss, prior, jac=True, bounds=bounds, options={"ftol": 1e-5}).x, states)


def _decoder(values: Floats, states: int) -> Decoder:
    return Decoder(values[: states - 1], values[states - 1 :].reshape(states, states))
