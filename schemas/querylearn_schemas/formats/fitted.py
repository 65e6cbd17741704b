"""A fitted scikit-learn tree, as a target that answers exactly as its `predict` does."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..model.concepts import Test, TestTable, TreeBuilder
from ..model.description import default_names, read_variables
from ..model.inputs import NULL, Flags, Inputs, Ordered, load_inputs
from ..model.lattices import BOOLEAN, LABELS, NUMBERS, Lattice, Product, Value
from ..model.points import mask_of
from ..model.target import Target
from ..protocol.errors import InvalidInput, within
from .bounds import boolean_outputs, check_size


def read_fitted_tree(
    model: Any,
    feature_names: Sequence[str] | None = None,
    decimals: int | None = None,
    missing: bool | None = None,
) -> Target:
    if not hasattr(model, "tree_"):
        kind = type(model).__name__
        raise InvalidInput(f"expected a fitted DecisionTreeClassifier or DecisionTreeRegressor, got {kind}")
    tree = model.tree_
    check_size(tree.node_count)
    inputs = _inputs(tree, _features(model, feature_names), decimals, missing)
    lattice, values = _values(model)
    builder, tests, nodes = TreeBuilder(), TestTable(inputs), {}
    missing_low = getattr(tree, "missing_go_to_left", np.ones(tree.node_count))
    for node in reversed(range(tree.node_count)):  # a child's number is above its parent's
        if tree.children_left[node] < 0:
            nodes[node] = builder.value(values[node])
            continue
        low, high = nodes[tree.children_left[node]], nodes[tree.children_right[node]]
        one = inputs.as_typed[feature := int(tree.feature[node])]
        key = one.threshold(_last_low(tree.threshold[node]), strict=True) if isinstance(one, Ordered) else 1
        nodes[node] = (
            builder.split(tests.variable(Test.at_least(feature, key)), low, high) if key in one.keys else low
        )
        if one.optional and not missing_low[node]:
            nodes[node] = builder.split(tests.variable(Test.among(feature, [NULL])), nodes[node], high)
    return Target(inputs.names, lattice, tests.finish(builder.build(nodes[0])), inputs=inputs)


def _inputs(tree: Any, names: list[str], decimals: int | None, missing: bool | None) -> Inputs:
    """Flags if every threshold is 0.5, and nothing shows that the tree was fitted to missing values."""
    splits = np.flatnonzero(tree.children_left >= 0)
    takes_missing = hasattr(tree, "missing_go_to_left")
    if missing and not takes_missing:
        raise InvalidInput("this version of scikit-learn has no missing values", "missing")
    left, right = (tree.n_node_samples[side[splits]] for side in (tree.children_left, tree.children_right))
    directed = takes_missing and (tree.missing_go_to_left[splits] != (left > right)).any()
    with within("variables"):
        if (
            (tree.threshold[splits] == 0.5).all()
            and decimals is None
            and not (directed if missing is None else missing)
        ):
            return Flags(read_variables(names))
    settings = {"type": "number", "optional": takes_missing and missing is not False}
    return load_inputs(
        [{"name": name, **settings, **({} if decimals is None else {"decimals": decimals})} for name in names]
    )


def _features(model: Any, given: Sequence[str] | None) -> list[str]:
    count = model.tree_.n_features
    names = getattr(model, "feature_names_in_", default_names(count)) if given is None else given
    if len(names) != count:
        raise InvalidInput(f"expected a name for each of {count} features, got {len(names)}", "feature_names")
    return list(map(str, names))


def _last_low(threshold: float) -> float:
    """The largest double that goes left. The tree rounds its inputs to 32 bits, but not its thresholds."""
    if math.isinf(threshold):  # only missing values go right
        return sys.float_info.max
    last = np.float32(threshold)
    last = last if float(last) <= threshold else np.nextafter(last, np.float32(-np.inf))
    middle = (float(last) + float(np.nextafter(last, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == last else math.nextafter(middle, -math.inf)


def _values(model: Any) -> tuple[Lattice, list[Value]]:
    """The outputs, and what each node predicts."""
    weights = model.tree_.value
    lattices: list[Lattice] = []
    lattice: Lattice
    columns = []
    for output in range(model.n_outputs_):
        if hasattr(model, "classes_"):
            classes = (model.classes_ if model.n_outputs_ == 1 else model.classes_[output]).tolist()
            lattice = BOOLEAN if set(classes) <= {0, 1} else LABELS
            labels = [lattice.load(label if isinstance(label, str) else int(label)) for label in classes]
            columns.append([labels[best] for best in weights[:, output, : len(classes)].argmax(axis=1)])
        else:
            lattice = NUMBERS
            columns.append(list(map(NUMBERS.load, weights[:, output, 0].tolist())))
        lattices.append(lattice)
    rows = list(zip(*columns, strict=True))
    if set(lattices) == {BOOLEAN}:
        return boolean_outputs(len(lattices)), [
            mask_of(i for i, bit in enumerate(row) if bit) for row in rows
        ]
    return (lattices[0], columns[0]) if len(lattices) == 1 else (Product(tuple(lattices)), list(rows))
