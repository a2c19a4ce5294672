from datetime import datetime

import numpy as np
import pytest
from scipy.io import savemat

from ecgsig.errors import ReadError
from ecgsig.io import find, read

INFO = """Source: record db/1  Start: [09:30:00.000 21/03/2024]
val has 3 rows (signals) and 3600 columns (samples/signal)
Duration:     0:10
Sampling frequency: 360 Hz  Sampling interval: 0.002777777778 sec
Row\tSignal\tGain\tBase\tUnits
1\tABP\t10\t0\tmmHg
2\tV1\t40\t0\tmV
3\tECG lead II\t40\t1024\tmV

To convert from raw units to the physical units shown above, subtract 'base' and divide by 'gain'.
"""


@pytest.fixture
def folder(tmp_path, counts):
    rows = np.array([counts[:, 0], counts[:, 1], counts[:, 0] + 1024], np.int16)
    rows[2, 5] = -32768
    savemat(tmp_path / "1m.mat", {"val": rows}, format="4")
    (tmp_path / "1m.info").write_text(INFO)
    return tmp_path


@pytest.mark.parametrize("name", ["1m", "1m.mat", "1m.info"])
def test_the_pair_is_one_recording(folder, counts, name):
    record, expected = read(folder / name), counts / 40
    expected[5, 0] = np.nan
    np.testing.assert_array_equal(record.read(), expected)
    assert (record.name, record.fs, record.leads) == ("1m", 360, ("ECG lead II", "V1"))
    assert (record.units, record.start) == (("mV", "mV"), datetime(2024, 3, 21, 9, 30))
    assert [source.name for source in find([folder, folder / name])] == ["1m"]


def test_a_header_wins_and_other_info_files_are_left_out(folder):
    (folder / "1m.hea").write_text("1m 0\n")
    (folder / "manual.info").write_text("This is the manual.")
    assert [source.path.name for source in find(folder)] == ["1m.hea"]


def test_damage_names_the_file(folder):
    (folder / "1m.info").write_text(INFO.replace("1\tABP", "ABP"))
    with pytest.raises(ReadError, match=r"1m\.mat does not hold the 2 rows"):
        read(folder / "1m")
    (folder / "1m.mat").write_bytes((folder / "1m.mat").read_bytes()[:500])
    with pytest.raises(ReadError, match=r"1m\.mat is damaged"):
        read(folder / "1m")


def test_zero_is_no_sample_in_eight_bits(tmp_path):
    savemat(tmp_path / "a.mat", {"val": np.array([[128, 0, 138] * 50], np.uint8)})
    (tmp_path / "a.info").write_text("Sampling frequency: 250 Hz\n1\tII\t10\t128\tmV\n")
    np.testing.assert_array_equal(read(tmp_path / "a.mat").read(0, 3)[:, 0], [0, np.nan, 1])
