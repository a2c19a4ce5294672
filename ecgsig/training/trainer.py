"""Training a whole model, stage by stage."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig import io
from ecgsig.errors import InputError
from ecgsig.features.class_templates import NEAREST, Templates
from ecgsig.models.model import Model, borrowing
from ecgsig.models.model_file import load_model
from ecgsig.models.settings import RECIPES, TREES_ALONE, Settings
from ecgsig.models.stages import CLASS_TASKS, SAFETY_STAGES, STAGE_KINDS
from ecgsig.paths import PathLike, Paths, as_path, as_paths
from ecgsig.training.augment.episodes import Episodes, episodes_of
from ecgsig.training.augment.noise import Recorded, read_noise
from ecgsig.training.cache import Cache, Entry
from ecgsig.training.calibration import calibrate
from ecgsig.training.class_templates import fit_templates
from ecgsig.training.decoders import fit_decoder
from ecgsig.training.fitting import EVERYTHING, Tables, cross_fit, in_parallel
from ecgsig.training.fold_networks import check_torch, fit_networks
from ecgsig.training.folds import Bundle, bundles, deal
from ecgsig.training.learners import learner_for
from ecgsig.training.own_templates import OwnTemplates, own_templates
from ecgsig.training.recordings import Names, find_recordings
from ecgsig.training.references import read_reference
from ecgsig.training.sequences import read_sequences
from ecgsig.training.tables import tabulate
from ecgsig.training.tasks import STAGE_TASKS

Progress = Callable[[float, int], None]

_FIRST_TO_READ_A_NETWORK = ("arrest", "beats")
_LEAST_VF_PATIENTS = 12  # Three a fold. With fewer, the shipped model's safety stages are taken.


@dataclass(frozen=True)
class CrossValidation:
    """The ``model`` of all the records, and for each of them the model of the fold that ``held_out`` it.

    Both are by names such as ``mitdb/101``. The folds' models share one calibration.
    """

    model: Model
    held_out: Mapping[str, Model]


def train(
    paths: Paths,
    *,
    records: Names = None,
    recipe: str | Settings = "default",
    classifier: Any = None,
    rows: int | None = None,
    templates: OwnTemplates | None = None,
    annotator: str = "atr",
    noise: Sequence[PathLike] = (),
    intervals: Paths | None = None,
    network: bool = False,
    lead: str | None = None,
    fs: float | None = None,
    cache: PathLike | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn a model from the labelled recordings in ``paths``.

    Parameters
    ----------
    paths
        Files, WFDB record names or folders, with their labels beside them.
    records
        Only these: names, or a list as ``--records`` takes it. ``shipped`` is those of the shipped model.
    recipe
        ``default``, ``paper``, or settings of your own.
    classifier
        One of `ecgsig.tabular.classifier_names`, or a scikit-learn estimator with ``predict_proba``, to
        classify the beats in place of XGBoost.
    rows
        How many rows that classifier learns from. By default, as many as it can fit in a minute.
    templates
        Your own, in place of learnt ones: ``{"N": beats, "V": beats}``, or an ``.npz`` file of those arrays.
        Each row is one beat, an RR interval long, with the R peak in the middle.
    annotator
        The extension of the WFDB annotation files that hold the labels.
    noise
        WFDB records of noise alone, to be mixed into the training beats beside made-up noise.
    intervals
        Folders of labelled beats without their signals, such as afdb's and ltafdb's. They drive made-up
        rhythms.
    network
        Whether to fit the networks too, which needs PyTorch. Otherwise the shipped ones are used.
    lead, fs
        As for `ecgsig.read`.
    cache
        A folder of your own in which to keep the tables, so that training again is quick.
    progress
        Called with the steps done and their total.

    Returns
    -------
    Model
        Pass it to `label`, or keep it with `save_model`.

    Examples
    --------
    Here the sample, with the shipped model's labels, stands in for your labelled recordings.

    >>> import shutil
    >>> import ecgsig
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "mine")
    >>> copies = [shutil.copy(file, "mine") for file in ecgsig.read(ecgsig.SAMPLE).files]
    >>> model = ecgsig.train("mine", annotator="ecgsig", recipe="paper")
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE), model=model)
    """
    return cross_validate(**locals()).model


def cross_validate(
    paths: Paths,
    *,
    records: Names = None,
    recipe: str | Settings = "default",
    classifier: Any = None,
    rows: int | None = None,
    templates: OwnTemplates | None = None,
    annotator: str = "atr",
    noise: Sequence[PathLike] = (),
    intervals: Paths | None = None,
    network: bool = False,
    lead: str | None = None,
    fs: float | None = None,
    cache: PathLike | None = None,
    without: Sequence[str] = (),
    progress: Progress | None = None,
) -> CrossValidation:
    """Train as `train` does, and keep the model that it fits for each fold of the patients.

    Parameters
    ----------
    paths, records, recipe, classifier, rows, templates, annotator, noise
        As for `train`.
    intervals, network, lead, fs, cache, progress
        As for `train`.
    without
        Columns that the stages which classify templates and beats must not see.

    Returns
    -------
    CrossValidation
        The ``model`` of all the records, and in ``held_out`` the model that did not learn from each.

    Examples
    --------
    Here the sample, with the shipped model's labels, stands in for your labelled recordings.

    >>> import shutil
    >>> import ecgsig
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "mine")
    >>> copies = [shutil.copy(file, "mine") for file in ecgsig.read(ecgsig.SAMPLE).files]
    >>> from ecgsig.training import cross_validate
    >>> model = cross_validate("mine", annotator="ecgsig", recipe="paper").model
    """
    settings = recipe if isinstance(recipe, Settings) else RECIPES.get(recipe)
    if settings is None:
        raise InputError(f"there is no recipe {recipe!r}; choose from {', '.join(RECIPES)}")
    settings = replace(settings, earlier=None)  # They may be those of a stored model.
    if not settings.context:  # It has no other stage for its beats, and no network.
        settings = replace(settings, decisions=replace(settings.decisions, **TREES_ALONE))
    learner = learner_for(classifier, rows)
    bank = None if templates is None else own_templates(templates, settings.templates.length)
    if network:
        check_torch()
    episodes = episodes_of([x for folder in as_paths(intervals or []) for x in read_sequences(folder)])
    recorded = [read_noise(path) for path in noise]
    if isinstance(records, str) and records.lower() == "shipped":
        records = list(load_model().training_records)
    references = [read_reference(x, annotator) for x in find_recordings(paths, records, lead=lead, fs=fs)]
    folds = deal(references)
    work = bundles(references, folds)

    tasks = dict(STAGE_TASKS) if settings.context else {"beats": STAGE_TASKS["beats"]}
    in_vf = {x.patient for x in references if x.truth.rhythms.of_kind("vf")}
    blank, lent = _blank_model(settings), list[str]()
    if len(in_vf) < _LEAST_VF_PATIENTS or not settings.context:
        tasks = {name: each for name, each in tasks.items() if name not in SAFETY_STAGES}
        lent = [x for x in SAFETY_STAGES if settings.context or STAGE_KINDS[x].table != "beats"]
        blank = borrowing(blank, load_model(), [x for x in lent if STAGE_KINDS[x].table != "beats"])
    if learner:
        learnt = tuple(replace(x, learner=learner) for x in tasks["beats"].tasks)
        tasks["beats"] = replace(tasks["beats"], tasks=learnt)
    if not settings.context:  # Every task reads the thresholded vector, and nothing else.
        without = (*STAGE_KINDS["beats"].columns, *NEAREST)
        tasks["beats"] = replace(
            tasks["beats"], tasks=tuple(replace(x, hidden=()) for x in tasks["beats"].tasks)
        )
    names = [f"{x.recording.folder.name}/{x.recording.record.name}" for x in references]
    models = {fold: blank for fold in (EVERYTHING, *sorted({bundle.fold for bundle in work}))}

    with _opened(cache) as store:
        examples = _examples(work, recorded, episodes, settings, store)
        tables: dict[str, Tables] = {}
        for done, name in enumerate(filter(tasks.__contains__, STAGE_KINDS), 1):
            if progress:
                progress(done, len(tasks) + 2)
            table = STAGE_KINDS[name].table
            source = "beats" if table == "templates" else table
            if source not in tables:
                tables[source] = _tables(source, examples, models, store)
            if source == "beats" and not len(models[EVERYTHING].templates.labels):
                banks = dict.fromkeys(models, bank) if bank else fit_templates(tables[source], models)
                models = {fold: replace(model, templates=banks[fold]) for fold, model in models.items()}
            if name in _FIRST_TO_READ_A_NETWORK and settings.context:
                models = _with_networks(table, tables[source], models, store, fit=network)
            left_out = sorted(without) if source == "beats" else []
            entry = store.entry(
                "stages", name, *(x for _, x in tables[source]), models, tasks[name], left_out
            )
            entry.fill(partial(cross_fit, name, tasks[name], tables[source], models, left_out, store.folder))
            stages = entry.load()
            models = {fold: x.with_stages({name: stages[fold]}) for fold, x in models.items()}
            if name == "activity":
                models = _with_decoder(name, tables[source], models, store)
        models = {
            fold: borrowing(model, load_model(), lent) if lent else model for fold, model in models.items()
        }
        models = _with_decoder("rhythm", tables["beats"], models, store)
        calibration = calibrate(tables["beats"], models)

    for held_out, model in models.items():
        seen = {
            n: x.fingerprint for n, x, fold in zip(names, references, folds, strict=True) if fold != held_out
        }
        borrowed = load_model().training_records if "beats" in model.networks and not network else {}
        inherited = {name: x for name, x in borrowed.items() if seen.get(name) != x}
        models[held_out] = replace(
            model, calibration=calibration, training_records=seen, inherited_records=inherited
        )
    if progress:
        progress(len(tasks) + 2, len(tasks) + 2)
    return CrossValidation(
        models[EVERYTHING], {n: models[x] for n, x in zip(names, folds, strict=True) if x in models}
    )


def _blank_model(settings: Settings) -> Model:
    templates = Templates(np.empty((0, settings.templates.length), np.float32), np.empty(0, "U1"))
    return Model(settings, templates, {}, np.tile(np.array([1, 0], np.float32), (len(CLASS_TASKS), 1)), {})


@contextmanager
def _opened(folder: PathLike | None) -> Iterator[Cache]:
    if folder is None:
        with tempfile.TemporaryDirectory(prefix="ecgsig-") as temporary:
            yield Cache(Path(temporary))
        return
    try:
        as_path(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise io.WriteError(f"cannot keep the cache in {folder}: {error.strerror}") from error
    yield Cache(as_path(folder).absolute())


def _examples(
    work: Sequence[Bundle], noise: Recorded, episodes: Episodes, settings: Settings, store: Cache
) -> Tables:
    shared = store.entry("examples", "noise", noise, episodes, settings.context)
    entries = [(x.fold, store.entry("examples", "bundle", x.key, shared)) for x in work]
    pairs = zip(entries, work, strict=True)
    missing = [
        (entry, x, noise, episodes, settings.context) for (_, entry), x in pairs if not entry.path.exists()
    ]
    list(in_parallel(_store_examples, missing))
    return entries


def _store_examples(entry: Entry, bundle: Bundle, noise: Recorded, episodes: Episodes, augment: bool) -> None:
    entry.fill(lambda: list(bundle.examples(noise, episodes, augment=augment)))


def _with_networks(
    name: str, tables: Tables, models: Mapping[int, Model], store: Cache, *, fit: bool
) -> dict[int, Model]:
    """With the network that reads the table ``name``: each fold's own, or else the shipped one."""
    if fit:
        earlier = [model.stages_for(name) for model in models.values()]
        entry = store.entry("stages", "network", *(x for _, x in tables), earlier)
        entry.fill(partial(fit_networks, name, tables, models, store.folder))
    networks = entry.load() if fit else dict.fromkeys(models, load_model().networks[name])
    return {fold: replace(x, networks={**x.networks, name: networks[fold]}) for fold, x in models.items()}


def _with_decoder(name: str, tables: Tables, models: Mapping[int, Model], store: Cache) -> dict[int, Model]:
    """All folds share its few numbers."""
    entry = store.entry("stages", "decoder", name, *(x for _, x in tables), models)
    entry.fill(partial(fit_decoder, name, tables, models))
    decoder = entry.load()
    return {fold: replace(x, decoders={**x.decoders, name: decoder}) for fold, x in models.items()}


def _tables(name: str, examples: Tables, models: Mapping[int, Model], store: Cache) -> Tables:
    """Each bundle's table, made by the stages that have not seen its patients."""
    of_fold = {fold: store.entry("tables", name, model) for fold, model in models.items()}
    entries = [(fold, store.entry("tables", name, source, of_fold[fold])) for fold, source in examples]
    pairs = zip(entries, examples, strict=True)
    list(
        in_parallel(
            _store_tables,
            [(x, source, name, models[fold]) for (fold, x), (_, source) in pairs if not x.path.exists()],
        )
    )
    return entries


def _store_tables(entry: Entry, examples: Entry, name: str, model: Model) -> None:
    entry.fill(lambda: tabulate(examples.load(), name, model))
