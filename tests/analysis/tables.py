"""Random first-match tables over small typed domains, as JSON, and what the judge says of them."""

import copy

from querylearn import Target
from querylearn_schemas.model.concepts import load_concept
from querylearn_schemas.model.lattices import BOOLEAN
from tests import typed
from tests.truth import LATTICES

NO_VALUE = {"unspecified": True}


def random_table(rng, rows=5, linear=False, complete=True):
    inputs = typed.random_inputs(rng)

    def rule():
        term = {
            side: [typed.random_test(rng, inputs) for _ in range(rng.randint(0, 2))]
            for side in ("ones", "zeros")
        }
        term["ones"] = term["ones"] or [typed.random_test(rng, inputs)]
        value = typed.random_linear(rng, inputs) if linear and rng.random() < 0.5 else rng.randrange(3)
        return {"if": {"type": "dnf", "terms": [term]}, "value": value}

    concept = {"type": "list", "rules": [rule() for _ in range(rows)], "else": {"value": 0}}
    table = {"inputs": inputs, "outputs": LATTICES["numbers"], "concept": concept}
    return table if complete else with_care(table)


def with_care(table):
    """Cases that no row matches have no value."""
    return table | {"care": {"type": "join", "concepts": [rule["if"] for rule in table["concept"]["rules"]]}}


def changed(table, edit):
    table = copy.deepcopy(table)
    edit(table["concept"]["rules"])
    return with_care(table) if "care" in table else table


def value(target, case):
    inputs = target["inputs"]
    if "care" in target and not typed.value(target["care"], LATTICES["boolean"], inputs, case):
        return NO_VALUE
    return typed.value(target["concept"], target["outputs"], inputs, case)


def cases_where(condition, target):
    inputs = Target.from_json(target).inputs
    concept = load_concept({"type": "expr", "expr": condition}, inputs, BOOLEAN)
    return [case for case in typed.cases(target["inputs"]) if concept.holds(inputs.load(case))]
