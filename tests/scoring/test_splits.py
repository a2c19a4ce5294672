from ecgsig.scoring import splits


def test_training_shares_no_record_with_the_test_sets():
    assert not set(splits.TRAINING["mitdb"]) & {*splits.DS2, *splits.PACED_TEST}
    assert len(set(splits.MITDB)) == 48


def test_the_lists_name_real_records(database):
    for name, records in (("mitdb", splits.MITDB), ("svdb", splits.SVDB_EVEN)):
        assert set(records) <= {path.stem for path in database(name).glob("*.hea")}


def test_a_list_mixes_names_and_splits():
    assert splits.parse_records(" x, DS2,100,") == ("x", *splits.DS2)
