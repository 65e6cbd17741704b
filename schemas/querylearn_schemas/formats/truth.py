"""The IWLS contest's truth tables: a line of 2^n bits for each output, with the last point first.

Variable 0 is the lowest bit of a point's number.
"""

from functools import cache

from ..model.concepts import PerBit, Tree, TreeBuilder
from ..model.description import default_names
from ..model.target import Target
from ..protocol.errors import InvalidInput, LimitExceeded, excerpt
from ..protocol.limits import MAX_WIDTH
from .bounds import boolean_outputs, check_size
from .report import Notes, counted
from .text import at_line, lines

MAX_TRUTH_BITS = 2**23  # of all outputs together


def read_truth(text: str, notes: Notes) -> Target:
    trees: list[Tree] = []
    size = length = 0
    for number, line in lines(text):
        if line.startswith("#"):
            continue
        if line.strip("01"):
            raise at_line(number, f"expected only 0 and 1, got {excerpt(line.lstrip('01')[0])}")
        length = length or len(line)
        if len(line) != length or length.bit_count() != 1 or length == 1:
            raise at_line(number, f"expected 2, 4, 8, … bits, and as many on each line, got {len(line):,}")
        if (len(trees) + 1) * length > MAX_TRUTH_BITS or len(trees) == MAX_WIDTH:
            raise LimitExceeded(f"a truth file has at most {MAX_TRUTH_BITS:,} bits and {MAX_WIDTH:,} lines")
        trees.append(_diagram(line))
        check_size(size := size + trees[-1].size)
    if not trees:
        raise InvalidInput("the file has no truth table; expected a line such as 0110")
    notes.understood.append(
        f"{counted(len(trees), 'truth table')}; the last point is first, and x0 its low bit."
    )
    concept = trees[0] if len(trees) == 1 else PerBit(tuple(trees))
    return Target(default_names(length.bit_length() - 1), boolean_outputs(len(trees)), concept)


def _diagram(table: str) -> Tree:
    builder = TreeBuilder(share=True)

    @cache
    def node(bits: str) -> int:
        if not (half := len(bits) // 2):
            return builder.value(int(bits))
        return builder.split(half.bit_length() - 1, node(bits[half:]), node(bits[:half]))

    return builder.build(node(table))
