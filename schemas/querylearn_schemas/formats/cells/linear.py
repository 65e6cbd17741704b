"""A linear value as text: `4.99 + 0.5 * weight`, `20% of (income - 12570)` or `round(income / 8, 2)`."""

import re
from collections.abc import Iterable
from fractions import Fraction

from ...model.inputs import Inputs
from ...model.lattices import Linear, Value
from ...model.lattices.formulas import linear
from ...protocol.errors import InvalidInput, excerpt

Sum = dict[str | None, Fraction]  # each input's coefficient, and under None the constant

_NUMBER = r"(?:[0-9]{1,400}(?:\.[0-9]{1,400})?|\.[0-9]{1,400})(?:[eE][-+]?[0-9]{1,3})?"
_QUOTED_NAME = r"`(?:[^`\n]|``)+`"
_TOKEN = re.compile(
    rf"[$€£]?(?P<number>{_NUMBER})(?P<percent> ?%)?|(?P<of>(?<=% )of\b)"
    rf"|(?P<name>[^\W\d][\w.]*|{_QUOTED_NAME})|\S"
)
_ROUNDED = re.compile(r"round\s*\((.*),\s*(1[0-5]|[0-9])\s*\)", re.IGNORECASE | re.DOTALL)
_MOST_BRACKETS = 8
_MOST_FACTORS = 4


def parse_linear(text: str) -> Value:
    """A `Linear`, or a number if no input is left in it. Its names are not checked."""
    rounded = _ROUNDED.fullmatch(text)
    tokens = list(_TOKEN.finditer(rounded[1] if rounded else text))[::-1]
    error = InvalidInput(f"expected a number or a formula such as 5 + 0.5 * weight, got {excerpt(text)}")
    try:
        total = {name: _exact(factor) for name, factor in _sum(tokens, 0).items()}
    except (ValueError, ArithmeticError):
        raise error from None
    terms = {name: factor for name, factor in total.items() if name is not None}
    if tokens or ("%" in text and not terms):  # alone, 20% is 20 in a table
        raise error
    return linear(total.get(None, 0), terms, int(rounded[2]) if rounded else None)


def _take(tokens: list[re.Match[str]], *signs: str) -> str | None:
    """The next token, if it is one of these. The tokens are held last first."""
    return tokens.pop()[0] if tokens and tokens[-1][0] in signs else None


def _sum(tokens: list[re.Match[str]], depth: int) -> Sum:
    total: Sum = {}
    sign: str | None = _take(tokens, "+", "-", "−") or "+"
    while sign:
        for name, factor in _product(tokens, depth).items():
            total[name] = total.get(name, 0) + (factor if sign == "+" else -factor)
        sign = _take(tokens, "+", "-", "−")
    return total


def _product(tokens: list[re.Match[str]], depth: int) -> Sum:
    product = _factor(tokens, depth)
    for _ in range(_MOST_FACTORS):
        if not (sign := _take(tokens, "*", "×", "of", "/")):
            break
        other = _factor(tokens, depth)
        if sign != "/" and list(product) == [None]:
            product, other = other, product
        if list(other) != [None]:
            raise ValueError("not linear")
        scale = 1 / other[None] if sign == "/" else other[None]
        product = {name: factor * scale for name, factor in product.items()}
    return product


def _factor(tokens: list[re.Match[str]], depth: int) -> Sum:
    sign = Fraction(-1 if _take(tokens, "-") else 1)
    if depth < _MOST_BRACKETS and _take(tokens, "("):
        inner = _sum(tokens, depth + 1)
        if _take(tokens, ")"):
            return {name: sign * factor for name, factor in inner.items()}
    elif tokens:
        number, percent, name = tokens.pop().group("number", "percent", "name")
        if number:
            return {None: sign * Fraction(number) / (100 if percent else 1)}
        if name:
            return {name[1:-1].replace("``", "`") if name[0] == "`" else name: sign}
    raise ValueError("no factor")


def _exact(number: Fraction) -> int | float:
    if 10 ** number.denominator.bit_length() % number.denominator:
        raise ValueError("no decimal holds it")
    return int(number) if number.denominator == 1 and abs(number) < 2**63 else float(number)


def with_names_quoted(text: str, names: Iterable[str]) -> str:
    """A sheet's formula may name an input as its heading does, with spaces and in any letter case."""
    folded = text.casefold()
    used = sorted((name for name in names if name.casefold() in folded), key=len, reverse=True)
    used = [name for name in used if name[:1].isalpha()]
    known = {name.casefold(): name for name in used} | {name: name for name in used}

    def quote(found: re.Match[str]) -> str:
        name = found[1] and known.get(found[1], known.get(found[1].casefold()))
        return f"`{name.replace('`', '``')}`" if name else found[0]

    pattern = rf"{_QUOTED_NAME}|^round(?=\s*\()|(?<![\w.])({'|'.join(map(re.escape, used))})(?![\w.])"
    return re.sub(pattern, quote, text, flags=re.IGNORECASE) if used else text


def checked(value: Value, inputs: Inputs) -> Value:
    if isinstance(value, Linear):
        try:
            value.check(inputs.as_typed)
        except InvalidInput as error:
            raise InvalidInput(f"{excerpt(error.path[-1])} in the formula: {error.reason}") from None
    return value
