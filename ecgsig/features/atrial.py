"""Columns for the P wave.

One P wave is often lost in noise, and the commonest one need not be the sinus node's. So each is also
averaged with those of beats that come equally early, and compared with the P waves that follow the longest
intervals, when the sinus node has had time to fire.
"""

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.dominant import Aligned
from ecgsig.features.usual import QRS_LENGTH, local_mean, or_else, usual
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import filled, median, running_mean, running_quantile, shifted
from ecgsig.templates.distances import lead_distances
from ecgsig.templates.history import RHYTHM_REACH
from ecgsig.templates.windows import (
    RESTING_RR_S,
    centred,
    compare,
    cosines,
    cut,
    detrended,
    differences,
    dot,
    norm,
    project,
    ratio,
    unit,
)

_LENGTH = 26  # 0.22 s before the QRS complex starts.
_BASIS = cosines(_LENGTH, 1, 9)  # Up to 18 Hz.
_T_REACH = 72  # 0.6 s after the middle of a QRS complex.
_PEER_REACH = 40
_PEER_RR = 0.1  # Beats come equally early when their intervals differ by less than this share.
_ON_TIME = 0.92  # Of an interval. Sinus rhythm rarely shortens more from one beat to the next.
_LONG_QUANTILE = 0.9  # Of the intervals nearby: these end in a sinus beat even if most beats are ectopic.
_USUAL_REACH, SINUS_REACH = 10, 16  # Beats to each side that are averaged; fewer are late than on time.
_SIDE_REACH, _WIDE_REACH = 12, 30  # Beats: a few breaths, and about half a minute.
LEAST_SCATTER = np.float32(1e-3)  # Of the QRS size. Made-up signals repeat a beat exactly.
_QRS_START, _QRS_POINTS, _QRS_STEP = -6, 5, 3.0  # The middle 0.1 s of the complex is the unit of size.
_GAIN_REACH = 5
_LEVEL_SLOPE, _STARTED = 0.12, 0.02  # A complex starts at 2% of its travel above 12% of its steepest slope.
_ONSET_RANGE = (5, 13)  # 40 to 110 ms before its middle.
_T_BEATS = 100  # Enough for a clean median.
_NEXT_P, _SHORTEST_T = 32, 12  # The T wave is trusted until 0.27 s before the next beat, and for 0.1 s.

P_IN_CONTEXT = (
    *("p_fit", "p_gain", "p_size_vs_usual", "p_residue", "p_unlike_previous", "p_unlike_next"),
    *("usual_p_size", "usual_p_clarity", "p_steadiness_before", "p_steadiness_after", "p_steadiness"),
    *("sinus_p_fit", "sinus_p_residue", "sinus_p_clarity"),
    *("peers_p_fit", "peers_p_change", "peers_p_residue", "peers_p_clarity", "p_nearer_peers"),
)
ATRIAL = ("p_dtw", *P_IN_CONTEXT)


@column_group(["p_coordinates", "p_waves"])
def p_wave(table: ColumnTable) -> Columns:
    """``(leads, k, beats)`` cosine coefficients of the P wave, and its samples."""
    signal, beats, rr_s = table.signal.leads.signal, table.signal.beats, table["rr_s"]
    start = beats.centres - _qrs_onset(beats) - _LENGTH
    size = norm(centred(cut(signal, beats.centres + _QRS_START, _QRS_POINTS, _QRS_STEP)))
    scale = usual(size, beats.ordinary, _GAIN_REACH)[:, None]
    waves = detrended(
        ratio(cut(signal, start, _LENGTH), scale) - _previous_t(signal, beats, rr_s, start, scale)
    )
    return {"p_coordinates": project(waves, _BASIS), "p_waves": waves}


@column_group(["p_dtw"])
def p_dtw(table: ColumnTable) -> Columns:
    """``(leads, beats)`` the distance from the dominant P wave."""
    waves, on_time = table["p_waves"][:, ::2], _on_time(table.signal.beats.ordinary, table["rr_s"])
    dominant = unit(waves @ on_time.astype(np.float32)[..., None])
    return {"p_dtw": lead_distances(unit(waves), dominant, table.signal.warp // 2)[:, 0]}


@column_group(P_IN_CONTEXT, needs=["p_coordinates", "ordinary", "rr_s"])
def p_wave_in_context(table: ColumnTable) -> Columns:
    """``(leads, beats)`` columns."""
    p, ordinary, rr_s = table["p_coordinates"], table["ordinary"], table["rr_s"]
    among_ordinary = np.where(ordinary.any(axis=0), rr_s, np.nan)
    long_s = running_quantile(among_ordinary, _WIDE_REACH, _WIDE_REACH, _LONG_QUANTILE)
    common = local_mean(p, _on_time(ordinary, rr_s), _USUAL_REACH)
    sinus = local_mean(p, or_else(ordinary & (rr_s >= _ON_TIME * long_s), ordinary), SINUS_REACH)
    peers, peer_count = _peer_mean(p, np.log(rr_s, dtype=np.float32), ordinary)
    fit, residue, size, common_size = compare(p, common)
    sinus_fit, sinus_residue, _, sinus_size = compare(p, sinus)
    peers_fit, peers_residue, peers_size, _ = compare(peers, sinus)
    scatter = usual(residue, ordinary) + LEAST_SCATTER
    steady = np.where(ordinary, fit, np.nan)
    to_next = norm(shifted(p, 1) - p) / scatter
    return {
        "p_fit": fit,
        "p_gain": ratio(dot(p, common), np.square(common_size)),
        "p_size_vs_usual": ratio(size, common_size),
        "p_residue": residue / scatter,
        "p_unlike_previous": shifted(to_next, -1),
        "p_unlike_next": to_next,
        "usual_p_size": common_size,
        "usual_p_clarity": common_size / scatter,
        "p_steadiness_before": running_mean(steady, _SIDE_REACH, 0),
        "p_steadiness_after": running_mean(steady, 0, _SIDE_REACH),
        "p_steadiness": running_mean(steady, _WIDE_REACH, _WIDE_REACH),
        "sinus_p_fit": sinus_fit,
        "sinus_p_residue": sinus_residue / scatter,
        "sinus_p_clarity": sinus_size / scatter,
        "peers_p_fit": peers_fit,
        "peers_p_change": ratio(peers_residue, peers_size + sinus_size),
        "peers_p_residue": peers_residue / scatter / np.sqrt(1 / peer_count + 0.5 / SINUS_REACH),
        "peers_p_clarity": peers_size / scatter,
        "p_nearer_peers": ratio(sinus_residue, sinus_residue + norm(p - peers)),
    }


def _on_time(ordinary: Mask, rr_s: Floats) -> Mask:
    return or_else(
        ordinary & ~(rr_s < _ON_TIME * running_quantile(rr_s, RHYTHM_REACH, RHYTHM_REACH)), ordinary
    )


def _qrs_onset(beats: Aligned) -> float:
    """Working samples from the start of the dominant QRS complex to its middle."""
    steep = np.sqrt(np.square(differences(beats.dominant[..., 0])).sum(axis=0))
    travelled = np.maximum(steep - _LEVEL_SLOPE * steep.max(), 0).cumsum()
    started = np.interp(_STARTED * travelled[-1], travelled, np.arange(len(travelled)))
    return min(max(QRS_LENGTH // 2 - float(started) + 1, _ONSET_RANGE[0]), _ONSET_RANGE[1])


def _previous_t(signal: Floats, beats: Aligned, rr_s: Floats, start: Floats, scale: Floats) -> Floats:
    """The usual T wave of the beat before, where it reaches into an early beat's P window."""
    usual_rr, next_rr_s = filled(median(rr_s), RESTING_RR_S) * WORK_HZ, shifted(rr_s, 1)
    roomy = (beats.ordinary.any(axis=0) & ~(next_rr_s * WORK_HZ < usual_rr)).nonzero()[0]
    if not len(roomy):
        return np.zeros((len(signal), _LENGTH, len(start)), np.float32)
    some = roomy[:: 1 + len(roomy) // _T_BEATS]
    tails = np.sort(ratio(cut(signal, beats.centres[some], _T_REACH), scale.take(some, axis=2)))
    tail = (tails[..., (len(some) - 1) // 2] + tails[..., len(some) // 2]) / 2
    room = filled(median(next_rr_s[some]), RESTING_RR_S)[0] * WORK_HZ
    end = int(min(max(room - _NEXT_P, _SHORTEST_T), _T_REACH - 1))
    tail[:, end:] = tail[:, end, None]
    since = filled(start - shifted(beats.centres - start[0], -1) - start[0], _T_REACH)
    return cut(tail, since, _LENGTH) * np.square(filled(shifted(beats.fit, -1)).clip(0, 1))


def _peer_mean(p: Floats, log_rr: Floats, ordinary: Mask) -> tuple[Floats, Floats]:
    """The mean P wave, and the number, of the ordinary beats nearby that come as early as each beat."""
    sums, count = p.copy(), np.ones(ordinary.shape, np.float32)
    _add_peers(
        np.ascontiguousarray(p), log_rr, np.ascontiguousarray(ordinary), np.empty_like(log_rr), sums, count
    )
    return sums / count[:, None], count


@kernel
def _add_peers(p: Floats, log_rr: Floats, ordinary: Mask, share: Floats, sums: Floats, count: Floats) -> None:
    leads, length, beats = p.shape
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
                total, wave = sums[lead, k, first:stop], p[lead, k, first + step : stop + step]
                for i in range(stop - first):
                    total[i] += share[i] * wave[i]
