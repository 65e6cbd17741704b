"""The formulas of a BoolNet file: expressions, with its functions that count true arguments."""

import re
from collections.abc import Callable
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from ..model.concepts import Circuit, CircuitBuilder
from ..model.concepts.expressions import GRAMMAR, add_gates, syntax_error
from ..protocol.errors import InvalidInput, LimitExceeded
from .bounds import check_size

MAX_FORMULA_TEXT = 2**21  # characters in a file of formulas

_CALLS = r"""
%extend atom: CALL or ("," or)* ")" -> call
            | COUNT -> count
CALL.2: /(all|any|maj|sumgt|sumlt|sumis)\s*\(/i
COUNT: /[0-9]{1,9}/
"""


def check_length(text: str) -> None:
    if len(text) > MAX_FORMULA_TEXT:
        raise LimitExceeded(f"a file of formulas has at most {MAX_FORMULA_TEXT:,} characters")


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR + _CALLS, start="or", parser="lalr", lexer="basic")


def read_formula(text: str, line: int, offset: int, variable: Callable[[str], int | None]) -> Circuit:
    """`offset` characters stand before the text in its line, so that errors give the file's own column."""
    if delay := re.search(r"\[|\btime(?:is|gt|lt)\s*\(", text):
        place = f"line {line}, column {offset + delay.start() + 1}"
        raise InvalidInput(f"{place}: a temporal network is no function of one state")
    try:
        syntax = _parser().parse(" " * offset + text)
    except UnexpectedInput as error:
        raise InvalidInput(syntax_error(error).reason.replace("line 1,", f"line {line},", 1)) from None
    nodes = (
        list(syntax.iter_subtrees()) if isinstance(syntax, Tree) and re.search(r"\w\s*\(|\b\d", text) else []
    )
    for call in (node for node in nodes if node.data == "call"):
        _name_operation(call, line)
    if count := next((node for node in nodes if node.data == "count"), None):
        raise InvalidInput(f"line {line}: unexpected {count.children[0]}; a constant is 0 or 1")
    builder = _CountingBuilder()
    return builder.build(add_gates(syntax, builder, variable))


def _name_operation(call: Tree[Token], line: int) -> None:
    """Turn `sumgt(a, b, 1)` into the operation `sumgt 1` on a and b."""
    name, *arguments = call.children
    operation, limit = str(name).lower().rstrip("( \t"), ""
    if operation.startswith("sum"):
        last = arguments.pop()
        if not (arguments and isinstance(last, Tree) and last.data in ("count", "true", "false")):
            raise InvalidInput(f"line {line}: {operation} takes some formulas and then a number")
        limit = str(last.children[0] if last.children else int(last.data == "true"))
        last.data = "limit"
    call.data, call.children = f"{operation} {limit}", arguments


class _CountingBuilder(CircuitBuilder):
    """Takes an operation such as `sumgt 2` as well, and makes it of plain gates."""

    size = 0

    def gate(self, op: str, *args: int) -> int:
        name, _, limit = op.partition(" ")
        if name in ("all", "any"):
            return self.gate("and" if name == "all" else "or", *args)
        if name in ("maj", "sumgt"):
            return self._at_least((len(args) // 2 if name == "maj" else int(limit)) + 1, args)
        if name == "sumlt":
            return self.gate("not", self._at_least(int(limit), args))
        if name == "sumis":
            return self.gate(
                "and", self._at_least(int(limit), args), self.gate(f"sumlt {int(limit) + 1}", *args)
            )
        return super().gate(op, *args)

    def _at_least(self, count: int, args: tuple[int, ...]) -> int:
        if not 0 < count <= len(args):
            return self.gate("or" if count else "and")
        self.size += 6 * count * len(args)
        check_size(self.size)
        reached = [args[0]]  # gate k holds where more than k of the arguments so far do
        for arg in args[1:]:
            raised = [arg, *(self.gate("and", arg, gate) for gate in reached[: count - 1])]
            reached = [self.gate("or", *pair) for pair in zip(reached, raised, strict=False)] + raised[
                len(reached) :
            ]
        return reached[count - 1]
