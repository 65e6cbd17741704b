"""A Python function that needs nothing but the standard library. Names and labels appear only as literals."""

import inspect
from collections.abc import Iterator
from pprint import pformat

from ...model.target import Target
from ..rewriting.outline import Block, Combine, Formula, Holds, If, Leaf, Outline, Step
from ..rewriting.simplify import simplest
from . import runtime

_HEAD = '''def predict(point):
    """The value at a point: a bit string, a sequence of 0 and 1, or a mapping from names to them."""
    if hasattr(point, "keys"):
        point = [point[name] for name in VARIABLES]
    if len(point) != len(VARIABLES) or any(bit not in (0, 1, "0", "1") for bit in point):
        raise ValueError(f"expected {len(VARIABLES)} bits")
    x = {name: int(bit) for name, bit in zip(VARIABLES, point)}
'''


def as_python(target: Target) -> str:
    writer = _Writer(target)
    body = "\n".join(_indented(writer.body()))
    parts = [f"VARIABLES = {pformat(list(target.variables), width=100, compact=True)}"]
    if writer.combines:
        parts[0] += f"\nOUTPUTS = {target.outputs.to_json()!r}"
        parts.append(inspect.getsource(runtime.combine).rstrip())
        parts[0] = "import math\nfrom functools import reduce\nfrom typing import Any\n\n" + parts[0]
    return "\n\n\n".join([*parts, _HEAD + body]) + "\n"


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return ("    " + line if line else "" for line in lines)


class _Writer:
    def __init__(self, target: Target) -> None:
        self.variables, self.lattice = target.variables, target.outputs
        self.outline = Outline(simplest(target.concept, target.outputs), target.outputs)
        self.combines = False
        self.parts = 0

    def body(self) -> Iterator[str]:
        """Each step is worked out before those that use it, so no call is nested."""
        for position, block in enumerate(self.outline.steps):
            yield from self._assign(f"step{self.outline.number(position)}", block)
        yield from self._returning(self.outline.main)

    def _assign(self, name: str, block: Block) -> Iterator[str]:
        if (expression := self._expression(block)) is not None:
            yield f"{name} = {expression}"
        else:
            yield from ("", "def block():", *_indented(self._returning(block)), "", f"{name} = block()")

    def _returning(self, block: Block) -> Iterator[str]:
        """Plain ifs that return: Python cannot compile a long chain of elif."""
        if isinstance(block, If):
            rules, default = block.chain()
            for rule in rules:
                yield f"if {self._formula(rule.condition)}:"
                yield from _indented(self._returning(rule.then))
            if default:
                yield from self._returning(default)
        elif isinstance(block, Combine):
            yield from self._combining(block)
        else:
            yield f"return {self._expression(block)}"

    def _combining(self, block: Combine) -> Iterator[str]:
        join, lattice = block.operation == "join", self.lattice
        neutral = lattice.dump(lattice.bottom if join else lattice.top)
        self.parts += 1
        values = f"values{self.parts}"
        yield f"{values} = []"
        for part in block.parts:
            if isinstance(part, If) and part.otherwise is None:
                yield f"if {self._formula(part.condition)}:"
                yield f"    {values}.append({self._expression(part.then)})"
            elif (expression := self._expression(part)) is not None:
                yield f"{values}.append({expression})"
            else:
                yield from self._assign("value", part)
                yield f"{values}.append(value)"
        if block.operation == "bits":
            yield f'return "".join(map(str, {values}))'
        else:
            self.combines = True
            yield f"return reduce(lambda a, b: combine(OUTPUTS, a, b, join={join}), {values}, {neutral!r})"

    def _expression(self, block: Block) -> str | None:
        match block:
            case Leaf(value, lattice):
                return repr(lattice.dump(value))
            case Step(position):
                return f"step{self.outline.number(position)}"
            case Holds(formula):
                return f"int({self._formula(formula)})"
        return None

    def _formula(self, formula: Formula, inside: str = "") -> str:
        match formula:
            case ("var", variable):
                return f"x[{self.variables[variable]!r}]"
            case ("step", position):
                return f"step{self.outline.number(position)}"
            case ("not", argument):
                return "not " + self._formula(argument, "not")
            case (operation,):
                return str(operation == "and")
            case ("xor", *arguments):
                return f"sum([{', '.join(map(self._formula, arguments))}]) % 2"
        operation, *arguments = formula
        text = f" {operation} ".join([self._formula(argument, operation) for argument in arguments])
        return f"({text})" if inside else text
