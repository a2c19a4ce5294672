"""Choose a file's signals that are, or may be, ECG leads, and order them by usefulness."""

from collections.abc import Sequence
from typing import TypeAlias

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.kinds import Kind, kind_of, standard_name, surely_ecg
from ecgsig.io.lead_names import shown_name

LeadChoice: TypeAlias = str | Sequence[str] | None

# Lead II shows P waves best, and the leads after it here look most like it.
FIRST_CHOICE = ("ii", "v5", "avf", "i", "v6", "v4", "iii")
# V1 is nearly at right angles to II, and separates ventricular beats from bundle branch block.
SECOND_CHOICE = ("v1", "v2", "v", "v3", "v5", "v4", "v6", "ii", "i", "iii", "avf", "avl", "avr")

UNKNOWN = "unknown"
"""With its position, what a signal is called whose heading cannot be shown."""


def choose_leads(
    where: object,
    names: Sequence[str],
    units: Sequence[str],
    lead: LeadChoice = None,
    *,
    kinds: Sequence[Kind] | None = None,
    shown: Sequence[str] | None = None,
) -> dict[int, str]:
    """The positions of the signals to label, the most useful first, and the names to show for them.

    ``where`` names the file in errors. ``kinds`` and ``shown`` are for a reader that knows more than names
    and units.
    """
    kinds = kinds or [kind_of(name, unit) for name, unit in zip(names, units, strict=True)]
    shown = shown or [shown_name(name, f"{UNKNOWN} {i + 1}") for i, name in enumerate(names)]
    usable = _usable(shown, kinds)
    if lead is not None:
        wanted = _split(lead, names)
        found = [_position(name, names, shown) for name in wanted]
        if None in found:
            error = ReadError if "ecg" in kinds or "unnamed" in kinds else NoEcgError
            raise error(
                f"{where} has no lead {wanted[found.index(None)]!r}; its signals are {_listed(shown)}"
            )
        return {i: shown[i] for i in found if i is not None}
    if not usable:
        raise NoEcgError(
            f"{where} holds no ECG (signals: {_listed(shown)}); if one is an ECG, name it with --lead"
        )
    first = min(usable, key=lambda i: _rank(shown[i], FIRST_CHOICE))
    return {i: shown[i] for i in (first, *sorted(usable, key=lambda i: _rank(shown[i], SECOND_CHOICE)))}


def _usable(names: Sequence[str], kinds: Sequence[Kind]) -> list[int]:
    """Those named as ECG. Failing them, all that are not ruled out, among which labelling then chooses."""
    named = [i for i, kind in enumerate(kinds) if kind == "ecg"]
    sure = [i for i in named if surely_ecg(names[i]) or kind_of(names[i]) != "ecg"]
    if sure:  # D2 is a limb lead beside aVR, but not beside a lead that is just called ECG.
        return named if any(standard_name(names[i]) for i in sure) else sure
    return [i for wanted in ("ecg", "unnamed", "unknown") for i, kind in enumerate(kinds) if kind == wanted]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:40]) + (", ..." if len(names) > 40 else "") or "none"


def _rank(name: str, order: tuple[str, ...]) -> int:
    standard = standard_name(name)
    return order.index(standard) if standard in order else len(order)


def _split(lead: str | Sequence[str], names: Sequence[str]) -> list[str]:
    if isinstance(lead, str):
        return [lead] if _position(lead, names) is not None else lead.split(",")
    return list(lead)


def _position(wanted: str, *namings: Sequence[str]) -> int | None:
    """The signal of that name; failing that, in any case; failing that, the same lead spelt another way."""
    for key in (str.strip, lambda name: name.strip().casefold(), standard_name):
        for keys in ([key(name) for name in names] for names in namings):
            if key(wanted) and key(wanted) in keys:
                return keys.index(key(wanted))
    return None
