"""Beat tables for the tests of columns."""

import numpy as np

import ecgsig
from ecgsig.columns import ColumnTable
from ecgsig.labelling.analysis import find_beats, match_beats
from ecgsig.models import registry
from ecgsig.templates.bank import Bank
from tests.signals import FS


def table_of(**columns):
    """A one-lead table that holds these columns."""
    return ColumnTable(registry.BEATS, columns, (0,), next(iter(columns.values())).shape[-1])


def measured(signal, times_s=None, model=None):
    """The table of a signal's beats, or of those at these times."""
    at, model = (
        None if times_s is None else np.rint(np.asarray(times_s) * FS).astype(int),
        model or ecgsig.load_model(),
    )
    return match_beats(Bank(), find_beats(signal.reshape(len(signal), -1), FS, model, given=at), model)[1]
