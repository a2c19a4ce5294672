"""What the cells of a column mean: numbers in either style, words, or nothing."""

import re

import numpy as np
import pandas as pd

_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
MISSING = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *_SPREADSHEET_ERRORS]
"""Missing in any column, the target included."""
NO_NUMBER = r"(?i)|\?|[-+]?(?:nan|inf|infinity)|#?n/?a|<na>|null|none|missing|[-.\u2013\u2014]+"
"""Missing among numbers. In a column of words, 'none' or '-' may be a value."""

_SPACERS = " '\u00a0\u202f\u2019"


def _number_pattern(decimal: str, grouping: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}{_SPACERS}][0-9]{{3}})+)"
    return f"[-+\u2212]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
"""By decimal mark. The other mark may group thousands."""


def is_text(cell: str) -> bool:
    return (
        not any(re.fullmatch(pattern, cell.strip()) for pattern in (NO_NUMBER, *NUMBER.values()))
        and cell not in MISSING
    )


def words(column: pd.Series) -> pd.Series:
    """The known cells of a column as trimmed text. A float that is whole loses its decimals."""
    column = column.dropna()
    if pd.api.types.is_float_dtype(column):
        return column.map(lambda value: f"{value:.15g}").astype(object)
    text = column.astype(str).astype(object).str.normalize("NFKC").str.strip()
    return text[~text.isin(MISSING)]


def matching(text: pd.Series, pattern: str) -> pd.Series:
    return text.str.fullmatch(pattern).astype(bool)


def without_unit(text: pd.Series) -> pd.Series:
    """``412 ms`` as ``412``, for the commonest unit in a column. Other units stay, and so are not numbers."""
    units = text.str.extract(r"^[-+\u2212]?[\d.,]*\d(%| [^\d\s]+|[^\W\d]{2,})$")[0].dropna()
    return text.str.removesuffix(units.mode()[0]) if len(units) > len(text) / 2 else text


def numbers(text: pd.Series, decimal: str) -> pd.Series:
    """The value of each cell that is a number with this decimal mark, and NaN for the others."""
    dropped = dict.fromkeys(_SPACERS + ("," if decimal == "." else "."))
    changes = str.maketrans({**dropped, decimal: ".", "\u2212": "-"})
    valid = text[matching(text, NUMBER[decimal])]
    return pd.Series(np.array([float(cell.translate(changes)) for cell in valid]), valid.index).reindex(
        text.index
    )
