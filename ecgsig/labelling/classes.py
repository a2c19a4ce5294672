"""From the measurements of beats to their classes.

Four questions are asked of each lead's view of a beat, and their answers are log odds. Asking them one at a
time cross-validates better than one five-way choice, in which the common classes crowd out the rare.
"""

from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Labels
from ecgsig.beats import CLASSES
from ecgsig.features.atrial_rhythm import atrial_rhythm_columns
from ecgsig.features.description import Description
from ecgsig.features.table import Table
from ecgsig.features.templates import Templates, similarity_columns
from ecgsig.leads.running import running_mean
from ecgsig.models.model import Model, chance_of
from ecgsig.models.settings import Settings


class Question(NamedTuple):
    """Is a beat of one of the classes ``yes``, given that it is of one of those or of ``no``?"""

    yes: str
    no: str


QUESTIONS: tuple[Question, ...] = (
    Question("Q", "NSVF"),
    Question("VF", "NS"),
    Question("F", "V"),
    Question("S", "N"),
)
PACED, VENTRICULAR, FUSION, ATRIAL = range(len(QUESTIONS))

# How much of a beat's answer comes from its lookalikes, and what atrial fibrillation takes from the log odds
# of S. All were chosen by cross-validation, in which a second classifier over the same inputs did worse.
_SHARED_PACED, _SHARED_VENTRICULAR, _SHARED_ATRIAL = 0.7, 0.3, 0.35
_AF_AGAINST_S = 3.0
_AF_REACH = 16  # Beats to each side over which the evidence for atrial fibrillation is averaged.

# What each class's probability is multiplied by before the largest is taken. In cross-validation, S gains two
# points of F1, and paced patients lie much nearer to the boundary than the others do.
_FAVOUR = np.array([[1.0], [1.5], [1.0], [1.0], [2.0]])


def classify(beats: Description, model: Model) -> tuple[Floats, Floats]:
    """``(classes, beats)`` calibrated probabilities, and each beat's chance of atrial fibrillation."""
    columns = beat_columns(beats, model.templates, model.settings)
    odds = across_leads(beats, model.stages["beats"].predict(columns, beats.weight.shape))
    af_chance = np.zeros(odds.shape[1], np.float32)
    if model.settings.context:
        af_odds = model.stages["af"].predict(af_columns(beats, odds), af_chance.shape)[0]
        odds, af_chance = in_context(beats, odds, af_odds)
    return probabilities(odds, model.calibration), af_chance


def beat_columns(beats: Description, templates: Templates, settings: Settings) -> Table:
    """What the classifiers see of each lead of each beat."""
    similarities = similarity_columns(beats.windows, templates, settings.templates)
    if not settings.context:
        return {name: column for name, column in similarities.items() if name.startswith("matches_")}
    return similarities | beats.per_lead | beats.per_beat


def across_leads(beats: Description, odds: Floats) -> Floats:
    """``(questions, beats)`` mean of the ``(questions, leads, beats)`` log odds, by each lead's quality."""
    return (odds * beats.weight).sum(axis=1) / beats.weight.sum(axis=0)


def af_columns(beats: Description, odds: Floats) -> Table:
    return atrial_rhythm_columns(beats, odds[VENTRICULAR] > 0)


def in_context(beats: Description, odds: Floats, af_odds: Floats) -> tuple[Floats, Floats]:
    """The log odds once each beat has heard its lookalikes and rhythm, and the chance of fibrillation."""
    af_chance = running_mean(chance_of(af_odds), _AF_REACH, _AF_REACH)
    odds = odds.copy()
    for question, alike, share in (
        (PACED, beats.same_shape, _SHARED_PACED),
        (VENTRICULAR, beats.same_shape, _SHARED_VENTRICULAR),
        (ATRIAL, beats.same_timing, _SHARED_ATRIAL),
    ):
        odds[question] += share * np.nan_to_num(alike.mean(odds[question]) - odds[question])
    odds[ATRIAL] -= _AF_AGAINST_S * af_chance
    return odds, af_chance


def probabilities(odds: Floats, calibration: Floats) -> Floats:
    """``(classes, beats)`` in the order N, S, V, F, Q, from the answers to `QUESTIONS`."""
    paced, ventricular, fusion, atrial = chance_of(odds * calibration[:, :1] + calibration[:, 1:])
    above, below = (1 - paced) * (1 - ventricular), (1 - paced) * ventricular
    return np.array([above * (1 - atrial), above * atrial, below * (1 - fusion), below * fusion, paced])


def decide(chances: Floats) -> tuple[Labels, Floats]:
    """Each beat's label, and the probability of that label, from ``(classes, beats)`` probabilities."""
    chosen = np.argmax(chances * _FAVOUR, axis=0)
    return np.array(CLASSES)[chosen], chances[chosen, np.arange(len(chosen))]
