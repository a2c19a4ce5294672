"""Every group of columns, by the kind of table that it belongs to."""

from ecgsig.columns import Registry
from ecgsig.features import (
    alignment,
    arrest,
    atrial,
    atrial_rhythm,
    lookalikes,
    network,
    peak_context,
    peaks,
    shape,
    signal_network,
    signal_windows,
    spikes,
    surroundings,
    templates,
    timing,
    traits,
    ventricular_rhythm,
    waveforms,
)

SECONDS = Registry(
    signal_windows.signal_window,
    signal_windows.signal_context,
    signal_network.second_samples,
    signal_network.second_look,
    arrest.arrest,
)
CANDIDATES = Registry(peaks.candidate_shape, peak_context.peak_context)
BEATS = Registry(
    # These need samples, and are measured piece by piece.
    templates.windows,
    templates.similarity,
    shape.qrs_and_t,
    atrial.p_wave,
    spikes.own_spikes,
    waveforms.waveforms,
    network.network,
    # These need only the table.
    alignment.ordinary_beats,
    shape.shape_in_context,
    atrial.p_wave_in_context,
    spikes.spikes,
    timing.timing,
    surroundings.surroundings,
    surroundings.context,
    lookalikes.same_shape,
    lookalikes.same_timing,
    lookalikes.lookalikes,
    network.network_in_context,
    atrial_rhythm.atrial_rhythm,
    ventricular_rhythm.ventricular_rhythm,
    traits.traits,
)
