"""One spelling for each unit of voltage."""

import re

MILLIVOLTS = {"V": 1e3, "mV": 1.0, "uV": 1e-3, "nV": 1e-6}
_SPELLINGS = {
    "V": "v|volts?",
    "mV": "mv|millivolts?",
    "uV": "[uµμ]v|microvolts?",
    "nV": "nv|nanovolts?",
    "": r"adu|adc|lsb|counts?|raw|a\.?u\.?|nu|no_units|[-*?]|",  # What files write when there is no unit.
}
_OTHER_QUANTITIES = re.compile(
    r"[muµμ]?s|m?sec(ond)?s?|min|bpm|1?/(min|s)|k?hz|%|mm ?hg|cm ?h2o|k?pa|[km]?(ohms?|ω)|(micro)?siemens|"
    r"(deg ?|°)[cf]?|m?g|m?l(/(min|s))?|db",
    re.IGNORECASE,
)


def standard_unit(unit: str) -> str:
    """``V``, ``mV``, ``uV`` or ``nV`` for a voltage, empty for raw numbers, and any other unit as written."""
    unit = unit.strip()
    return next((name for name, spelt in _SPELLINGS.items() if re.fullmatch(spelt, unit, re.I)), unit)


def is_other_quantity(unit: str) -> bool:
    """Whether it is known to measure something else. An ECG's own unit is often spelt in some odd way."""
    return bool(_OTHER_QUANTITIES.fullmatch(unit.strip()))


def could_be_voltage(unit: str) -> bool:
    return standard_unit(unit) in _SPELLINGS
