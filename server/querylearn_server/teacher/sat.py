"""Counterexamples from CaDiCaL. It cannot be interrupted, so this runs only in a solver process."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from pysat.solvers import Cadical195

from querylearn_schemas.model.points import Cube, bits_of, mask_of
from querylearn_schemas.model.wires import FALSE

from .gates import Gates
from .leaves import sort_leaves
from .question import Inconclusive, Question


def cubes(question: Question, rng: Random, cases: Sequence[Cube] = ((0, 0),)) -> Iterator[Cube]:
    """Cubes of counterexamples, each with a new point, until they cover all in `cases`."""
    n = question.target.n
    gates = Gates(n, flips=0 if question.least else rng.getrandbits(n))
    root = question.refuted(gates)
    if root == FALSE:
        return
    with Cadical195(bootstrap_with=gates.clauses(root)) as solver:
        for case in cases:
            assumed = _literals(gates, case)
            while solver.solve(assumed):
                model = solver.get_model()
                if question.least:
                    model, fixed = _lowered(solver, gates, question.support, model), mask_of(question.support)
                else:
                    fixed = gates.reason(root, model, rng)
                ones = mask_of(i for i in bits_of(fixed) if gates.value(gates.inputs[i], model))
                yield (cube := (ones, fixed ^ ones))
                solver.add_clause([-literal for literal in _literals(gates, cube)])


def _literals(gates: Gates, cube: Cube) -> list[int]:
    ones, zeros = cube
    return [gates.literal(gates.inputs[i] ^ (zeros >> i & 1)) for i in bits_of(ones | zeros)]


def _lowered(solver: Cadical195, gates: Gates, support: list[int], model: list[int]) -> list[int]:
    """The model whose bit string comes first."""
    for wire in (gates.inputs[variable] for variable in support):
        if gates.value(wire, model) and solver.solve([gates.literal(wire ^ 1)]):
            model = solver.get_model()
        solver.add_clause([gates.literal(wire ^ 1 ^ gates.value(wire, model))])
    return model


def by_solver(question: Question, rng: Random) -> Cube | None:
    with suppress(Inconclusive):
        return next(cubes(question, rng, sort_leaves(question, rng)[1]), None)
    return next(cubes(question, rng), None)
