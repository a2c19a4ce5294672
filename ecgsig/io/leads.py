"""Tell ECG leads from other signals by name, and order them by usefulness."""

import re
from collections.abc import Sequence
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
_ECG_WORD = re.compile(r"e[ck]g|\u044d\u043a\u0433|[eé]le[ck]tro[ck]ardio")
_FILLER = re.compile(r"e[ck]g|lead|ableitung|d[eé]rivation|modified|mod|[\W_]")
_LIMB = re.compile(r"(?:ml|d|l)?(i{1,3})|[dl]([123])")
_CHEST = re.compile(r"(?:v|mv|mcl|ml|cm|cc|cs)([1-9])r?")
_OTHER_LEAD = re.compile(r"av[rlf]|v|v[xyz]|v\dv\d|as|es|ai|rall|rala|lara|llra|llla")
_UNNAMED = re.compile(
    r"(record.*signal|col(umn)?|ch(an(nel)?)?|kanal|canal|sig(nal)?|lead|data|values?|raw|adc|analog|"
    r"amplitude|voltage|volts?|[muµμ]v|unnamed)*\d*"
)
_NOT_ECG = re.compile(
    r"\b(abp|art|pap|cvp|icp|n?i?bp\w*|pressure|pleth\w*|ppg|bvp|resp\w*|(et)?co|hr|hrv|bpm|rate|heartrate|"
    r"rri?|ibi|nn|pulse|spo|sao|eeg|eog|emg|eda|gsr|pcg|scg|acc\w*|gyro?\w*|mag\w*|temp|temperature|flow|"
    r"noise|quality|status|markers?|events?|triggers?|annotations?|labels?|peaks?|battery|off|st|qtc?|"
    r"id|age|sex|weight|height|confidence)\b"
)


def kind_of(name: str, unit: str = "") -> Kind:
    """Whether a name marks an ECG lead, says nothing (``ch1``), is not known, or marks another signal.

    A unit can only rule a signal out, because formats fill in millivolts by default.
    """
    name = name.casefold().strip()
    if _NOT_ECG.search(re.sub(r"[\d_]", " ", name)):
        return "other"
    if _ECG_WORD.search(name) or _standard_name(name):
        return "ecg"
    if not could_be_voltage(unit):
        return "other"
    return "unnamed" if _UNNAMED.fullmatch(re.sub(r"[\W_]", "", name)) else "unknown"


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


def _standard_name(name: str) -> str | None:
    """``ii`` for ``MLII``, ``D2`` or ``ECG lead II``; ``v5`` for ``CM5``; None if no site is named."""
    core = _FILLER.sub("", name.casefold())
    if core in ("mcl", "ml2"):
        return _SYNONYMS[core]
    if limb := _LIMB.fullmatch(core):
        return limb[1] or _SYNONYMS[limb[2]]
    if chest := _CHEST.fullmatch(core):
        return f"v{chest[1]}"
    return core if _OTHER_LEAD.fullmatch(core) else None


def _rank(name: str, order: tuple[str, ...]) -> int:
    standard = _standard_name(name)
    return order.index(standard) if standard in order else len(order)


def _split(lead: str | Sequence[str], names: Sequence[str]) -> list[str]:
    if isinstance(lead, str):
        return [lead] if _position(lead, names) is not None else lead.split(",")
    return list(lead)


def _position(wanted: str, names: Sequence[str]) -> int | None:
    """The signal of that name; failing that, in any case; failing that, the same lead spelt another way."""
    for key in (str.strip, lambda name: name.strip().casefold(), _standard_name):
        keys = [key(name) for name in names]
        if key(wanted) and key(wanted) in keys:
            return keys.index(key(wanted))
    return None
