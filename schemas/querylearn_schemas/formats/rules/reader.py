"""From the statements of a rules file to a target."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lark import Token, Tree

from ...model.concepts import Circuit, Concept, Const, DecisionList, Join, PerBit
from ...model.lattices import Bits, Lattice
from ...model.target import Target
from ...protocol.errors import InvalidInput, LimitExceeded, excerpt
from ..bounds import boolean_outputs
from ..formulas import check_length
from ..report import Notes, counted, note_titles, printable
from .conditions import Conditions
from .syntax import Syntax, at, name_of, parse
from .values import Written, declared_outputs, first_token, inferred_outputs, value_json

_MOST_NESTING = 40


@dataclass
class _Statement:
    keyword: Token
    condition: Circuit | None  # None for an else
    value: Written | None  # None where more rules follow
    starts_line: bool


def read_rules(text: str, notes: Notes) -> Target:
    check_length(text)
    syntax, titles = parse(text)
    note_titles(notes, titles)
    outputs = next((declared_outputs(node) for node in syntax.children if isinstance(node, Token)), None)
    nodes = [node for node in syntax.children if isinstance(node, Tree)]
    declared = list(map(first_token, nodes.pop(0).children)) if nodes and nodes[0].data == "variables" else []
    if not nodes:
        raise InvalidInput('the file has no rules; expected lines such as: if fever & !rash then "flu"')
    equations = [node for node in nodes if node.data == "equation"]
    if equations and len(equations) < len(nodes):
        raise at(first_token(equations[0]), "a file has either if rules or name = formula lines, not both")
    formulas = [node.children[2 if equations else 1] for node in nodes if node.data != "default"]
    conditions = Conditions(formulas, declared)
    if not conditions.variables:
        raise InvalidInput("the rules name no variable; list some in a variables: line")
    for column in conditions.columns.values():
        if column.variables != [column.name]:
            notes.understood.append(f"  {printable(column.name)}: {column.meaning}")
    if equations:
        return _from_equations(equations, conditions, outputs, bool(declared))
    return _from_rules(list(_statements(nodes, conditions.circuits())), conditions, outputs, notes)


def _from_equations(
    equations: Sequence[Syntax], conditions: Conditions, outputs: Lattice | None, declared: bool
) -> Target:
    names: dict[str, None] = {}
    for token in map(first_token, equations):
        if (name := name_of(token)) in names:
            raise at(token, f"{excerpt(name)} is defined twice")
        if conditions.knows(name) and not declared:
            raise at(
                token, f"{excerpt(name)} is both an output and an input; if so, list it in a variables: line"
            )
        names[name] = None
    lattice, circuits = outputs or boolean_outputs(len(names), list(names)), conditions.circuits()
    if isinstance(lattice, Bits) and lattice.width == len(names):
        if lattice.names not in (None, tuple(names)):
            raise InvalidInput("the formulas do not have the names, in order, that the outputs: line gives")
        return Target(tuple(conditions.variables), lattice, PerBit(tuple(circuits)))
    if lattice != boolean_outputs(len(names)):
        raise InvalidInput(f"the outputs: line does not fit {counted(len(names), 'formula')}")
    return Target(tuple(conditions.variables), lattice, circuits[0])


def _statements(nodes: Sequence[Syntax], circuits: Sequence[Circuit]) -> Iterator[_Statement]:
    conditions, line = iter(circuits), None
    for node in nodes:
        keyword, is_rule = first_token(node), node.data == "rule"
        value = node.children[-1] if len(node.children) > 1 + is_rule else None
        yield _Statement(keyword, next(conditions) if is_rule else None, value, keyword.line != line)
        line = (keyword if value is None else first_token(value)).line


def _from_rules(
    statements: list[_Statement], conditions: Conditions, outputs: Lattice | None, notes: Notes
) -> Target:
    values = [statement.value for statement in statements if statement.value is not None]
    if statements[-1].value is None:
        raise at(statements[-1].keyword, "the file ends before this rule's value")
    lattice, pending = outputs or inferred_outputs(values), deque(statements)
    rules, default = _block(pending, lattice, [])
    if pending:
        raise at(pending[0].keyword, "this comes after the last else, so it can never apply")
    count = sum(statement.condition is not None for statement in statements)
    notes.understood.append(f"{counted(count, 'rule')}; the first that holds wins.")
    care = None if default else Join(tuple(condition for condition, _ in rules))
    if care:
        notes.warnings.append("There is no else, so EQ and SQ leave out any case that no rule covers.")
    concept = DecisionList(rules, default or Const(lattice.bottom))
    return Target(tuple(conditions.variables), lattice, concept, care=care)


def _block(
    pending: deque[_Statement], lattice: Lattice, parents: list[int]
) -> tuple[tuple[tuple[Concept, Concept], ...], Concept | None]:
    """Rules up to an else with a value. Nested rules stand to the right of the last column in `parents`."""
    rules: list[tuple[Concept, Concept]] = []
    margin = pending[0].keyword.column or 0
    while pending and not (
        parents and pending[0].starts_line and (pending[0].keyword.column or 0) <= parents[-1]
    ):
        statement = pending.popleft()
        if statement.condition is None and statement.value is not None:
            return tuple(rules), _constant(statement.value, lattice)
        if statement.condition is None:
            continue  # the rules after "else" go on with this block
        if statement.value is not None:
            rules.append((statement.condition, _constant(statement.value, lattice)))
            continue
        if len(parents) == _MOST_NESTING:
            raise LimitExceeded(f"line {statement.keyword.line}: rules nest at most {_MOST_NESTING} deep")
        inner, default = _block(pending, lattice, [*parents, margin])
        if default is None:
            raise at(statement.keyword, "expected a value after then, or indented rules that end in an else")
        rules.append((statement.condition, DecisionList(inner, default)))
    return tuple(rules), None


def _constant(value: Written, lattice: Lattice) -> Const:
    data = value_json(value, lattice)
    try:
        return Const(lattice.load(data))
    except InvalidInput as error:
        raise at(first_token(value), str(error)) from None
