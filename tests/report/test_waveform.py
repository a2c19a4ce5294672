import numpy as np

from ecgsig import Record, Spans
from ecgsig.report.waveform import excerpt


def test_the_leads_that_show_the_beats_are_drawn(sample_signal, beats):
    noise = np.random.default_rng(0).normal(size=(len(sample_signal), 2))
    record = Record.from_array(np.column_stack([noise, sample_signal, -sample_signal]), fs=360)
    assert excerpt(record, Spans(), beats.samples).leads == record.leads[2:]
    assert excerpt(record, Spans(), beats.samples[:0]).leads == record.leads[:2]
