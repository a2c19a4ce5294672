"""The stages that a model may have, in the order in which they are trained and run."""

from dataclasses import dataclass, field

from ecgsig.atria import ATRIAL_RHYTHMS
from ecgsig.columns import Registry
from ecgsig.features.arrest import ARREST
from ecgsig.features.atrial import ATRIAL
from ecgsig.features.atrial_rhythm import ATRIAL_RHYTHM
from ecgsig.features.beat_shape import SHAPE
from ecgsig.features.class_templates import NEAREST
from ecgsig.features.flutter import FLUTTER
from ecgsig.features.lookalikes import LOOKALIKE_RHYTHM, LOOKALIKE_SHAPE
from ecgsig.features.network import NETWORK, NETWORK_IN_CONTEXT
from ecgsig.features.p_search import P_SEARCH
from ecgsig.features.peak_context import PEAK_CONTEXT
from ecgsig.features.peaks import CANDIDATE_SHAPE
from ecgsig.features.recurrence import RECURRENCE
from ecgsig.features.signal_windows import SIGNAL_WINDOWS
from ecgsig.features.similarity import SIMILARITY, TEMPLATE_TASKS
from ecgsig.features.spikes import SINGLE_SPIKES
from ecgsig.features.surroundings import SURROUNDINGS
from ecgsig.features.template_columns import TEMPLATE_FORM, TEMPLATE_HISTORY, TEMPLATE_SPIKES
from ecgsig.features.template_waves import TEMPLATE_WAVES
from ecgsig.features.timeline import TIMELINE
from ecgsig.features.timing import TIMING
from ecgsig.features.ventricular_runs import VENTRICULAR_RUNS
from ecgsig.models import registry

CLASS_TASKS = {
    "paced_odds": ("Q", "NSVF"),
    "ventricular_odds": ("VF", "NS"),
    "fusion_odds": ("F", "V"),
    "atrial_odds": ("S", "N"),
}
"""The classes that each binary task tells apart. That cross-validates better than one five-way choice, in
which the common classes crowd out the rare."""


@dataclass(frozen=True)
class StageKind:
    """What a stage reads and writes.

    Attributes
    ----------
    table
        What its rows are: ``seconds``, ``candidates``, the ``doubtful`` ones among those, ``timeline``,
        ``templates`` or ``beats``.
    columns
        Those that it is trained on, besides the thresholded similarity to the model's templates.
    outputs
        The column of log odds that each of its binary tasks adds to the table.
    per_lead
        Whether each lead is judged on its own.
    """

    table: str
    registry: Registry = field(repr=False)
    columns: tuple[str, ...] = field(repr=False)
    outputs: tuple[str, ...]
    per_lead: bool = False


_DOUBTFUL_COLUMNS = tuple(dict.fromkeys((*PEAK_CONTEXT, *CANDIDATE_SHAPE, *RECURRENCE)))
_TEMPLATE_COLUMNS = (*NEAREST, *TEMPLATE_FORM, *TEMPLATE_WAVES, *TEMPLATE_HISTORY, *TEMPLATE_SPIKES)
_BEAT_COLUMNS = (
    *(*NEAREST, *SHAPE, *ATRIAL, "noise", *LOOKALIKE_SHAPE, *TIMING, "beat_chance", *LOOKALIKE_RHYTHM),
    *(*NETWORK, *NETWORK_IN_CONTEXT, *SURROUNDINGS, "quality", *SIMILARITY, *SINGLE_SPIKES),
)
_AF_COLUMNS = (
    *dict.fromkeys((*ATRIAL_RHYTHM, *TIMING)),
    *(*SURROUNDINGS, *P_SEARCH, *FLUTTER, "quality"),
    *("network_af_odds", "network_atrial_odds", *NETWORK_IN_CONTEXT),
)
ATRIAL_TASKS = tuple(f"{kind}_odds" for kind in ATRIAL_RHYTHMS)
_ATRIA_COLUMNS = (
    *(
        *P_SEARCH,
        *FLUTTER,
        "rr_s",
        "local_rr_s",
        "rr_vs_local",
        "rr_vs_previous",
        "rr_vs_next",
        "rr_vs_shorter",
    ),
    *(
        "rr_vs_overall",
        "previous_rr_vs_local",
        "rr_jitter",
        "rr_least_jitter",
        "rr_jitter_nearby",
        "rr_repeats",
    ),
    *("af_odds", "network_af_nearby", "similar_ventricular_odds", "previous_template_odds", "paced_nearby"),
    *("quality", "beat_chance", "ordinary_share", "network_atrial_odds", "network_atrial_share", "run_start"),
)
STAGE_KINDS = {
    "leads": StageKind(
        "seconds",
        registry.SECONDS,
        SIGNAL_WINDOWS,
        ("ecg_odds", "clean_odds", "lead_tachycardia_odds", "lead_vf_odds", "lead_standstill_odds"),
        per_lead=True,
    ),
    # Only in a model of format 2, whose own stages were fitted to the quality that it borrowed.
    "released_quality": StageKind(
        "seconds", registry.SECONDS, SIGNAL_WINDOWS, ("released_clean_odds",), per_lead=True
    ),
    "arrest": StageKind(
        "seconds", registry.SECONDS, ARREST, ("tachycardia_odds", "vf_odds", "standstill_odds")
    ),
    "peaks": StageKind("candidates", registry.CANDIDATES, CANDIDATE_SHAPE, ("peak_odds",)),
    "peaks_in_context": StageKind("doubtful", registry.DOUBTFUL, _DOUBTFUL_COLUMNS, ("beat_odds",)),
    "activity": StageKind(
        "timeline", registry.TIMELINE, TIMELINE, ("fibrillation_odds", "unreadable_odds", "silent_odds")
    ),
    "templates": StageKind("templates", registry.TEMPLATES, _TEMPLATE_COLUMNS, TEMPLATE_TASKS, per_lead=True),
    "beats": StageKind("beats", registry.BEATS, _BEAT_COLUMNS, tuple(CLASS_TASKS), per_lead=True),
    "af": StageKind("beats", registry.BEATS, _AF_COLUMNS, ("af_odds",)),
    "ventricular_rhythm": StageKind("beats", registry.BEATS, VENTRICULAR_RUNS, ("ventricular_rhythm_odds",)),
    "atria": StageKind("beats", registry.BEATS, _ATRIA_COLUMNS, ATRIAL_TASKS),
}
SAFETY_STAGES = ("leads", "arrest", "activity", "ventricular_rhythm", "atria")
"""They need dangerous rhythms to learn from. A model without lethal ones takes the shipped ones."""

STAGE_OUTPUTS = frozenset(output for kind in STAGE_KINDS.values() for output in kind.outputs)
