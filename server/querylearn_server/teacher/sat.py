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

Clause = list[tuple[int, bool]]  # one of these variables has its value


def cubes(
    question: Question,
    rng: Random,
    cases: Sequence[Cube] = ((0, 0),),
    laws: Sequence[Clause] = (),
    order: Sequence[int] | None = None,
) -> Iterator[Cube]:
    """Cubes of counterexamples, each with a new point, until they cover all in `cases`.

    Only points that obey the `laws` count. Under the `least` policy the first cube is the least in the
    variables of `order`, and fixes just those.
    """
    order = question.support if order is None else order
    n = question.target.n
    gates = Gates(n, flips=0 if question.least else rng.getrandbits(n))
    root = question.refuted(gates)
    if root == FALSE:
        return
    with Cadical195(bootstrap_with=gates.clauses(root)) as solver:
        solver.append_formula([gates.literal(gates.inputs[i] ^ (not on)) for i, on in law] for law in laws)
        for case in cases:
            assumed = _literals(gates, case)
            while solver.solve(assumed):
                model = solver.get_model()
                if question.least:
                    model, fixed = _lowered(solver, gates, order, model), mask_of(order)
                else:
                    fixed = gates.reason(root, model, rng)
                ones = mask_of(i for i in bits_of(fixed) if gates.value(gates.inputs[i], model))
                yield (cube := (ones, fixed ^ ones))
                solver.add_clause([-literal for literal in _literals(gates, cube)])


def _literals(gates: Gates, cube: Cube) -> list[int]:
    ones, zeros = cube
    return [gates.literal(gates.inputs[i] ^ (zeros >> i & 1)) for i in bits_of(ones | zeros)]


def _lowered(solver: Cadical195, gates: Gates, order: Sequence[int], model: list[int]) -> list[int]:
    """The model whose bit string comes first."""
    assumed: list[int] = []
    for wire in (gates.inputs[variable] for variable in order):
        if gates.value(wire, model) and solver.solve([*assumed, gates.literal(wire ^ 1)]):
            model = solver.get_model()
        assumed.append(gates.literal(wire ^ 1 ^ gates.value(wire, model)))
    return model


def by_solver(question: Question, rng: Random) -> Cube | None:
    with suppress(Inconclusive):
        return next(cubes(question, rng, sort_leaves(question, rng)[1]), None)
    return next(cubes(question, rng), None)
