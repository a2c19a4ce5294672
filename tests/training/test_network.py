import numpy as np
import pytest

import ecgsig
from ecgsig.labelling.analysis import Analysis
from ecgsig.training import cross_validate, fold_networks
from tests.signals import FS


def test_the_shipped_network_is_borrowed_and_its_records_count_as_seen(one_record_model, tmp_path):
    ecgsig.save_model(one_record_model, tmp_path / "own.model")
    model, shipped = ecgsig.load_model(tmp_path / "own.model"), ecgsig.load_model()
    assert np.array_equal(model.network.layers["head"], shipped.network.layers["head"])
    assert len(model.training_records) == 1
    assert model.seen_records == {**shipped.training_records, **model.training_records}


def test_a_fitted_network_finds_the_pvcs_of_a_record_that_it_has_not_seen(annotated):
    pytest.importorskip("torch", reason="install the 'network' extra")
    trained = cross_validate(annotated, records="a,b", network=True)
    assert trained.model.seen_records == trained.model.training_records
    models = (trained.model, *trained.held_out.values())
    assert len({x.network.layers["head"].tobytes() for x in models}) == 3
    signal = ecgsig.read(annotated / "c").read()
    beats = ecgsig.label(signal, fs=FS)
    odds = Analysis(signal, FS, trained.model, beats.samples).beats["network_ventricular_odds"]
    assert np.mean(odds[beats.labels == "V"] > np.quantile(odds[beats.labels == "N"], 0.98)) > 0.9


def test_without_pytorch_the_way_out_is_named(annotated, monkeypatch):
    monkeypatch.setattr(fold_networks, "find_spec", lambda name: None)
    with pytest.raises(ecgsig.EcgsigError, match="'network' extra"):
        ecgsig.train(annotated, network=True)
