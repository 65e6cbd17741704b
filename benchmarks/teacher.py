"""The teacher in process: reading a hypothesis, and deciding EQ."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from querylearn_schemas.model.concepts import Concept, Dnf, Meet, Tree
from querylearn_schemas.model.target import Target
from querylearn_server import Teacher, generate

from .report import Table, medians


def paths(tree: Tree) -> list[tuple[int, int, int]]:
    """The ones, zeros and value of each leaf."""
    return [(ones, zeros, leaf.value) for ones, zeros, leaf in tree.paths()]


def depth_three(tree: Tree) -> Meet:
    """What Figure 5 converges to on a Boolean tree: a shifted monotone DNF for each 0-leaf."""
    rng, leaves, n = Random(0), paths(tree), tree.support.bit_length()
    basis = [ones | rng.getrandbits(n) & ~zeros for ones, zeros, value in leaves if not value]
    return Meet(tuple(Dnf(tuple((o & ~a, z & a, 1) for o, z, value in leaves if value)) for a in basis))


def cases(quick: bool) -> Iterator[tuple[str, Target, Concept]]:
    for leaves in (256,) if quick else (256, 2560, 25_600):
        target = generate("tree", 128, 11, leaves=leaves)
        yield f"tree of {leaves:,} leaves against itself", target, target.concept
    for leaves in (110,) if quick else (110, 346):
        target = generate("tree", 64, 12, leaves=leaves)
        hypothesis = depth_three(target.concept)
        terms = sum(len(dnf.terms) for dnf in hypothesis.concepts)
        yield f"depth three, {terms:,} terms, against its tree", target, hypothesis
        yield "the same with one DNF missing", target, Meet(hypothesis.concepts[:-1])
    for terms in (100,) if quick else (100, 1000, 10_000):
        target = generate("dnf", 4096, 13, terms=terms, term_size=100)
        yield f"DNF of {100 * terms:,} literals, one term missing", target, Dnf(target.concept.terms[1:])
    target = generate("tree", 64, 14, leaves=64, outputs={"type": "bits", "width": 1024})
    yield "1,024 output bits: 64 leaves against their DNF", target, Dnf(tuple(paths(target.concept)))
    for leaves in (100,) if quick else (100, 1000, 10_000):
        target = generate("typed-tree", 20, 15, leaves=leaves)
        yield f"typed tree of {leaves:,} leaves against itself", target, target.concept
    target = generate("linear-tree", 20, 16, leaves=1000)
    yield "1,000 linear leaves against themselves", target, target.concept


def _row(name: str, target: Target, hypothesis: Concept) -> list[object]:
    teacher, data = Teacher(target, seed=0), hypothesis.to_json(target.outputs)
    answer = "no" if teacher.eq(data) else "yes"
    repeats = 9 if hypothesis.size < 50_000 else 1
    reading, whole = medians(lambda: teacher.read(data), lambda: teacher.eq(data), repeats=repeats)
    return [name, answer, 1000 * reading, 1000 * whole]


def run(corpus: Path | None, quick: bool) -> Iterator[Table]:
    yield Table(
        "EQ in the teacher",
        "`Teacher.eq` on a hypothesis given as JSON, with a solver process already started. Medians.",
        ["Question", "Answer", "Validation, ms", "Whole EQ, ms"],
        [_row(*case) for case in cases(quick)],
    )
