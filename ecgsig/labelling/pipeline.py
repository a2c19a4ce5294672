"""From a recording to its labelled beats."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Positions
from ecgsig.beats import Beats
from ecgsig.columns import ColumnTable
from ecgsig.labelling.analysis import match_beats
from ecgsig.labelling.arguments import ModelLike, as_model, as_positions, as_record
from ecgsig.labelling.assembly import assembled, rows_of
from ecgsig.labelling.classes import classify
from ecgsig.labelling.heartbeats import screened
from ecgsig.labelling.notices import Notices
from ecgsig.labelling.pace import scaled_pieces
from ecgsig.labelling.pieces import Piece
from ecgsig.labelling.threads import check_threads
from ecgsig.models.model import Model
from ecgsig.record import Record
from ecgsig.rhythm import with_morphology
from ecgsig.spans import Spans
from ecgsig.templates.bank import Bank


def label(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    model: ModelLike = None,
    at: ArrayLike | None = None,
    time_scale: float | None = None,
    threads: int = 1,
) -> Beats:
    """Find and classify every beat.

    Parameters
    ----------
    recording
        A `Record`, or a ``(samples,)`` or ``(samples, leads)`` array in any unit, with NaN for gaps.
        The column names of a data frame choose its leads, as a file's do.
    fs
        The array's sampling rate in hertz.
    model
        A model or its file. The shipped one by default.
    at
        Sample positions to label, in time order, in place of the detected ones.
    time_scale
        How many times as fast as a human heart this one runs. By default the signal decides, and a warning
        gives any scale but 1. The result is in true time all the same.
    threads
        The most threads among which a long record's half hours are shared. The result does not depend on it.

    Returns
    -------
    Beats
        The beats in time order, with templates, spans and warnings. It is empty if the signal has no beats.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> beats = ecgsig.label(record)
    >>> ventricular = beats[beats.labels == "V"]
    >>> again = ecgsig.label(record.read(), fs=360)  # The same, from an array.
    >>> len(again) == len(beats)
    True
    """
    check_threads(threads)
    record, model = as_record(recording, fs), as_model(model)
    given = None if at is None else as_positions(at, record)
    return label_record(screened(record, model, time_scale), model, given, time_scale, threads=threads)[0]


def label_record(
    record: Record,
    model: Model,
    given: Positions | None,
    time_scale: float | None,
    *,
    threads: int = 1,
    bank: Bank | None = None,
    look: Callable[[Piece, ColumnTable], None] | None = None,
) -> tuple[Beats, Bank]:
    """The pipeline. It may start from a ``bank``, and shows ``look`` each piece's judged table of beats."""
    scale, pieces = scaled_pieces(record, model, time_scale, given, threads=threads)
    bank, parts, obscured = bank or Bank(), [], Spans()
    notices = Notices(record, is_scale_found=time_scale is None)
    for piece in pieces:  # Leads, EMD, R peaks and gaps.
        bank, table = match_beats(bank, piece.analysis, model)  # Windows, and DTW against the templates.
        classified = None if table is None else classify(table, model)  # Templates, beats, and the rhythm.
        parts.append(rows_of(piece, table, classified))
        obscured |= piece.spans
        notices.add(piece.analysis)
        if look and table is not None:
            look(piece, table)
        del piece, table  # Or two pieces' samples would be held at once.
    beats = assembled(parts, obscured, bank, record, scale)
    return with_morphology(replace(beats, notices=notices.sentences(beats))), bank


def detect_peaks(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    model: ModelLike = None,
    time_scale: float | None = None,
    threads: int = 1,
) -> Positions:
    """Find the R peaks as `label` does, without the work of classifying them.

    Parameters
    ----------
    recording, fs, model, time_scale, threads
        As for `label`.

    Returns
    -------
    numpy.ndarray
        ``(beats,)`` rising positions, in samples.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> times_s = ecgsig.detect_peaks(record) / record.fs
    """
    check_threads(threads)
    model = as_model(model)
    record = screened(as_record(recording, fs), model, time_scale)
    _, pieces = scaled_pieces(record, model, time_scale, threads=threads)
    return np.concatenate([piece.samples for piece in pieces])
