"""Every group of columns, by the kind of table that it belongs to."""

from ecgsig.columns import Registry, of_some_rows
from ecgsig.features import (
    arrest,
    atrial,
    atrial_ectopy,
    atrial_rhythm,
    atrial_trace,
    beat_shape,
    class_templates,
    flutter,
    lookalikes,
    network,
    p_search,
    peak_context,
    peaks,
    recurrence,
    signal_network,
    signal_windows,
    similarity,
    spikes,
    surroundings,
    template_columns,
    template_waves,
    timeline,
    timing,
    usual,
    ventricular_runs,
    waveforms,
)
from ecgsig.models.earlier import ventricular_rhythm

SECONDS = Registry(
    signal_windows.signal_window,
    signal_windows.signal_context,
    signal_windows.size_vs_beating,
    signal_network.second_samples,
    signal_network.second_look,
    arrest.arrest,
)
CANDIDATES = Registry(peaks.candidate_shape, peak_context.peak_context, lookalikes.candidates_lookalikes)
DOUBTFUL = Registry(
    recurrence.recurrence,
    *map(
        of_some_rows,
        (peaks.CANDIDATE_SHAPE, peak_context.peak_context.columns, lookalikes.LOOKALIKE_CANDIDATES),
    ),
)
TIMELINE = Registry(timeline.wave_sizes, timeline.timeline_context)
TEMPLATES = Registry(
    template_columns.template_windows,
    template_columns.template_form,
    template_waves.template_waves,
    class_templates.class_similarity,
)
BEATS = Registry(
    # These need samples.
    class_templates.windows,
    atrial.p_wave,
    atrial.p_dtw,
    beat_shape.qrs_and_t,
    waveforms.waveforms,
    network.network,
    atrial_trace.atrial_trace,
    p_search.p_search,
    flutter.flutter,
    # These need only the table.
    class_templates.class_similarity,
    similarity.similarity,
    similarity.template_odds,
    similarity.similar_templates,
    usual.ordinary_beats,
    atrial.p_wave_in_context,
    beat_shape.shape_in_context,
    spikes.single_spikes,
    timing.timing,
    surroundings.surroundings,
    surroundings.context,
    lookalikes.same_shape,
    lookalikes.same_timing,
    lookalikes.lookalikes,
    network.network_in_context,
    atrial_ectopy.ectopic_p,
    atrial_ectopy.fibrillation_nearby,
    atrial_ectopy.run_speeding,
    atrial_rhythm.atrial_rhythm,
    ventricular_runs.ventricular_runs,
    p_search.p_search_in_context,
    # Only stored models, and `ecgsig features`, read these.
    lookalikes.lookalikes_spikes,
    ventricular_rhythm.ventricular_rhythm,
)
