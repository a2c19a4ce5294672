"""How each class and span is named and drawn, on pages and in plots alike."""

from typing import NamedTuple


class Look(NamedTuple):
    name: str
    colour: str
    marker: str  # A matplotlib marker; assets/marks.js draws the same shapes.


# Hues after Okabe and Ito's set for colour-blind readers, darkened to be legible as text on white.
CLASS_LOOKS = {
    "N": Look("Normal", "#5b6672", "o"),
    "S": Look("Supraventricular", "#0068b0", "^"),
    "V": Look("Ventricular", "#c8430a", "D"),
    "F": Look("Fusion", "#a23f8c", "s"),
    "Q": Look("Paced or unclassified", "#00795a", "v"),
    "X": Look("Not a beat", "#1c2530", "x"),
}

WAVE_COLOURS = {"P": "#00795a", "QRS": "#c8430a", "ST-T": "#0068b0"}

SPAN_TERMS = {"af": "AF", "vt": "VT", "vf": "VF", "asystole": "asystole", "unreadable": "unreadable"}
SPAN_COLOURS = {
    "vf": "#d1242f",
    "asystole": "#6f3fc4",
    "vt": "#f0640f",
    "af": "#d99a00",
    "unreadable": "#6b7480",
}
