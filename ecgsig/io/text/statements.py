"""The sampling rate and the start time that lines of prose state."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np

from ecgsig.delimited import CLOCK
from ecgsig.record import MIN_FS

MAINS_HZ = {50.0, 60.0}

_TIME_UNITS = {
    1.0: "s|secs?|seconds?|sek|sekunden?|secondes?|segundos?|秒",
    1e-3: "ms|msecs?|millis|millisec\\w*|millisekunden?|毫秒|ミリ秒",
    1e-6: "[uµμ]s|usecs?|micros|microsec\\w*",
    1e-9: "ns|nsecs?|nanos|nanosec\\w*",
    60.0: "min|mins|minutes?|minuten",
    3600.0: "h|hrs|hours?",
}
TIME_UNIT = "|".join(_TIME_UNITS.values())

_SAMPLING = "サンプル|サンプリング|標本化|[采採取抽][样樣]|샘플링? ?"
RATE_NAME = (
    r"sampl\w{0,3}[ _-]?(?:rate|freq\w{0,6})|\bfs|\bsfreq|\bs_?rate|abtast(?:rate|frequenz)|messrate|"
    r"fr.quence d..chantillonnage|fre[cq]u.n[cz]i?a d[ei] (?:muestreo|campionamento|amostragem)|"
    rf"(?:{_SAMPLING})・?(?:レート|周波数|[频頻速]?率|속도|주파수)|"
    r"частота дискретизации|^\W*(?:rate|frequency)"
)
_VALUE = r"(?P<value>-?\d+(?:[.,]\d+|[ '\u00a0\u202f]\d{3}\b)?(?:e[-+]?\d+)?)"
_HERTZ = r"k?hz|k?hertz|sps|samples ?(?:/|per) ?s\w{0,5}|ヘルツ|赫[兹茲]"
_RATE, _INTERVAL, _PER = (
    rf"(?:{RATE_NAME}|sampled at|sampling)(?:[\W_]|in\b)*?(?P<before>{_HERTZ})?\W*?"
    rf"{_VALUE}\W*(?P<unit>{_HERTZ})?",
    rf"(?:(?:sampl\w{{0,3}}[ _-]?|abtast|{_SAMPLING})(?:intervall?|period|[間间]隔|周期)|"
    rf"^\W*(?:interval|dt|delta[ _]?[tx]))(?:[\W_]|in\b)*?"
    rf"(?P<before>{TIME_UNIT})?\W*?{_VALUE}\W*(?P<unit>(?:{TIME_UNIT})\b)?",
    rf"(?<![\d.,]){_VALUE} ?(?P<before>)(?P<unit>sps\b|samples ?(?:/|per) ?s|(?:{TIME_UNIT})(?=/sample))",
)
_OF_A_FILTER = re.compile(r"mains|notch|power|\bline\b|filter|cut.?off|\bhum\b|netz", re.I)
_START = re.compile(r"\W*(start|record(ed|ing)|acqui|(excel)?date|aufzeichnung|記録|[记記][录錄])", re.I)
_NOT_THE_START = re.compile(r"birth|\bend|stop|duration|length|export|print", re.I)


def seconds_in(unit: str) -> float | None:
    """The length of a unit of time, or None for any other unit."""
    return next((size for size, names in _TIME_UNITS.items() if re.fullmatch(names, unit, re.I)), None)


def stated_rates(lines: Iterable[str], separator: str) -> set[float]:
    """Each sampling rate that the lines state, in hertz."""
    rates = set()
    for line in (re.sub(r"[\W_]{20,}|\d{30,}", " ", normalize("NFC", line)) for line in lines):
        for pattern in (_RATE, _INTERVAL, _PER):
            for found in re.finditer(pattern, line, re.IGNORECASE):
                unit, text = (found["unit"] or found["before"] or "").lower(), found["value"]
                if separator == "," and not found["unit"]:
                    text = text.partition(",")[0]  # The rest is the next cell.
                value = float(re.sub(r"[^\de.+-]", "", text.lower().replace(",", ".")))
                is_vague = re.match(r"\W*(rate|frequency|sampling\W*\d)", found[0], re.I)
                is_other = is_vague and (not unit or value in MAINS_HZ or _OF_A_FILTER.search(line))
                if size := seconds_in(unit):
                    rates.add(_rate_of(value * size, digits=len(re.sub(r"e.*|\D", "", text).lstrip("0"))))
                elif pattern != _INTERVAL and not is_other:
                    is_grouped = value < MIN_FS and re.fullmatch(r"\d+[.,]\d{3}", text)
                    rates.add(value * 1000 if unit.startswith("k") or is_grouped else value)
    return {round(rate, 6) for rate in rates}


def _rate_of(interval_s: float, *, digits: int) -> float:
    """2.778 ms is how 360 Hz is written. An interval of few digits, such as 3 ms, is exact."""
    rate = 1 / interval_s if interval_s else 0.0
    is_rounded = (
        digits > 3 and f"{interval_s:.{digits - 1}e}" == f"{1 / max(1, np.rint(rate)):.{digits - 1}e}"
    )
    return float(np.rint(rate)) if is_rounded else rate


def stated_starts(lines: Iterable[str]) -> list[str]:
    """The timestamp in each line that says when a recording, or a block of it, starts."""
    about = (line[:200] for line in lines if _START.match(line) and not _NOT_THE_START.search(line))
    stamps = ((found, "start" in line.lower()) for line in about if (found := CLOCK.search(line)))
    return [found[0].strip() for found, is_named in stamps if found["h"] and (found["day"] or is_named)]
