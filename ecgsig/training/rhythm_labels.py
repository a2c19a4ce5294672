"""The rhythms that training tells apart, and what each proves about the beats inside it."""

from typing import NamedTuple

ANY_CLASS = "NSVFQ"


class Rhythm(NamedTuple):
    """The ``classes`` that an unmarked beat may have, and whether the atria fibrillate, if that is known."""

    classes: str = ANY_CLASS
    af: bool | None = None


RHYTHMS = {
    "normal": Rhythm("N", af=False),  # Sinus rhythm without ectopy.
    "af": Rhythm("NVFQ", af=True),  # Flutter too.
    "other": Rhythm(af=False),  # Any other rhythm from above the ventricles, or a paced one.
    "not_lethal": Rhythm(),  # One of the three above.
    "noise": Rhythm(),
    "ventricular": Rhythm("V"),  # At any rate.
    "vf": Rhythm(),
    "asystole": Rhythm(),
}

_NOTES = {
    "af": "AFIB AF AFL",
    "other": "N NSR AB B BI BII NOD P PM PREX SBR SVTA T",
    "noise": "NOISE",
    "ventricular": "VT IVR VER",
    "vf": "VF VFIB VFL",
    "asystole": "ASYS",
}
RHYTHM_OF_NOTE = {f"({note}": kind for kind, notes in _NOTES.items() for note in notes.split()}
"""By the note of a WFDB rhythm annotation. After any other note, nothing is known."""
