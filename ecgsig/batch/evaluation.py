"""Score a folder of annotation files against a folder of reference ones."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ecgsig import io
from ecgsig.batch.files import ANNOTATOR, annotation_files
from ecgsig.batch.manifest import Manifest
from ecgsig.batch.naming import ResultsBySamples, origin, signal_of
from ecgsig.batch.result import Result
from ecgsig.batch.resuming import has_bytes_of
from ecgsig.checked import checked
from ecgsig.errors import InputError, NoEcgError, ReadError
from ecgsig.io.annotation_beats import timing
from ecgsig.io.wfdb.files import EXCERPT, whole_record
from ecgsig.paths import PathLike, as_path
from ecgsig.scoring import Evaluation, RecordScores, score_record
from ecgsig.scoring.classes import Classes
from ecgsig.scoring.comparison import LEARNING_S
from ecgsig.scoring.splits import select

NAMES_SHOWN = 8  # In a message about many records.


@checked
def evaluate(
    reference_dir: PathLike,
    test_dir: PathLike,
    *,
    annotator: str = ANNOTATOR,
    reference: str = "atr",
    records: str | Iterable[str] | None = None,
    from_start: bool = False,
    marked_span: bool = False,
    classes: Classes = "ec57",
    progress: Callable[[float, int], None] = lambda done, total: None,
) -> Evaluation:
    """Score a folder of labels against the reference by EC57, as ``ecgsig evaluate`` does.

    A test file that is damaged or made from another recording is an error, and so is a record too short to
    score. So is a missing test file, unless the manifest shows that the record was never asked for.

    Parameters
    ----------
    reference_dir, test_dir
        The folders of the reference and of the test annotation files.
    annotator, reference
        The extensions of the test and of the reference files.
    records
        Only these names, or a set such as ``"ds2"``. By default, all that have a reference file.
    from_start
        Whether to score the first five minutes too.
    marked_span
        Whether to score only from the reference's first annotation to its last.
    classes
        ``"ec57"``, or ``"literature"`` to count the escape beats ``e`` and ``j`` as N.
    progress
        Called with the records done and their total.

    Returns
    -------
    Evaluation
        The scores. Read its ``notices`` before quoting one.

    Examples
    --------
    Here the test has missed one of two beats.

    >>> from pathlib import Path
    >>> import ecgsig
    >>> beats = ecgsig.Beats([360, 720], ["N", "V"], [1, 1], fs=360, length=1080)
    >>> ecgsig.io.write_annotations("a.atr", beats)
    >>> ecgsig.io.write_annotations("a.mine", beats[:1])
    >>> size = Path("a.hea").write_text("a 0 360 1080")  # The record's header: its rate and length.
    >>> evaluation = ecgsig.evaluate(".", ".", annotator="mine", from_start=True)
    >>> evaluation.gross.score("QRS").se
    0.5
    """
    reference_dir, test_dir, from_start = as_path(reference_dir), as_path(test_dir), from_start or marked_span
    sources, notices = _annotated(reference_dir, reference, records)
    results, models, asked = _provenance(test_dir) if annotator == ANNOTATOR else ({}, {}, None)
    tests = _test_names(sources, test_dir, annotator, results)
    lacking = [source for source in sources if source.name not in tests]
    if records is None and tests and asked is not None:
        # A record has a shorter name in the outputs if it was labelled alone, or from a sub-folder.
        stems = {name.rpartition("/")[2] for name in asked - set(tests.values())}
        if unasked := {x.name: None for x in lacking if x.name.rpartition("/")[2] not in stems}:
            notices.append(
                f"Only {len(tests)} of the {len(sources)} records are scored. Not scored, as they were never "
                f"asked for: {_some(unasked)}."
            )
            lacking = [source for source in lacking if source.name not in unasked]
    if missing := [x.name for x in lacking if records is not None or not tests or _holds_ecg(x.path)]:
        raise ReadError(
            f"{test_dir} has no .{annotator} file for {_some(missing)}; "
            "label them, or choose the records to score with --records"
        )
    if lacking:
        notices.append(f"Not scored, as they hold no ECG to label: {_some(x.name for x in lacking)}.")
    made = {name: results[test] for name, test in tests.items() if test in results}

    scores: dict[str, RecordScores] = {}
    for source in (source for source in sources if source.name in tests):
        progress(len(scores), len(tests))
        files = (source.path, reference), (test_dir / tests[source.name], annotator)
        fs, length = timing(source.path)
        marks = [io.read_annotations(*file, fs=fs) for file in files]
        length = length or 1 + max(int(each.samples.max(initial=0)) for each in marks)
        if not from_start and length / fs <= LEARNING_S:
            raise InputError(
                f"{source.path} ends after {length / fs:g} s, and EC57 scores from 5:00; pass --from-start"
            )
        result = made.get(source.name)
        score = score_record(
            *marks,
            length=length,
            from_start=from_start,
            marked_span=marked_span,
            classes=classes,
            time_scale=result.time_scale if result else 1.0,
        )
        scores[source.name] = replace(score, in_training=_in_training(source.path, result, models))
    if annotator == ANNOTATOR:
        notices += _caveats(scores, made, test_dir)
    return Evaluation(scores, from_start, classes, tuple(notices), marked_span)


def _annotated(
    folder: Path, extension: str, records: str | Iterable[str] | None
) -> tuple[list[io.Source], list[str]]:
    """The records to score, and a notice about those that have no reference."""
    if not folder.is_dir():
        raise ReadError(f"{folder} is not a folder; give the one that holds the reference annotations")
    sources, absent = select(io.find(folder), records)
    if absent:
        raise ReadError(f"{folder} has no record {_some(absent)}; check --records")
    bare = {s.name: None for s in sources if not any(map(Path.is_file, annotation_files(s.path, extension)))}
    if len(bare) == len(sources) or (bare and records is not None):
        raise ReadError(
            f"{folder} has no .{extension} file for {_some(bare) or 'any record'}; "
            "give the reference's folder first, and name the reference annotator with --reference"
        )
    notices = [f"Not scored, for lack of a reference .{extension} file: {_some(bare)}."] if bare else []
    return [source for source in sources if source.name not in bare], notices


def _test_names(
    sources: list[io.Source], folder: Path, extension: str, results: dict[str, Result]
) -> dict[str, str]:
    """The name of each record's test file, if it has one: its own, unless the manifest knows better."""
    labelled = {
        name: replace(result, record=name) for name, result in results.items() if result.status == "ok"
    }
    by_samples, names = ResultsBySamples(labelled.values()), {}
    for source in sources:
        name, own = source.name, labelled.get(source.name)
        is_foreign = own is not None and not has_bytes_of(source, own) and _is_of_another(source.path, own)
        if is_foreign or not (folder / f"{name}.{extension}").is_file():
            if found := by_samples.find(source.path):
                name = found.record
            elif is_foreign:
                raise ReadError(
                    f"{folder / name}.{extension} was made from another recording than {source.path}; label "
                    "that one, or copy the file away from its manifest to score it all the same"
                )
        if (folder / f"{name}.{extension}").is_file():
            names[source.name] = name
    return names


def _is_of_another(path: Path, result: Result) -> bool:
    """False where that cannot be told, as for a header without its signal files."""
    signal = signal_of(path, lead=result.options.get("lead"), fs=result.options.get("fs"))
    if signal is None and result.origin not in ("", origin(path)):  # It may lack the lead that was labelled.
        signal = signal_of(path, lead=None, fs=None)
    return signal not in (None, result.signal)


def _holds_ecg(path: Path) -> bool:
    try:
        io.read(path)
    except ReadError as error:
        return not isinstance(error, NoEcgError)
    return True


def _provenance(test_dir: Path) -> tuple[dict[str, Result], dict[str, dict[str, str]], set[str] | None]:
    """The results, models and requested records of the nearest manifest, which may lie above `test_dir`."""
    test_dir = test_dir.resolve()
    for output in (test_dir, *test_dir.parents):
        with suppress(ReadError, OSError):  # The notices then say that training records cannot be told.
            if (manifest := Manifest(output)).results:
                prefix = "".join(f"{part}/" for part in test_dir.relative_to(output).parts)
                names = (*manifest.results, *(manifest.waiting or ()))
                inside = {name.removeprefix(prefix): name for name in names if name.startswith(prefix)}
                results = {
                    x: manifest.results[name] for x, name in inside.items() if name in manifest.results
                }
                is_known = manifest.waiting is not None and not manifest.damaged_lines
                return results, manifest.models, set(inside) if is_known else None
    return {}, {}, None


def _in_training(path: Path, made: Result | None, models: dict[str, dict[str, str]]) -> bool | None:
    """By samples, not by name. Training reads the default leads, so after ``--lead`` those are hashed too."""
    if made is None or made.model not in models:
        return None
    learnt = models[made.model].values()
    if made.signal not in learnt and (whole := whole_record(path)):
        # An excerpt counts as its record. Where that is not at hand, only the name can tell.
        if signal := signal_of(whole, lead=None, fs=None):
            return signal in learnt
        return f"{path.absolute().parent.name.removeprefix(EXCERPT)}/{whole.stem}" in models[made.model]
    if made.signal in learnt or "lead" not in made.options:
        return made.signal in learnt
    signal = signal_of(path, lead=None, fs=None)
    return None if signal is None else signal in learnt


def _caveats(scores: dict[str, RecordScores], made: dict[str, Result], test_dir: Path) -> list[str]:
    """What makes figures look better than the model would do alone on new patients."""
    caveats = {
        "The model was trained on {count} of these records, so the figures overstate how it does on new "
        "patients: {names}.": [name for name, score in scores.items() if score.in_training],
        "No manifest in {folder} covers {count} of these records, so the model may have been trained on "
        "them: {names}.": [name for name, score in scores.items() if score.in_training is None],
        "The beat positions were given with --at, not detected, in {count} of these records: {names}.": [
            name for name, result in made.items() if "at" in result.options
        ],
        "Corrections were applied to {count} of these records: {names}.": [
            name for name, result in made.items() if "corrections" in result.options
        ],
    }
    return [
        text.format(count=len(names), names=_some(names), folder=test_dir)
        for text, names in caveats.items()
        if names
    ]


def _some(names: Iterable[str]) -> str:
    names = list(names)
    rest = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")
