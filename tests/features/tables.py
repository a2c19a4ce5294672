"""Beat tables for the tests of columns."""

import numpy as np

import ecgsig
from ecgsig.columns import ColumnTable
from ecgsig.features import registry
from ecgsig.features.timing import overall_rhythm
from ecgsig.labelling.analysis import Analysis
from tests.signals import FS


def table_of(**columns):
    """A one-lead table that holds these columns."""
    if "rr_s" in columns:
        columns |= overall_rhythm(columns["rr_s"])
    return ColumnTable(registry.BEATS, columns, (0,), next(iter(columns.values())).shape[-1])


def measured(signal, times_s):
    """The table of a signal's beats at these times."""
    at = np.rint(np.asarray(times_s) * FS).astype(int)
    table = Analysis(signal.reshape(len(signal), -1), FS, ecgsig.load_model(), at).beats
    table.values |= overall_rhythm(table["rr_s"])
    return table
