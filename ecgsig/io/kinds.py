"""Tell by its name and unit whether a signal is an ECG, and which lead."""

import re
from functools import lru_cache
from typing import Literal

from ecgsig.io.units import could_be_voltage, is_other_quantity

Kind = Literal["ecg", "unnamed", "unknown", "other"]

ECG_WORD = re.compile(
    r"e[ck]g|\u044d\u043a\u0433|[eé]le[ck]tro[ck]ardio(?:gram(?:me?|ma|a)?|graph[y]?)?|心[电電][图図圖]?"
)

_SYNONYMS = {"1": "i", "2": "ii", "3": "iii", "mcl": "v1", "ml2": "ii"}
_FILLER = re.compile(r"e[ck]g|lead|ableitung|d[eé]rivation|リード|誘導|导联|導[程聯]|modified|mod|[\W_]")
_LIMB = re.compile(r"(?:ml|d|l)?(i{1,3})|[dl]([123])")
_CHEST = re.compile(r"(?:v|mv|mcl|ml|cm|cc|cs)([1-9]r?)")
_INVERTED = re.compile(r"(?:^|(?<=[\s_(]))(?:[-\u2212\u2013](?=\w)|minus|neg)|neg$")
_OTHER_LEAD = re.compile(r"av[rlf]|v|v[xyz]|v\dv\d|as|es|ai|rall|rala|lara|llra|llla")
_UNNAMED = re.compile(
    r"(record.*signal|col(umn)?|ch(an(nel)?)?|kanal|canal|sig(nal)?|lead|data|values?|raw|adc|analog|"
    r"amplitude|voltage|volts?|[muµμ]v|unnamed)*\d*"
)
_OTHER_SIGNALS = (
    r"abp|art|pap|cvp|icp|n?i?bp\w*|pressure|pleth\w*|ppg|bvp|resp\w*|rsp|breath\w*|(et)?co|hrv?|"
    r"heart ?rate|r-?ri?|ibi|pulse|spo|sao|e[eom]g|eda|gsr|skt|[ps]cg|acc\w*|gyro?\w*|mag\w*|flow|"
    r"temp|temperature|eyes?"
)
_OTHER_WORDS = (
    rf"{_OTHER_SIGNALS}|bpm|rate|nn|noise|quality|status|markers?|events?|triggers?|annotations?|labels?|"
    r"peaks?|battery|off|st|qtc?|id|age|sex|weight|height|confidence"
)
# The electrodes of the scalp. C1 to C6 are those of the chest too, so they count only in a pair.
_SCALP = r"(?:fp|af|ft|fc|tp|cp|po|[ftpo])(?:z|\d\d?)|cz|c\d-[acmp]\d"
_NOT_ECG, _ON_THE_SCALP = (re.compile(rf"\b(?:{x})\b") for x in (_OTHER_WORDS, _SCALP))
_JUST_A_SIGNAL = re.compile(rf"(e[ck]g|{_OTHER_SIGNALS})[ _-]?\d?|(ch|channel|lead)[\W_]*\d+")
_NUMBERED_LIMB = re.compile(r"[dl][123]")  # Or an electrode of a large EEG cap.


@lru_cache(maxsize=1024)
def kind_of(name: str, unit: str = "") -> Kind:
    """Whether a name marks an ECG lead, says nothing (``ch1``), is not known, or marks another signal.

    A unit can only rule a signal out, because formats fill in millivolts by default.
    """
    name = name.casefold().strip()
    name = re.sub(r"^eeg[\W_]*(?=e[ck]g)", "", name)  # EEG recorders put their own type before every label.
    if _NOT_ECG.search(re.sub(r"[\d_]", " ", name)) or is_other_quantity(unit):
        return "other"
    if ECG_WORD.search(name) or standard_name(name):
        return "ecg"
    if not could_be_voltage(unit) or _ON_THE_SCALP.search(name):
        return "other"
    return "unnamed" if _UNNAMED.fullmatch(re.sub(r"[\W_]", "", name)) else "unknown"


def surely_ecg(name: str) -> bool:
    """Whether a name says ECG and could mean nothing else, as ``D2`` could."""
    return kind_of(name) == "ecg" and not _NUMBERED_LIMB.fullmatch(name.casefold().strip())


def names_signal(name: str) -> bool:
    """Whether a text is just the name of a signal, as ``Lead II`` is and ``ECG paused`` is not."""
    return bool(standard_name(name) or _JUST_A_SIGNAL.fullmatch(name.casefold().strip(" []():")))


def is_signal_word(word: str) -> bool:
    """Whether a whole word, in lower case, is one of those that kinds are told by."""
    is_other = re.fullmatch(rf"(?:{_OTHER_WORDS})\d?|{_SCALP}", word)
    return bool(is_other or standard_name(word) or _UNNAMED.fullmatch(word))


@lru_cache(maxsize=1024)
def standard_name(name: str) -> str | None:
    """``ii`` for ``MLII`` or ``D2``, ``v5`` for ``CM5``, ``minus_avr`` for ``-aVR``; None for no site."""
    upright, inverted = _INVERTED.subn("", name.casefold().strip(), count=1)
    core = _FILLER.sub("", upright)
    if limb := _LIMB.fullmatch(core):
        site = limb[1] or _SYNONYMS[limb[2]]
    elif core in ("mcl", "ml2"):
        site = _SYNONYMS[core]
    elif chest := _CHEST.fullmatch(core):
        site = f"v{chest[1]}"
    else:
        site = core if _OTHER_LEAD.fullmatch(core) else None
    return f"minus_{site}" if site and inverted else site
