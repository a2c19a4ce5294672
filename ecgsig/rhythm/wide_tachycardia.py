"""A sustained, regular, wide tachycardia, where nothing shows whether the ventricles drive it."""

import numpy as np

from ecgsig.beats import Beats
from ecgsig.features.shape import own_form, qrs_and_t_waves
from ecgsig.leads.running import filled, running_mean, running_quantile, shifted
from ecgsig.spans import Span, Spans

NOTICE = (
    "Wide-complex tachycardia: nothing in the recording shows its origin, so treat it as ventricular until "
    "it is shown not to be."
)

_FAST_BPM, _RESTING_BPM = 120, 100
_SUSTAINED_S, _WHOLE_SHARE = 30.0, 0.7  # The usual definition; or this share of a shorter recording.
_WIDE_S = 0.042  # Area over height. It is less in 98% of PTB-XL's training records without a block.
_STEADY = 0.05  # The median step in log RR. Atrial fibrillation takes larger ones.
_REACH, _LEAST_AT_REST = 5, 10  # Beats.


def wide_tachycardias(beats: Beats) -> Spans:
    """Runs that are neither ``vt`` nor paced. Wide conducted beats at rest explain them, and give none."""
    if beats.templates is None or beats.template is None:
        return Spans()
    rr = np.log(beats.rr_s * beats.time_scale)
    usual = running_quantile(rr, _REACH, _REACH)
    if not np.any(fast := usual < np.log(60 / _FAST_BPM)):
        return Spans()
    bulk = own_form(*qrs_and_t_waves(filled(beats.templates.signal.T)))["qrs_bulk"]
    widths = bulk.sum(axis=0) / np.maximum(np.count_nonzero(bulk, axis=0), 1)
    wide = np.append(False, widths > _WIDE_S)[beats.template] & (beats.labels != "Q")
    if np.count_nonzero(wide & (beats.labels == "N") & (usual > np.log(60 / _RESTING_BPM))) >= _LEAST_AT_REST:
        return Spans()
    steady = running_quantile(np.abs(rr - shifted(rr, -1)), _REACH, _REACH) < _STEADY
    inside = running_mean(wide & fast & steady, _REACH, _REACH) > 0.5
    shortest = min(_SUSTAINED_S * beats.fs / beats.time_scale, _WHOLE_SHARE * beats.length)
    runs = beats.samples[Spans.from_mask("", inside).bounds - np.array([0, 1])]
    runs, vt = runs[runs[:, 1] - runs[:, 0] >= shortest].tolist(), beats.spans_of("vt")
    return Spans(Span("wide_tachycardia", a, b + 1) for a, b in runs if vt.crop(a, b).covered < (b - a) / 2)
