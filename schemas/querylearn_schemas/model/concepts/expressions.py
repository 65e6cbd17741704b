"""The syntax of expressions: `x0 & !x1 | x2 ^ x3`. From tightest to loosest: not, and, xor, or."""

import re
from collections.abc import Callable
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ...protocol.errors import InvalidInput, excerpt
from .circuits import CircuitBuilder, Expr

GRAMMAR = r"""
?or: xor (("|" | "||" | "or"i) xor)*
?xor: and (("^" | "xor"i) and)*
?and: atom (("&" | "&&" | "and"i) atom)*
?atom: NAME | QUOTED_NAME | "(" or ")"
     | ("!" | "~" | "not"i) atom -> not
     | ("1" | "true"i) -> true
     | ("0" | "false"i) -> false
NAME: /[^\W\d][\w.]*/
QUOTED_NAME: /`(?:[^`\n]|``)+`/
%ignore /\s+/
"""

_PLAIN_NAME = re.compile(r"(?!(?:or|xor|and|not|true|false)$)[^\W\d][\w.]*", re.IGNORECASE)
_CONSTANTS = {"true": "and", "false": "or"}  # the gates that give them when they have no input


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="or", parser="lalr", lexer="basic")


def quote_name(name: str) -> str:
    """A variable's name as an expression spells it: in backticks, unless it is a plain word."""
    return name if _PLAIN_NAME.fullmatch(name) else "`" + name.replace("`", "``") + "`"


def parse_expression(text: str, variable: Callable[[str], int | None]) -> Expr:
    """`variable` gives the number of a name, or None if there is no such variable."""
    try:
        syntax = _parser().parse(text)
    except UnexpectedInput as error:
        raise syntax_error(error) from None
    builder = CircuitBuilder()
    return Expr(text, builder.build(add_gates(syntax, builder, variable)))


def add_gates(
    syntax: Tree[Token] | Token, builder: CircuitBuilder, variable: Callable[[str], int | None]
) -> int:
    """Add a parsed expression to a circuit, without recursion, and give its output gate."""
    parents_first, pending = [], [syntax]
    while pending:
        parents_first.append(node := pending.pop())
        if isinstance(node, Tree):
            pending += node.children
    gates: list[int] = []
    for node in reversed(parents_first):
        if isinstance(node, Tree):
            first = len(gates) - len(node.children)
            gates[first:] = [builder.gate(_CONSTANTS.get(node.data, str(node.data)), *gates[first:])]
        else:
            name = node[1:-1].replace("``", "`") if node.type == "QUOTED_NAME" else str(node)
            if (number := variable(name)) is None:
                raise InvalidInput(
                    f"line {node.line}, column {node.column}: no variable is named {excerpt(name)}"
                )
            gates.append(builder.gate("var", number))
    return gates[0]


def syntax_error(error: UnexpectedInput) -> InvalidInput:
    if isinstance(error, UnexpectedCharacters):
        found = f"unexpected {error.char!r}; put an unusual name in `backticks`"
    elif isinstance(error, UnexpectedToken) and error.token.type != "$END":
        expected = "a name, 0, 1, ! or (" if "NAME" in error.expected else "&, |, ^ or the end"
        found = f"unexpected {excerpt(str(error.token))}; expected {expected}"
    else:
        found = "the expression ends too early"
    return InvalidInput(f"line {error.line}, column {error.column}: {found}")
