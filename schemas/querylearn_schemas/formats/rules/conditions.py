"""The variables that conditions speak of. A name that is compared with values is read as a table's column."""

from collections.abc import Sequence

from lark import Token, Tree

from ...model.concepts import Circuit, CircuitBuilder
from ...model.concepts.expressions import add_gates
from ...model.points import bits_of
from ...protocol.errors import LimitExceeded, excerpt
from ...protocol.limits import MAX_VARIABLES
from ..bounds import check_size
from ..cells.spelling import TRUTHS, number
from ..tables.inputs import Column, read_column
from .syntax import Syntax, at, name_of
from .values import Written, first_token, text_of

_NOT_EQUAL = ("!=", "≠")


class Conditions:
    """Without a `variables:` line, names stand in order of first use, and letter case does not count."""

    def __init__(self, formulas: Sequence[Written], declared: Sequence[Token]) -> None:
        self._declared = bool(declared)
        self._cells: dict[str, dict[str, int]] = {}
        self._names: dict[str, str] = {}
        self._tests: dict[tuple[str, str], int] = {}  # a name and a cell
        self._size = 0
        for token in declared:
            if name_of(token) in self._cells:
                raise at(token, f"{excerpt(name_of(token))} is listed twice")
            self._cells[name_of(token)] = {"": 0}
            self._names.setdefault(name_of(token).casefold(), name_of(token))
        compared: list[tuple[str, Token, Token]] = []
        self._formulas = [self._numbered(formula, compared) for formula in formulas]
        self._check_comparisons(compared)
        self.columns: dict[str, Column] = {}
        self._firsts: dict[str, int] = {}
        self.variables: list[str] = []
        for name, cells in self._cells.items():
            self.columns[name], self._firsts[name] = read_column(name, cells), len(self.variables)
            self.variables += self.columns[name].variables
            if len(self.variables) > MAX_VARIABLES:
                raise LimitExceeded(f"the rules make more than {MAX_VARIABLES:,} variables")

    def knows(self, name: str) -> bool:
        return name.casefold() in self._names

    def circuits(self) -> list[Circuit]:
        """One circuit for each formula, in their order."""
        tests, circuits = list(self._tests), []
        for formula in self._formulas:
            over_tests = CircuitBuilder()
            outline = over_tests.build(add_gates(formula, over_tests, int))
            builder, moved = CircuitBuilder(), list[int]()
            for op, args in outline.gates:
                inner = op == "var"
                moved.append(
                    self._test(*tests[args[0]], builder)
                    if inner
                    else builder.gate(op, *(moved[a] for a in args))
                )
            circuits.append(builder.build(moved[outline.outputs[0]]))
        return circuits

    def _test(self, name: str, cell: str, builder: CircuitBuilder) -> int:
        def joined(op: str, gates: list[int]) -> int:
            check_size(self._size)
            self._size += len(gates)
            return gates[0] if len(gates) == 1 else builder.gate(op, *gates)

        clauses = []
        for ones, zeros, _ in self.columns[name].clauses(cell, self._firsts[name]):
            negated = [builder.gate("not", builder.gate("var", i)) for i in bits_of(zeros)]
            clauses.append(joined("or", [builder.gate("var", i) for i in bits_of(ones)] + negated))
        return joined("and", clauses)

    def _numbered(self, formula: Written, compared: list[tuple[str, Token, Token]]) -> Syntax:
        """The formula with the number of a test in place of each name and comparison."""
        root: Syntax = Tree("and", [formula])
        pending = [(root, 0)]
        while pending:
            parent, position = pending.pop()
            node = parent.children[position]
            if isinstance(node, Token):
                parent.children[position] = self._number(self._name(node), "yes", node)
            elif node.data == "comparison":
                token, sign, value = map(first_token, node.children)
                compared.append((self._name(token), sign, value))
                test = self._number(self._name(token), _cell(sign, value), token)
                parent.children[position] = Tree("not", [test]) if sign in _NOT_EQUAL else test
            else:
                pending += [(node, i) for i in reversed(range(len(node.children)))]
        return root

    def _name(self, token: Token) -> str:
        name = name_of(token)
        if name not in self._cells:
            if self._declared and not self.knows(name):
                raise at(token, f"{excerpt(name)} is not in the variables: line")
            name = self._names.setdefault(name.casefold(), name)
        return name

    def _number(self, name: str, cell: str, token: Token) -> Token:
        self._cells.setdefault(name, {"": 0}).setdefault(cell, token.line or 0)
        return Token("NAME", str(self._tests.setdefault((name, cell), len(self._tests))))

    def _check_comparisons(self, compared: Sequence[tuple[str, Token, Token]]) -> None:
        for name, (_, sign, _) in {one[0]: one for one in compared if not _is_equality(one[1])}.items():
            if any(cell and number(cell.lstrip("<>=≤≥")) is None for cell in self._cells[name]):
                raise at(
                    sign, f"{excerpt(name)} is used with {sign}, so it must always be compared with numbers"
                )
        for _, _, value in compared:
            if value.type == "NAME" and self.knows(value) and value.lower() not in TRUTHS:
                raise at(
                    value, f'{excerpt(str(value))} is a variable; compare two with ^, or write "{value}"'
                )
        for name, cells in self._cells.items():
            if "yes" in cells and not cells.keys() <= {"", *TRUTHS}:
                token = next(value for one, _, value in compared if one == name)
                raise at(token, f"{excerpt(name)} is used both as yes or no and with other values")


def _is_equality(sign: Token) -> bool:
    return sign.type == "EQUALS" or sign in _NOT_EQUAL


def _cell(sign: Token, value: Token) -> str:
    """A comparison as a table would have it."""
    if value == "[":
        raise at(value, "expected one value; join several comparisons with |")
    if not _is_equality(sign):
        return sign + value.lower()
    if value.lower() in TRUTHS or (value.type == "NUMBER" and number(value.lower()) is not None):
        return value.lower()
    return f"'{text_of(value)}'"
