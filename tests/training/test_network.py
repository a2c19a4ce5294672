from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import ecgsig
from ecgsig.features.signal_network import windows_at
from ecgsig.models import registry
from ecgsig.training import cross_validate, fold_networks
from ecgsig.training.augment.arrests import arrested
from ecgsig.training.augment.distortions import excerpt, only_noise
from ecgsig.training.signal_batches import SignalBatches
from ecgsig.training.strips import Example, Strip, Truth
from ecgsig.training.tables import tabulate
from tests.features.tables import measured
from tests.signals import FS


def test_the_shipped_network_is_borrowed_and_its_records_count_as_seen(one_record_model, tmp_path):
    ecgsig.save_model(one_record_model, tmp_path / "own.model")
    model, shipped = ecgsig.load_model(tmp_path / "own.model"), ecgsig.load_model()
    for table in ("seconds", "beats"):
        assert np.array_equal(model.networks[table].layers["head"], shipped.networks[table].layers["head"])
    assert len(model.training_records) == 1
    assert model.seen_records == {**shipped.training_records, **model.training_records}


def test_a_fitted_network_finds_the_pvcs_of_a_record_that_it_has_not_seen(annotated):
    pytest.importorskip("torch", reason="install the 'network' extra")
    trained = cross_validate(annotated, records="a,b", network=True)
    assert trained.model.seen_records == trained.model.training_records
    models = (trained.model, *trained.held_out.values())
    assert len({x.networks["beats"].layers["head"].tobytes() for x in models}) == 3
    signal = ecgsig.read(annotated / "c").read()
    beats = ecgsig.label(signal, fs=FS)
    odds = measured(signal, beats.times_s, trained.model)["network_ventricular_odds"]
    assert np.mean(odds[beats.labels == "V"] > np.quantile(odds[beats.labels == "N"], 0.98)) > 0.9


def test_a_fitted_signal_network_finds_attacks_in_signal_that_it_has_not_seen(sample_signal):
    pytest.importorskip("torch", reason="install the 'network' extra")
    from ecgsig.training.network import fit_network

    (seen, _), (unseen, lethal) = (
        attacks(part, fold) for fold, part in enumerate(np.split(sample_signal, 2))
    )
    fitted = fit_network(SignalBatches.join([seen, unseen]), without_fold=1)
    odds = fitted.log_odds(windows_at(unseen.signal, unseen.middles))[:, 0]
    assert np.median(odds[lethal]) > np.quantile(odds[~lethal], 0.9)


def test_a_batch_draws_on_the_other_folds_alone(sample_signal):
    seen, _ = attacks(sample_signal, 0)
    poisoned = replace(seen, folds=seen.folds + 1, signal=seen.signal * np.nan)
    batches = SignalBatches.join([poisoned, seen, poisoned])
    for batch in islice(batches.without_fold(1), 10):
        assert np.isfinite(batch.inputs[0]).all()
        assert batch.yes[:, 0].mean() == 0.25
    assert np.isnan(next(batches.without_fold(0)).inputs[0]).all()


def attacks(signal, fold):
    """The seconds of the signal with made-up tachycardias and of noise, and which of them are lethal."""
    rng, model, beats = np.random.default_rng(fold), ecgsig.load_model(), ecgsig.label(signal, fs=FS)
    whole = ecgsig.Spans.from_bounds("marked", [0, len(signal)])
    strip = Strip(signal[:, None], FS, Truth(beats.samples, beats.labels, whole))
    made = [arrested(excerpt(strip, 20, rng), "vt", None, (), rng) for _ in range(8)]
    examples = [Example("vt", 1, x) for x in (*made, only_noise(excerpt(strip, 20, rng), (), rng)) if x]
    parts = []
    for example in tabulate(examples, "seconds", model):
        table = replace(example.table, registry=registry.SECONDS)
        table.values |= model.learnt_columns("seconds")
        parts.append(SignalBatches.of(replace(example, table=model.judge("seconds", table)), fold))
    batches = SignalBatches.join(parts)
    return batches, batches.yes[:, 0] & (batches.weights[:, 0] > 0)


def test_without_pytorch_the_way_out_is_named(annotated, monkeypatch):
    monkeypatch.setattr(fold_networks, "find_spec", lambda name: None)
    with pytest.raises(ecgsig.EcgsigError, match="'network' extra"):
        ecgsig.train(annotated, network=True)
