"""Exact halves, which code that rounds floats sends up or down by the luck of their last bit."""

from querylearn_schemas.model.inputs import Point, TypedInputs
from querylearn_schemas.model.lattices import Linear, Value

from .settings import close


def rounds_a_tie(formula: Value, inputs: TypedInputs, point: Point, value: Value, tolerance: float) -> bool:
    """Whether a formula that rounds comes to a half at this point, and the value lies on one side of it."""
    if not (tolerance and isinstance(formula, Linear)) or formula.decimals is None:
        return False
    unrounded = Linear(formula.constant, formula.terms).at(inputs, point)
    if not {type(value), type(unrounded)} <= {int, float} or round(value, formula.decimals) != value:
        return False
    half = 0.5 / 10**formula.decimals
    return close(unrounded, value + half, tolerance) or close(unrounded, value - half, tolerance)
