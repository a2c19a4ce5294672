import numpy as np

from ecgsig import Record
from ecgsig.report.waveform import Grid, read_part


def test_the_leads_that_show_the_beats_come_first_and_flat_ones_last(sample_signal, beats):
    noise = np.random.default_rng(0).normal(size=(len(sample_signal), 2))
    record = Record.from_array(
        np.column_stack([0 * sample_signal, noise, sample_signal, -sample_signal]), fs=360
    )
    grid = Grid.of(record)
    part = read_part(record, grid, grid.choose([], []))
    assert part.ranked(beats.samples, 360) == [3, 4, 1, 2, 0]
    assert part.ranked(beats.samples[:0], 360) == [1, 2, 3, 4, 0]
