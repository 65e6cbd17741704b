"""Source that an exported Python function carries with it when it joins or meets values."""

import math
from typing import Any


def combine(outputs: dict[str, Any], a: Any, b: Any, join: bool) -> Any:
    """The join of two values of the output lattice, or their meet."""
    kind, pick, top = outputs["type"], max if join else min, {"top": True}
    if kind == "product":
        return [combine(factor, a[i], b[i], join) for i, factor in enumerate(outputs["factors"])]
    if kind == "bits":
        return "".join(map(pick, a, b))
    if kind == "divisors":
        return math.lcm(a, b) if join else math.gcd(a, b)
    if kind == "finite":
        steps: dict[Any, list[Any]] = {element: [] for element in outputs["elements"]}
        for lower, upper in outputs["covers"]:
            steps[lower if join else upper].append(upper if join else lower)

        def beyond(element: Any) -> set[Any]:
            found = frontier = {element}
            while frontier := {next_one for one in frontier for next_one in steps[one]} - found:
                found = found | frontier
            return found

        bounds = beyond(a) & beyond(b)
        return (bounds - {next_one for one in bounds for next_one in steps[one]}).pop()
    if kind == "labels" and a != b and a not in (None, top) and b not in (None, top):
        return top if join else None
    return pick(a, b, key=lambda value: (0, 0) if value is None else (2, 0) if value == top else (1, value))
