"""The table of beats that the classifier sees, for other classifiers to use."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ecgsig import io, scoring
from ecgsig.arrays import Floats, Positions
from ecgsig.errors import EcgsigError, NoEcgError
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.heartbeats import check_heartbeats, screened
from ecgsig.labelling.pieces import detect
from ecgsig.labelling.pipeline import label
from ecgsig.labelling.time_scale import at_human_pace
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
    time_scale: float = 1.0,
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

    loaded, recordings = as_model(model), each_recording(paths, records, lead=lead, fs=fs)
    return pd.concat(
        (frame for x in recordings for frame in _frames(x, loaded, at, annotator, lead, time_scale, notify)),
        ignore_index=True,
    )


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
    time_scale: float = 1.0,
    progress: Callable[[float, int], None] | None = None,
    notify: Notify = LOG.warning,
) -> tuple[int, list[EcgsigError]]:
    """Write `beat_table` as CSV, a block at a time. Returns its rows, and why any records are left out."""
    check_output(out, paths)
    failures: list[EcgsigError] = []
    loaded, recordings = (
        as_model(model),
        each_recording(paths, records, lead=lead, fs=fs, failed=failures.append, progress=progress),
    )
    rows = 0
    with io.keeping_edits(out, notify) as partial, partial.open("wb") as file:
        for recording in recordings:
            whole_until, whole_rows = file.tell(), rows
            try:
                for frame in _frames(recording, loaded, at, annotator, lead, time_scale, notify):
                    frame["record"] = io.as_text_cell(recording.name)
                    frame.round({"time_s": 4}).to_csv(
                        file, header=not file.tell(), index=False, lineterminator="\n"
                    )
                    rows += len(frame)
            except EcgsigError as error:
                failures.append(error)
                file.truncate(file.seek(whole_until))
                rows = whole_rows
        if not file.tell():
            raise failures[-1]
    return rows, failures


def _frames(
    recording: Recording,
    model: Model,
    at: str | None,
    annotator: str | None,
    lead: str | None,
    time_scale: float,
    notify: Notify,
) -> Iterator["pd.DataFrame"]:
    """The rows of one recording, a block at a time."""
    import pandas as pd

    columns, record = model.stages["beats"].columns, screened(recording.record, model, time_scale)
    paced = at_human_pace(record, time_scale)
    given = None if at is None else io.beats_within(record, recording.path, at).samples
    beats = label(record, model=model, at=given, time_scale=time_scale)
    try:
        check_heartbeats(recording.path, record, beats, lead)
        warn(recording.name, beats.warnings, notify)
    except NoEcgError as error:
        notify(f"skipped: {error}")
        given = np.empty(0, np.int64)
    annotations = recording.reference(annotator or at or "atr")
    reference = annotations and io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
    trained_on = io.fingerprint(recording.record) in model.seen_records.values()

    def frame(samples: Positions, values: Floats) -> "pd.DataFrame":
        classes = np.full(len(samples), None)
        if reference:
            pairs = scoring.match(reference.samples, samples, window=round(WINDOW_S * paced.fs))
            classes[pairs.test] = reference.labels[pairs.reference]
        where = {"record": io.escaped(recording.name), "sample": samples, "time_s": samples / record.fs}
        about = {**where, "reference": classes, "template_source": trained_on}
        return pd.DataFrame(about | dict(zip(columns, values, strict=True)))

    empty = True
    for block, own in detect(paced, model, columns, given).table.blocks():
        samples, empty = block["position"][own], False
        cleanest = block["weight"].argmax(axis=0) * len(block) + np.arange(len(block))
        yield frame(samples, block.matrix(columns, per_lead=True)[:, cleanest[own]])
    if empty:
        yield frame(np.empty(0, np.int64), np.empty((len(columns), 0), np.float32))
