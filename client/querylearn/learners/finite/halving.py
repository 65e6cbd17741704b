"""The halving algorithm: ask EQ about the majority vote of the members that still fit.

A counterexample refutes at least half of them, so there are at most ⌊log₂ |F|⌋ + 1 EQ, and no MQ.
"""

from random import Random

from querylearn_schemas.model.concepts import Concept
from querylearn_schemas.model.oracle import Oracle

from .version_space import VersionSpace


def halving(oracle: Oracle, rng: Random) -> Concept:
    space = VersionSpace(oracle.description)
    while counterexample := oracle.eq(hypothesis := space.majority()):
        space.narrow([counterexample])
    return hypothesis
