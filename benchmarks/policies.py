"""A teacher with the counterexample policy under which the peers were measured."""

from random import Random

from querylearn_schemas.model.concepts import Concept, Tree
from querylearn_schemas.model.oracle import Example, HypothesisQuery
from querylearn_schemas.model.points import to_string
from querylearn_schemas.model.target import differ
from querylearn_server import Teacher
from querylearn_server.teacher.question import Cube
from querylearn_server.teacher.trees import as_plain_tree


class LeafTeacher(Teacher):
    """Picks uniformly among the target's leaves on which the hypothesis errs, then a uniform error in it.

    The server's default picks uniformly among all errors, so it favours shallow leaves.
    The target and the hypothesis must be trees with constant leaves.
    """

    def compare(self, kind: HypothesisQuery, hypothesis: Concept) -> Example | None:
        truth, guess = as_plain_tree(self.target.concept), as_plain_tree(hypothesis)
        if truth is None or guess is None:
            raise TypeError("this policy is defined for a tree against a tree")
        rng, n, lattice = Random(self._secret(kind, hypothesis)), self.target.n, self.target.outputs
        leaves = _leaves(truth, (0, 0))
        rng.shuffle(leaves)
        for cube, leaf in leaves:
            value = leaf.at(0, lattice)
            wrong = [
                part
                for part, other in _leaves(guess, cube)
                if differ(kind, lattice, value, other.at(0, lattice))
            ]
            if wrong:
                [(fixed, values)] = rng.choices(wrong, [0.5 ** fixed.bit_count() for fixed, _ in wrong])
                point = to_string(values | rng.getrandbits(n) & ~fixed, n)
                return Example(point, self.target(point))
        return None


def _leaves(tree: Tree, within: Cube) -> list[tuple[Cube, Concept]]:
    """The leaves that a cube meets, each with its part of the cube."""
    fixed, values = within
    return [((ones | zeros, ones), leaf) for ones, zeros, leaf in tree.paths(values, fixed ^ values)]
