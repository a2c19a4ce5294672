"""Suspected ventricular flutter and fibrillation: a large wave near a sine, without pause, in every lead.

Only one training record has any, so this is a rule and not a classifier. Its limits were set so that it finds
that record's episodes and nothing in the other training records.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ecgsig.arrays import Floats
from ecgsig.detection.candidates import TICK, Candidates
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median
from ecgsig.spans import Spans

_HOP = 60  # Half a second.
_HOPS = 5  # In a window.
_WINDOW = _HOP * _HOPS
_RATE_HZ = (2.7, 9.0)  # 160 to 540 waves a minute.
_MOST_CREST = 3.4  # Peak over RMS. A sine has 1.4, and a lead with QRS complexes 4 or more.
_LEAST_SIZE = 0.06  # RMS over the usual QRS amplitude. Smaller waves are atrial, or hum.
_SURE, _LIKELY = 0.8, 0.5  # Shares of the power that lie in the main frequency: to start, and to go on.
_LEAST_SURE_WINDOWS = 2


def fibrillation_spans(leads: Leads, found: Candidates) -> Spans:
    """In working samples."""
    hops = found.band.shape[1] // _HOP
    if hops < _HOPS:
        return Spans()
    blocks = found.band[:, : hops * _HOP].reshape(len(leads), hops, _HOP)
    rms = np.sqrt(_per_window(np.einsum("lhs,lhs->lh", blocks, blocks)).sum(axis=2) / _WINDOW)
    peak = _per_window(np.abs(blocks).max(axis=2)).max(axis=2)
    live = np.all(_per_window(leads.valid[:, _HOP // 2 :: _HOP][:, :hops]), axis=2)
    gain = found.gain[:, _WINDOW // 2 // TICK :: _HOP // TICK][:, : rms.shape[1]]
    large = rms / gain * median(found.gain[:, :: _HOP // TICK]) > _LEAST_SIZE
    suspect = np.flatnonzero(((peak < _MOST_CREST * rms) | ~live).all(axis=0) & (live & large).any(axis=0))

    purity = np.zeros(rms.shape[1])
    each = _purity(sliding_window_view(found.band, _WINDOW, axis=1)[:, suspect * _HOP])
    purity[suspect] = (each * live[:, suspect]).sum(axis=0) / live[:, suspect].sum(axis=0)
    covered = np.zeros(hops, bool)
    for start, stop in Spans.from_mask("vf", purity > _LIKELY).bounds:
        if np.count_nonzero(purity[start:stop] > _SURE) >= _LEAST_SURE_WINDOWS:
            covered[start + 1 : stop + _HOPS - 2] = True
    # An episode that falters for three seconds is still one episode.
    return Spans.from_mask("vf", covered).merged(gap=6).scale(_HOP)


def _per_window(per_hop: np.ndarray) -> np.ndarray:
    return sliding_window_view(per_hop, _HOPS, axis=1)


def _purity(windows: Floats) -> Floats:
    """The share of each window's power that lies near its main frequency, or 0 if that is out of range."""
    hz = np.fft.rfftfreq(_WINDOW, 1 / WORK_HZ)[:60]
    power = np.abs(np.fft.rfft(windows * np.sqrt(np.hanning(_WINDOW)).astype(np.float32))[..., :60]) ** 2
    main = hz[power.argmax(axis=-1)]
    near = np.abs(hz - main[..., None]) <= np.maximum(0.5, 0.22 * main)[..., None]
    return (
        (power * near).sum(axis=-1)
        / (power.sum(axis=-1) + 1e-12)
        * (main > _RATE_HZ[0])
        * (main < _RATE_HZ[1])
    )
