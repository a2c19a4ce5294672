"""Make a public function say what it takes when it is given the wrong kind of value."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

from ecgsig.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")

_SOURCES = {
    "Record": "ecgsig.read(path) or ecgsig.Record.from_array(signal, fs=fs)",
    "Beats": "ecgsig.label(record) or ecgsig.read_beats(path)",
    "Model": "ecgsig.train(folder) or ecgsig.load_model(path)",
    "Corrections": "ecgsig.Corrections.load(path)",
    "MedianBeat": "ecgsig.median_beat(record)",
    "Confusion": "ecgsig.scoring.compare(reference, test)",
    "Table": "ecgsig.tabular.read_table(path)",
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Refuse an argument that is not of its annotated class. Any number will do for a number.

    Array-like arguments, and the members of a collection, are left to the function.
    """
    parameters = inspect.signature(function).parameters
    classes = {name: found for name, x in parameters.items() if (found := _classes(x.annotation))}

    @wraps(function)
    def checking(*args: P.args, **kwargs: P.kwargs) -> R:
        for name, value in (*zip(parameters, args, strict=False), *kwargs.items()):
            if name in classes and not any(_is_a(value, kind) for kind in classes[name]):
                raise InputError(_complaint(function.__qualname__, name, classes[name], value))
        return function(*args, **kwargs)

    return checking


def _classes(annotation: Any) -> tuple[type, ...]:
    """Those that an annotation allows, or none if it allows anything but classes."""
    members = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    kinds = tuple(get_origin(member) or member for member in members)
    unchecked = (inspect.Parameter.empty, Any, bool)
    return kinds if all(isinstance(kind, type) and kind not in unchecked for kind in kinds) else ()


def _is_a(value: object, kind: type) -> bool:
    if kind in (int, float):
        return hasattr(value, "__float__") and not isinstance(value, str) and not getattr(value, "ndim", 0)
    return isinstance(value, Iterable if kind is Sequence else kind)  # An array is no Sequence.


def _complaint(function: str, parameter: str, kinds: tuple[type, ...], value: object) -> str:
    names = [kind.__name__ for kind in kinds if kind is not NoneType]
    source = f"; get one from {_SOURCES[names[0]]}" if names[0] in _SOURCES else ""
    return f"{function}: {parameter} must be of type {' or '.join(names)}, not {type(value).__name__}{source}"
