"""From the log odds of the stage ``atria`` to each beat's atrial rhythm."""

import numpy as np

from ecgsig.arrays import Ints
from ecgsig.columns import ColumnTable
from ecgsig.leads.running import running_quantile
from ecgsig.models.stages import ATRIAL_TASKS

# For each of `ATRIAL_RHYTHMS`: the beats to each side over which the median log odds are taken, and the least
# of those. Chosen on training patients, for few false findings.
_REACHES, _LEAST_ODDS = (0, 2, 3, 10), np.array([[0.75], [-1.0], [0.0], [0.0]], np.float32)


def atrial_rhythms(table: ColumnTable) -> Ints:
    """``(beats,)`` as `Beats.atria` has them; all zero if the model does not look for any."""
    if ATRIAL_TASKS[0] not in table.values:
        return np.zeros(len(table), np.int8)
    odds = [running_quantile(table[x], reach, reach) for x, reach in zip(ATRIAL_TASKS, _REACHES, strict=True)]
    return np.vstack((np.zeros(len(table)), odds - _LEAST_ODDS)).argmax(axis=0).astype(np.int8)
