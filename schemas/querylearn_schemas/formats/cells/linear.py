"""A linear value as text: `4.99 + 0.5 * weight`, or `round(0.2 × income - 2500, 2)`."""

import re
from decimal import Decimal

from ...model.inputs import Inputs
from ...model.lattices import Linear, Value
from ...model.lattices.formulas import linear
from ...protocol.errors import InvalidInput, excerpt
from .scalars import as_json

_NUMBER = r"(?:[0-9]{1,400}(?:\.[0-9]{1,400})?|\.[0-9]{1,400})(?:[eE][-+]?[0-9]{1,3})?"
_NAME = r"[^\W\d][\w.]*|`(?:[^`\n]|``)+`"
_TERM = re.compile(
    rf"\s*([-+−]?)\s*(-?)(?:({_NUMBER})(?:\s*[*×]\s*({_NAME}))?|({_NAME})(?:\s*[*×]\s*({_NUMBER}))?)\s*"
)
_ROUNDED = re.compile(r"round\s*\((.*),\s*(1[0-5]|[0-9])\s*\)", re.IGNORECASE | re.DOTALL)


def parse_linear(text: str) -> Value:
    """A `Linear`, or a number if no input is left in it. Its names are not checked."""
    rounded = _ROUNDED.fullmatch(text)
    formula, position = rounded[1] if rounded else text, 0
    sums: dict[str | None, Decimal] = {None: Decimal(0)}
    while position < len(formula) or not position:
        term = _TERM.match(formula, position)
        if not term or (position and not term[1]):
            raise InvalidInput(
                f"expected a number or a formula such as 5 + 0.5 * weight, got {excerpt(text)}"
            )
        name, factor = term[4] or term[5], Decimal(term[3] or term[6] or 1)
        if name and name[0] == "`":
            name = name[1:-1].replace("``", "`")
        negative = (term[1] in ("-", "−")) != bool(term[2])
        sums[name] = sums.get(name, 0) + (-factor if negative else factor)
        position = term.end()
    terms = {name: as_json(factor) for name, factor in sums.items() if name is not None}
    return linear(as_json(sums[None]), terms, int(rounded[2]) if rounded else None)


def checked(value: Value, inputs: Inputs) -> Value:
    if isinstance(value, Linear):
        try:
            value.check(inputs.as_typed)
        except InvalidInput as error:
            raise InvalidInput(f"{excerpt(error.path[-1])} in the formula: {error.reason}") from None
    return value
