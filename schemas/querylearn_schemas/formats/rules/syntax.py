"""The grammar of a rules file. It yields a flat list of statements; the reader nests them."""

import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ...model.concepts.expressions import GRAMMAR, quote_name
from ...protocol.errors import InvalidInput, excerpt

Syntax = Tree[Token]

_STATEMENTS = r"""
start: variables? OUTPUTS? (rule | default | equation)*
variables: _VARIABLES _name ("," _name)*
rule: (IF | ELIF) or ("then"i ":"? | ":" | "->" | "=>") _value?
default: (ELSE | OTHERWISE) ":"? _value?
equation: _name EQUALS or
%extend atom: _name (EQUALS | COMPARISON) _value -> comparison

_name: NAME | QUOTED_NAME
_value: NAME | STRING | NUMBER | word | list
!word: "1" | "0" | "true"i | "false"i
!list: "[" _value ("," _value)* "]"

IF: "if"i
ELIF: "elif"i
ELSE: "else"i
OTHERWISE: "otherwise"i
_VARIABLES.2: /variables[ \t]*:/i
OUTPUTS.2: /outputs[ \t]*:[^\n]*/i
EQUALS: /==?(?!>)/
COMPARISON.2: /<=|>=|!=|<|>|≤|≥|≠/
NUMBER: /-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?/
STRING: /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[“„][^“”\n]*[”“]/
%ignore /(#|\/\/)[^\n]*/
%ignore ";"
"""
_KEYWORDS = {"if", "elif", "then", "else", "otherwise", "variables", "outputs"}
_TITLE = re.compile(
    r"[ \t]*(?:#|//)[^\n]*\n"
    r'|(?![ \t]*(?:if|else|otherwise|variables|outputs)\b)(?![^\n]*\bthen\b)[^\n=&|!<>"]*\n',
    re.IGNORECASE,
)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR + _STATEMENTS, parser="lalr", lexer="basic")


def spell_name(name: str) -> str:
    """A name as a rules file has it: in backticks, unless it is a plain word."""
    return f"`{name}`" if name.casefold() in _KEYWORDS else quote_name(name)


def name_of(token: Token) -> str:
    return token[1:-1].replace("``", "`") if token.type == "QUOTED_NAME" else str(token)


def at(token: Token, reason: str) -> InvalidInput:
    return InvalidInput(f"line {token.line}, column {token.column}: {reason}")


def parse(text: str) -> tuple[Syntax, list[int]]:
    """The statements, and the lines of prose that stood above them."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") + "\n"
    start, above = 0, []
    while title := _TITLE.match(text, start):
        start = title.end()
        above.append(title[0].strip())
    titles = [number for number, line in enumerate(above, 1) if line and not line.startswith(("#", "//"))]
    try:
        return _parser().parse("\n" * len(above) + text[start:]), titles
    except UnexpectedInput as error:
        raise InvalidInput(f"line {error.line}, column {error.column}: {_fault(error)}") from None


def _fault(error: UnexpectedInput) -> str:
    advice = 'put a label in "quotes" and an unusual name in `backticks`'
    if isinstance(error, UnexpectedCharacters):
        return f"unexpected {error.char!r}; {advice}"
    assert isinstance(error, UnexpectedToken)
    found = "the end of the file" if error.token.type == "$END" else excerpt(str(error.token))
    accepted = error.accepts or error.expected
    if "THEN" in accepted:
        return f"expected then, & or |, got {found}"
    if "RPAR" in accepted:
        return f"expected ), & or |, got {found}"
    if "LPAR" in accepted:
        return f"expected a name, ! or (, got {found}"
    if "STRING" in accepted:
        return f'expected a value such as "flu", 3 or yes, got {found}'
    return f"unexpected {found}; a rule starts with if or else; {advice}"
