"""The standard lists of records, and choosing records by name."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ecgsig.errors import InputError

if TYPE_CHECKING:
    from ecgsig.io.search import AnySource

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
"""The records of these two databases that a model may learn from."""

_NAMED = {"ds1": DS1, "ds2": DS2, "paced": PACED, "training": TRAINING["mitdb"] + TRAINING["svdb"]}


def parse_records(text: str) -> tuple[str, ...]:
    """The names in a comma-separated list, each once, with standard lists such as ``ds1`` spelt out."""
    return tuple(dict.fromkeys(_spelt_out(item.strip() for item in text.split(","))))


def select(
    sources: Sequence["AnySource"], records: str | Iterable[str] | None
) -> tuple[list["AnySource"], list[str]]:
    """The sources that `records` names, with or without their folders, and the names that fit none."""
    if records is None:
        return list(sources), []
    wanted = dict.fromkeys(
        parse_records(records) if isinstance(records, str) else _spelt_out(map(str, records))
    )
    if not wanted:
        raise InputError("--records names no record; give names between commas, ds1 or ds2")
    chosen, seen = [], set()
    for source in sources:
        parts = source.name.split("/")
        endings = {"/".join(parts[start:]) for start in range(len(parts))} | {source.path.stem}
        endings.add(f"{source.path.parent.name}/{source.path.stem}")
        if fitting := endings & wanted.keys():
            chosen.append(source)
            seen |= fitting
    return chosen, [name for name in wanted if name not in seen]


def _spelt_out(items: Iterable[str]) -> Iterable[str]:
    return (name for item in items if item for name in _NAMED.get(item.lower(), (item,)))
