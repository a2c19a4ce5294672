"""The beat network's examples: sequences of beats, drawn at random and distorted afresh each time.

The distortions give each sequence a new patient's waves. Without them the network learns who the few
patients with labelled beats are, and not what their beats are.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.features.network import BeatNetwork
from ecgsig.features.waveforms import P_WAVE, POINTS, QRS, TIMES
from ecgsig.leads.running import running_mean
from ecgsig.training import targets
from ecgsig.training.augment.artefacts import ARTEFACTS
from ecgsig.training.batches import Batch, Batches
from ecgsig.training.tables import Tabulated
from ecgsig.training.tasks import STAGE_TASKS

_SEQUENCES, _BEATS = 24, 48  # In a batch, and in a sequence.
_PASSES, _STEPS = 8, (50, 6000)  # Over the beats. More than the most batches gained nothing.

# These were chosen by cross-validation.
_TASK_WEIGHTS = np.array([0.7, 1, 1.3, 0.25], np.float32)
_YES_WEIGHTS = np.array([1, 2, 1, 1.5], np.float32)
# How much oftener a kind of example is drawn. The later ones are made for the templates and the timeline.
_FAVOUR = {"paroxysmal": 2.0, "ectopy": 0.8}
_FAVOUR |= dict.fromkeys(
    ("alone", "takeover", "gain", "losing_capture", "drowned", "trembling", "jolted"), 0.2
)
_FAVOUR |= dict.fromkeys((*ARTEFACTS, "standstill", "complete_block"), 0.1)
_UNMARKED_FAVOUR = 2.0  # Each record that has only a diagnosis is a new patient.
_ECTOPY_FAVOUR, _ECTOPY_REACH = 2.0, 8
_MIXING, _TURNING, _WARPING = 0.7, 0.8, 0.06  # Spreads: of the other lead's share, the slope's, and time.
_GAIN_SPREAD, _OFFSET_SPREAD, _RATE_SPREAD = 0.25, 0.03, 0.08
_FLIPPED_SHARE, _ONE_LEAD_SHARE = 0.3, 0.15
_LEGIBLE = 0.3  # The mean weight of a lead that may be mixed into another, or stand alone.

_KNOTS = np.array([np.interp(range(POINTS), np.linspace(0, POINTS - 1, 7), x) for x in np.eye(7)])
_SLOPE = np.zeros((POINTS, POINTS))
for _part in (P_WAVE, slice(QRS.start, POINTS)):
    _SLOPE[_part, _part] = np.gradient(np.eye(len(TIMES[_part])), TIMES[_part], axis=1)


@dataclass(frozen=True)
class BeatBatches(Batches):
    """Examples end to end.

    Attributes
    ----------
    beats, leads, folds
        For each example.
    waveforms, lead_weight
        A row for each beat of each lead in turn.
    context, yes, weights, need
        A row for each beat. ``need`` is how often a sequence is drawn around it.
    """

    network = BeatNetwork

    beats: Ints
    leads: Ints
    folds: Ints
    waveforms: Floats
    lead_weight: Floats
    context: Floats
    yes: Mask
    weights: Floats
    need: Floats

    @classmethod
    def of(cls, example: Tabulated, fold: int) -> "BeatBatches":
        table = example.table
        classes, class_weights = targets.beat_classes(example)
        tasks = [(classes, x.yes, x.no, class_weights) for x in STAGE_TASKS["beats"].tasks[1:]]
        in_af, af_weights = targets.af_targets(example)
        tasks.append((in_af, targets.YES, targets.NO, af_weights))
        known, yes = np.array([targets.settled(*x[:3]) for x in tasks]).transpose(1, 2, 0)
        weights = known * np.array([x[3] for x in tasks]).T * _TASK_WEIGHTS * np.where(yes, _YES_WEIGHTS, 1)
        # A heavier example is drawn more often, rather than weighing more when it is drawn.
        heaviest = weights[:, [0, 2, 3]].max(axis=1)
        near_ectopy = running_mean(yes[:, :3].any(axis=1), _ECTOPY_REACH, _ECTOPY_REACH) > 0
        favour = _FAVOUR.get(example.kind, 1 if example.truth.marked else _UNMARKED_FAVOUR)
        need = favour * heaviest * (1 + _ECTOPY_FAVOUR * near_ectopy) / np.sqrt(min(len(table), _BEATS))
        return cls(
            np.array([len(table)]),
            np.array([len(table["waveforms"])]),
            np.array([fold]),
            np.concatenate(table["waveforms"].transpose(0, 2, 1)),
            table["waveform_weight"].ravel().astype(np.float32),
            table["context"].T,
            yes,
            (weights / max(heaviest.mean(), 1e-6)).astype(np.float32),
            need,
        )

    @property
    def steps(self) -> int:
        return int(np.clip(_PASSES * self.beats.sum() / (_SEQUENCES * _BEATS), *_STEPS))

    def without_fold(self, fold: int) -> Iterator[Batch]:
        rng = np.random.default_rng(0)
        starts, lead_starts = (np.cumsum(x) - x for x in (self.beats, self.beats * self.leads))
        drawn_by = np.cumsum(self.need * np.repeat(self.folds != fold, self.beats))
        for _ in range(self.steps):
            middle = np.searchsorted(drawn_by, rng.random(_SEQUENCES) * drawn_by[-1], side="right")
            example = np.searchsorted(starts, middle, side="right") - 1
            beats, leads = self.beats[example], self.leads[example]
            first = np.clip(middle - starts[example] - _BEATS // 2, 0, np.maximum(beats - _BEATS, 0))
            wanted = first + np.arange(_BEATS)[:, None]
            present, beat = (wanted < beats)[..., None], np.minimum(wanted, beats - 1)
            lead = rng.integers(leads)
            pair = np.array([lead, (lead + 1 + rng.integers(np.maximum(leads - 1, 1))) % leads])
            rows, lead_rows = starts[example] + beat, lead_starts[example] + pair[:, None] * beats + beat

            lead_weight, context = self.lead_weight[lead_rows], self.context[rows]
            legible = lead_weight.mean(axis=1) > _LEGIBLE
            waveforms = _distorted(self.waveforms[lead_rows], legible.all(axis=0) & (leads > 1), rng)
            lead_weight[1] *= (rng.random(_SEQUENCES) > _ONE_LEAD_SHARE) | ~legible[0]
            context[..., 0] += rng.normal(0, _RATE_SPREAD, _SEQUENCES)
            inputs = (waveforms, lead_weight, context, present)
            yield Batch(inputs, self.yes[rows], self.weights[rows] * present)


def _distorted(waveforms: Floats, mixable: Mask, rng: np.random.Generator) -> Floats:
    """Other leads of another heart: mixed, turned, stretched, with each wave larger or smaller."""
    waveforms, shape = waveforms.astype(np.float32).swapaxes(1, 2), (2, _SEQUENCES, 1, 1)
    share = (rng.normal(0, _MIXING, shape) * mixable[:, None, None]).astype(np.float32)
    points, scatter = waveforms[..., :-2], waveforms[..., -2:]
    points, scatter = points + share * points[::-1], np.hypot(scatter, share * scatter[::-1])

    stretch, lateness = rng.normal(0, _WARPING, (2, _SEQUENCES, 1))
    times = TIMES * np.exp(stretch) + 10 * lateness * (np.arange(POINTS) < QRS.start)
    taken_from = np.interp(times, TIMES, range(POINTS))[:, None]
    warp = np.maximum(1 - np.abs(taken_from - np.arange(POINTS)[:, None]), 0)
    change = (warp + rng.normal(0, _TURNING, shape) * _SLOPE).astype(np.float32)
    points = points.reshape(2, _SEQUENCES, 2 * _BEATS, POINTS) @ change

    usual_qrs = points[:, :, 1::2, QRS].mean(axis=2, keepdims=True)
    gain = np.exp(rng.normal(0, _GAIN_SPREAD, (*shape[:3], len(_KNOTS))) @ _KNOTS)
    gain /= np.maximum(np.ptp(usual_qrs, axis=-1, keepdims=True), 0.2)
    points *= (gain * np.where(rng.random(shape) < _FLIPPED_SHARE, -1, 1)).astype(np.float32)
    points += (rng.normal(0, _OFFSET_SPREAD, (*shape[:3], len(_KNOTS))) @ _KNOTS).astype(np.float32)
    scatter *= gain[..., [(x.start + x.stop) // 2 for x in (P_WAVE, QRS)]]
    return np.concatenate((points.reshape(2, _SEQUENCES, _BEATS, -1), scatter), axis=-1).swapaxes(1, 2).copy()
