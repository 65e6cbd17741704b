"""Inputs that the user knows of, as points."""

import os
from pathlib import Path
from typing import Any

from querylearn_schemas.model.inputs import Inputs, Point
from querylearn_schemas.protocol.errors import within
from querylearn_schemas.protocol.fields import read_each

from ...hypothesis import rows_of


def read_point(given: Any, inputs: Inputs) -> Point:
    """A point as the protocol has it, or for flags, a sequence of bits."""
    if inputs.typed or isinstance(given, str | dict):
        return inputs.load(given)
    return inputs.load("".join(str(int(bit)) for bit in given))


def read_known_cases(cases: Any, inputs: Inputs) -> list[Point]:
    with within("cases"):
        if isinstance(cases, str | os.PathLike):
            from querylearn_schemas.formats.cases import read_cases

            cases = read_cases(Path(cases).read_bytes(), inputs)
        elif getattr(cases, "ndim", None) == 2:
            cases = rows_of(cases, inputs.as_typed)
        return read_each(list(cases), lambda case: read_point(case, inputs))
