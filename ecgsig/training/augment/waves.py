"""A training patient's beats taken apart into waves, and the ectopic and paced waves made from them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ecgsig.arrays import Floats, Positions
from ecgsig.training.strips import Strip, log_uniform

_LEAST_DONORS = 4
_ROOMY = 0.93  # Of the usual interval: a shorter one brings the next P wave into the beat.
_TALL_P = (0.1, 0.42)  # In QRS heights.
_NOTCHED_SHARE, _LATE_SHARE = 0.3, 0.25  # Of the made-up bundle-branch blocks.
_WIDE_S = 0.105  # Between the first and the last steep slope, which is less than the clinical duration.
_LARGE_T_SHARE = 0.2  # Of the wide complexes.
_TURNED_BLUR_S = 0.02
_QRS_END_S = 0.08  # After the peak. The wave beyond it shortens with the heart rate.


@dataclass(frozen=True)
class Waves:
    """``(copies, samples, leads)`` of one wave that start and end at zero, at ``times_s`` from the R peak."""

    times_s: Floats
    copies: Floats

    def stretched(self, factor: float) -> "Waves":
        """With the QRS complex wider by ``factor``, and the T wave only later."""
        inside = np.clip(self.times_s, -np.inf, _QRS_END_S)
        return replace(self, times_s=self.times_s + inside * (factor - 1))

    def turned(self) -> "Waves":
        """As if seen from the side: their smoothed slopes, as tall as they are."""
        blur = _TURNED_BLUR_S / np.diff(self.times_s).mean()
        slopes = gaussian_filter1d(self.copies, blur, axis=1, order=1)
        gain = np.ptp(self.copies.mean(axis=0), axis=0) / (np.ptp(slopes.mean(axis=0), axis=0) + 1e-12)
        return _levelled(self.times_s, slopes * gain)

    def plus(self, shape: Floats, sizes: Floats) -> "Waves":
        return replace(self, copies=self.copies + shape[:, None] * sizes)

    def hump(self, at_s: float, width_s: float) -> Floats:
        return np.exp(-0.5 * ((self.times_s - at_s) / width_s) ** 2)

    def add_to(
        self,
        samples: Floats,
        fs: float,
        at_s: float,
        copy: int,
        repolarisation: float = 1.0,
        gain: float = 1.0,
    ) -> None:
        times_s = at_s + self.times_s + np.maximum(self.times_s - _QRS_END_S, 0) * (repolarisation - 1)
        span = np.arange(max(int(times_s[0] * fs) + 1, 0), min(int(times_s[-1] * fs), len(samples)))
        gains = gain * np.interp(self.times_s, (_QRS_END_S, 0.16), (1, min(repolarisation, 1)))
        for lead, wave in enumerate(self.copies[copy % len(self.copies)].T):
            samples[span, lead] += np.interp(span / fs, times_s, wave * gains)


@dataclass(frozen=True)
class Donor:
    """The waves of one patient, whose sinus interval is ``rr_s``. ``ectopic`` is real PVCs of one shape."""

    rr_s: float
    size: Floats
    p: Waves
    qrst: Waves
    ectopic: Waves | None


def take_apart(strip: Strip) -> Donor | None:
    """The strip's waves, or None if it has too few undisturbed sinus beats."""
    rr_s = np.diff(strip.truth.positions) / strip.fs
    sinus = (strip.truth.labels == "N") & ~strip.truth.in_af
    calm = sinus[:-2] & sinus[1:-1] & sinus[2:]
    if calm.sum() < _LEAST_DONORS:
        return None
    usual_s = float(np.median(rr_s[1:][calm]))
    before_s = min(0.3, 0.38 * usual_s)
    donors = strip.truth.positions[1:-1][calm & (rr_s[1:] >= _ROOMY * usual_s)]
    whole = _typical(strip, donors, before_s, min(usual_s - before_s, 0.6), keep=0.6)
    if whole is None or len(whole.copies) < _LEAST_DONORS or usual_s < 0.55:
        return None

    # The P wave and the QRS complex part at the flattest point between them.
    slope = np.abs(np.gradient(whole.copies.mean(axis=0), axis=0)).sum(axis=1)
    slope = np.convolve(slope, np.ones(1 + round(0.02 * strip.fs)), mode="same")
    split = int(np.argmin(np.where((whole.times_s > -0.115) & (whole.times_s < -0.045), slope, np.inf)))
    p = _levelled(whole.times_s[: split + 1], whole.copies[:, : split + 1])
    qrst = _levelled(whole.times_s[split:], whole.copies[:, split:])
    lone = (strip.truth.labels[1:-1] == "V") & (rr_s[:-1] > 0.45) & (rr_s[1:] > 0.7)
    ectopic = _typical(strip, strip.truth.positions[1:-1][lone], 0.13, 0.48, keep=0.35)
    return Donor(usual_s, strip.qrs_size(), p, qrst, ectopic)


def is_wide(donor: Donor) -> bool:
    onset_s, end_s = _qrs_span_s(donor.qrst)
    return end_s - onset_s > _WIDE_S


def unblocked(donor: Donor, rng: np.random.Generator) -> Donor:
    """A patient with a bundle-branch block, as they might be without it."""
    narrow = donor.qrst.stretched(rng.uniform(0.45, 0.65))
    t_wave = np.interp(narrow.times_s, (0.05, 0.12), (0, 1))[:, None] * rng.uniform(0.3, 1.6, len(donor.size))
    gains = np.exp(rng.normal(-0.2, 0.3, len(donor.size))) * (1 - t_wave)
    return replace(donor, qrst=replace(narrow, copies=narrow.copies * gains))


def ectopic_p(donor: Donor, rng: np.random.Generator) -> Waves:
    """A P wave from elsewhere in the atria: of another size or sign, at another distance from the QRS."""
    copies, leads = donor.p.copies, len(donor.size)
    mean = copies.mean(axis=0)
    kept = rng.uniform(-1, 1, leads) if rng.random() < 0.7 else rng.uniform(0.5, 1.2, leads)
    moved = Waves(donor.p.times_s + rng.uniform(-0.04, 0.03), copies + mean * (kept - 1))
    hump = moved.hump(rng.uniform(-0.18, -0.1), rng.uniform(0.015, 0.025))
    return moved.plus(hump, np.ptp(mean, axis=0) * rng.normal(0, 0.4, leads))


def taller_p(donor: Donor, rng: np.random.Generator) -> tuple[Donor, Waves]:
    """With a P wave as tall as beside a low QRS complex, and what was added to it."""
    mean = donor.p.copies.mean(axis=0)
    gain = rng.uniform(*_TALL_P) / (np.ptp(mean, axis=0) / (donor.size + 1e-12) + 1e-12).max()
    more = Waves(donor.p.times_s, mean[None] * (np.clip(gain, 1, 8) - 1))
    return replace(donor, p=replace(donor.p, copies=donor.p.copies + more.copies)), more


def bundle_branch_block(donor: Donor, rng: np.random.Generator) -> Donor:
    """The same patient with a wide conducted beat: slow throughout, or only at its end as on the right."""
    if rng.random() < _LATE_SHARE:
        late = donor.qrst.hump(rng.uniform(0.05, 0.085), rng.uniform(0.016, 0.028))
        late -= rng.uniform(0.1, 0.4) * donor.qrst.hump(rng.uniform(0.24, 0.32), 0.06)
        heights = donor.size * rng.uniform(0.25, 1.2, len(donor.size)) * rng.choice([-1, 1], len(donor.size))
        return replace(donor, qrst=donor.qrst.plus(late, heights), ectopic=None)
    width_s = rng.uniform(0.11, 0.18) if rng.random() < 0.85 else rng.uniform(0.18, 0.24)  # As in poisoning.
    wide = _widened(_wide(donor, rng, real=rng.random() < 0.5, width_s=width_s), width_s)
    if rng.random() < _NOTCHED_SHARE:
        wide = _notched(wide, rng)
    earlier_s = min(_qrs_span_s(wide)[0] - _qrs_span_s(donor.qrst)[0], 0)
    return replace(donor, qrst=wide, p=replace(donor.p, times_s=donor.p.times_s + earlier_s), ectopic=None)


def ectopic_qrst(donor: Donor, rng: np.random.Generator) -> Waves:
    return _wide(donor, rng, real=rng.random() < 0.8, width_s=rng.uniform(0.12, 0.18))


def escape_qrst(donor: Donor, rng: np.random.Generator) -> Waves:
    """An ectopic complex too wide for a bundle-branch block. On its own, a narrower one could be either."""
    return _widened(ectopic_qrst(donor, rng), rng.uniform(0.17, 0.22))


def septal_qrst(conducted: Waves, donor: Donor, rng: np.random.Generator) -> Waves:
    """A PVC from beside the conduction system: much like the ``conducted`` beat, but for its size and T wave.

    Where that has a bundle-branch block, the PVC may even be the narrower.
    """
    own, wide = conducted.stretched(rng.uniform(0.85, 1.3)), ectopic_qrst(donor, rng)
    leads = own.copies.shape[2]
    in_t_wave = np.interp(own.times_s, (_QRS_END_S, 0.14), (0, 1))[:, None]
    gains = np.exp(rng.normal(-0.15, 0.4, leads)) * (1 - in_t_wave * rng.uniform(0, 2, leads))
    mean = wide.copies.mean(axis=0)
    other = np.column_stack([np.interp(own.times_s, wide.times_s, x, left=0, right=0) for x in mean.T])
    other *= donor.size / (np.ptp(mean, axis=0) + 1e-12) * rng.uniform(0.15, 0.45, leads)
    return replace(own, copies=own.copies * gains + other)


def tachycardia_qrst(donor: Donor, rng: np.random.Generator) -> Waves:
    """An ectopic complex that may be so wide and blunt that a run of them looks like a sine."""
    wide = ectopic_qrst(donor, rng)
    if rng.random() < 0.5:
        return wide
    wide = _widened(wide, rng.uniform(0.14, 0.26))
    blur = rng.uniform(0.003, 0.02) / np.diff(wide.times_s).mean()
    return replace(wide, copies=gaussian_filter1d(wide.copies, blur, axis=1))


def paced_qrst(donor: Donor, rng: np.random.Generator) -> Waves:
    """The very wide complex that follows a pacemaker's spike."""
    return _widened(_wide(donor, rng, real=rng.random() < 0.6, width_s=0.14), rng.uniform(0.13, 0.22))


def pacing_spikes(paced: Waves, rng: np.random.Generator) -> tuple[Waves, Waves]:
    """The atrial and the ventricular spike before a ``paced`` complex.

    A Holter recorder blunts them, or barely shows them. A bedside monitor draws them tall, and its filter
    makes them ring. A diagnostic recorder keeps them sharp.
    """
    times_s, size = np.arange(-0.2, 0.2, 0.001), np.ptp(paced.copies.mean(axis=0), axis=0)
    recorder = rng.choice(["diagnostic", "monitor", "holter"], p=(0.25, 0.3, 0.45))
    if recorder == "diagnostic":
        shape = np.exp(-0.5 * (times_s / rng.uniform(0.001, 0.003)) ** 2)
        shape -= rng.choice([0, 0.1]) * (times_s > 0) * np.exp(-np.abs(times_s) / rng.uniform(0.005, 0.04))
        heights = log_uniform(rng, 0.3, 8) * np.exp(rng.normal(0, 0.4, (2, len(size))))
    elif recorder == "monitor":
        hz, ring_s, tail_s = rng.uniform(30, 50), rng.uniform(0.03, 0.12), log_uniform(rng, 0.005, 0.03)
        ring = np.sinc(2 * hz * times_s) * np.exp(-0.5 * (times_s / ring_s) ** 2)
        tail = np.exp(-np.arange(60) / 1000 / tail_s)
        shape = ring - rng.uniform(0, 1.2) * np.convolve(ring, tail / tail.sum())[: len(ring)]
        heights = log_uniform(rng, 0.5, 5) * np.exp(rng.normal(0, 0.3, (2, len(size))))
    else:
        sharp = times_s / rng.uniform(0.0025, 0.0065)
        shape = np.exp(-0.5 * sharp**2) + rng.uniform(-0.3, 0.3) * np.exp(-0.125 * (sharp - 3) ** 2)
        heights = log_uniform(rng, 0.07, 0.9) * np.exp(rng.normal(0, 0.6, (2, len(size))))
        heights = heights.clip(0.04, [[0.3], [1.2]])  # A tall, blunt spike on its own would be a narrow beat.
    heights *= size * rng.choice([-1, 1], heights.shape) / shape.max()
    times_s += _qrs_span_s(paced)[0] - rng.uniform(0, 0.03)
    atrial, ventricular = shape[:, None] * heights[:, None, None]
    return Waves(times_s - rng.uniform(0.12, 0.26), atrial), Waves(times_s, ventricular)


def _wide(donor: Donor, rng: np.random.Generator, *, real: bool, width_s: float) -> Waves:
    """Some have a T wave so large and late that it fills the place of the next P wave."""
    wide = donor.ectopic if real and donor.ectopic is not None else _made_wide(donor, rng, width_s)
    if rng.random() >= _LARGE_T_SHARE:
        return wide
    gain = np.interp(wide.times_s, (_QRS_END_S, 0.2), (1, rng.uniform(1.2, 2.5)))[:, None]
    later_s = np.maximum(wide.times_s - _QRS_END_S, 0) * rng.uniform(0.1, 0.5)
    return Waves(wide.times_s + later_s, wide.copies * gain)


def _made_wide(donor: Donor, rng: np.random.Generator, width_s: float) -> Waves:
    wide = _widened(donor.qrst, width_s)
    leads = len(donor.size)
    turned = rng.normal(0, 0.6, (leads, leads)) + np.diag(rng.choice([-0.8, 0.8], leads))
    fading = np.interp(wide.times_s, (0.1, 0.16), (1, 0.3))[:, None]
    copies = wide.copies / (donor.size + 1e-12) @ turned * fading
    heights = np.ptp(copies.mean(axis=0), axis=0) + 1e-12
    wide = replace(wide, copies=copies * np.clip(heights, 0.6, 2) / heights * donor.size)
    # A beat that spreads slowly has a T wave opposite to its QRS complex.
    area = wide.copies.mean(axis=0)[np.abs(wide.times_s) < 0.08].mean(axis=0)
    return wide.plus(wide.hump(rng.uniform(0.26, 0.33), 0.065), -area * rng.uniform(0.3, 0.9))


def _notched(waves: Waves, rng: np.random.Generator) -> Waves:
    """With a brisk wave early in the complex, which must not pass for a pacemaker's spike."""
    size, width_s = np.ptp(waves.copies.mean(axis=0), axis=0), rng.uniform(0.007, 0.012)
    notch = waves.hump(_qrs_span_s(waves)[0] + rng.uniform(1.5, 4) * width_s, width_s)
    return waves.plus(notch, size * rng.uniform(0.3, 0.9, len(size)) * rng.choice([-1, 1], len(size)))


def _widened(waves: Waves, width_s: float) -> Waves:
    """With a QRS complex at least ``width_s`` long, whose middle is at time zero."""
    onset_s, end_s = _qrs_span_s(waves)
    centred = replace(waves, times_s=waves.times_s - (onset_s + end_s) / 2)
    return centred.stretched(float(np.clip(width_s / (end_s - onset_s + 1e-3), 1, 2.8)))


def _qrs_span_s(waves: Waves) -> tuple[float, float]:
    slope = np.linalg.norm(np.gradient(waves.copies.mean(axis=0), waves.times_s, axis=0), axis=1)
    slope[waves.times_s > 0.12] = 0
    steep = waves.times_s[slope >= 0.15 * slope.max()]
    return float(steep[0]), float(steep[-1])


def _typical(strip: Strip, at: Positions, before_s: float, after_s: float, *, keep: float) -> Waves | None:
    """The share ``keep`` of the beats that lie nearest to their median, in time order."""
    offsets = np.arange(-round(before_s * strip.fs), round(after_s * strip.fs))
    at = at[(at + offsets[0] >= 0) & (at + offsets[-1] < len(strip.samples))][:700]
    copies = strip.samples[at[:, None] + offsets]
    copies = copies[np.isfinite(copies).all(axis=(1, 2))]
    if len(copies) * keep < 3:
        return None
    waves = _levelled(offsets / strip.fs, copies)
    distance = np.abs(waves.copies - np.median(waves.copies, axis=0)).sum(axis=(1, 2))
    return replace(waves, copies=waves.copies[distance <= np.quantile(distance, keep)])


def _levelled(times_s: Floats, copies: Floats) -> Waves:
    end = int(np.searchsorted(times_s, times_s[0] + 0.012))
    first, last = copies[:, :end].mean(axis=1, keepdims=True), copies[:, -end:].mean(axis=1, keepdims=True)
    return Waves(times_s, copies - first - (last - first) * np.linspace(0, 1, len(times_s))[:, None])
