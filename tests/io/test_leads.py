import pytest

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.kinds import kind_of, standard_name
from ecgsig.io.leads import choose_leads

ECG_NAMES = (
    "I|ii|III|aVR|AVL|V1|v6|V|vx|MLII|MLIII|MCL1|ML5|CM5|CC5|D3|mod.V1|V2-V3|ECG|ECG1|ECG_1|ECG 1|"
    "ECG lead II|EKG|Lead I|POL ECG|ECG LL-RA|V4R|E-S|ЭКГ|EEG EKG1-REF|リードI|导联II"
)
OTHER_NAMES = (
    "ABP|ART|PAP|CVP|PLETH|RESP|CO2|HR|PULSE|SpO2|EEG Fpz-Cz|Fp1-F7|C3-A2|NBPSys|ECG HR|ecg_id|noise1|EMG I"
    "|RSP - RSP100C"
)


def chosen(names, lead=None):
    names = names.split("|")
    return "|".join(names[i] for i in choose_leads("rec", names, ["mV"] * len(names), lead))


@pytest.mark.parametrize("name", ECG_NAMES.split("|"))
def test_ecg_names(name):
    assert kind_of(name) == "ecg"


@pytest.mark.parametrize("name", OTHER_NAMES.split("|"))
def test_other_signals_are_never_labelled(name):
    with pytest.raises(NoEcgError, match=f"signals: {name}"):
        chosen(name)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("V5|MLII", "MLII|V5"),
        ("V5|V2", "V5|V2"),
        ("ECG2|ECG1", "ECG2|ECG1"),
        ("I|II|III|V1|V2", "II|V1|V2|I|III"),
        ("ABP|V|PLETH|ECG lead II", "ECG lead II|V"),
        ("C31|C32|D1|D2|D3|ECG", "ECG"),
        ("D1|D2|EKG", "EKG"),
        ("D1|D2|D3|aVR|C1|C6", "D2|D1|D3|aVR"),
        ("EEG FP1-REF|EEG EKG1-REF", "EEG EKG1-REF"),
        ("ch1|V1", "V1"),
        ("D4|D3", "D3|D4"),
        ("Resp|Nehb D|Fp1|ch2|Brust", "ch2|Nehb D|Brust"),
        ("RESP|col 0|ch1|record 100, signal 1", "col 0|ch1|record 100, signal 1"),
    ],
)
def test_the_most_useful_leads_come_first(names, expected):
    assert chosen(names) == expected


def test_a_cap_of_electrodes_holds_no_limb_leads():
    assert chosen("D1|D2|D3|D4|D5|ECG") == "ECG"


def test_a_unit_rules_out_an_unnamed_signal():
    assert choose_leads("rec", ["ch1", "ch2"], ["mmHg", "µV"]) == {1: "ch2"}


@pytest.mark.parametrize(
    ("lead", "expected"),
    [("v1", "V1"), ("II", "MLII"), ("abp", "ABP"), ("V1, mlii", "V1|MLII"), (["V1"], "V1")],
)
def test_a_lead_is_picked_by_name(lead, expected):
    assert chosen("MLII|V1|ABP", lead) == expected


def test_a_missing_lead_fails_a_record_that_has_others():
    with pytest.raises(ReadError, match="no lead 'V9'; its signals are MLII, V1") as raised:
        chosen("MLII|V1", "V9")
    assert not isinstance(raised.value, NoEcgError)


@pytest.mark.parametrize("unit", ["s", "ms", "bpm", "mmHg", "%", "kOhm", "degC"])
def test_a_unit_that_is_no_voltage_rules_out_a_signal_called_ecg(unit):
    assert list(choose_leads("rec", ["ECG", "ch2"], [unit, "mV"])) == [1]


def test_a_voltage_that_is_spelt_oddly_rules_out_no_ecg():
    assert list(choose_leads("rec", ["ECG R-R Interval", "ECG"], ["", "mV/div"])) == [1]


@pytest.mark.parametrize(
    ("name", "site"),
    {
        "-aVR": "minus_avr",
        "Lead -aVR": "minus_avr",
        "aVRneg": "minus_avr",
        "ECG-aVR": "avr",
        "ECG - aVR": "avr",
        "V4R": "v4r",
        "V4": "v4",
    }.items(),
)
def test_an_inverted_or_right_sided_lead_is_another_lead(name, site):
    assert standard_name(name) == site


@pytest.mark.parametrize(
    ("heading", "shown"),
    {
        "ECG Jane Doe 1950-02-03": "ECG",
        "Doe, Jane 3.2.50 EKG 2": "EKG 2",
        "ecg_jane_doe_19500203": "ecg",
        "ECGJaneDoe": "ECG",
        "ECG II (Jane Doe)": "ECG II",
        "Jane Doe II": "unknown 1",
        "Doe": "unknown 1",
        **{
            name: name
            for name in (*ECG_NAMES.split("|"), "Nehb D", "Brust", "EKG - ERS100C", "Electrocardiogram")
        },
    }.items(),
)
def test_only_a_leads_name_is_shown_and_either_name_picks_it(heading, shown):
    for lead in (None, heading, shown):
        assert choose_leads("rec", [heading], ["mV"], lead) == {0: shown}
