"""Tell ECG leads from other signals by name, and order them by usefulness."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, TypeAlias

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.units import could_be_voltage

LeadChoice: TypeAlias = str | Sequence[str] | None
Kind = Literal["ecg", "unnamed", "unknown", "other"]

# Lead II shows P waves best, and the leads after it here look most like it.
FIRST_CHOICE = ("ii", "v5", "avf", "i", "v6", "v4", "iii")
# V1 is nearly at right angles to II, and separates ventricular beats from bundle branch block.
SECOND_CHOICE = ("v1", "v2", "v", "v3", "v5", "v4", "v6", "ii", "i", "iii", "avf", "avl", "avr")

_SYNONYMS = {"1": "i", "2": "ii", "3": "iii", "mcl": "v1", "ml2": "ii"}
_ECG_WORD = re.compile(r"e[ck]g|\u044d\u043a\u0433|[eé]le[ck]tro[ck]ardio|心[电電]")
_FILLER = re.compile(r"e[ck]g|lead|ableitung|d[eé]rivation|リード|誘導|导联|導[程聯]|modified|mod|[\W_]")
_LIMB = re.compile(r"(?:ml|d|l)?(i{1,3})|[dl]([123])")
_CHEST = re.compile(r"(?:v|mv|mcl|ml|cm|cc|cs)([1-9])r?")
_OTHER_LEAD = re.compile(r"av[rlf]|v|v[xyz]|v\dv\d|as|es|ai|rall|rala|lara|llra|llla")
_UNNAMED = re.compile(
    r"(record.*signal|col(umn)?|ch(an(nel)?)?|kanal|canal|sig(nal)?|lead|data|values?|raw|adc|analog|"
    r"amplitude|voltage|volts?|[muµμ]v|unnamed)*\d*"
)
_OTHER_SIGNALS = (
    r"abp|art|pap|cvp|icp|n?i?bp\w*|pressure|pleth\w*|ppg|bvp|resp\w*|rsp|breath\w*|(et)?co|hrv?|"
    r"heart ?rate|rri?|ibi|pulse|spo|sao|e[eom]g|eda|gsr|skt|[ps]cg|acc\w*|gyro?\w*|mag\w*|flow|"
    r"temp|temperature"
)
_NOT_ECG = re.compile(
    rf"\b({_OTHER_SIGNALS}|bpm|rate|nn|noise|quality|status|markers?|events?|triggers?|annotations?|labels?|"
    r"peaks?|battery|off|st|qtc?|id|age|sex|weight|height|confidence)\b"
)
_JUST_A_SIGNAL = re.compile(rf"(e[ck]g|{_OTHER_SIGNALS})[ _-]?\d?|(ch|channel|lead)[\W_]*\d+")
_BARE_LIMB = re.compile(r"[dl][123]")  # A limb lead, or an electrode of a large EEG cap.
_CAP_ELECTRODE = re.compile(r"[dl][4-9]|[a-l][1-9]\d")


@lru_cache(maxsize=1024)
def kind_of(name: str, unit: str = "") -> Kind:
    """Whether a name marks an ECG lead, says nothing (``ch1``), is not known, or marks another signal.

    A unit can only rule a signal out, because formats fill in millivolts by default.
    """
    name = name.casefold().strip()
    name = re.sub(r"^eeg[\W_]*(?=e[ck]g)", "", name)  # EEG recorders put their own type before every label.
    if _NOT_ECG.search(re.sub(r"[\d_]", " ", name)):
        return "other"
    if _ECG_WORD.search(name) or standard_name(name):
        return "ecg"
    if not could_be_voltage(unit):
        return "other"
    return "unnamed" if _UNNAMED.fullmatch(re.sub(r"[\W_]", "", name)) else "unknown"


def names_signal(name: str) -> bool:
    """Whether a text is just the name of a signal, as ``Lead II`` is and ``ECG paused`` is not."""
    return bool(standard_name(name) or _JUST_A_SIGNAL.fullmatch(name.casefold().strip(" []():")))


def choose_leads(
    where: object,
    names: Sequence[str],
    units: Sequence[str],
    lead: LeadChoice = None,
    *,
    kinds: Sequence[Kind] | None = None,
) -> list[int]:
    """Positions of the signals to label, the most useful first.

    ``where`` names the file in errors. ``kinds`` is for a reader that knows more than names and units.
    """
    kinds = kinds or [kind_of(name, unit) for name, unit in zip(names, units, strict=True)]
    usable = [i for i, kind in enumerate(kinds) if kind == "ecg"]
    if _has_other_electrodes(names, [names[i] for i in usable]):
        usable = [i for i in usable if not _BARE_LIMB.fullmatch(names[i].casefold().strip())]
    usable = usable or [i for i, kind in enumerate(kinds) if kind == "unnamed"]
    listing = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "") or "none"
    if lead is not None:
        wanted = _split(lead, names)
        found = [_position(name, names) for name in wanted]
        if None in found:
            error = ReadError if usable else NoEcgError
            raise error(f"{where} has no lead {wanted[found.index(None)]!r}; its signals are {listing}")
        return list(dict.fromkeys(i for i in found if i is not None))
    if not usable:
        raise NoEcgError(f"{where} holds no ECG (signals: {listing}); if one is an ECG, name it with --lead")
    first = min(usable, key=lambda i: _rank(names[i], FIRST_CHOICE))
    return [first, *sorted((i for i in usable if i != first), key=lambda i: _rank(names[i], SECOND_CHOICE))]


@lru_cache(maxsize=1024)
def standard_name(name: str) -> str | None:
    """``ii`` for ``MLII``, ``D2`` or ``ECG lead II``; ``v5`` for ``CM5``; None if no site is named."""
    core = _FILLER.sub("", name.casefold())
    if core in ("mcl", "ml2"):
        return _SYNONYMS[core]
    if limb := _LIMB.fullmatch(core):
        return limb[1] or _SYNONYMS[limb[2]]
    if chest := _CHEST.fullmatch(core):
        return f"v{chest[1]}"
    return core if _OTHER_LEAD.fullmatch(core) else None


def _has_other_electrodes(names: Sequence[str], leads: Sequence[str]) -> bool:
    """Whether D1 to D3 are no limb leads: there is a D4 or a C31, or all other leads are marked as ECG."""
    others = [name for lead in leads if not _BARE_LIMB.fullmatch(name := lead.casefold().strip())]
    is_cap = any(_CAP_ELECTRODE.fullmatch(name.casefold().strip()) for name in names)
    return is_cap or (bool(others) and all(map(_ECG_WORD.search, others)))


def _rank(name: str, order: tuple[str, ...]) -> int:
    standard = standard_name(name)
    return order.index(standard) if standard in order else len(order)


def _split(lead: str | Sequence[str], names: Sequence[str]) -> list[str]:
    if isinstance(lead, str):
        return [lead] if _position(lead, names) is not None else lead.split(",")
    return list(lead)


def _position(wanted: str, names: Sequence[str]) -> int | None:
    """The signal of that name; failing that, in any case; failing that, the same lead spelt another way."""
    for key in (str.strip, lambda name: name.strip().casefold(), standard_name):
        keys = [key(name) for name in names]
        if key(wanted) and key(wanted) in keys:
            return keys.index(key(wanted))
    return None
