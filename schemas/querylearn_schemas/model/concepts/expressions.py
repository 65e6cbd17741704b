"""The syntax of expressions: `member & 18 <= age < 65 | region in (eu, uk)`.

From tightest to loosest: a comparison, not, and, xor, or. `in` and `null` are no reserved words.
"""

import re
from collections.abc import Callable
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ...protocol.errors import InvalidInput, excerpt
from ...protocol.fields import Json, parse_json
from ..inputs import Flag, Input, KeySet, Numeric
from .circuits import CircuitBuilder, Expr
from .typed import TestTable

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

# Every child of a `test` is a token: name, sign, value; value, sign, name, and perhaps sign, value; or name,
# IN or NOT_IN, and the values.
TESTS = r"""
%extend atom: _name (EQUALS | COMPARISON) _literal -> test
            | _bound COMPARISON _name (COMPARISON _bound)? -> test
            | _name (IN | NOT_IN) _literal ("," _literal)* (")" | "]") -> test
_name: NAME | QUOTED_NAME
!_literal: _bound | NAME | STRING | "true"i | "false"i
!_bound: NUMBER | DATE | TIME | "1" | "0"
IN.2: /in\s*[(\[]/i
NOT_IN.2: /not\s+in\s*[(\[]/i
EQUALS: /==?(?!>)/
COMPARISON.2: /<=|>=|!=|<|>|≤|≥|≠/
DATE.2: /[0-9]{4}-[0-9][0-9]-[0-9][0-9]/
TIME.2: /[0-9][0-9]:[0-9][0-9](?::[0-9][0-9])?(?![0-9.])/
NUMBER: /-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?/
STRING: /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[“„][^“”\n]*[”“]/
"""

_PLAIN_NAME = re.compile(r"(?!(?:or|xor|and|not|true|false)$)[^\W\d][\w.]*", re.IGNORECASE)
_CONSTANTS = {"true": "and", "false": "or"}  # the gates that give them when they have no input
_SIGNS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR + TESTS, start="or", parser="lalr", lexer="basic")


def quote_name(name: str) -> str:
    """A variable's name as an expression spells it: in backticks, unless it is a plain word."""
    return name if _PLAIN_NAME.fullmatch(name) else "`" + name.replace("`", "``") + "`"


def name_of(token: Token) -> str:
    return token[1:-1].replace("``", "`") if token.type == "QUOTED_NAME" else str(token)


def parse_expression(
    text: str, variable: Callable[[str], int | None], table: TestTable | None = None
) -> Expr:
    """`variable` gives the position of a name, or None if there is none. Comparisons need a `table`."""
    try:
        syntax = _parser().parse(text)
    except UnexpectedInput as error:
        raise syntax_error(error) from None
    builder = CircuitBuilder()
    return Expr(text, builder.build(add_gates(syntax, builder, variable, table)))


def add_gates(
    syntax: Tree[Token] | Token,
    builder: CircuitBuilder,
    variable: Callable[[str], int | None],
    table: TestTable | None = None,
) -> int:
    """Add a parsed expression to a circuit, without recursion, and give its output gate."""
    parents_first, pending = [], [syntax]
    while pending:
        parents_first.append(node := pending.pop())
        if isinstance(node, Tree) and node.data != "test":
            pending += node.children
    gates: list[int] = []
    for node in reversed(parents_first):
        if isinstance(node, Tree) and node.data != "test":
            first = len(gates) - len(node.children)
            gates[first:] = [builder.gate(_CONSTANTS.get(node.data, str(node.data)), *gates[first:])]
            continue
        name, comparisons = (node, []) if isinstance(node, Token) else parts_of_test(node)
        try:
            if (position := variable(name_of(name))) is None:
                raise InvalidInput(f"no variable is named {excerpt(name_of(name))}")
            gates.append(_atom(builder, table, position, comparisons))
        except InvalidInput as error:
            raise type(error)(f"line {name.line}, column {name.column}: {error.reason}") from None
    return gates[0]


Comparisons = list[tuple[str, list[Token]]]  # all of which hold: a sign, "in" or "not in", and its values


def parts_of_test(node: Tree[Token]) -> tuple[Token, Comparisons]:
    """The name in a `test` node, and what is said of it."""
    first, sign, *rest = (child for child in node.children if isinstance(child, Token))
    if sign.type in ("IN", "NOT_IN"):
        return first, [("in" if sign.type == "IN" else "not in", rest)]
    if first.type in ("NAME", "QUOTED_NAME"):
        return first, [(_SIGNS.get(sign, str(sign)), rest)]
    after = [(_SIGNS.get(rest[1], str(rest[1])), rest[2:])] if rest[1:] else []
    return rest[0], [(_MIRRORED[_SIGNS.get(sign, sign)], [first]), *after]


def _atom(builder: CircuitBuilder, table: TestTable | None, position: int, comparisons: Comparisons) -> int:
    if not comparisons:
        return builder.gate("var", table.flag(position) if table else position)
    if table is None:
        raise InvalidInput("a variable is yes or no here, and is not compared with values")
    one = table.inputs.as_typed[position]
    keys = one.keys
    for sign, tokens in comparisons:
        keys &= _holding(one, sign, [literal_value(token, one) for token in tokens])
    return table.gate(builder, position, keys)


def _holding(one: Input, sign: str, values: list[Json]) -> KeySet:
    if sign in ("in", "not in"):
        return one.among(values) if sign == "in" else one.keys - one.among(values)
    return one.compare(sign, values[0])


def literal_value(token: Token, one: Input) -> Json:
    """What a literal means beside an input. A bare word is a category, except for `null`."""
    if token.type == "STRING":
        return parse_json(token.replace("\t", "\\t")) if token[0] == '"' else token[1:-1]
    if token.lower() == "null":
        return None
    if isinstance(one, Flag):
        return _TRUTHS.get(token.lower(), str(token))
    if (
        isinstance(one, Numeric)
        and token.type not in ("NAME", "DATE", "TIME")
        and token.lower() not in _TRUTHS
    ):
        return int(token) if re.fullmatch(r"-?\d{1,400}", token) else float(token)
    return str(token)


def syntax_error(error: UnexpectedInput) -> InvalidInput:
    if isinstance(error, UnexpectedCharacters):
        found = f"unexpected {error.char!r}; put an unusual name in `backticks`"
    elif isinstance(error, UnexpectedToken) and error.token.type != "$END":
        found = (
            f"unexpected {excerpt(str(error.token))}; expected {_expected(error.accepts or error.expected)}"
        )
    else:
        found = "the expression ends too early"
    return InvalidInput(f"line {error.line}, column {error.column}: {found}")


def _expected(terminals: set[str]) -> str:
    if "LPAR" in terminals:
        return "a name, 0, 1, ! or ("
    if "NUMBER" in terminals or "NAME" in terminals:
        return "a value" if "NUMBER" in terminals else "a name"
    return "a comma or )" if "COMMA" in terminals else "&, |, ^, a comparison or the end"
