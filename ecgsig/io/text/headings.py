"""The names and units that the lines above a table give its columns."""

import json
import re
from contextlib import suppress

from ecgsig.delimited import PADDING, SPACES, decimal_mark, kind_of_cell, numbers, split
from ecgsig.errors import ReadError
from ecgsig.io.kinds import kind_of
from ecgsig.io.text.layout import CHANNEL_COUNT, Layout
from ecgsig.io.text.statements import TIME_UNIT, seconds_in

HEADER_LINES = 6  # How far above the data the names may be, not counting empty lines.

_VOLTS = "[munµμ]v|(?:milli|micro)?volts?"
_UNIT = re.compile(
    rf"{TIME_UNIT}|{_VOLTS}|v|adu|adc|lsb|counts?|a\.?u\.?|nu|-|%|#|g|hz|bpm|mmhg|ohms?|samples?|"
    r"no_units|[hms:.]+:[hms:.f]+( .*)?|[\d.]+ ?sec",
    re.IGNORECASE,
)
_TRAILING_UNIT = re.compile(rf"(.*?)(?:[_ /]+in)?[_ /-]+({TIME_UNIT}|{_VOLTS})", re.IGNORECASE)
TIME_NAME = re.compile(
    r"time|stamp|elapsed|clock|epoch|zeit|temps|tiempo|tempo|tijd|czas|時[間刻]|时间|^(t|ts|tid)$", re.I
)
COUNTER_NAME = re.compile(
    r"(?=.)(samples?|frames?|rows?|packets?|record)?\W*_?"
    r"(#|n|nr|no|num|number|idx|index|id|counter|n?seq\w*|interval)?\.?|unnamed: 0",
    re.IGNORECASE,
)
# The first cell of a line such as "Name,A. Patient", which is as wide as a table of two columns.
_FIELD_NAME = re.compile(
    r"(patient|subject|first|last)?[ _]?(name|id)?|date of birth|birth.*|dob|sex|gender|device|units?|lead|"
    r"notes?|comments?|operator|.*[:=].*",
    re.IGNORECASE,
)
# The keys of lines that list a name or a unit for each channel, and of those that name one channel.
_NAMES_KEY = r"(?:channel|signal|lead)[ _]?(?:title|name|label)?s?|labels|ableitung|リード|誘導|导联|導[程聯]"
_UNITS_KEY = r"unit(?:s|[ _]?names?)?|einheit|単位|[单單]位"
_ONE_CHANNEL = re.compile(r"\W*ch(?:annel)? ?(\d{1,3})\s*[:=]\s*([^,;\t]{1,40})[\s,;]*", re.IGNORECASE)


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


def headings(layout: Layout) -> list[tuple[str, str]]:
    """A name and a unit for each column, empty where the file gives none."""
    rows = [row for line in layout.preamble if any(row := _cells(line, layout)) and not row[0].endswith("=")]
    rows = rows[-HEADER_LINES:]
    is_whole = layout.separator == "," and all(
        re.fullmatch(r"-*\d*", c) for row in layout.rows[:1] for c in row
    )
    if rows and is_whole and 2 <= len(rows[-1]) == familiar_cells(rows[-1]) < _needed(layout):
        raise ReadError(
            f"{layout.path} has more cells in a row than names in its header, as if commas were both "
            "separator and decimal mark; save it with semicolons or decimal points"
        )
    units = next((row for row in reversed(rows) if _is_units(row, layout)), [])
    above = [row for row in reversed(rows) if row is not units]
    # Lines further up may be about anything, so they must be seen to name several columns.
    named = [
        row
        for i, row in enumerate(above)
        if (i == 0 or familiar_cells(row) > 1) and _could_be_names(row, layout)
    ]
    names = _aligned(_opensignals_names(layout) or max(named, key=familiar_cells, default=[]), layout)
    listed_names, listed_units = _listed(layout, _NAMES_KEY, 0), _listed(layout, _UNITS_KEY, 1)
    channels = {int(found[1]): found[2] for found in map(_ONE_CHANNEL.fullmatch, layout.preamble) if found}
    result = []
    for position, (heading, below) in enumerate(zip(names, _aligned(units, layout), strict=True)):
        name, unit = split_unit(heading)
        number = re.fullmatch(r"ch(?:annel)? ?(\d+)", name, re.IGNORECASE)
        stated = listed_names.get(position) or (number and channels.get(int(number[1])))
        if stated and kind_of(name) in ("unnamed", "unknown"):
            name, unit = split_unit(stated)[0], split_unit(stated)[1] or unit
        result.append((name, unit or (below or listed_units.get(position, "")).strip("()[]-*")))
    return result


def _listed(layout: Layout, key: str, biopac_line: int) -> dict[int, str]:
    """Names or units by column, from a line such as ``ChannelTitle= Belt ECG``, or from BIOPAC's list."""
    import pandas as pd

    firsts = [row[layout.numeric[0]] for row in layout.rows[:100]]
    times = numbers(pd.Series(firsts), decimal_mark(firsts) or ".").dropna()
    has_times = times.is_monotonic_increasing and times.nunique() > 1
    remarks = [n for n, kind in enumerate(layout.kinds) if kind == "text" and n > layout.numeric[-1]]
    for number, line in enumerate(layout.preamble):
        if count := CHANNEL_COUNT.fullmatch(line):  # Two lines follow for each: its name, and its unit.
            cells = layout.preamble[number + 1 + biopac_line :: 2][: int(count[1])]
        elif found := re.fullmatch(rf"\W*(?:{key})[\"' ]*[:=,;\t]+(.+)", line[:5000], re.IGNORECASE):
            cells = split(found[1].strip(" \t,;"), next((each for each in "\t;" if each in found[1]), ","))
        else:
            continue
        cells = [cell.strip(PADDING + ",;")[:40] for cell in cells]
        is_known = any(kind_of(cell) != "unknown" or _UNIT.fullmatch(cell) for cell in cells if cell)
        is_known |= bool(count) or (len(cells) > 1 and "=" in line)  # Not a header, nor a line of prose.
        for named in (layout.numeric + remarks, layout.numeric):
            if is_known and len(named) - len(cells) in (0, int(has_times)):
                return dict(zip(named[len(named) - len(cells) :], cells, strict=True))
    return {}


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
    last, firsts = layout.numeric[-1], [row[0] for row in layout.rows[:20]]
    has_extra = layout.kinds[0] == "date" or firsts == [str(number + 1) for number in range(len(firsts))]
    return last + 1 - (has_extra and last > 1)


def _aligned(cells: list[str], layout: Layout) -> list[str]:
    return layout.padded(["", *cells] if 0 < len(cells) <= layout.numeric[-1] else cells)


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
        return is_short and not re.search(r"[:=,;\uff1a]", name)
    if any(kind_of_cell(cell) in ("number", "clock", "date") for cell in row):
        return len(row) > 2 and bool(TIME_NAME.search(row[0]))
    if row[0] and _FIELD_NAME.fullmatch(row[0]) and not _names_axis(row[0]):
        return familiar_cells(row[1:]) > (0 if layout.kinds[0] == "text" else 1)
    return familiar_cells(row) > 0 or len(row) <= sum(kind != "missing" for kind in layout.kinds)


def familiar_cells(row: list[str]) -> int:
    parts = [split_unit(cell) for cell in row if cell]
    return sum(bool(unit) or _names_axis(name) or kind_of(name) != "unknown" for name, unit in parts)


def _names_axis(name: str) -> bool:
    return bool(TIME_NAME.search(name) or COUNTER_NAME.fullmatch(name))


def _opensignals_names(layout: Layout) -> list[str]:
    """OpenSignals describes each device in a line of JSON, which ties sensors to columns."""
    for line in layout.preamble:
        if '"column"' in line:
            with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
                names = []
                for device in json.loads(line[line.find("{") : line.rfind("}") + 1]).values():
                    sensors = dict(zip(device["label"], device["sensor"], strict=True))
                    names += [str(sensors.get(name, f"{name} status")) for name in device["column"]]
                return names
    return []
