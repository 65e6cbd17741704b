"""Boxes that slip, with the rules that a slip most easily spoils."""

from collections import Counter
from random import Random

import querylearn as ql

SHAPES = {  # a function, its inputs, and the values that a slip can give
    "2 flags, both": (lambda a, b: int(a and b), dict.fromkeys("ab", bool), (0, 1)),
    "4 flags, all": (lambda **x: int(all(x.values())), dict.fromkeys("abcd", bool), (0, 1)),
    "6 flags, all": (lambda **x: int(all(x.values())), dict.fromkeys("abcdef", bool), (0, 1)),
    "7 flags, a tree": (lambda a, b, c, **x: int(b if a else c), dict.fromkeys("abcdefg", bool), (0, 1)),
    "a threshold": (lambda age: int(age >= 9), {"age": range(20)}, (0, 1)),
    "three bands": (lambda age: (age >= 18) + (age >= 67), {"age": range(121)}, (0, 1, 2)),
    "a threshold in each region": (
        lambda age, region: int(age >= 18 + (region == "us")),
        {"age": range(40), "region": ["eu", "us"]},
        (0, 1),
    ),
    "one category of 30": (lambda code: int(code == "k7"), {"code": [f"k{i}" for i in range(30)]}, (0, 1)),
}


def outcomes(shape, rate, seeds):
    """How many runs ended with each status, where "wrong" is exact and wrong."""
    function, inputs, values = SHAPES[shape]

    def run(rng):
        def flaky(**case):
            value = function(**case)
            return rng.choice([other for other in values if other != value]) if rng.random() < rate else value

        result = ql.learn(box := ql.BlackBox(flaky, inputs))
        cases = [box.inputs.as_typed.python(box.inputs.keys_of(point)) for point in box.inputs.every_point()]
        wrong = result.exact and result.hypothesis.values(cases) != [function(**case) for case in cases]
        return "wrong" if wrong else result.status

    return Counter(run(Random(f"{shape} {rate} {seed}")) for seed in seeds)
