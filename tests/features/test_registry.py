from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ecgsig
from ecgsig.labelling.analysis import find_beats, match_beats
from ecgsig.labelling.classes import classify
from ecgsig.models import registry
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.templates.bank import Bank
from tests.signals import FS, two_leads

GROUPS = {
    (kind.table, group.name): group
    for kind in STAGE_KINDS.values()
    for group in kind.registry.values()
    if group.needs is not None
    and group.name != "class_similarity"  # Its columns follow the model's templates.
}


@pytest.fixture(scope="module")
def tables(sample_signal):
    model = ecgsig.load_model()
    piece = find_beats(two_leads(sample_signal[: 30 * FS]), FS, model)
    classify(beats := match_beats(Bank(), piece, model)[1], model)
    return vars(piece) | {"beats": beats, "templates": beats["patient_templates"]}


@pytest.mark.parametrize(("table", "name"), GROUPS)
def test_a_group_gives_what_it_declares_from_what_it_declares(tables, table, name):
    group, whole = GROUPS[table, name], tables[table]
    assert set(group.compute(whole.detached(whole.registry.roots(group.columns)))) == set(group.columns)


def test_only_the_columns_that_a_model_reads_are_computed(sample_signal, monkeypatch):
    for table in (registry.CANDIDATES, registry.BEATS):
        for name, group in table.items():
            if group.name in ("candidates_lookalikes", "lookalikes_spikes", "ventricular_rhythm"):
                monkeypatch.setitem(table, name, replace(group, compute=None))
    assert np.sum(ecgsig.label(sample_signal, fs=FS).labels == "N") > 300
    with pytest.raises(TypeError):
        ecgsig.label(sample_signal, fs=FS, model=Path(__file__).parents[1] / "released" / "format-1.model")
