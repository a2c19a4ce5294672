"""The standard lists of records."""

DS1 = (
    *("101", "106", "108", "109", "112", "114", "115", "116", "118", "119", "122"),
    *("124", "201", "203", "205", "207", "208", "209", "215", "220", "223", "230"),
)
"""The training half of the MIT-BIH Arrhythmia Database, after de Chazal, O'Dwyer and Reilly (2004)."""

DS2 = (
    *("100", "103", "105", "111", "113", "117", "121", "123", "200", "202", "210"),
    *("212", "213", "214", "219", "221", "222", "228", "231", "232", "233", "234"),
)
"""Its test half."""

PACED_TRAINING = ("102", "104")
PACED_TEST = ("107", "217")
PACED = PACED_TRAINING + PACED_TEST
"""The four paced records, which are in neither half."""

MITDB = tuple(sorted(DS1 + DS2 + PACED))

SVDB_EVEN = tuple(
    str(number)
    for first, last in ((800, 812), (820, 828), (840, 894))
    for number in range(first, last + 1, 2)
)
"""The even-numbered records of the MIT-BIH Supraventricular Arrhythmia Database."""

TRAINING = {"mitdb": tuple(sorted(DS1 + PACED_TRAINING)), "svdb": SVDB_EVEN}
"""What the shipped model learns from, by database."""

_NAMED = {"ds1": DS1, "ds2": DS2, "paced": PACED}


def parse_records(text: str) -> tuple[str, ...]:
    """The names in a comma-separated list, each once, with ``ds1``, ``ds2`` and ``paced`` spelt out."""
    items = filter(None, (item.strip() for item in text.split(",")))
    return tuple(dict.fromkeys(name for item in items for name in _NAMED.get(item.lower(), (item,))))
