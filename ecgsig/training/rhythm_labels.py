"""The rhythms that training tells apart, and what each proves about the beats inside it."""

from enum import IntFlag, auto
from typing import NamedTuple

ANY_CLASS = "NSVFQ"


class Held(IntFlag):
    """What a second of a lead holds. A target is the set of those that it may."""

    CLEAN = auto()  # An ECG in any rhythm but the lethal ones.
    NOISY = auto()
    TACHYCARDIA = auto()  # Ventricular, with distinct beats.
    VF = auto()
    STANDSTILL = auto()
    NO_ECG = auto()
    ANYTHING = CLEAN | NOISY | TACHYCARDIA | VF | STANDSTILL | NO_ECG


class Rhythm(NamedTuple):
    """What its leads may hold, the classes that an unmarked beat may have, and what drives the heart.

    ``dominant`` is the classes that a beat of the dominant shape may have.
    """

    holds: Held
    classes: str = ANY_CLASS
    af: bool | None = None
    ventricular: bool | None = False
    dominant: str = ANY_CLASS


RHYTHMS = {
    "normal": Rhythm(Held.CLEAN, "N", af=False),  # Sinus rhythm without ectopy.
    "af": Rhythm(Held.CLEAN, "NVFQ", af=True, dominant="NQ"),  # Flutter too.
    "other": Rhythm(Held.CLEAN, af=False, dominant="NSQ"),  # From above the ventricles, or paced.
    "conducted": Rhythm(Held.CLEAN, "NS"),  # Any rhythm with no ventricular or paced beat, however wide.
    "pvc_within": Rhythm(Held.CLEAN, "NSVF", dominant="NS"),  # Somewhere in it.
    "noise": Rhythm(Held.NOISY | Held.NO_ECG, af=False),  # False beats must not pass for fibrillation.
    "not_lethal": Rhythm(Held.CLEAN | Held.NOISY | Held.NO_ECG),  # Any of those above.
    "not_vf": Rhythm(Held.ANYTHING & ~Held.VF & ~Held.NO_ECG, ventricular=None),
    "vt_within": Rhythm(Held.ANYTHING & ~Held.NO_ECG, ventricular=None),  # Somewhere in it.
    "idioventricular": Rhythm(Held.CLEAN | Held.NOISY | Held.STANDSTILL, "V", ventricular=True),
    "vt": Rhythm(Held.TACHYCARDIA | Held.VF, "V", ventricular=True),  # Annotators include torsades.
    "vf": Rhythm(Held.VF, "V", ventricular=True),
    "asystole": Rhythm(Held.STANDSTILL | Held.CLEAN | Held.NOISY, ventricular=None),  # With agonal beats.
    "flutter": Rhythm(Held.CLEAN, "NVFQ", af=True, dominant="NQ"),
    **dict.fromkeys(
        ("av_block_2", "av_block_3", "junctional"), Rhythm(Held.ANYTHING, af=False, ventricular=None)
    ),
}

FAULTS = {
    "faint_noise": Held.CLEAN | Held.NOISY,
    "noise": Held.NOISY,
    "quiet": Held.NO_ECG | Held.STANDSTILL,
    "off": Held.NO_ECG,
}
"""What a clean lead holds once training has done this to it."""

_NOTES = {
    "af": "AFIB AF AFL",
    "other": "N NSR AB B BI BII NOD P PM PREX SBR SVTA T",
    "not_lethal": "NOISE",
    "idioventricular": "IVR VER",
    "vt": "VT",
    "vf": "VF VFIB VFL",
    "asystole": "ASYS",
}
RHYTHM_OF_NOTE = {f"({note}": kind for kind, notes in _NOTES.items() for note in notes.split()}
"""By the note of a WFDB rhythm annotation. After any other note, nothing is known."""
ATRIA_OF_NOTE = {"(AFL": "flutter", "(NOD": "junctional"}
"""What some of those notes say besides."""
