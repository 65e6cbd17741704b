"""The ways in which a function takes a case."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from querylearn_schemas.model.inputs import Point
from querylearn_schemas.model.points import to_matrix
from querylearn_schemas.protocol.errors import InvalidInput, excerpt

from .calling import Call
from .inputs import Arguments

BATCHED = ("matrix", "frame")
_OF_FLAGS = ("bits", "string")


def as_call(function: Any, takes: str, arguments: Arguments) -> Call:
    inputs = arguments.inputs
    if not callable(function):
        raise InvalidInput(f"expected a function, or something with `predict`, got {excerpt(function)}")
    if takes in _OF_FLAGS and inputs.typed:
        raise InvalidInput(f"{takes} is for flags alone; use keywords, dict, matrix or frame", "takes")
    if takes == "keywords":
        by_name = _by_name(function, inputs.names)
        return lambda points: [by_name(arguments.of(points[0]))]
    forms: dict[str, Callable[[Sequence[Point]], Any]] = {
        "dict": lambda points: arguments.of(points[0]),
        "bits": lambda points: inputs.keys_of(points[0]),
        "string": lambda points: inputs.dump(points[0]),
        "matrix": lambda points: _matrix(points, arguments),
        "frame": lambda points: _frame(points, arguments),
    }
    if (form := forms.get(str(takes))) is None:
        raise InvalidInput(f"expected keywords, {', '.join(forms)}, got {excerpt(takes)}", "takes")
    if takes in BATCHED:
        return lambda points: function(form(points))
    return lambda points: [function(form(points))]


def _by_name(function: Any, names: Sequence[str]) -> Callable[[dict[str, Any]], Any]:
    """Parameters that have no keyword are passed in their order. A misfit is found before any call."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return lambda case: function(**case)
    parameters = signature.parameters
    leading = [name for name, one in parameters.items() if one.kind is one.POSITIONAL_ONLY and name in names]
    try:
        signature.bind(*leading, **{name: None for name in names if name not in leading})
    except TypeError as error:
        hint = '; if it takes them all in one dict, pass takes="dict"' * (len(parameters) == 1)
        raise InvalidInput(f"the function cannot be called with {excerpt(names)}: {error}{hint}") from None
    return lambda case: function(*[case.pop(name) for name in leading], **case)


def _matrix(points: Sequence[Point], arguments: Arguments) -> Any:
    inputs = arguments.inputs
    if not inputs.typed:
        return to_matrix(points, len(inputs.names)).astype(np.int64)
    numeric = all(one.type in ("boolean", "integer", "number") for one in inputs.as_typed)
    return np.array([list(arguments.of(point).values()) for point in points], float if numeric else object)


def _frame(points: Sequence[Point], arguments: Arguments) -> Any:
    import pandas  # type: ignore[import-untyped, unused-ignore]

    frame = pandas.DataFrame(list(map(arguments.of, points)))
    return frame.astype(
        {
            one.name: float
            for one in arguments.inputs.as_typed
            if one.optional and one.type in ("integer", "number")
        }
    )
