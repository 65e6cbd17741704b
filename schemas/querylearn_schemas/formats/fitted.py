"""A fitted scikit-learn tree. Each test that it makes is a variable, such as `petal length>=2.45`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..model.concepts import TreeBuilder
from ..model.description import default_names, read_variables
from ..model.lattices import BOOLEAN, LABELS, NUMBERS, Lattice, Product, Value
from ..model.points import mask_of
from ..model.target import Target
from ..protocol.errors import InvalidInput, within
from .bounds import boolean_outputs, check_size


def read_fitted_tree(model: Any, feature_names: Sequence[str] | None = None) -> Target:
    """If every threshold is 0.5, the features are taken to be 0 or 1, and are themselves the variables."""
    if not hasattr(model, "tree_"):
        kind = type(model).__name__
        raise InvalidInput(f"expected a fitted DecisionTreeClassifier or DecisionTreeRegressor, got {kind}")
    tree = model.tree_
    check_size(tree.node_count)
    features = _features(model, feature_names)
    lows, highs = tree.children_left.tolist(), tree.children_right.tolist()
    tests = list(zip(tree.feature.tolist(), map(_last_below, tree.threshold), strict=True))
    made = sorted(
        {test for test, low in zip(tests, lows, strict=True) if low >= 0}, key=lambda t: (t[0], -t[1])
    )
    if all(threshold == 0.5 for _, threshold in made):
        made, names = [(feature, np.float32(0.5)) for feature in range(len(features))], features
    else:
        names = [features[feature] + _comparison(threshold) for feature, threshold in made]
    with within("variables"):
        variables = read_variables(names)
    lattice, values = _values(model)
    builder, numbers, nodes = TreeBuilder(), {test: i for i, test in enumerate(made)}, {}
    for node in reversed(range(tree.node_count)):  # a child's number is above its parent's
        if lows[node] < 0:
            nodes[node] = builder.value(values[node])
        else:
            nodes[node] = builder.split(numbers[tests[node]], nodes[lows[node]], nodes[highs[node]])
    return Target(variables, lattice, builder.build(nodes[0]))


def _features(model: Any, given: Sequence[str] | None) -> list[str]:
    count = model.tree_.n_features
    names = getattr(model, "feature_names_in_", default_names(count)) if given is None else given
    if len(names) != count:
        raise InvalidInput(f"expected a name for each of {count} features, got {len(names)}", "feature_names")
    return list(map(str, names))


def _last_below(threshold: float) -> np.float32:
    """The largest input that goes left. The tree rounds its inputs to 32 bits, but not its thresholds."""
    rounded = np.float32(threshold)
    return rounded if float(rounded) <= threshold else np.nextafter(rounded, np.float32(-np.inf))


def _comparison(last: np.float32) -> str:
    """The shorter of two ways to say the same. An infinite threshold sends only missing values right."""
    if np.isinf(last):
        return " is missing"
    return min(f">{last!s}", f">={np.nextafter(last, np.float32(np.inf))!s}", key=len)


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
