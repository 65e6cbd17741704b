"""What is asked of the short forms: the one to print, a list of rules as regions, and a cover of regions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...model.concepts import Cnf, DecisionList, Dnf, Test, Tree, TypedConcept
from ...model.inputs import Region, TypedInputs
from ...model.lattices import BOOLEAN, Value
from ...model.target import Target
from ...protocol.errors import LimitExceeded
from . import simplify
from .boxes import Rule
from .budget import FLAT_STEPS, Budget, TooLarge
from .cells import Cells, Conditions
from .first_match import UNSPECIFIED, short_list
from .forms import SEARCH_STEPS, Forms, PartlySpecified, is_plain_tree
from .simplify import effort, simplest
from .splitting import Splitter


def readable(target: Target) -> Target:
    """The target in the form that is easiest to read. Where `care` is gone, the concept says UNSPECIFIED."""
    budget = Budget(2 * simplify.STEPS)
    if not target.inputs.typed:
        return _readable_flags(target, budget)
    if target.care_lattice != BOOLEAN:
        concept = readable(replace(target, care=None)).concept
        return replace(target, concept=concept)
    inner = TypedConcept.of(target.inputs, target.concept).concept
    with suppress(TooLarge):
        form, needed = Forms(target, budget).easiest()
        if isinstance(inner, Tree | DecisionList) or needed <= 12 + 4 * effort(inner, target.outputs):
            return replace(target, concept=form, care=None)
    return target


def _readable_flags(target: Target, budget: Budget) -> Target:
    """A tree, or rules that were made here and so are nobody's own, may yet become a shorter list."""
    lattice, best = target.outputs, simplest(target.concept, target.outputs)
    made = best is not target.concept and isinstance(best, DecisionList | Dnf | Cnf)
    if made or is_plain_tree(best):
        with suppress(TooLarge):
            form, _ = Forms(replace(target, concept=best, care=None), budget).easiest()
            best = best if made and effort(best, lattice) <= effort(form.concept, lattice) else form
    return replace(target, concept=best, care=target.care and simplest(target.care, target.care_lattice))


def rule_list(target: Target) -> list[tuple[Region, Value]]:
    """A short list of rules, of which the first that matches wins. None matches a case outside `care`."""
    everything = target.inputs.as_typed.everything
    try:
        rows = Forms(target, Budget(FLAT_STEPS)).rows(unspecified=False)
    except TooLarge:
        raise LimitExceeded("the function is too large as a list of rules") from None
    return [
        (_region(everything, conditions), value.value if isinstance(value, PartlySpecified) else value)
        for conditions, value in rows
    ]


def short_cover(inputs: TypedInputs, regions: Sequence[Region]) -> list[Region]:
    """The same union in few and wide regions, which may overlap. Past a bound on the work, `regions`."""
    everything = inputs.everything
    narrowed = [[Test(i, keys) for i, keys in enumerate(r) if keys != everything[i]] for r in regions]
    cells = Cells(inputs, [test for tests in narrowed for test in tests])
    known = [Rule(box, 1) for tests in narrowed if cells.has_cases(box := cells.box(tests))]
    with suppress(TooLarge):
        splitter = Splitter(cells, (), budget := Budget(SEARCH_STEPS))
        pieces = splitter.pieces(splitter.tree_of_rules([*known, Rule(cells.everything, UNSPECIFIED)]))
        rules = short_list(cells, pieces, budget, known)
        return [_region(everything, cells.conditions(box)) for box, _ in rules]
    return list(regions)


def _region(everything: Region, conditions: Conditions) -> Region:
    return tuple(conditions.get(position, keys) for position, keys in enumerate(everything))
