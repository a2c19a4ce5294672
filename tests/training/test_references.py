import shutil

import numpy as np
import pytest
import wfdb

import ecgsig
from ecgsig import Span
from ecgsig.errors import ReadError
from ecgsig.training.folds import bundles, deal
from ecgsig.training.recordings import find_recordings
from ecgsig.training.references import read_reference
from ecgsig.training.targets import class_bits, settled
from tests.signals import FS

LENGTH = 100 * FS


@pytest.fixture
def folder(annotated, tmp_path):
    return shutil.copytree(annotated, tmp_path / "db")


def references(folder):
    return [read_reference(x, "atr") for x in find_recordings(folder, None)]


def comment(folder, name, text):
    with (folder / f"{name}.hea").open("a") as header:
        header.write(f"# {text}\n")


@pytest.mark.parametrize("stated_in", ["comments", "list"])
def test_a_patients_records_share_a_fold(folder, stated_in):
    if stated_in == "list":
        (folder / "PATIENTS.csv").write_text("record,patient\na,x\nb,y\nc,x\n")
    for name, number in zip("abc", "121", strict=True) if stated_in == "comments" else ():
        comment(folder, name, f"Patient {number}")
    a, b, c = folds = deal(references(folder))
    assert a == c != b
    work = bundles(references(folder), folds)
    assert sum(stretch.augmented for bundle in work for stretch in bundle.stretches) == 2


def test_rhythm_annotations_are_labels_without_any_beats(folder):
    notes = ["(N", "(VT", "(VFL", "(XYZ"]
    wfdb.wrann("a", "atr", np.arange(4) * 1000, ["+"] * 4, aux_note=notes, write_dir=str(folder))
    truth = references(folder)[0].truth
    assert truth.rhythms == (Span("other", 0, 1000), Span("vt", 1000, 2000), Span("vf", 2000, 3000))
    assert not truth.marked


@pytest.mark.parametrize(
    ("listed", "stated", "kinds"),
    [
        ("A", "", "af"),
        ("normal", "", "normal"),
        ("", "Dx: 164889003,59118001", "af conducted"),
        ("", "Dx: 426783006,17338001", "other pvc_within"),
        ("", "Dx: 426783006,10370003", "other"),
    ],
)
def test_a_diagnosis_labels_the_whole_record(folder, listed, stated, kinds):
    (folder / "a.atr").unlink()
    (folder / "REFERENCE.csv").write_text(f"a,{listed}\n")
    comment(folder, "a", stated)
    assert references(folder)[0].truth.rhythms == tuple(Span(kind, 0, LENGTH) for kind in kinds.split())


@pytest.mark.parametrize(
    "text",
    [
        "a;A\nb;N\n",
        "a\tA\r\nb\tN\r\n",
        "a  A\nb  N\n",
        "Diagnoses of the ward\n\nrecord,diagnosis\n,\na,A\n\nb,N\n",
        "Diagnoses of the ward\nExported in May\na,A\nb,N\n",
        "Diagnoses, by record\nrecord;diagnosis\na;A\nb;N\n",
        "\ufeffa.hea,A\nb.dat,N\n",
        '"A", "A"\n"B.HEA", "N"\n',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(folder, text):
    for name in "ab":
        (folder / f"{name}.atr").unlink()
    (folder / "REFERENCE.csv").write_bytes(text.encode())
    assert [x.truth.rhythms[0].kind for x in references(folder)[:2]] == ["af", "normal"]


@pytest.mark.parametrize(("text", "cause"), [("a\nb\n", "two columns"), ("a,1\nA.hea,2\n", "line 2 gives")])
def test_a_list_that_is_unclear_is_refused(folder, text, cause):
    (folder / "PATIENTS.csv").write_text(text)
    with pytest.raises(ReadError, match=rf"PATIENTS\.csv.*{cause}"):
        references(folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "db/00000/STATEMENTS.csv",
            "record,patient,fold,statements\na,7,1,SR NORM\nb,8,1,AFIB PVC\nc,7,2,PACE\n",
        ),
        (
            "db/00000/STATEMENTS.csv",
            "My list\n\nStatements;Record;Patient\nsr norm;A;7\n;;\nafib pvc;b.hea;8\npace;c;7",
        ),
        (
            "ptbxl_database.csv",
            "ecg_id,patient_id,scp_codes,filename_lr\n"
            """1,7.0,"{'NORM': 100.0, 'SR': 0.0}",db/00000/a_lr\n"""
            """2,8.0,"{'AFIB': 0.0, 'PVC': 100.0}",db/00000/b_lr\n"""
            """3,7.0,"{'PACE': 100.0}",db/00000/c_lr\n""",
        ),
    ],
)
def test_ptb_xls_table_gives_the_diagnoses_and_the_patients(annotated, tmp_path, name, text):
    folder = shutil.copytree(annotated, tmp_path / "db" / "00000", ignore=shutil.ignore_patterns("*.atr"))
    (tmp_path / name).write_text(text)
    a, b, c = references(folder)
    kinds = [[span.kind for span in x.truth.rhythms] for x in (a, b, c)]
    assert kinds == [["normal", "conducted"], ["af", "pvc_within"], []]
    assert a.patient == c.patient != b.patient


def test_an_unknown_diagnosis_is_refused(folder):
    (folder / "REFERENCE.csv").write_text("a,gout\n")
    with pytest.raises(ReadError, match=r"REFERENCE\.csv gives a an unknown diagnosis"):
        references(folder)


def test_a_weak_label_settles_only_the_tasks_that_it_speaks_of():
    not_s = np.array([class_bits("NVFQ")])
    assert [x.item() for x in settled(not_s, class_bits("S"), class_bits("N"))] == [True, False]
    assert not settled(not_s, class_bits("VF"), class_bits("NS"))[0]


def test_a_diagnosis_teaches(folder):
    """A record that is said to be a tachycardia has its beats learnt as V, and one said to be normal as N."""
    (folder / "c.atr").unlink()
    as_v = {}
    for diagnosis in ("vt", "normal"):
        (folder / "REFERENCE.csv").write_text(f"c,{diagnosis}\n")
        model = ecgsig.train(folder, recipe="paper")
        as_v[diagnosis] = ecgsig.label(ecgsig.read(folder / "c"), model=model).probabilities[:, 2].mean()
    assert as_v["vt"] > as_v["normal"] + 0.02
