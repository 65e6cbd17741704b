"""Targets from files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from querylearn_schemas.protocol.limits import MAX_BODY_BYTES

from .hypothesis import Hypothesis

if TYPE_CHECKING:
    from querylearn_schemas.formats import Imported


def read(path: str | os.PathLike[str], **options: Any) -> "Imported":
    """The target in a file, and the report of what was understood."""
    from querylearn_schemas.formats import read_target

    with Path(path).open("rb") as file:
        return read_target(file.read(MAX_BODY_BYTES + 1), Path(path).name, **options)


def load(path: str | os.PathLike[str], **options: Any) -> Hypothesis:
    """The target in a file of any format that querylearn reads. It prints and exports like a result."""
    return Hypothesis.of(read(path, **options).target)


def from_sklearn(
    model: Any,
    feature_names: Sequence[str] | None = None,
    *,
    decimals: int | None = None,
    missing: bool | None = None,
) -> Hypothesis:
    """A fitted DecisionTreeClassifier or DecisionTreeRegressor. scikit-learn itself is never imported.

    Its features are numbers, with any `decimals`, and may be null unless `missing` is false. If every
    threshold is 0.5, they are flags.
    """
    from querylearn_schemas.formats.fitted import read_fitted_tree

    return Hypothesis.of(read_fitted_tree(model, feature_names, decimals, missing))
