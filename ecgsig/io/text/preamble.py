"""What the lines above a table say: the names and units of its columns, and its sampling rate."""

import json
import re

from ecgsig.io.leads import kind_of
from ecgsig.io.text.cells import PADDING, kind_of_cell
from ecgsig.io.text.layout import SPACES, Layout, split
from ecgsig.record import MIN_FS

HEADER_LINES = 6  # How far above the data the names may be, not counting empty lines.

_TIME_UNITS = {
    1.0: "s|secs?|seconds?|sek|sekunden?|secondes?|segundos?",
    1e-3: "ms|msecs?|millis|millisec\\w*|millisekunden?",
    1e-6: "[uµμ]s|usecs?|micros|microsec\\w*",
    1e-9: "ns|nsecs?|nanos|nanosec\\w*",
    60.0: "min|mins|minutes?|minuten",
    3600.0: "h|hrs|hours?",
}
_ANY_TIME_UNIT = "|".join(_TIME_UNITS.values())
_VOLTS = "[munµμ]v|(?:milli|micro)?volts?"
_UNIT = re.compile(
    rf"{_ANY_TIME_UNIT}|{_VOLTS}|v|adu|adc|lsb|counts?|a\.?u\.?|nu|-|%|#|g|hz|bpm|mmhg|ohms?|samples?|"
    r"no_units|[hms:.]+:[hms:.f]+( .*)?|[\d.]+ ?sec",
    re.IGNORECASE,
)
_TRAILING_UNIT = re.compile(rf"(.*?)(?:[_ /]+in)?[_ /-]+({_ANY_TIME_UNIT}|{_VOLTS})", re.IGNORECASE)
_TIME_NAME = re.compile(
    r"time|stamp|elapsed|clock|epoch|zeit|temps|tiempo|tempo|tijd|czas|^(t|ts|tid)$", re.I
)
_COUNTER_NAME = re.compile(
    r"(samples?|frames?|rows?|packets?|record)?\W*_?(#|n|nr|no|num|number|idx|index|id|counter|n?seq\w*|interval)?\.?|"
    r"unnamed: 0",
    re.IGNORECASE,
)
# The first cell of a line such as "Name,A. Patient", which is as wide as a table of two columns.
_FIELD_NAME = re.compile(
    r"(patient|subject|first|last)?[ _]?(name|id)?|date of birth|birth.*|dob|sex|gender|device|units?|lead|"
    r"notes?|comments?|operator|.*[:=].*",
    re.IGNORECASE,
)

RATE_NAME = (
    r"sampl\w{0,3}[ _-]?(?:rate|freq\w{0,6})|\bfs|\bsfreq|\bs_?rate|abtast(?:rate|frequenz)|messrate|"
    r"fr.quence d..chantillonnage|frecuencia de muestreo|frequenza di campionamento|^\W*(?:rate|frequency)"
)
_VALUE = r"(?P<value>-?\d+(?:[.,]\d+|[ '\u00a0\u202f]\d{3}\b)?(?:e[-+]?\d+)?)"
_HERTZ = r"k?hz|k?hertz|sps|samples ?(?:/|per) ?s\w{0,5}"
_STATEMENTS = [
    rf"(?:{RATE_NAME}|sampled at|sampling)(?:[\W_]|in\b)*?(?P<before>{_HERTZ})?\W*?"
    rf"{_VALUE}\W*(?P<unit>{_HERTZ})?",
    rf"(?:sampl\w{0, 3}[ _-]?(?:interval|period)|^\W*(?:interval|dt|delta[ _]?[tx]))[\W_]*?"
    rf"(?P<before>{_ANY_TIME_UNIT})?\W*?{_VALUE}\W*(?P<unit>(?:{_ANY_TIME_UNIT})\b)?",
    rf"(?<![\d.,]){_VALUE} ?(?P<before>)"
    rf"(?P<unit>sps\b|samples ?(?:/|per) ?s|(?:{_ANY_TIME_UNIT})(?=/sample))",
]


def seconds_in(unit: str) -> float | None:
    """The length of a unit of time, or None for any other unit."""
    return next((size for size, names in _TIME_UNITS.items() if re.fullmatch(names, unit, re.I)), None)


def names_time(name: str) -> bool:
    return bool(_TIME_NAME.search(name))


def names_counter(name: str) -> bool:
    return bool(name and _COUNTER_NAME.fullmatch(name))


def split_unit(heading: str) -> tuple[str, str]:
    """``ECG [mV]``, ``ECG (mV)`` and ``ecg_mv`` as a name and a unit."""
    heading = heading[:100].strip()
    if bracketed := re.fullmatch(r"(.*?)\s*[(\[]([^()\[\] ]*)[)\]]", heading):
        name, unit = bracketed.groups()
        if _UNIT.fullmatch(unit) or (name and kind_of(unit) == "unknown"):
            return name, unit
    if len(heading) == 3 and kind_of(heading) == "ecg":
        return heading, ""  # The EASI leads A-S and E-S are not in seconds.
    if trailing := _TRAILING_UNIT.fullmatch(heading) or re.fullmatch(r"(time\w*?)(Ms|Us|Ns|Sec)", heading):
        return trailing[1], trailing[2]
    return heading, heading if seconds_in(heading) else ""


def stated_rates(layout: Layout) -> set[float]:
    """Each sampling rate, in hertz, that the lines above the table state."""
    rates = set()
    for line in layout.preamble:
        for number, pattern in enumerate(_STATEMENTS):
            for found in re.finditer(pattern, re.sub(r"[\W_]{20,}|\d{30,}", " ", line), re.IGNORECASE):
                unit, text = (found["unit"] or found["before"] or "").lower(), found["value"]
                if "," in text and layout.separator == "," and not found["unit"]:
                    text = text.partition(",")[0]  # The next cell.
                value = float(re.sub(r"[^\de.+-]", "", text.lower().replace(",", ".")))
                if size := seconds_in(unit):
                    rates.add(1 / (value * size) if value * size else 0.0)
                elif number != 1 and (
                    unit or not re.match(r"\W*(rate|frequency|sampling\W*\d)", found[0], re.I)
                ):
                    is_grouped = value < MIN_FS and re.fullmatch(r"\d+[.,]\d{3}", text)
                    rates.add(value * 1000 if unit.startswith("k") or is_grouped else value)
    return {round(rate, 6) for rate in rates}


def headings(layout: Layout) -> list[tuple[str, str]]:
    """A name and a unit for each column, empty where the file gives none."""
    rows = [row for line in layout.preamble if any(row := _cells(line, layout))][-HEADER_LINES:]
    units = next((row for row in reversed(rows) if _is_units(row, layout)), [])
    above = [row for row in reversed(rows) if row is not units]
    # Lines further up may be about anything, so they must be seen to name several columns.
    named = [
        row
        for i, row in enumerate(above)
        if (i == 0 or _familiar_cells(row) > 1) and _could_be_names(row, layout)
    ]
    names = _opensignals_names(layout) or _stated_lead(layout) or max(named, key=_familiar_cells, default=[])
    result = []
    for heading, below in zip(_aligned(names, layout), _aligned(units, layout), strict=True):
        name, unit = split_unit(heading)
        result.append((name, unit or below.strip("()[]-")))
    return result


def has_too_few_names(layout: Layout) -> bool:
    """Whether the line above the data names an ECG column, but fewer columns than the rows have."""
    above = next((row for line in reversed(layout.preamble) if any(row := _cells(line, layout))), [])
    return (
        2 <= len(above) < _needed(layout)
        and _familiar_cells(above) == len(above)
        and all(cell.lstrip("-").isdigit() for cell in layout.rows[0] if cell)
    )


def _cells(line: str, layout: Layout) -> list[str]:
    line = re.sub(r"^\s*(#(?![,;\t])|%|//)\s?", "", line[:20_000])
    cells = split(line, layout.separator)
    if layout.separator == SPACES and len(cells) != len(layout.kinds):
        # Names with spaces in them are set further apart, or differ only by a unit or a lead's name.
        cells = [cell.strip(PADDING) for cell in re.split(r"\s{2,}|\t", line.strip())]
        if len(cells) != len(layout.kinds):
            words = re.findall(r"'[^']*'|\"[^\"]*\"|(?:(?i:lead|elapsed) )?\S+(?: #| ?[(\[]\S*)?", line)
            cells = [word.strip(PADDING) for word in words]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _needed(layout: Layout) -> int:
    """How many names a header must have. R gives none to its row numbers; one may cover a date and a time."""
    last = max(column for column, kind in enumerate(layout.kinds) if kind == "number")
    firsts = [row[0] for row in layout.rows[:20]]
    has_extra = layout.kinds[0] == "date" or firsts == [str(number + 1) for number in range(len(firsts))]
    return last + 1 - (has_extra and last > 1)


def _aligned(cells: list[str], layout: Layout) -> list[str]:
    width = len(layout.kinds)
    if 0 < len(cells) <= max(column for column, kind in enumerate(layout.kinds) if kind == "number"):
        cells = ["", *cells]
    return (cells + [""] * width)[:width]


def _is_units(row: list[str], layout: Layout) -> bool:
    cells = [cell.strip("()[]") for cell in row if cell]
    known = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    is_lead_name = any(kind_of(cell) == "ecg" and cell != "V" for cell in cells)
    return len(row) >= _needed(layout) and known > len(cells) / 2 and not is_lead_name


def _could_be_names(row: list[str], layout: Layout) -> bool:
    """Lines that describe the patient or the file must not pass, as names reach messages and outputs."""
    if len(row) < _needed(layout) or not any(re.search(r"[^\W\d]", cell) for cell in row):
        return False
    if len(row) == 1:
        name, _ = split_unit(row[0])
        is_short = len(name.split()) <= 1 or (len(name) <= 16 and kind_of(name) != "unknown")
        return is_short and not re.search(r"[:=,;]", name)
    if any(kind_of_cell(cell) in ("number", "clock", "date") for cell in row):
        return names_time(row[0]) and len(row) > 2
    if row[0] and _FIELD_NAME.fullmatch(row[0]) and not names_counter(row[0]) and not names_time(row[0]):
        return _familiar_cells(row[1:]) > (0 if layout.kinds[0] == "text" else 1)
    return _familiar_cells(row) > 0 or len(row) <= sum(kind != "missing" for kind in layout.kinds)


def _familiar_cells(row: list[str]) -> int:
    parts = [split_unit(cell) for cell in row if cell]
    return sum(
        bool(unit) or names_time(n) or names_counter(n) or kind_of(n) != "unknown" for n, unit in parts
    )


def _stated_lead(layout: Layout) -> list[str]:
    """The name in a line such as ``Lead,Lead I`` above a single column."""
    if layout.kinds[0] == "number" and _needed(layout) == 1:
        for line in layout.preamble:
            found = re.fullmatch(r"\W*lead\W+([\w ]{1,12})\W*", line[:100], re.IGNORECASE)
            if found and kind_of(found[1]) == "ecg":
                return [found[1].strip()]
    return []


def _opensignals_names(layout: Layout) -> list[str]:
    """OpenSignals describes each device in a line of JSON, which ties sensors to columns."""
    for line in layout.preamble:
        if '"column"' in line:
            try:
                names = []
                for device in json.loads(line[line.find("{") : line.rfind("}") + 1]).values():
                    sensors = dict(zip(device["label"], device["sensor"], strict=True))
                    names += [str(sensors.get(name, f"{name} status")) for name in device["column"]]
                return names
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                continue
    return []
