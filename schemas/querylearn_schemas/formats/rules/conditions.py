"""The inputs that conditions speak of, as the file declares them or as its comparisons show them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from lark import Token, Tree

from ...model.concepts import Circuit, CircuitBuilder, TestTable
from ...model.concepts.expressions import add_gates, name_of, parts_of_test
from ...model.inputs import Flag, Input, Inputs
from ...protocol.errors import InvalidInput, LimitExceeded, excerpt
from ...protocol.fields import Json
from ...protocol.limits import MAX_VARIABLES
from ..bounds import check_size
from ..cells.columns import infer_column
from ..cells.conditions import ANYTHING, Condition, Item, Word
from ..cells.scalars import POINT, Scalar
from ..cells.spans import Span, read_quantity
from ..cells.spelling import TRUTHS
from .syntax import Syntax, at
from .values import Written, text_of

Declared = dict[str, tuple[Token, dict[str, Json]]]  # each name's place in the file, and its type if given


class Conditions:
    """Turns formulas into circuits over `tests`. Letter case does not count in a name."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.tests, self._size = inputs, TestTable(inputs), 0
        self._positions = {name.casefold(): i for name, i in reversed(inputs.positions.items())}

    def position(self, name: str) -> int | None:
        return self.inputs.positions.get(name, self._positions.get(name.casefold()))

    def circuit(self, formula: Written) -> Circuit:
        for node in _atoms(formula):
            if isinstance(node, Tree) and node.children[-1] in ("0", "1"):
                position = self.position(name_of(parts_of_test(node)[0]))
                if position is not None and isinstance(self.inputs.as_typed[position], Flag):
                    node.children = [_as_truth(token) for token in node.children if isinstance(token, Token)]
        builder = CircuitBuilder()
        circuit = builder.build(add_gates(formula, builder, self.position, self.tests))
        self._size += circuit.size
        check_size(self._size)
        return circuit


def _as_truth(token: Token) -> Token:
    return token.update(value=str(token == "1")) if token in ("0", "1") else token


def _atoms(formula: Written) -> Iterator[Token | Syntax]:
    """The names and tests in a formula, from left to right."""
    pending = [formula]
    while pending:
        if isinstance(node := pending.pop(), Token) or node.data == "test":
            yield node
        else:
            pending += reversed(node.children)


def read_inputs(formulas: Sequence[Written], declared: Declared, numbers: Sequence[Token]) -> list[Input]:
    """Undeclared names stand in order of first use. `numbers` are the names that linear values read."""
    uses = _Uses(declared)
    for node in (atom for formula in formulas for atom in _atoms(formula)):
        if isinstance(node, Token):
            uses.add(node, Word("yes"))
        else:
            name, comparisons = parts_of_test(node)
            for sign, tokens in comparisons:
                for token in tokens:
                    uses.add(name, _item(sign, token), token)
    for name in numbers:
        uses.add_number(name)
    return [uses.input(name) for name in uses.items]


class _Uses:
    def __init__(self, declared: Declared) -> None:
        self._declared = declared
        self._spellings = {name.casefold(): name for name in reversed(declared)}
        self._places = {name: place for name, (place, _) in declared.items()}
        self.items: dict[str, dict[Item, Token | None]] = {name: {} for name in declared}
        self._numbers: set[str] = set()

    def add(self, name: Token, item: Item, value: Token | None = None) -> None:
        self.items[self._name(name)].setdefault(item, value)

    def add_number(self, name: Token) -> None:
        """A value that is one unknown word is more likely a slip than a new input."""
        if name.type == "LINEAR" or name in self.items:
            self._numbers.add(self._name(name.update("NAME")))

    def _name(self, token: Token) -> str:
        if (name := name_of(token)) not in self.items:
            if self._declared and name.casefold() not in self._spellings:
                raise at(token, f"{excerpt(name)} is not in the variables: line, and has no input line")
            name = self._spellings.setdefault(name.casefold(), name)
            self.items.setdefault(name, {})
            self._places.setdefault(name, token)
            if len(self.items) > MAX_VARIABLES:
                raise LimitExceeded(f"the rules name more than {MAX_VARIABLES:,} variables")
        return name

    def input(self, name: str) -> Input:
        items, declared = self.items[name], self._declared.get(name, (None, {}))[1]
        if not declared:
            self._check(name)
            if not items.keys() - {None}:
                declared = {"type": "number" if name in self._numbers else "boolean"}
            elif name in self._numbers and Word("yes") not in items:
                declared = {"type": "number"}
        words = [item for item in items if isinstance(item, Word)]
        is_flag = not any(word.exact or word.text.lower() not in TRUTHS for word in words)
        exact = [
            item._replace(exact=True) if isinstance(item, Word) and not is_flag else item for item in items
        ]
        try:
            return infer_column(name, [Condition(tuple(exact)), ANYTHING], declared).input
        except InvalidInput as error:
            raise at(self._places[name], f"{excerpt(name)}: {error}") from None

    def _check(self, name: str) -> None:
        items = self.items[name]
        values = [token for item, token in items.items() if token is not None and item is not None]
        for item, token in items.items():
            bare = isinstance(item, Word) and token is not None and token.type == "NAME"
            if token and bare and token.casefold() in self._spellings and token.lower() not in TRUTHS:
                raise at(
                    token, f'{excerpt(str(token))} is a variable; compare two with ^, or write "{token}"'
                )
        ranges = [
            token for item, token in items.items() if isinstance(item, Span) and not item.text and token
        ]
        if ranges and any(isinstance(item, Word) for item in items):
            raise at(ranges[0], f"{excerpt(name)} has an order, so it must always be compared with numbers")
        others = [token for token in values if token.lower() not in TRUTHS]
        if others and items.get(Word("yes"), "") is None:
            raise at(others[0], f"{excerpt(name)} is used both as yes or no and with other values")


def _scalar(token: Token, ordered: bool) -> Scalar | None:
    """Digits with a leading zero are a code, and quoted text is a category, unless it is put in order."""
    if token.type == "NUMBER" or token in ("0", "1"):
        is_code = not ordered and token[0] == "0" and token[1:2].isdigit()
        return None if is_code or len(token.lower().partition("e")[2]) > 4 else Decimal(token)
    with suppress(InvalidInput):
        if (ordered or token.type in ("DATE", "TIME")) and (found := read_quantity(text_of(token), POINT)):
            return found.value
    return None


def _item(sign: str, token: Token) -> Item:
    """A comparison as a table's cell would have it."""
    ordered = sign in ("<", "<=", ">", ">=")
    if token.lower() == "null" and not ordered:
        return None
    value = _scalar(token, ordered)
    if value is None and ordered:
        raise at(token, f"expected a number, a date or a time after {sign}, got {excerpt(str(token))}")
    if value is None:
        return Word(text_of(token), exact=token.type == "STRING")
    if ordered:
        return Span((value, sign == ">"), None) if ">" in sign else Span(None, (value, sign == "<="))
    return Span((value, False), (value, True), "", str(token))
