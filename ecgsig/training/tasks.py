"""How each stage is fitted: where its targets come from, and a learner for each of its binary tasks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ecgsig.arrays import Floats, Ints
from ecgsig.atria import ATRIAL_RHYTHMS
from ecgsig.beats import CLASSES
from ecgsig.features.atrial import ATRIAL
from ecgsig.features.beat_shape import SHAPE
from ecgsig.features.class_templates import MATCH_COLUMNS, NEAREST
from ecgsig.features.lookalikes import LOOKALIKE_SHAPE
from ecgsig.features.network import NETWORK, NETWORK_IN_CONTEXT
from ecgsig.features.similarity import SIMILARITY
from ecgsig.features.spikes import SINGLE_SPIKES
from ecgsig.features.template_columns import TEMPLATE_SPIKES
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.training import signal_targets, targets
from ecgsig.training.activity_targets import BEATING, SILENT, UNREADABLE, VF, activity_targets
from ecgsig.training.atrial_targets import NONE, atrial_targets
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


SPIKES = (*SINGLE_SPIKES, *TEMPLATE_SPIKES)


def _class_task(output: str, learner: Learner, hidden: tuple[str, ...] = SPIKES) -> BinaryTask:
    """The spike columns alone depend on the recorder's rate and on hum, so only pacing may rest on them."""
    yes, no = map(targets.class_bits, CLASS_TASKS[output])
    no |= targets.ARTEFACT if "N" in CLASS_TASKS[output][1] else 0
    return BinaryTask(learner, yes, no, hidden)


# The network knows nothing of pacing, and trees that read it for V take over its errors on new patients.
_NETWORK = (*NETWORK, *NETWORK_IN_CONTEXT)
_OWN_WAVES = (
    *SHAPE,
    *ATRIAL,
    *LOOKALIKE_SHAPE,
    *MATCH_COLUMNS,
    *NEAREST,
)
_NOT_OWN = (
    *SPIKES,
    *SIMILARITY,
)  # The templates' odds are added later, so that the two err in different places.
_ECTOPY = Boosting(rounds=130, leaves=20, rows=50_000, rate=0.12, column_share=0.25)
_FUSION = Boosting(rounds=60, leaves=10, rows=15_000, rate=0.15, column_share=0.25)
# Paced patients are few, so that forest is made to lean on no one column.
_PACING = Boosting(rounds=150, leaves=12, rows=30_000, rate=0.12, column_share=0.15, yes_weight=5)
_ATRIA = Boosting(rounds=150, leaves=20, rows=40_000, rate=0.15, column_share=0.3)
_ACTIVITY = Boosting(rounds=140, leaves=20, rows=40_000, column_share=0.25, bags=2)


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
                Boosting(rounds=100, leaves=18, rows=50_000, rate=0.17, column_share=0.25, yes_weight=3)
            ),
        ),
    ),
    "arrest": StageTasks(
        signal_targets.heart_targets,
        _arrest_tasks(Boosting(rounds=60, leaves=10, rows=30_000, rate=0.2, yes_weight=1.5)),
    ),
    "ventricular_rhythm": StageTasks(
        targets.rhythm_targets, (BinaryTask(Boosting(rounds=120, leaves=14, rows=50_000, column_share=0.3)),)
    ),
    "peaks": StageTasks(targets.peak_targets, (BinaryTask(Boosting(rounds=150, leaves=24, rows=130_000)),)),
    "peaks_in_context": StageTasks(
        targets.doubtful_targets,
        (BinaryTask(Boosting(rounds=220, leaves=32, rows=200_000, rate=0.1, column_share=0.25, bags=2)),),
    ),
    "activity": StageTasks(
        activity_targets,
        (
            BinaryTask(replace(_ACTIVITY, yes_weight=3), VF, BEATING | SILENT | UNREADABLE),
            BinaryTask(_ACTIVITY, UNREADABLE, BEATING | SILENT),
            BinaryTask(Boosting(rounds=60, leaves=12, rows=20_000, rate=0.2, yes_weight=3), SILENT, BEATING),
        ),
    ),
    "templates": StageTasks(
        targets.template_targets,
        (
            _class_task("paced_odds", replace(_PACING, rounds=250, leaves=16, rows=60_000), ()),
            _class_task(
                "ventricular_odds",
                Boosting(rounds=300, leaves=32, rows=120_000, rate=0.08, column_share=0.15, yes_weight=2),
            ),
            _class_task("fusion_odds", _FUSION),
            BinaryTask(_FUSION, targets.ARTEFACT, targets.class_bits(CLASSES), SPIKES),
        ),
    ),
    "beats": StageTasks(
        targets.class_targets,
        (
            _class_task("paced_odds", _PACING, (*_NETWORK, *_OWN_WAVES)),
            _class_task("ventricular_odds", _ECTOPY, (*_NOT_OWN, *_NETWORK)),
            _class_task("fusion_odds", _FUSION, _NOT_OWN),
            _class_task("atrial_odds", _ECTOPY, _NOT_OWN),
        ),
    ),
    "atria": StageTasks(
        atrial_targets,
        tuple(
            BinaryTask(_ATRIA, NONE << number, ~(NONE << number) & 0xFF)
            for number in range(1, len(ATRIAL_RHYTHMS) + 1)
        ),
    ),
    "af": StageTasks(
        targets.af_stage_targets,
        (BinaryTask(Boosting(rounds=250, leaves=24, rows=150_000, rate=0.08, column_share=0.15)),),
    ),
}
