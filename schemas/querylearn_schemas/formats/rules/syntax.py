"""The grammar of a rules file. It yields a flat list of statements; the reader nests them."""

import re
from collections.abc import Callable
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ...model.concepts.expressions import GRAMMAR, TESTS, name_of, quote_name
from ...protocol.errors import InvalidInput, excerpt

Syntax = Tree[Token]

_NAME = r"(?:[^\W\d][\w.]*|`(?:[^`\n]|``)+`)"
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_PRODUCT = rf"(?:{_NUMBER} *[*×] *{_NAME}|{_NAME} *[*×] *{_NUMBER})"
_TERM = rf"(?:{_PRODUCT}|{_NAME}|{_NUMBER})"
_KEYWORDS = {"if", "elif", "then", "else", "otherwise", "variables", "outputs"}
_NO_SUM = r"\d{4}-\d\d-\d\d|(?i:if|elif|then|else|otherwise|and|or|xor|not)\b"  # a date, or `if -2 < x`
_SUM = rf"(?!{_NO_SUM})-?{_TERM}(?: *[-+−] *-?{_TERM})+|-?{_PRODUCT}|-{_NAME}"
INPUT_LINE = rf"input[ \t]+({_NAME})[ \t]*:([^\n]*)"

_STATEMENTS = rf"""
start: header (rule | default | equation)*
one_condition: header condition
condition: or
header: (variables | output_names | INPUT | OUTPUTS)*
variables: _VARIABLES _name ("," _name)*
output_names: _OUTPUT_NAMES _name ("," _name)*
rule: (IF | ELIF) or ("then"i ":"? | ":" | "->" | "=>") _value?
default: (ELSE | OTHERWISE) ":"? _value?
equation: _name EQUALS or

_value: _name | STRING | NUMBER | DATE | TIME | LINEAR | word | list | set
!word: "1" | "0" | "true"i | "false"i | "-"
!list: "[" _value ("," _value)* "]"
!set: "{{" (_name ("," _name)*)? "}}"

IF: "if"i
ELIF: "elif"i
ELSE: "else"i
OTHERWISE: "otherwise"i
_VARIABLES.2: /variables[ \t]*:/i
_OUTPUT_NAMES.2: /output[ \t]+names[ \t]*:/i
INPUT.2: /{INPUT_LINE}/i
OUTPUTS.2: /outputs[ \t]*:[^\n]*/i
LINEAR.2: /round\((?:[^()`\n]|`[^`\n]*`)*\)|{_SUM}/
%ignore /(#|\/\/)[^\n]*/
%ignore ";"
"""
_TITLE = re.compile(
    r"[ \t]*(?:#|//)[^\n]*\n"
    r'|(?![ \t]*(?:if|else|otherwise|variables|outputs?|input)\b)(?![^\n]*\bthen\b)[^\n=&|!<>"]*\n',
    re.IGNORECASE,
)
_BODY = re.compile(
    r"(?:\s|(?:#|//|(?:variables|outputs|output names|input [^:\n]*)[ \t]*:)[^\n]*)*+"
    rf"(?:(if|else|otherwise)\b|({_NAME})\s*=(?![=>]))?",
    re.IGNORECASE,
)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR + TESTS + _STATEMENTS, start=["start", "one_condition"], parser="lalr", lexer="basic")


def spell_name(name: str) -> str:
    """A name as a rules file has it: in backticks, unless it is a plain word."""
    return f"`{name}`" if name.casefold() in _KEYWORDS else quote_name(name)


def at(token: Token, reason: str) -> InvalidInput:
    return InvalidInput(f"line {token.line}, column {token.column}: {reason}")


def parse(text: str) -> tuple[Syntax, list[int]]:
    """The statements, and the lines of prose that stood above them."""
    text = _with_newlines(text)
    start, above = 0, []
    while title := _TITLE.match(text, start):
        start = title.end()
        above.append(title[0].strip())
    titles = [number for number, line in enumerate(above, 1) if line and not line.startswith(("#", "//"))]
    return _parse("\n" * len(above) + text[start:], "start"), titles


def parse_hypothesis(text: str, is_output: Callable[[str], bool]) -> Syntax:
    """No prose is skipped. What does not start as a rule or as an output's formula is one condition."""
    text = _with_newlines(text)
    start = _BODY.match(text)
    assert start
    named = start[2] and is_output(name_of(Token("QUOTED_NAME" if start[2][0] == "`" else "NAME", start[2])))
    return _parse(text, "start" if start[1] or named or start.end() == len(text) else "one_condition")


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") + "\n"


def _parse(text: str, start: str) -> Syntax:
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        raise InvalidInput(f"line {error.line}, column {error.column}: {_fault(error)}") from None


def _fault(error: UnexpectedInput) -> str:
    advice = 'put a label in "quotes" and an unusual name in `backticks`'
    if isinstance(error, UnexpectedCharacters):
        return f"unexpected {error.char!r}; {advice}"
    assert isinstance(error, UnexpectedToken)
    found = "the end of the file" if error.token.type == "$END" else excerpt(str(error.token))
    if error.token.type == "LINEAR":
        return f"unexpected {found}; a condition compares a name with a constant; {advice}"
    accepted = error.accepts or error.expected
    if "THEN" in accepted:
        return f"expected then, & or |, got {found}"
    if "RPAR" in accepted and "COMMA" in accepted:
        return f"expected a comma or ), got {found}"
    if "RPAR" in accepted:
        return f"expected ), & or |, got {found}"
    if "LPAR" in accepted:
        return f"expected a name, ! or (, got {found}"
    if "STRING" in accepted:
        return f'expected a value such as "flu", 3 or yes, got {found}'
    return f"unexpected {found}; a rule starts with if or else; {advice}"
