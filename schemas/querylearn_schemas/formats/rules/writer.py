"""Rules files: flat rules, or a tree written out in full. The rules reader reads both back."""

import json

from ...model.concepts import Concept, Dnf, PerBit
from ...model.lattices import Bits
from ...model.target import Target
from ..formulas import MAX_FORMULA_TEXT
from ..rewriting.budget import Budget, TooLarge
from ..rewriting.covers import as_decision_list, cubes, first_match_rows, output_bit, plain_tree
from .printer import Printer
from .syntax import spell_name


def as_rules(target: Target, budget: Budget) -> str:
    concept, lattice = target.concept, target.outputs
    if isinstance(lattice, Bits):
        covers = (cubes(output_bit(concept, bit, budget), budget) for bit in range(lattice.width))
        return _file(target, PerBit(tuple(Dnf(tuple((*cube, 1) for cube in cover)) for cover in covers)))
    return _file(target, as_decision_list(first_match_rows(concept, lattice, budget)))


def as_tree(target: Target, budget: Budget) -> str:
    return _file(target, plain_tree(target.concept, target.outputs, budget))


def _file(target: Target, concept: Concept) -> str:
    outputs = target.outputs.to_json()
    lines = Printer(
        target,
        concept,
        Bits(target.outputs.width)
        if isinstance(target.outputs, Bits) and not isinstance(concept, PerBit)
        else target.outputs,
        share=False,
    ).lines()
    if len(lines) == 1 and not isinstance(concept, PerBit):
        lines[0] = "else " + lines[0]
    variables = ", ".join(map(spell_name, target.variables))
    kind = outputs["type"] if len(outputs) == 1 else json.dumps(outputs)
    text = "\n".join([f"variables: {variables}", f"outputs: {kind}", "", *lines, ""])
    if len(text) > MAX_FORMULA_TEXT:
        raise TooLarge
    return text
