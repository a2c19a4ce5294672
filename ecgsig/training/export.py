"""The table of beats that the classifier sees, for other classifiers to use."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ecgsig import io, scoring
from ecgsig.arrays import Floats, Positions
from ecgsig.columns import ColumnTable
from ecgsig.errors import EcgsigError, NoEcgError
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.heartbeats import check_heartbeats, needs_heartbeats, screened
from ecgsig.labelling.pieces import Piece
from ecgsig.labelling.pipeline import label_record
from ecgsig.models.earlier.released import RELEASED
from ecgsig.models.model import Model
from ecgsig.paths import PathLike, Paths
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.training.recordings import LOG, Names, Notify, Recording, check_output, each_recording, warn

if TYPE_CHECKING:
    import pandas as pd


def beat_table(
    paths: Paths,
    *,
    records: Names = None,
    model: ModelLike = None,
    at: str | None = None,
    annotator: str | None = None,
    lead: str | None = None,
    fs: float | None = None,
    time_scale: float | None = None,
    notify: Notify = LOG.warning,
) -> "pd.DataFrame":
    """Measure the features of every beat, as ``ecgsig features`` does.

    Parameters
    ----------
    paths, records, lead, fs, time_scale
        As for `label_folder`. The features are those of the recording played at a human pace.
    model
        The model, or its file, whose features to measure. The shipped one by default.
    at
        An annotator, whose beats are measured in place of detected ones.
    annotator
        The annotator of the reference classes. By default ``at``, or else ``atr``.
    notify
        Called with each record's warnings, which are those of `label`.

    Returns
    -------
    pandas.DataFrame
        A row for each beat: ``record``, ``sample``, ``time_s``, ``reference`` (missing if there is none),
        ``template_source`` (whether the model learnt from this record), and then the features, as the beat's
        cleanest lead shows them.

    Examples
    --------
    >>> import ecgsig
    >>> list(ecgsig.beat_table(ecgsig.SAMPLE))[:5]
    ['record', 'sample', 'time_s', 'reference', 'template_source']
    """
    import pandas as pd

    loaded, frames = as_model(model), list["pd.DataFrame"]()
    for recording in each_recording(paths, records, lead=lead, fs=fs):
        _tabulate(recording, loaded, frames.append, at, annotator, lead, time_scale, notify)
    return pd.concat(frames, ignore_index=True)


def write_beat_table(
    paths: Paths,
    out: PathLike,
    *,
    records: Names = None,
    model: ModelLike = None,
    at: str | None = None,
    annotator: str | None = None,
    lead: str | None = None,
    fs: float | None = None,
    time_scale: float | None = None,
    progress: Callable[[float, int], None] | None = None,
    notify: Notify = LOG.warning,
) -> tuple[int, list[EcgsigError]]:
    """Write `beat_table` as CSV, a piece at a time. Returns its rows, and why any records are left out."""
    check_output(out, paths)
    failures: list[EcgsigError] = []
    loaded, recordings = (
        as_model(model),
        each_recording(paths, records, lead=lead, fs=fs, failed=failures.append, progress=progress),
    )
    counts: list[int] = []
    with io.keeping_edits(out, notify) as partial, partial.open("wb") as file:

        def write(frame: "pd.DataFrame") -> None:
            frame = frame.assign(record=frame["record"].map(io.as_text_cell)).round({"time_s": 4})
            frame.to_csv(file, header=not file.tell(), index=False, lineterminator="\n")
            counts.append(len(frame))

        for recording in recordings:
            whole_until, whole = file.tell(), len(counts)
            try:
                _tabulate(recording, loaded, write, at, annotator, lead, time_scale, notify)
            except EcgsigError as error:
                failures.append(error)
                file.truncate(file.seek(whole_until))
                del counts[whole:]
        if not file.tell():
            raise failures[-1]
    return sum(counts), failures


def _columns(model: Model) -> tuple[str, ...]:
    """Those that the model reads. Today's default recipe gives the released ones too, and first."""
    own = model.stages["beats"].columns
    if model.settings.earlier or not model.settings.context:
        return own
    return tuple(dict.fromkeys((*model.templates.match_columns, *RELEASED, *own)))


def _tabulate(
    recording: Recording,
    model: Model,
    keep: Callable[["pd.DataFrame"], None],
    at: str | None,
    annotator: str | None,
    lead: str | None,
    time_scale: float | None,
    notify: Notify,
) -> None:
    """Give ``keep`` the rows of one recording, a piece at a time. The last frame is empty."""
    import pandas as pd

    columns, record = _columns(model), screened(recording.record, model, time_scale)
    given = None if at is None else io.beats_within(record, recording.path, at).samples
    annotations = recording.reference(annotator or at or "atr")
    reference = annotations and io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
    trained_on = io.fingerprint(recording.record) in model.seen_records.values()

    def frame(samples: Positions, values: Floats, paced_fs: float) -> "pd.DataFrame":
        classes = np.full(len(samples), None)
        if reference:
            pairs = scoring.match(reference.samples, samples, window=round(WINDOW_S * paced_fs))
            classes[pairs.test] = reference.labels[pairs.reference]
        where = {"record": io.escaped(recording.name), "sample": samples, "time_s": samples / record.fs}
        about = {**where, "reference": classes, "template_source": trained_on}
        return pd.DataFrame(about | dict(zip(columns, values, strict=True)))

    def look(piece: Piece, table: ColumnTable) -> None:
        cleanest = table["weight"].argmax(axis=0) * len(table) + np.arange(len(table))
        values = table.matrix(columns, per_lead=True)[:, cleanest[piece.own]]
        keep(frame(piece.samples, values, piece.analysis.all_leads.fs))

    try:
        if needs_heartbeats(record, lead):  # No row may be kept before that is known.
            check_heartbeats(recording.path, record, label_record(record, model, given, time_scale)[0], lead)
        warn(recording.name, label_record(record, model, given, time_scale, look=look)[0].warnings, notify)
    except NoEcgError as error:
        notify(f"skipped: {error}")
    keep(frame(np.empty(0, np.int64), np.empty((len(columns), 0), np.float32), record.fs))
