import numpy as np
import pytest

import querylearn as ql

trees = pytest.importorskip("sklearn.tree")
RNG = np.random.default_rng(0)
BINARY, MEASURED = RNG.integers(0, 2, (200, 5)), RNG.integers(0, 100, (200, 3)) / 10


def test_binary_features_are_the_variables():
    model = trees.DecisionTreeClassifier().fit(BINARY, BINARY[:, 0] & BINARY[:, 3])
    target = ql.from_sklearn(model, list("abcde"))
    assert (target.variables, str(target)) == (tuple("abcde"), "if a & d then 1\nelse 0")


@pytest.mark.parametrize(
    ("kind", "wanted", "outputs"),
    [
        ("Classifier", np.array(["a", "b", "c"])[MEASURED.argmax(axis=1)], "labels"),
        ("Classifier", MEASURED[:, :2] > 4, "bits"),
        ("Regressor", MEASURED.sum(axis=1), "numbers"),
        ("Regressor", MEASURED[:, :2], "product"),
    ],
)
def test_it_answers_as_the_model_does(kind, wanted, outputs):
    model = getattr(trees, "DecisionTree" + kind)(max_depth=5, random_state=0).fit(MEASURED, wanted)
    target, rng = ql.from_sklearn(model, list("pqr")), np.random.default_rng(1)
    near = model.tree_.threshold[:, None] + [0, 1e-7, -1e-7, 2e-7, 4e-7]
    cases = rng.choice([*near.ravel(), *MEASURED.ravel()[:50], *[np.nan] * 20], (600, 3))
    expected = model.predict(cases).tolist()
    if outputs == "bits":
        expected = ["".join(str(int(bit)) for bit in row) for row in expected]
    points = np.where(np.isnan(cases), None, cases).tolist()
    assert (target.outputs.to_json()["type"], target.values(points)) == (outputs, expected)


def test_missing_values_go_the_way_that_was_learned():
    model = trees.DecisionTreeClassifier().fit([[0], [0], [0], [1], [np.nan]], list("aaabb"))
    assert ql.from_sklearn(model).values([[0], [1], [None]]) == ["a", "b", "b"]


def test_features_may_be_given_decimals_and_no_missing_values():
    model = trees.DecisionTreeClassifier().fit([[2.4], [2.5]], ["lo", "hi"])
    target = ql.from_sklearn(model, ["f"], decimals=1, missing=False)
    assert target.inputs.to_json() == [{"name": "f", "type": "number", "decimals": 1}]
    assert target.values([[2.4], [2.5]]) == ["lo", "hi"]


def test_an_unfitted_model_is_refused():
    with pytest.raises(ql.InvalidInput, match="expected a fitted"):
        ql.from_sklearn(trees.DecisionTreeClassifier())
