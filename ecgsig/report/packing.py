"""Arrays as text that a page can unpack."""

import base64
import gzip

import numpy as np
from numpy.typing import ArrayLike


def pack(values: ArrayLike, dtype: str) -> str:
    raw = np.asarray(values).astype(dtype).tobytes()
    return base64.b64encode(gzip.compress(raw, compresslevel=4, mtime=0)).decode("ascii")


def pack_steps(values: ArrayLike, dtype: str = "<f8") -> str:
    """Steps compress better than values. Whole ones wrap around, and so does the page's running sum."""
    return pack(np.diff(values, prepend=0), dtype)
