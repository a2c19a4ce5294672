"""Templates that a user supplies."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.errors import InputError, ReadError
from ecgsig.features.class_templates import MOST_PER_CLASS, TEMPLATE_CLASSES, Templates, scaled
from ecgsig.paths import PathLike, as_path
from ecgsig.templates.windows import cut

OwnTemplates = Mapping[str, ArrayLike] | PathLike

_SHORTEST = 8


def own_templates(given: OwnTemplates, length: int) -> Templates:
    """Beats of any length and unit, resampled to ``length`` and scaled to 0..1."""
    source, beats = ("templates", given) if isinstance(given, Mapping) else (given, _read(as_path(given)))
    if sorted(label.upper() for label in beats) != list(TEMPLATE_CLASSES):
        raise InputError(f"{source} must hold two arrays, named N and V, not {sorted(beats)}")
    shapes, labels = [], []
    for label in sorted(beats, key=str.upper):
        try:
            rows = np.atleast_2d(np.asarray(beats[label], np.float64))
        except (TypeError, ValueError):
            raise InputError(f"{source}: {label} must be numbers, in rows of one length") from None
        if rows.ndim != 2 or not 0 < len(rows) <= MOST_PER_CLASS or rows.shape[1] < _SHORTEST:
            raise InputError(
                f"{source}: {label} has shape {rows.shape}; "
                f"give 1 to {MOST_PER_CLASS} rows of at least {_SHORTEST} samples"
            )
        if not np.isfinite(rows).all() or not np.ptp(rows, axis=1).all():
            raise InputError(f"{source}: a beat in {label} is flat or has a missing sample")
        shapes.append(
            scaled(cut(scaled(rows), np.zeros(1), length, (rows.shape[1] - 1) / (length - 1))[..., 0])
        )
        labels += [label.upper()] * len(rows)
    return Templates(np.concatenate(shapes), np.array(labels))


def _read(path: Path) -> dict[str, ArrayLike]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return dict(archive)
    except (OSError, ValueError, BadZipFile) as error:
        raise ReadError(f"{path} cannot be read as templates saved by numpy.savez: {error}") from None
