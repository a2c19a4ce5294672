"""Columns for the P wave.

One P wave is often lost in noise, and the commonest one need not be the sinus node's. So each is also
averaged with those of beats that come equally early, and compared with the P waves that follow the longest
intervals, when the sinus node has had time to fire.
"""

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.features.alignment import QRS_LENGTH, Aligned, local_mean
from ecgsig.features.dominant import warped_distance
from ecgsig.features.table import Table, ratio
from ecgsig.features.windows import centred, cosines, cut, detrended, dot, norm, project, unit
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median, running_mean, running_quantile, shifted

_LENGTH = 26  # 0.22 s before the QRS complex starts.
_BASIS = cosines(_LENGTH, 1, 9)  # Up to 18 Hz.
_T_REACH = 72  # 0.6 s after the middle of a QRS complex.
_PEER_REACH = 40
_PEER_RR = 0.1  # Beats come equally early when their intervals differ by less than this share.


def atrial_columns(signal: Floats, beats: Aligned, rr_s: Floats, *, warp: int) -> Table:
    """``(leads, beats)`` columns."""
    start = beats.centres - _qrs_onset(beats) - _LENGTH
    scale = beats.usual(norm(centred(cut(signal, beats.centres - 6, 5, 3.0))), 5)[:, None]
    waves = detrended(
        ratio(cut(signal, start, _LENGTH), scale) - _previous_t(signal, beats, rr_s, start, scale)
    )
    p = project(waves, _BASIS)

    on_time = beats.ordinary & ~(rr_s < 0.92 * running_quantile(rr_s, 8, 8))
    among_ordinary = np.where(beats.ordinary.any(axis=0), rr_s, np.nan)
    late = beats.ordinary & (rr_s >= 0.92 * running_quantile(among_ordinary, 30, 30, 0.9))
    on_time, late = (
        np.where(chosen.any(axis=1, keepdims=True), chosen, beats.ordinary) for chosen in (on_time, late)
    )
    usual, sinus = local_mean(p, on_time, 10), local_mean(p, late, 16)
    peers, peer_count = _peer_mean(p, np.log(rr_s).astype(np.float32), beats.ordinary)
    residue, sinus_residue = norm(p - usual), norm(p - sinus)
    scatter = beats.usual(residue) + np.float32(1e-3)
    fit = dot(unit(p), unit(usual))
    steady = np.where(beats.ordinary, fit, np.nan)
    dominant = np.stack(
        [w[:, keep].mean(axis=1, keepdims=True) for w, keep in zip(waves, on_time, strict=True)]
    )
    to_next = np.pad(norm(p[..., 1:] - p[..., :-1]), ((0, 0), (0, 1)), constant_values=np.nan) / scatter
    return {
        "p_dtw": warped_distance(unit(waves[:, ::2]), unit(dominant[:, ::2]), warp // 2),
        "p_fit": fit,
        "p_gain": ratio(dot(p, usual), dot(usual, usual)),
        "p_size_vs_usual": ratio(norm(p), norm(usual)),
        "p_residue": residue / scatter,
        "p_unlike_previous": shifted(to_next, -1),
        "p_unlike_next": to_next,
        "usual_p_size": norm(usual),
        "usual_p_clarity": norm(usual) / scatter,
        "p_steadiness_before": running_mean(steady, 12, 0),
        "p_steadiness_after": running_mean(steady, 0, 12),
        "p_steadiness": running_mean(steady, 30, 30),
        "sinus_p_fit": dot(unit(p), unit(sinus)),
        "sinus_p_residue": sinus_residue / scatter,
        "sinus_p_clarity": norm(sinus) / scatter,
        "peers_p_fit": dot(unit(peers), unit(sinus)),
        "peers_p_change": ratio(norm(peers - sinus), norm(peers) + norm(sinus)),
        "peers_p_residue": norm(peers - sinus) / scatter / np.sqrt(1 / peer_count + 1 / 32),
        "peers_p_clarity": norm(peers) / scatter,
        "p_nearer_peers": ratio(sinus_residue, sinus_residue + norm(p - peers)),
    }


def _qrs_onset(beats: Aligned) -> float:
    """Working samples from the start of the dominant QRS complex to its middle."""
    slopes = np.abs(np.diff(beats.dominant[..., 0], axis=1))
    steep = np.sqrt((slopes**2).sum(axis=0))
    travelled = np.cumsum(np.maximum(steep - 0.12 * steep.max(), 0))
    started = np.interp(0.02 * travelled[-1], travelled, np.arange(len(travelled)))
    return float(np.clip(QRS_LENGTH // 2 - started + 1, 5, 13))


def _previous_t(signal: Floats, beats: Aligned, rr_s: Floats, start: Floats, scale: Floats) -> Floats:
    """The usual T wave of the beat before, where it reaches into an early beat's P window."""
    usual_rr = np.nan_to_num(median(rr_s)[0], nan=0.8) * WORK_HZ
    roomy = np.flatnonzero(beats.ordinary.any(axis=0) & ~(shifted(rr_s, 1) * WORK_HZ < usual_rr))
    if not len(roomy):
        return np.zeros((len(signal), _LENGTH, len(start)), np.float32)
    some = roomy[:: 1 + len(roomy) // 100]
    tail = np.median(ratio(cut(signal, beats.centres[some], _T_REACH), scale[..., some]), axis=2)
    end = int(
        np.clip(np.nan_to_num(median(shifted(rr_s, 1)[some])[0], nan=0.8) * WORK_HZ - 32, 12, _T_REACH - 1)
    )
    tail[:, end:] = tail[:, end, None]
    since = np.nan_to_num(start - shifted(beats.centres - start[0], -1) - start[0], nan=_T_REACH)
    return cut(tail, since, _LENGTH) * np.nan_to_num(np.clip(shifted(beats.fit, -1), 0, 1) ** 2)


@kernel
def _peer_mean(p: Floats, log_rr: Floats, ordinary: Mask) -> tuple[Floats, Floats]:
    """The mean P wave, and the number, of the ordinary beats nearby that come as early as each beat."""
    leads, length, beats = p.shape
    mean, count = p.copy(), np.ones((leads, beats), np.float32)
    share = np.empty(beats, np.float32)
    for lead in range(leads):
        for step in range(-_PEER_REACH, _PEER_REACH + 1):
            first, stop = max(0, -step), min(beats, beats - step)
            if step == 0 or first >= stop:
                continue
            own, other = log_rr[first:stop], log_rr[first + step : stop + step]
            usable, tally = ordinary[lead, first + step : stop + step], count[lead, first:stop]
            for i in range(stop - first):
                share[i] = usable[i] & (abs(own[i] - other[i]) < _PEER_RR)
                tally[i] += share[i]
            for k in range(length):
                total, wave = mean[lead, k, first:stop], p[lead, k, first + step : stop + step]
                for i in range(stop - first):
                    total[i] += share[i] * wave[i]
        for k in range(length):
            for i in range(beats):
                mean[lead, k, i] /= count[lead, i]
    return mean, count
