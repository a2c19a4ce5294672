import re

import numpy as np
import pytest

from ecgsig.errors import EcgsigError
from ecgsig.tabular import _grid, read_table

ROWS = [
    [f"{60 + 7 * i % 11}.5", "?" if i == 2 else str(900 + 37 * (i % 5)), "ill" if i % 3 else "well"]
    for i in range(12)
]
CLEAN = "rate,qt,class\n" + "".join(",".join(row) + "\n" for row in ROWS)


@pytest.fixture
def read(tmp_path):
    def reader(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv", **{"target": "class", **options})

    return reader


def with_column(name, values):
    return "".join(f"{cell},{line}\n" for cell, line in zip([name, *values], CLEAN.splitlines(), strict=True))


SAVED_OTHERWISE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "decimal comma and thousands": CLEAN.replace(",", ";").replace(".", ",").replace(";10", ";1.0"),
    "quoted thousands": CLEAN.replace("1011", '"1,011"'),
    "title": "Clinic export\nDate:,2024-01-02\n\n" + CLEAN,
    "padded title": "Clinic export,,\n,,\n" + CLEAN,
    "footer": CLEAN + "\nEnd of report\n",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("ll\n", "ll,\n"),
    "header again": CLEAN + "rate,qt,class\n",
    "letter case": CLEAN.replace("class", "CLASS").replace("ill", "Ill", 1),
    "other missing": CLEAN.replace("?", "#DIV/0!"),
    "units": CLEAN.replace(".5,", ".5 bpm,"),
    "units and decimal comma": CLEAN.replace(",", ";").replace(".5", ",5%"),
    "full-width digits": CLEAN.replace("9", "\uff19"),
    "infinite": CLEAN.replace("?", "inf"),
    "unlabelled row": CLEAN + "1,2,\n",
    "row names without a title": CLEAN.splitlines()[0] + with_column("", range(12))[len(",rate,qt,class") :],
    "index": with_column("", range(12)),
    "numeric identifier": with_column("PatientID", [7 * i % 13 * 100 for i in range(12)]),
    "text identifier": with_column("who", [f"p{i}" for i in range(12)]),
    "a few dates": with_column("seen", [f"2024-03-0{1 + i % 3}" for i in range(12)]),
    "shuffled counter": with_column("n", [5 * i % 12 for i in range(12)]),
}


@pytest.mark.parametrize("target", ["class", "last"])
@pytest.mark.parametrize("form", SAVED_OTHERWISE)
def test_a_table_reads_the_same_however_it_was_saved(form, target, read):
    table = read(SAVED_OTHERWISE[form], target=target)
    np.testing.assert_array_equal(table.X, [[float(x.replace("?", "nan")) for x in row[:2]] for row in ROWS])
    assert (table.columns, list(table.y), table.groups) == (("rate", "qt"), [row[2] for row in ROWS], None)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(encoding, read):
    assert read(CLEAN.replace("well", "geprüft"), encoding).X.shape == (12, 2)


@pytest.mark.parametrize(
    ("encoding", "ill", "well"),
    [
        ("cp1252", "malade", "guéri"),
        ("cp1250", "chory na żołądek", "zdrowy mężczyzna"),
        ("cp932", "異常あり", "正常"),
        ("gbk", "心律不齐", "没有问题"),
        ("cp949", "이상이 있습니다", "정상입니다"),
        ("cp1251", "болен", "здоров"),
        ("cp1253", "ασθενής", "υγιής"),
    ],
)
def test_classes_keep_their_script(encoding, ill, well, read):
    assert set(read(CLEAN.replace("well", well).replace("ill", ill), encoding).y) == {ill, well}


@pytest.mark.parametrize("rows", [1, 12])
def test_a_true_minus_sign(rows, read):
    table = read(CLEAN.replace("\n6", "\n\u22126", rows))
    assert table.X[0, 0] == -60.5 and table.columns == ("rate", "qt")


@pytest.mark.parametrize("rows", [1, 12])
@pytest.mark.parametrize("unit", ["", " bpm"])
def test_a_number_in_parentheses_is_negative(rows, unit, read):
    table = read(re.sub(r"(\d+\.5)", r"(\1)", CLEAN.replace(".5", f".5{unit}"), count=rows))
    assert table.X[0, 0] == -60.5 and table.columns == ("rate", "qt")


@pytest.mark.parametrize("target", ["last", "3"])
def test_without_a_header_no_row_is_lost(target, read):
    table = read(CLEAN.partition("\n")[2], target=target)
    assert (len(table.y), table.columns) == (12, ("1", "2"))


def test_words_become_indicators_and_keep_overrides_an_identifier(read):
    table = read(with_column("sex", ["F", "m", "M", ""] * 3))
    assert table.columns[0] == "sex=m"
    np.testing.assert_array_equal(table.X[:4, 0], [0, 1, 1, np.nan])
    assert read(with_column("age", range(12)), keep=["age"], ignore=["q*"]).columns == ("age", "rate")


def test_repeated_patients_are_groups_unless_refused(read):
    text = with_column("Patient ID", [i // 3 for i in range(12)])
    table = read(text)
    assert (table.columns, len(set(table.groups))) == (("rate", "qt"), 4)
    assert read(text, groups="none").groups is None
    assert read(with_column("ward", "aabbccddeeff"), groups="ward").columns == ("rate", "qt")


def test_an_ambiguous_comma_needs_the_option(read):
    text = "a;class\n" + "".join(f"1,{200 + i % 3};{i % 2}\n" for i in range(6))
    with pytest.raises(EcgsigError, match=r"line 2.*1,200.*--decimal"):
        read(text)
    assert (read(text, decimal=",").X[0, 0], read(text, decimal=".").X[0, 0]) == (1.2, 1200)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", {}, "no table"),
        ("rate,class\n", {}, "no rows"),
        (CLEAN, {"target": "kind"}, "one of rate, qt, class"),
        (CLEAN, {"target": None}, "--target"),
        (CLEAN, {"target": "rate"}, "too many for classes"),
        (CLEAN, {"groups": "class"}, "both"),
        (CLEAN, {"ignore": ["rate", "qt"]}, "no column is left"),
        (CLEAN, {"ignore": ["pulse"]}, "no column matches 'pulse'"),
        (CLEAN.replace("well", "ill"), {}, "only the class ill"),
        (CLEAN.replace("?", "9o0"), {}, "line 4: '9o0' in column qt"),
        (CLEAN.replace(".5,", ".5 bpm,").replace("bpm", "Hz", 1), {}, "line 2: '60.5 Hz'"),
        ("1,x,3,0\n" + "1,2,3,1\n1,2,3,0\n" * 3, {"target": "last"}, "--header or --no-header"),
        (CLEAN + "61.5,9", {}, "line 14 has 2 cells"),
        (CLEAN + "61,5,900,ill\n", {}, "line 14 has 4 cells"),
        (with_column("record", [1] * 12), {}, "same record"),
        (with_column("record", [1, 2, ""] * 4), {}, "line 4 has no record"),
    ],
)
def test_a_bad_table_gets_one_line_naming_file_and_cause(text, options, words, read):
    with pytest.raises(EcgsigError, match=words) as caught:
        read(text, **options)
    assert "table.csv" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_missing_binary_and_oversized_files(tmp_path, read, monkeypatch):
    with pytest.raises(EcgsigError, match="cannot read"):
        read_table(tmp_path / "absent.csv", target="last")
    with pytest.raises(EcgsigError, match=r"table\.csv"):
        read(np.random.default_rng(0).bytes(5000).decode("latin-1"), "latin-1")
    monkeypatch.setattr(_grid, "MAX_BYTES", 10)
    with pytest.raises(EcgsigError, match="limit"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("name", "target", "shape", "n_classes", "gaps"),
    [
        ("arrhythmia.data", "last", (452, 279), 13, 408),
        ("ecoli.data", "last", (336, 7), 8, 0),
        ("SPECTF.test", "first", (187, 44), 2, 0),
    ],
)
def test_the_uci_files_as_they_come(name, target, shape, n_classes, gaps, database):
    table = read_table(database("uci") / name, target=target)
    assert (table.X.shape, len(set(table.y)), np.isnan(table.X).sum()) == (shape, n_classes, gaps)
