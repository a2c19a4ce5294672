"""The label-free tables of the examples, as the pipeline makes them with the stages fitted so far."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ecgsig.columns import ColumnTable, Registry
from ecgsig.features.network import NETWORK
from ecgsig.features.templates import NEAREST
from ecgsig.features.waveforms import WAVEFORMS
from ecgsig.labelling.analysis import Analysis
from ecgsig.labelling.beat_table import BeatTable, measured_columns
from ecgsig.models.model import Model
from ecgsig.models.stages import STAGE_KINDS, STAGE_OUTPUTS
from ecgsig.training.cache import Entry
from ecgsig.training.strips import Example, Truth

# Each would be half of its table, and is kept in 16 bits up to this size.
_BULKY = {"waveforms": 1000.0, "second_samples": 60_000.0}


@dataclass(frozen=True)
class Tabulated:
    """An `Example` with a table in place of its samples."""

    kind: str
    weight: float
    fs: float
    truth: Truth
    table: ColumnTable


def tabulate(examples: Iterable[Example], name: str, model: Model) -> list[Tabulated]:
    """The table ``name`` of each example, with all that any stage could need from its samples."""
    kinds = [kind for kind in STAGE_KINDS.values() if kind.table == name]
    columns = [column for kind in kinds for column in kind.columns]
    kept = kinds[0].registry.roots(columns) - STAGE_OUTPUTS - {"network"}
    if name == "beats":  # The templates and the network differ from fold to fold, so their inputs are kept.
        kept = (measured_columns([*columns, "traits"]) - {*NEAREST, *NETWORK}) | {"windows", *WAVEFORMS}
    tabulated = []
    for example in examples:
        strip = example.strip
        if name == "candidates" and not strip.truth.marked:
            continue
        if name == "beats" and not len(strip.truth.positions) and not strip.truth.rhythms:
            continue
        table = getattr(Analysis(strip.samples.astype(float), strip.fs, model), name)
        if table is not None:
            stored = replace(table.detached(kept), registry=Registry())
            for column in _BULKY.keys() & kept:
                stored.values[column] = (
                    stored[column].clip(-_BULKY[column], _BULKY[column]).astype(np.float16)
                )
            tabulated.append(Tabulated(example.kind, example.weight, strip.fs, strip.truth, stored))
    return tabulated


def load_tables(entry: Entry, name: str, model: Model, *, real: bool = False) -> Iterator[Tabulated]:
    """Ready for ``model`` to judge. With ``real``, only the records as they are."""
    registry = next(kind.registry for kind in STAGE_KINDS.values() if kind.table == name)
    stored = entry.load()[::-1]
    while stored:  # Each is let go in turn, with the columns that were computed on it.
        example = stored.pop()
        table = replace(example.table, registry=registry)
        if name == "beats":
            table, _ = next(BeatTable([table]).blocks())
        table.values |= model.learnt_columns(name)
        if example.kind == "real" or not real:
            yield replace(example, table=table)
