"""The label-free tables of the examples, as the pipeline makes them with the stages fitted so far."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Positions
from ecgsig.columns import ColumnTable, Registry
from ecgsig.features.network import NETWORK
from ecgsig.features.waveforms import WAVEFORMS
from ecgsig.labelling.analysis import find_beats, match_beats
from ecgsig.models import registry
from ecgsig.models.model import Model
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.templates.bank import Bank
from ecgsig.training.cache import Entry
from ecgsig.training.strips import GIVEN, Example, Truth

# Each would be half of its table, and is kept in 16 bits up to this size.
_BULKY = {"waveforms": 1000.0, "second_samples": 60_000.0, "waves": 1000.0}
_FOR_TARGETS = {
    "candidates": {"position"},
    "doubtful": {"row", "every_position", "every_height"},
    "timeline": {"start", "stop"},
    "beats": {"position", "fit_dominant", "beat_chance"},
}


@dataclass(frozen=True)
class Tabulated:
    """An `Example` with a table in place of its samples. One of templates comes with their ``beats``."""

    kind: str
    weight: float
    fs: float
    truth: Truth
    table: ColumnTable
    beats: ColumnTable | None = None


def tabulate(examples: Iterable[Example], name: str, model: Model) -> list[Tabulated]:
    """The table ``name`` of each example, with all that any stage could need from its samples."""
    kinds = [kind for kind in STAGE_KINDS.values() if kind.table == name]
    kept = kinds[0].registry.roots(column for kind in kinds for column in kind.columns)
    kept -= {*(output for kind in kinds for output in kind.outputs), "network", *NETWORK}
    if name == "beats":  # The templates and the network differ from fold to fold, so their inputs are kept.
        kept |= {"windows", *(WAVEFORMS if model.settings.context else ())}
    kept |= _FOR_TARGETS.get(name, set())
    tabulated = []
    for example in examples:
        strip, truth = example.strip, example.strip.truth
        labelled = dict.fromkeys(("candidates", "doubtful"), bool(truth.marked))
        labelled["beats"] = bool(len(truth.positions) or truth.rhythms)
        if not labelled.get(name, True) or (example.kind == GIVEN and name != "timeline"):
            continue
        given = _some_left_out(truth.positions) if example.kind == GIVEN else None
        piece = find_beats(strip.samples.astype(float), strip.fs, model, given=given, until=name)
        table = match_beats(Bank(), piece, model)[1] if name == "beats" else getattr(piece, name)
        if table is not None:
            stored = _compact(table.detached(kept))
            if name == "beats":
                templates = stored["patient_templates"]
                own = templates.values.keys() - model.learnt_columns("templates").keys()
                stored.values["patient_templates"] = _compact(templates.detached(own))
            tabulated.append(Tabulated(example.kind, example.weight, strip.fs, truth, stored))
    return tabulated


def _some_left_out(positions: Positions) -> Positions:
    """A gap in which beats show is no pause. In clean signal, detection misses too few to teach that."""
    run = 2 + len(positions) % 9
    return positions[np.arange(len(positions)) // run % 4 != 2]


def _compact(table: ColumnTable) -> ColumnTable:
    for column in _BULKY.keys() & table.values.keys():
        table.values[column] = table[column].clip(-_BULKY[column], _BULKY[column]).astype(np.float16)
    return replace(table, registry=Registry())


def load_tables(entry: Entry, name: str, model: Model, *, real: bool = False) -> Iterator[Tabulated]:
    """Ready for ``model`` to judge. With ``real``, only the records as they are.

    The tables of templates are kept with those of their beats.
    """
    stored, held = entry.load()[::-1], "beats" if name == "templates" else name
    while stored:  # Each is let go in turn, with the columns that were computed on it.
        example = stored.pop()
        if real and example.kind != "real":
            continue
        table = example.table
        table.registry = next(kind.registry for kind in STAGE_KINDS.values() if kind.table == held)
        table.values |= model.learnt_columns(held)
        if held == "beats":
            templates = table["patient_templates"]
            templates.registry = registry.TEMPLATES
            templates.values |= model.learnt_columns("templates") | {
                "waves": templates["waves"].astype(np.float32)
            }
            if name == "templates":
                example = replace(example, table=templates, beats=table)
            else:
                model.judge("templates", templates)
        yield example
