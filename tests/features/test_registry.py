from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig.features import registry
from ecgsig.features.timing import overall_rhythm
from ecgsig.labelling.analysis import Analysis
from ecgsig.models.stages import STAGE_KINDS
from tests.signals import FS, two_leads

GROUPS = {
    (kind.table, group.name): group
    for kind in STAGE_KINDS.values()
    for group in kind.registry.values()
    if group.needs is not None
}


@pytest.fixture(scope="module")
def analysis(sample_signal):
    analysis = Analysis(two_leads(sample_signal[: 30 * FS]), FS, ecgsig.load_model())
    analysis.beats.values |= overall_rhythm(analysis.beats["rr_s"])
    analysis.model.judge("beats", analysis.beats)
    return analysis


@pytest.mark.parametrize(("table", "name"), GROUPS)
def test_a_group_gives_what_it_declares_from_what_it_declares(analysis, table, name):
    group, whole = GROUPS[table, name], getattr(analysis, table)
    assert set(group.compute(whole.detached(whole.registry.roots(group.columns)))) == set(group.columns)


def test_only_the_columns_that_a_model_reads_are_computed(sample_signal, monkeypatch):
    model = ecgsig.load_model()
    stage = model.stages["beats"]
    blind = tuple("noise" if "spike" in name else name for name in stage.columns)
    for name in registry.BEATS["own_spike_clarity"].columns:
        monkeypatch.setitem(registry.BEATS, name, replace(registry.BEATS[name], compute=None))
    without_spikes = replace(model, stages={**model.stages, "beats": replace(stage, columns=blind)})
    assert np.sum(ecgsig.label(sample_signal, fs=FS, model=without_spikes).labels == "N") > 300
    with pytest.raises(TypeError):
        ecgsig.label(sample_signal, fs=FS)
