"""A second look, by a convolutional network, at the seconds of a lead that might hold a tachycardia.

The trees judge a second by its spectrum and its context, and miss short or unusual attacks. The network sees
the waves themselves, and errs elsewhere, so the mean of the two does better on new patients than either.
"""

from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.layers import Layers, Shapes
from ecgsig.leads.conditioning import SECOND
from ecgsig.templates.windows import cut

WINDOW = 512
"""4.3 s around the middle of a second."""

MIDDLE = slice(WINDOW // 4, -WINDOW // 4)
"""The part of a window that sets its scale."""

SECOND_LOOKS = {
    "joint_tachycardia_odds": "lead_tachycardia_odds",
    "joint_vf_odds": "lead_vf_odds",
    "joint_ecg_odds": "ecg_odds",
}
"""Each column, and the trees' log odds that the network's are joined with."""

_LEAST_ODDS = -4.0  # Of a tachycardia, by the trees. Nine in ten seconds of a Holter recording are below it.
_STRIDE, _WIDTHS = 4, (16, 24, 32, 48, 48)  # Of the first convolution. Each later one halves the steps.
_LAST_STEPS, _HIDDEN, _DROPOUT = 6, 64, 0.1
_BLOCK = 32  # Windows whose activations stay in the processor's cache.


class SignalNetwork(Layers):
    SHAPES: ClassVar[Shapes] = {
        "stem": (3 * _STRIDE, _WIDTHS[0]),
        **{f"halving_{n}": (4 * before, after) for n, (before, after) in enumerate(pairwise(_WIDTHS))},
        "hidden": (_LAST_STEPS * _WIDTHS[-1], _HIDDEN),
        "head": (_HIDDEN, len(SECOND_LOOKS)),
    }

    def log_odds(self, windows: Any) -> Any:
        """``(windows, outputs)`` from ``(windows, WINDOW)`` samples in any unit."""
        xp, count = self.xp, len(windows)
        x = windows - windows.mean(1)[:, None]
        x = x / ((x[:, MIDDLE] ** 2).mean(1)[:, None] ** 0.5 + 1e-9)
        x = (x / xp.sqrt(xp.sqrt(1 + x * x))).reshape(count, -1, _STRIDE)
        x = self._dense("stem", xp.concatenate((x[:, :-2], x[:, 1:-1], x[:, 2:]), -1))
        for number, width in enumerate(_WIDTHS[:-1]):
            x = x.reshape(count, -1, 2 * width)
            x = self._dense(f"halving_{number}", xp.concatenate((x[:, :-1], x[:, 1:]), -1))
        hidden = self._dense("hidden", self._dropped(x.reshape(count, -1), _DROPOUT))
        return self._dense("head", hidden, rectified=False)


@column_group(["second_samples"])
def second_samples(table: ColumnTable) -> Columns:
    """``(leads, SECOND, seconds)``: the leads themselves, with zeros after their end."""
    signal = table.signal.signal
    whole = np.zeros((len(signal), len(table), SECOND), np.float32)
    whole.reshape(len(signal), -1)[:, : signal.shape[1]] = signal
    return {"second_samples": whole.swapaxes(1, 2)}


@column_group(SECOND_LOOKS, needs=[*SECOND_LOOKS.values(), "live", "second_samples", "network"])
def second_look(table: ColumnTable) -> Columns:
    """``(leads, seconds)`` log odds: the trees', and where those are in doubt the mean with the network's."""
    odds = table.stack(SECOND_LOOKS.values())
    for lead, doubtful in enumerate((odds[0] > _LEAST_ODDS) & table["live"]):
        if len(seconds := doubtful.nonzero()[0]):
            signal = table["second_samples"][lead].T.ravel().astype(np.float32, copy=False)
            for start in range(0, len(seconds), _BLOCK):
                some = seconds[start : start + _BLOCK]
                seen = table["network"].log_odds(windows_at(signal, (some + 0.5) * SECOND))
                odds[:, lead, some] = (odds[:, lead, some] + seen.T) / 2
    return stacked(tuple(SECOND_LOOKS), odds)


def windows_at(signal: Floats, middles: Floats, step: Floats | float = 1.0) -> Floats:
    """``(windows, WINDOW)`` of one lead."""
    return cut(signal[None], middles - step * (WINDOW / 2), WINDOW, step)[0].T.copy()
