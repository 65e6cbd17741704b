"""Concepts: maps from points to lattice values. Targets and hypotheses share these types."""

from .base import Concept, Const, Predicate
from .batch import evaluate, evaluate_batch, evaluate_points
from .circuits import Circuit, CircuitBuilder, Expr, Parity
from .combined import DecisionList, Join, Meet, PerBit
from .expressions import parse_expression
from .normal_forms import Cnf, Dnf, Term
from .schema import CONCEPT_SCHEMAS, load_concept
from .tree import Tree, TreeBuilder
from .typed import Test, TestTable, TypedConcept

__all__ = [
    "CONCEPT_SCHEMAS",
    "Circuit",
    "CircuitBuilder",
    "Cnf",
    "Concept",
    "Const",
    "DecisionList",
    "Dnf",
    "Expr",
    "Join",
    "Meet",
    "Parity",
    "PerBit",
    "Predicate",
    "Term",
    "Test",
    "TestTable",
    "Tree",
    "TreeBuilder",
    "TypedConcept",
    "evaluate",
    "evaluate_batch",
    "evaluate_points",
    "load_concept",
    "parse_expression",
]
