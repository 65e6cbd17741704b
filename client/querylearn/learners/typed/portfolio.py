"""`auto` on typed inputs: a tree, joined by the race of flags if the tree keeps repeating its tests."""

from random import Random

from querylearn_schemas.model.concepts import Concept

from ...errors import GaveUp
from ...oracles.cached_target import CachedTarget, Learning
from ..adaptor import MOST_TESTS, Adapted
from ..auto import auto
from ..steps import Stepper, as_generator
from ..tree.learner import MAX_LEAVES
from ..tree.nodes import Node
from .alphabet import Alphabet
from .learner import TypedTreeLearner
from .roughness import roughness
from .tabulating import MOST_CELLS, Tabulating

_FIRST_CHECK = 1000  # known points, and again at each doubling; a check takes up to 72 queries
_POINTS_A_LEAF = 8  # what a leaf counts for, if it came cheaper
_REPEATS = 4  # leaves for each distinct test, past which rules may be far shorter than the tree
_TRAILING = 1 / 4  # the queries of the larger of the two, for each of the smaller's
_CELLS_A_LEAF = 16  # with fewer, a large tree costs more than asking every point
_LARGE = 256  # leaves


def auto_typed(f: CachedTarget, rng: Random) -> Learning:
    return as_generator(f, _Portfolio(f, rng))


class _Portfolio(Stepper):
    def __init__(self, f: CachedTarget, rng: Random) -> None:
        self._f, self._rng, self._trees = f, rng, TypedTreeLearner(f, rng)
        self._race: Adapted | None = None
        self._table: Tabulating | None = None
        self._check_at, self._known, self._credit = _FIRST_CHECK, 0, 0.0

    def step(self) -> Concept | None:
        if self._table:
            return self._table.step()
        racing = self._race is not None and self._credit > 0
        self._known += len(self._f.known(self._known))
        hypothesis = (self._race if self._race and racing else self._trees).step()
        if self._race:
            cost = len(self._f.known(self._known)) + (hypothesis is not None)
            self._credit += -cost if racing else cost * self._share(self._race)
        if not racing and (root := self._trees.tree.root):
            self._review(root)
        return hypothesis

    def _share(self, race: Adapted) -> float:
        root = self._trees.tree.root
        if self._trees.sample.overlapping or max(map(len, race.alphabet.marks)) > MOST_TESTS / 2:
            return 0
        shorter = root and race.hypothesis and race.hypothesis.concept.size < root.leaves
        return 1 / _TRAILING if shorter else _TRAILING

    def _review(self, root: Node) -> None:
        sample, rough = self._trees.sample, None
        if not (self._race or sample.overlapping) and root.leaves > _REPEATS * max(8, len(sample.tests)):
            self._race = Adapted(auto, self._f, self._rng)
            self._teach(self._race.alphabet)
        if (work := max(self._known, _POINTS_A_LEAF * root.leaves)) >= self._check_at:
            self._check_at, rough = 2 * work, roughness(sample, self._rng)
        small = root.leaves >= _LARGE and sample.inputs.count <= min(MOST_CELLS, _CELLS_A_LEAF * root.leaves)
        if rough or small:
            self._teach(alphabet := Alphabet(self._f))
            reason = "no small tree fits the target" + f": {rough}" * bool(rough)
            self._table = Tabulating(self._f, alphabet, reason, sample.concept(root))
        elif root.leaves >= MAX_LEAVES / 2 and not self._f.budgeted:
            reason = f"the tree has {root.leaves:,} leaves and is still growing; a budget lets it go on"
            raise GaveUp(reason, sample.concept(root))

    def _teach(self, alphabet: Alphabet) -> None:
        for test in self._trees.sample.tests:
            alphabet.adopt(test)
