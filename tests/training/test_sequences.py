from itertools import islice

import numpy as np
import pytest
import wfdb

import ecgsig
from ecgsig.training.augment.episodes import episodes_of
from ecgsig.training.augment.rhythms import play
from ecgsig.training.sequences import Atria, read_sequences

TABLE = """time_second,beat_type,rhythm_label,bad_signal_quality,bad_signal_quality_label
10.0,N,N,False,
10.8,S,SR-mPAC-BT,False,
11.1,,Noise,True,Start1
11.9,U,N,True,
12.5,S,AFIB/AFL,False,
13.0,V,AFIB/AFL,False,
"""


def test_beats_in_one_file_and_rhythms_in_another_drive_the_fibrillation(tmp_path):
    rr = np.random.default_rng(0).choice([100, 200], 400)
    beats = np.cumsum(np.append(np.full(100, 250), rr))
    wfdb.wrann("a", "qrs", beats, ["N"] * 500, fs=250, write_dir=str(tmp_path))
    marks = np.array([1, beats[99] + 1])
    wfdb.wrann("a", "atr", marks, ["+"] * 2, aux_note=["(N", "(AFIB"], fs=250, write_dir=str(tmp_path))
    (sequence,) = read_sequences(tmp_path)
    assert set(sequence.labels) == {""}
    episodes = episodes_of([sequence])
    assert (len(episodes.flutter), len(episodes.ectopy)) == (0, 0)
    assert sorted(episodes.fibrillation[0]) == pytest.approx(sorted(rr / 250))
    played = [list(islice(play("fibrillating", np.random.default_rng(x), episodes), 50)) for x in range(10)]
    assert sum(len({x.rr_s for x in cycles if x.label == "N"}) == 2 for cycles in played) >= 4


def test_classified_beats_keep_their_own_rate_and_are_played_beat_for_beat(tmp_path):
    symbols = np.array(list("NNNANNNV" * 50))
    samples = np.cumsum(np.where(symbols == "N", 128, 64))
    notes = ["(N", *[""] * len(samples)]
    wfdb.wrann(
        "a", "atr", np.append(1, samples), ["+", *symbols], aux_note=notes, fs=128, write_dir=str(tmp_path)
    )
    cycles = list(
        islice(play("recorded", np.random.default_rng(0), episodes_of(read_sequences(tmp_path))), 80)
    )
    assert "".join(x.label for x in cycles) in "NNNSNNNV" * 12
    assert [x.rr_s for x in cycles] == pytest.approx([1 if x.label == "N" else 0.5 for x in cycles], abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeffCase 7\n\n" + TABLE.upper(),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace("\n", "\r\n\r\n"),
    ],
    ids=["plain", "titled", "semicolons", "empty rows"],
)
def test_a_table_of_beats_as_people_save_it(tmp_path, text):
    (tmp_path / "case.csv").write_text(text, encoding="utf-8", newline="")
    (tmp_path / "metadata.csv").write_text("case_id,age\n7,60\n")
    (sequence,) = read_sequences(tmp_path)
    assert sequence.rr_s == pytest.approx([np.nan, 0.8, 1.1, 0.6, 0.5], nan_ok=True, abs=1e-5)
    assert sequence.labels.tolist() == ["N", "S", "", "N", "V"]
    assert sequence.atria.tolist() == [Atria.ORDERLY] * 2 + [Atria.UNKNOWN] + [Atria.FIBRILLATING] * 2


def test_a_beat_without_a_time_is_refused(tmp_path):
    (tmp_path / "case.csv").write_text(TABLE.replace("12.5", "1 2.5"))
    with pytest.raises(ecgsig.EcgsigError, match=r"case.csv has a beat whose time_second is '1 2.5'"):
        read_sequences(tmp_path)


def test_a_folder_without_beats_is_named(tmp_path):
    with pytest.raises(ecgsig.EcgsigError, match=r"elsewhere holds no beats .* time_second"):
        read_sequences(tmp_path / "elsewhere")
