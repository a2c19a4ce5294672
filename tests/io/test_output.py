import errno

import pytest

from ecgsig.io import WriteError, as_text_cell, atomic


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "new" / ("n" * 250)
    with atomic(path) as partial:
        partial.write_text("whole")
        assert not path.exists()
    assert [file.read_text() for file in path.parent.iterdir()] == ["whole"]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), WriteError)],
)
def test_a_failure_keeps_the_old_file_and_leaves_nothing_else(tmp_path, fault, raised):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(raised), atomic(path) as partial:
        partial.write_text("ne")
        raise fault
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-V1", "@SUM(A1)", "  =1", "\t1", "\r1"])
def test_a_formula_stays_text(text):
    assert as_text_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["100", "", "V2-V3", "a=b"])
def test_other_text_is_unchanged(text):
    assert as_text_cell(text) == text
