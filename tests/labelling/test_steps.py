import numpy as np

import ecgsig
from ecgsig.labelling import steps
from ecgsig.labelling.pipeline import label_in_steps
from tests.signals import FS, two_leads


def test_works_take_turns_and_their_results_keep_their_order():
    def work(name, count):
        for _ in range(count):
            taken.append(name)
            yield
        return name

    taken = []
    assert steps.in_turns([work("a", 3), work("b", 0), work("c", 2)]) == ["a", "b", "c"]
    assert "".join(taken) == "acaca"


def test_a_record_in_company_gets_the_answers_that_it_gets_without_steps(sample_signal, monkeypatch):
    signals = sample_signal[: 10 * FS], np.zeros(5 * FS), two_leads(sample_signal[: 30 * FS])
    records, model = [ecgsig.Record.from_array(x, fs=FS) for x in signals], ecgsig.load_model()
    together = steps.in_turns(label_in_steps(record, model, None, 1, 1) for record in records)
    monkeypatch.setattr(steps, "SHORT_VALUES", 0)
    assert not list(label_in_steps(records[0], model, None, 1, 1))  # A long record never waits.
    for beats, alone in zip(together, map(ecgsig.label, records), strict=True):
        np.testing.assert_equal(vars(beats), vars(alone))
