"""How each stage is fitted: where its targets come from, and a learner for each of its binary tasks."""

from collections.abc import Callable
from dataclasses import dataclass

from ecgsig.arrays import Floats, Ints
from ecgsig.features.network import NETWORK, NETWORK_IN_CONTEXT
from ecgsig.features.spikes import SPIKES
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.training import signal_targets, targets
from ecgsig.training.learners import Boosting, Learner
from ecgsig.training.rhythm_labels import Held
from ecgsig.training.tables import Tabulated


@dataclass(frozen=True)
class BinaryTask:
    """Telling the targets ``yes`` from the targets ``no``, without the columns ``hidden``."""

    learner: Learner
    yes: int = targets.YES
    no: int = targets.NO
    hidden: tuple[str, ...] = ()


@dataclass(frozen=True)
class StageTasks:
    targets: Callable[[Tabulated], tuple[Ints, Floats]]
    tasks: tuple[BinaryTask, ...]


def _class_task(output: str, learner: Learner, hidden: tuple[str, ...] = SPIKES) -> BinaryTask:
    """The spike columns alone depend on the recorder's rate and on hum, so only pacing may rest on them."""
    yes, no = map(targets.class_bits, CLASS_TASKS[output])
    return BinaryTask(learner, yes, no, hidden)


# The network knows nothing of pacing, and trees that read it for V take over its errors on new patients.
_NETWORK = (*NETWORK, *NETWORK_IN_CONTEXT)
_ECTOPY = Boosting(rounds=130, leaves=20, rows=50_000, rate=0.12, column_share=0.25)
# Paced patients are few, so that forest is made to lean on no one column.
_PACING = Boosting(rounds=150, leaves=12, rows=30_000, rate=0.12, column_share=0.15, yes_weight=5)


def _held_task(learner: Learner, yes: Held, *, ignoring: int = 0) -> BinaryTask:
    return BinaryTask(learner, int(yes), int(Held.ANYTHING & ~yes & ~ignoring))


def _arrest_tasks(learner: Learner) -> tuple[BinaryTask, ...]:
    """A quiet lead without an ECG looks like standstill, and neither must give beats."""
    return (
        _held_task(learner, Held.TACHYCARDIA | Held.VF),
        _held_task(learner, Held.VF),
        _held_task(learner, Held.STANDSTILL, ignoring=Held.NO_ECG),
    )


STAGE_TASKS = {
    "leads": StageTasks(
        signal_targets.lead_targets,
        (
            _held_task(Boosting(rounds=90, leaves=20, rows=50_000, rate=0.2), Held.ANYTHING & ~Held.NO_ECG),
            _held_task(
                Boosting(rounds=30, leaves=14, rows=30_000, rate=0.3),
                Held.CLEAN | Held.TACHYCARDIA | Held.VF,
                ignoring=Held.STANDSTILL,
            ),
            *_arrest_tasks(
                Boosting(rounds=60, leaves=14, rows=50_000, rate=0.2, column_share=0.3, yes_weight=3)
            ),
        ),
    ),
    "arrest": StageTasks(
        signal_targets.heart_targets, _arrest_tasks(Boosting(rounds=40, leaves=8, rows=30_000, rate=0.2))
    ),
    "ventricular_rhythm": StageTasks(
        targets.rhythm_targets, (BinaryTask(Boosting(rounds=120, leaves=14, rows=50_000, column_share=0.3)),)
    ),
    "peaks": StageTasks(targets.peak_targets, (BinaryTask(Boosting(rounds=150, leaves=24, rows=130_000)),)),
    "peaks_in_context": StageTasks(
        targets.peak_targets, (BinaryTask(Boosting(rounds=70, leaves=20, rows=70_000)),)
    ),
    "beats": StageTasks(
        targets.class_targets,
        (
            _class_task("paced_odds", _PACING, hidden=_NETWORK),
            _class_task("ventricular_odds", _ECTOPY, hidden=(*SPIKES, *_NETWORK)),
            _class_task(
                "fusion_odds", Boosting(rounds=60, leaves=10, rows=15_000, rate=0.15, column_share=0.25)
            ),
            _class_task("atrial_odds", _ECTOPY),
        ),
    ),
    "af": StageTasks(
        targets.af_episode_targets,
        (BinaryTask(Boosting(rounds=100, leaves=20, rows=30_000, rate=0.12, column_share=0.3)),),
    ),
}
