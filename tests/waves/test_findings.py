from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig.findings import SWAPPED_ARMS, findings_of

TWELVE = ["i", "ii", "iii", "avr", "avl", "avf", *(f"v{number}" for number in range(1, 7))]


@pytest.fixture(scope="module")
def stating(database):
    """``stating(code)`` gives the median beats of some records with that statement."""
    folder = database("ptbxl")
    rows = [line.split(",") for line in (folder / "STATEMENTS.csv").read_text().splitlines()[1:]]
    return lambda code: [
        ecgsig.median_beat(ecgsig.read(folder / row[0]))
        for row in [x for x in rows if code in x[3].split() and int(x[2]) < 9][:10]
    ]


@pytest.mark.parametrize(("code", "own"), [("CLBBB", "lbbb"), ("CRBBB", "rbbb"), ("NORM", None)])
def test_the_side_of_a_block_is_told(stating, code, own):
    found = [findings_of(x) for x in stating(code)]
    for side in ("lbbb", "rbbb"):
        count = sum(x[side] == 1 for x in found)
        assert count >= 8 if side == own else count == 0


def test_one_lead_gives_only_a_wide_qrs(stating):
    lead_ii = [replace(x, signal=x.signal[:, 1:2], leads=x.leads[1:2]) for x in stating("CLBBB")]
    found = [findings_of(x) for x in lead_ii]
    assert np.isnan([[x["lbbb"], x["rbbb"], x["arms_swapped"]] for x in found]).all()
    assert sum(x["wide_qrs"] == 1 for x in found) >= 8


def test_swapped_arms_are_noticed_with_a_warning(database, tmp_path):
    record = ecgsig.read(min(database("ludb").rglob("*0.hea")))
    order = [record.leads.index(x) for x in TWELVE]
    record, signal = replace(record, leads=tuple(record.leads[i] for i in order)), record.read()[:, order]
    for name, samples in (
        ("right", signal),
        ("wrong", signal[:, [0, 2, 1, 4, 3, *range(5, 12)]] * [-1, *[1] * 11]),
    ):
        np.savetxt(
            tmp_path / f"{name}.csv", samples, delimiter=",", header=",".join(record.leads), comments=""
        )
    table = ecgsig.measure_folder(tmp_path, fs=record.fs, jobs=1)
    assert table.arms_swapped.tolist() == [0, 1] and table.warnings.tolist() == ["", SWAPPED_ARMS]


def test_a_lone_lead_and_a_flat_line():
    row = ecgsig.measure(ecgsig.read(ecgsig.SAMPLE)).iloc[0]
    assert (row.flutter, row.av_block_1) == (0, 0) and np.isnan(row.lbbb)
    assert (
        ecgsig.measure(np.zeros(3600), 360)[["lbbb", "av_block_1", "flutter", "wide_qrs"]]
        .isna()
        .all(axis=None)
    )
