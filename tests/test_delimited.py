import numpy as np
import pandas as pd
import pytest

from ecgsig.delimited import SPACES, Delimited, decimal_mark, find_separator, numbers
from ecgsig.errors import ReadError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_the_text_is_decoded(tmp_path, encoding):
    text = "Durée [µs];Größe\n" + "1;2,5\n" * 20
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    file = Delimited.open(tmp_path / "a.csv", if_binary="")
    assert ("".join(file.lines()), file.separator, file.kinds) == (text, ";", ["number", "number"])


def test_bytes_that_are_no_text_get_the_callers_advice(tmp_path):
    (tmp_path / "a.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    with pytest.raises(ReadError, match=r"a\.csv is not text; save it"):
        Delimited.open(tmp_path / "a.csv", if_binary="save it")


@pytest.mark.parametrize(
    ("line", "separator"),
    [
        ("0,1;0,2", ";"),
        ("0,1;ill;well;well", ";"),
        ("0,004 -0,085", SPACES),
        ("1, 67, 68", ","),
        ('1,2,"a;b"', ","),
        ("patient 12 on the left,M,ill", ","),
        ("2024-03-01 12:00:00,5", ","),
        ("ab,Mon Mar 04 09:00:00 UTC 2024,-245", ","),
        ("0.004 -0.085 0.125 a,b", SPACES),
        ("-0,085", "\t"),
    ],
)
def test_the_separator(line, separator):
    assert find_separator([line] * 5) == separator


def test_parentheses_come_in_pairs_and_take_no_sign():
    cells = pd.Series(["(1,085.5)", "(85", "85)", "(-85)", "-85)"])
    np.testing.assert_array_equal(numbers(cells, "."), [-1085.5, *[np.nan] * 4])


def test_numbers_in_either_style():
    cells = pd.Series(["\u22121.234,5", "1\u00a0234", "2,5e3", "1.5", "none", None], dtype=object)
    np.testing.assert_array_equal(numbers(cells, ","), [-1234.5, 1234, 2500, np.nan, np.nan, np.nan])
    assert [decimal_mark(cells) for cells in (["1,234", "0,5"], ["1,234", "0.5"], ["1,234", "12"])] == [
        ",",
        ".",
        "",
    ]
