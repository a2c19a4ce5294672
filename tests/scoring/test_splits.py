from pathlib import Path

import pytest

from ecgsig.errors import InputError
from ecgsig.io import Source
from ecgsig.scoring import splits


def test_training_shares_no_record_with_the_test_sets():
    assert not set(splits.TRAINING["mitdb"]) & {*splits.DS2, *splits.PACED_TEST}
    assert len(set(splits.MITDB)) == 48


def test_the_lists_name_real_records(database):
    for name, records in (("mitdb", splits.MITDB), ("svdb", splits.SVDB_EVEN)):
        assert set(records) <= {path.stem for path in database(name).glob("*.hea")}


def test_a_list_mixes_names_and_splits():
    assert splits.parse_records(" x, DS2,100,") == ("x", *splits.DS2)


def test_records_are_chosen_with_or_without_their_folder():
    sources = [Source(Path(f"{name}.hea"), name) for name in ("a/100", "b/100", "b/101", "1000")]
    assert splits.select(sources, "100,7") == (sources[:2], ["7"])
    assert splits.select(sources, ["b/100", 101]) == (sources[1:3], [])
    assert splits.select(sources, None) == (sources, [])
    with pytest.raises(InputError, match="names no record"):
        splits.select(sources, " , ")
