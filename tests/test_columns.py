import numpy as np
import pytest

from ecgsig.columns import ColumnTable, Registry, column_group, of_some_rows, stacked

PER_LEAD, PER_ROW = np.arange(24.0).reshape(3, 2, 4), -np.arange(8.0).reshape(2, 4)
PLAIN = dict(zip("abcxy", (*PER_LEAD, *PER_ROW), strict=True))


@column_group("abcxy")
def in_stacks(table):
    return stacked(("a", "b", "c"), PER_LEAD) | stacked(("x", "y"), PER_ROW)


def table_of(**given):
    return ColumnTable(Registry(in_stacks), given, (0, 1), 4)


@pytest.mark.parametrize("names", ["abcxy", "cab", "yaxc", "b", "aza"])
def test_stacked_columns_read_as_plain_ones_do(names):
    plain, table = ColumnTable(Registry(), PLAIN | {"z": np.ones(4)}, (0, 1), 4), table_of(z=np.ones(4))
    expected = [np.broadcast_to(plain[name], (2, 4)).ravel() for name in names]
    np.testing.assert_equal(table.matrix(tuple(names), per_lead=True), expected)
    np.testing.assert_equal(table.detached(names).values, plain.detached(names).values)


def test_a_given_column_outlasts_the_stack_that_would_compute_it():
    table = table_of(b=np.full((2, 4), 7.0))
    np.testing.assert_equal(table.stack("abc"), [PLAIN["a"], np.full((2, 4), 7), PLAIN["c"]])
    assert (table["b"] == 7).all()


def test_a_matrix_has_no_infinity_and_leaves_the_columns_alone():
    table = table_of(z=np.array([np.inf, -np.inf, np.nan, 1]))
    np.testing.assert_equal(table.matrix(("z",), per_lead=False), [[1e6, -1e6, np.nan, 1]])
    assert np.isinf(table["z"][0])


def test_some_rows_are_those_of_the_larger_table():
    some = ColumnTable(Registry(of_some_rows(("x", "y"))), {"row": np.array([3, 1])}, (0, 1), 2, table_of())
    np.testing.assert_equal(some.matrix(("y", "x"), per_lead=False), PER_ROW[::-1, [3, 1]])
