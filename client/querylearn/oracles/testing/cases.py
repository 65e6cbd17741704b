"""Inputs that the user knows of, as points."""

import os
from pathlib import Path
from typing import Any

from querylearn_schemas.model.inputs import Inputs, Point
from querylearn_schemas.protocol.errors import InvalidInput, excerpt, within
from querylearn_schemas.protocol.fields import read_each


def read_point(given: Any, inputs: Inputs) -> Point:
    """A point as the protocol has it, or for flags, a sequence of bits."""
    if inputs.typed or isinstance(given, str | dict):
        return inputs.load(given)
    return inputs.load("".join(str(int(bit)) for bit in given))


def read_known_cases(cases: Any, inputs: Inputs) -> list[Point]:
    with within("cases"):
        if isinstance(cases, str | os.PathLike):
            from querylearn_schemas.formats.cases import read_cases

            cases = read_cases(Path(cases).read_bytes(), inputs, Path(cases).name)
        elif hasattr(cases, "columns"):
            cases = _rows(cases, inputs)
        return read_each(list(cases), lambda case: read_point(case, inputs))


def _rows(frame: Any, inputs: Inputs) -> list[Any]:
    """A DataFrame's columns are taken by name, and the others are left out."""
    if absent := [name for name in inputs.names if name not in frame.columns]:
        raise InvalidInput(f"there is no column named {excerpt(absent[0])}")
    chosen = frame[list(inputs.names)]
    days = {name: chosen[name].dt.date for name in inputs.names if chosen[name].dtype.kind == "M"}
    return list(chosen.assign(**days).astype(object).where(chosen.notna(), None).to_numpy().tolist())
