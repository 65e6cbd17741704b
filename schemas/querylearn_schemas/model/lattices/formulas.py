"""Linear formulas of the inputs, as values that stand where a number can.

A concept that has some is evaluated in `FORMULAS`, and the formula that results is then worked out at the
point. So a tree with linear leaves is a tree with constant leaves to everything that only moves leaves about.
"""

import decimal
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, NoReturn

import numpy as np
from marshmallow import fields

from ...protocol.errors import InvalidInput, excerpt, within
from ...protocol.fields import Exactly, Json, StrictSchema, integer, load
from ...protocol.limits import MAX_INTEGER
from ..inputs import NULL, Columns, Double, Flag, Input, Number, Numeric, Point, TypedInputs
from ..wires import Wires, Word
from .base import TOP, Value
from .codes import Code, FlatCode
from .simple import NUMBERS, Numbers

_EXACT = decimal.Context(2000, decimal.ROUND_HALF_UP)  # enough digits for any sum of products of doubles
_WHOLE = 2**53  # from here up, doubles hold no fraction


class LinearSchema(StrictSchema):
    """The constant, plus each named input times its coefficient; rounded half up to any `decimals`."""

    type = Exactly(str, required=True)
    constant = fields.Raw(load_default=0, metadata={"type": "number"})
    terms = Exactly(dict, {"additionalProperties": {"type": "number"}}, load_default=dict)
    decimals = integer(0, 15)


class Scaled(NamedTuple):
    """A formula in integers: (constant + Σ coefficient · key) / 10**places, by the inputs' positions."""

    constant: int
    terms: dict[int, int]
    places: int


@dataclass(frozen=True)
class Linear:
    """Make one with `linear`. Its numbers are JSON's, and each stands for its shortest decimal.

    The sum is exact, and a half is rounded away from zero. A flag counts as 0 or 1. If an input that it
    reads is null, so is its value. A value too large for a double is top, or if negative, null.
    """

    constant: int | float
    terms: tuple[tuple[str, int | float], ...]  # sorted by name
    decimals: int | None = None

    def at(self, inputs: TypedInputs, point: Point) -> Value:
        total = exact(self.constant)
        for name, coefficient in self.terms:
            position = inputs.positions[name]
            if (key := point[position]) == NULL:
                return None
            one = inputs[position]
            total = _EXACT.fma(
                exact(coefficient), one.decimal(key) if isinstance(one, Numeric) else key, total
            )
        return _rounded(total, self.decimals)

    def at_columns(self, inputs: TypedInputs, columns: Columns) -> list[Value]:
        """In machine integers where they cannot overflow, and else point by point."""
        constant, terms, places = self.scaled(inputs)
        largest = abs(constant) + sum(
            abs(factor) * max(1, -int(columns[i].min()), int(columns[i].max())) for i, factor in terms.items()
        )
        if largest >= _WHOLE or places > 15 or any(isinstance(inputs[i], Double) for i in terms):
            return [self.at(inputs, point) for point in inputs.points(columns)]
        totals = np.sum([factor * columns[i] for i, factor in terms.items()], axis=0) + constant
        if self.decimals is not None and self.decimals < places:
            step, places = 10 ** (places - self.decimals), self.decimals
            totals = np.sign(totals) * ((abs(totals) + step // 2) // step)
        values, whole = (totals / 10**places).astype(object), totals % 10**places == 0
        values[whole] = totals[whole] // 10**places
        return list(values.tolist())

    def scaled(self, inputs: TypedInputs) -> Scaled:
        """For a double, the coefficient is of its value and not of its key."""
        factors = {}
        for name, coefficient in self.terms:
            one = inputs[position := inputs.positions[name]]
            factors[position] = exact(coefficient).scaleb(
                -one.decimals if isinstance(one, Number) else 0, _EXACT
            )
        numbers = [exact(self.constant), *factors.values()]
        places = max(0, *(-int(number.normalize(_EXACT).as_tuple().exponent) for number in numbers))
        constant, *whole = (int(number.scaleb(places, _EXACT)) for number in numbers)
        return Scaled(constant, dict(zip(factors, whole, strict=True)), places)

    def check(self, inputs: TypedInputs) -> None:
        for name, _ in self.terms:
            one: Input | None = inputs[inputs.positions[name]] if name in inputs.positions else None
            if not isinstance(one, Numeric | Flag):
                found = f"it is a {one.type}" if one else "there is no such input"
                raise InvalidInput(f"expected a number, an integer or a boolean, but {found}", "terms", name)

    def to_json(self) -> dict[str, Json]:
        rounding = {} if self.decimals is None else {"decimals": self.decimals}
        return {"type": "linear", "constant": self.constant, "terms": dict(self.terms), **rounding}


def linear(constant: Json, terms: Mapping[str, Json], decimals: int | None = None) -> Value:
    """A formula in its one normal form: with no zero term, and a plain number if no term is left."""

    def number(data: Json, *path: str) -> int | float:
        with within(*path):
            if type(data) not in (int, float):
                raise InvalidInput(f"expected a number, got {excerpt(data)}")
            loaded: int | float = NUMBERS.load(data)
        return loaded

    constant = number(constant, "constant")
    kept = sorted((name, value) for name, data in terms.items() if (value := number(data, "terms", name)))
    return Linear(constant, tuple(kept), decimals) if kept else _rounded(exact(constant), decimals)


def load_linear(data: Json) -> Value:
    read = load(_SCHEMA, data)
    return linear(read["constant"], read["terms"], read.get("decimals"))


_SCHEMA = LinearSchema()


def exact(number: int | float) -> Decimal:
    return Decimal(repr(number))


def _rounded(total: Decimal, decimals: int | None) -> Value:
    """The nearest value of `numbers`. It never falls as the total rises."""
    if decimals is not None:
        total = _EXACT.quantize(total, Decimal(f"1e-{decimals}"))
    if _WHOLE <= total.copy_abs() <= MAX_INTEGER:
        return int(_EXACT.to_integral_value(total))
    number = float(total)
    return NUMBERS.load(number) if math.isfinite(number) else TOP if number > 0 else None


@dataclass(frozen=True)
class Extreme:
    """The largest of some values, or with `upper` false the smallest, of which some are formulas."""

    upper: bool
    parts: frozenset[Value]

    @staticmethod
    def of(upper: bool, *values: Value) -> "Extreme":
        sets = [v.parts if isinstance(v, Extreme) and v.upper == upper else {v} for v in values]
        return Extreme(upper, frozenset().union(*sets))


def worked_out(value: Value, inputs: TypedInputs, point: Point) -> Value:
    """The number that a value of `FORMULAS` has at a point."""
    if isinstance(value, Extreme):
        numbers = [worked_out(part, inputs, point) for part in value.parts]
        return NUMBERS.join_all(numbers) if value.upper else NUMBERS.meet_all(numbers)
    return value.at(inputs, point) if isinstance(value, Linear) else value


@dataclass(frozen=True)
class Formulas(Numbers):
    """Numbers and formulas, compared as they are written: two that differ may still agree at a point."""

    def join(self, a: Value, b: Value) -> Value:
        return b if self.leq(a, b) else a if self.leq(b, a) else Extreme.of(True, a, b)

    def meet(self, a: Value, b: Value) -> Value:
        return a if self.leq(a, b) else b if self.leq(b, a) else Extreme.of(False, a, b)

    def join_all(self, values: Iterable[Value]) -> Value:
        return Extreme.of(True, *parts) if len(parts := list(values)) > 2 else super().join_all(parts)

    def meet_all(self, values: Iterable[Value]) -> Value:
        return Extreme.of(False, *parts) if len(parts := list(values)) > 2 else super().meet_all(parts)

    def leq(self, a: Value, b: Value) -> bool:
        if isinstance(a, Linear | Extreme) or isinstance(b, Linear | Extreme):
            return a is None or b is TOP or a == b
        return super().leq(a, b)

    def load(self, data: Json) -> Value:
        return (
            load_linear(data) if type(data) is dict and data.get("type") == "linear" else super().load(data)
        )

    def dump(self, value: Value) -> Json:
        return value.to_json() if isinstance(value, Linear) else super().dump(value)

    def code(self, values: Collection[Value]) -> Code:
        return _SelectingCode(None, sorted(set(values) - {None, TOP}, key=repr), TOP)


class _SelectingCode(FlatCode):
    """Wires can choose among formulas, but not tell which of two is the larger."""

    def _refuse(self, wires: Wires, word: Word | Sequence[Word]) -> NoReturn:
        raise TypeError("a join or a meet of formulas has no wires")

    round_up = round_down = _refuse


FORMULAS = Formulas()
