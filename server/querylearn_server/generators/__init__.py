"""Seeded random targets."""

from .family import KINDS, LEAF_KINDS, Generator, GeneratorSchema, generate
from .trees import random_tree

__all__ = ["KINDS", "LEAF_KINDS", "Generator", "GeneratorSchema", "generate", "random_tree"]
