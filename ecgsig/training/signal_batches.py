"""The signal network's examples: windows of one lead, drawn at random and distorted afresh each time.

Few patients have a lethal rhythm, so a window is often grafted into another patient's recording. Any kind of
window is, or the seam would tell what it holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import fft

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.features.signal_network import MIDDLE, SECOND_LOOKS, WINDOW, SignalNetwork, windows_at
from ecgsig.leads.conditioning import SECOND
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.odds import chance_of
from ecgsig.training import signal_targets, targets
from ecgsig.training.batches import Batch, Batches
from ecgsig.training.rhythm_labels import Held
from ecgsig.training.tables import Tabulated
from ecgsig.training.tasks import STAGE_TASKS

_WINDOWS, _LETHAL_WINDOWS = 128, 32  # In a batch.
_PASSES, _STEPS = 2, (50, 5000)  # Over the seconds; and the fewest and most batches.
_MARGIN = 3 * SECOND  # Of zeros around each lead, so that no window reaches the next.

# These were chosen by cross-validation.
_TASK_WEIGHTS = np.array([1, 0.3, 0.3], np.float32)
_RECORDED, _RECORDED_FAVOUR = ("real", "lethal", "alone", "other_signal"), 2.0
_EASIEST = 0.001  # Added to the trees' chance of a tachycardia, by which the other windows are drawn.
_STRETCHING, _SHIFT = 0.18, 25  # At most: in log time, and in samples.
_TURNING, _TILTING = 0.6, 0.3  # Spreads of the phase, and of the log gain at each of `_KNOTS`.
_GRAFTED, _NOISY, _MOST_NOISE = 50, 40, 0.6  # Windows of a batch; and the noise's range over theirs.
_GRAFT_REACH, _SEAM, _GRAFT_GAIN = (60, 260), 12, 1.1  # In samples, and the most in log size.
_SILENT_SHARE, _SILENT_GAIN = 0.1, 0.03  # Of the hosts, as when an attack follows asystole.

_LOG_HZ = np.log1p(fft.rfftfreq(WINDOW, 1 / WORK_HZ))
_KNOTS = np.array([np.interp(_LOG_HZ, np.linspace(0, _LOG_HZ[-1], 5), x) for x in np.eye(5)])
_TASKS = [STAGE_TASKS["leads"].tasks[STAGE_KINDS["leads"].outputs.index(x)] for x in SECOND_LOOKS.values()]


@dataclass(frozen=True)
class SignalBatches(Batches):
    """Leads end to end.

    Attributes
    ----------
    seconds, folds
        For each lead.
    signal
        Their samples.
    yes, weights, needs
        A row for each second. ``needs`` is how often it is drawn: as lethal, as not, as a host, as noise.
    """

    network = SignalNetwork

    seconds: Ints
    folds: Ints
    signal: Floats
    yes: Mask
    weights: Floats
    needs: Floats

    @classmethod
    def of(cls, example: Tabulated, fold: int) -> "SignalBatches":
        table = example.table
        held, weight = signal_targets.lead_targets(example)
        held, weight = held.ravel(), weight.ravel()
        known, yes = np.array([targets.settled(held, x.yes, x.no) for x in _TASKS]).transpose(1, 2, 0)
        favoured = weight * known[:, 0] * (_RECORDED_FAVOUR if example.kind in _RECORDED else 1)
        doubt = np.sqrt(chance_of(table["lead_tachycardia_odds"].ravel()) + _EASIEST)
        hosts, noises = np.isin(held, (Held.CLEAN, Held.STANDSTILL)), held == Held.NO_ECG
        needs = (favoured * yes[:, 0], favoured * ~yes[:, 0] * doubt, weight * hosts, weight * noises)
        leads = table["second_samples"].swapaxes(1, 2).reshape(len(table.leads), -1)
        return cls(
            np.full(len(leads), len(table)),
            np.full(len(leads), fold),
            np.pad(leads, ((0, 0), (_MARGIN, _MARGIN))).ravel().astype(np.float32),
            yes,
            known * _TASK_WEIGHTS,
            np.array(needs, np.float32).T,
        )

    @property
    def steps(self) -> int:
        return int(np.clip(_PASSES * len(self.yes) / _WINDOWS, *_STEPS))

    @property
    def middles(self) -> Floats:
        """Where in ``signal`` each second has its middle."""
        margins = _MARGIN * np.repeat(1 + 2 * np.arange(len(self.seconds)), self.seconds)
        return (np.arange(len(margins), dtype=float) + 0.5) * SECOND + margins

    def without_fold(self, fold: int) -> Iterator[Batch]:
        rng, middles = np.random.default_rng(0), self.middles
        needs = np.cumsum(self.needs.T * np.repeat(self.folds != fold, self.seconds), axis=1, dtype=float)

        def drawn(kind: int, count: int) -> Ints:
            return np.searchsorted(needs[kind], (1 - rng.random(count)) * needs[kind, -1])

        for _ in range(self.steps):
            rows = np.concatenate((drawn(0, _LETHAL_WINDOWS), drawn(1, _WINDOWS - _LETHAL_WINDOWS)))
            rows, (stretch, shift) = rng.permutation(rows), rng.uniform(-1, 1, (2, _WINDOWS))
            windows = windows_at(self.signal, middles[rows] + _SHIFT * shift, np.exp(_STRETCHING * stretch))
            hosts, noise = (windows_at(self.signal, middles[drawn(*x)]) for x in ((2, _GRAFTED), (3, _NOISY)))
            windows = _scaled(_reshaped(windows, rng), MIDDLE)
            windows[:_GRAFTED] = _grafted(windows[:_GRAFTED], _scaled(hosts), rng)
            windows[-_NOISY:] += _scaled(noise) * rng.uniform(0, _MOST_NOISE, (_NOISY, 1))
            windows *= rng.choice([-1, 1], (_WINDOWS, 1))
            yield Batch((windows,), self.yes[rows], self.weights[rows])


def _scaled(windows: Floats, part: slice = slice(None)) -> Floats:
    return windows / (np.ptp(windows[:, part], axis=1, keepdims=True) + 1e-9)


def _reshaped(windows: Floats, rng: np.random.Generator) -> Floats:
    """Another lead behind another filter: turning the phase changes each wave's form, but not its width."""
    tilt = rng.normal(0, _TILTING, (len(windows), len(_KNOTS))) @ _KNOTS
    turn = np.exp(1j * rng.normal(0, _TURNING, (len(windows), 1)))
    return fft.irfft(fft.rfft(windows) * np.exp(tilt.astype(np.float32)) * turn.astype(np.complex64))


def _grafted(windows: Floats, hosts: Floats, rng: np.random.Generator) -> Floats:
    """One to four seconds from the middle of each window, amid its host."""
    shape, times = (len(windows), 1), np.arange(WINDOW) - WINDOW // 2
    before, after = rng.uniform(*_GRAFT_REACH, (2, *shape))
    share = np.clip(np.minimum(times + before, after - times) / _SEAM, 0, 1)
    host_gain = rng.choice([-1, 1], shape) * np.where(rng.random(shape) < _SILENT_SHARE, _SILENT_GAIN, 1)
    return windows * share * np.exp(rng.uniform(-1, 1, shape) * _GRAFT_GAIN) + hosts * (1 - share) * host_gain
