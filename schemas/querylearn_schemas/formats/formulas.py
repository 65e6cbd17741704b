"""Expressions that stand in a line of a file."""

from collections.abc import Callable

from ..model.concepts import Circuit, parse_expression
from ..protocol.errors import InvalidInput, LimitExceeded

MAX_FORMULA_TEXT = 2**21  # characters in a file of formulas


def check_length(text: str) -> None:
    if len(text) > MAX_FORMULA_TEXT:
        raise LimitExceeded(f"a file of formulas has at most {MAX_FORMULA_TEXT:,} characters")


def read_formula(text: str, line: int, offset: int, variable: Callable[[str], int | None]) -> Circuit:
    """`offset` characters stand before the text in its line, so that errors give the file's own column."""
    try:
        return parse_expression(" " * offset + text, variable).circuit
    except InvalidInput as error:
        raise type(error)(error.reason.replace("line 1,", f"line {line},", 1)) from None
