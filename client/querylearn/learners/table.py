"""A growing table of bits that can be read by row or by column."""

from collections.abc import Sequence
from itertools import zip_longest

from querylearn_schemas.model.points import from_matrix, to_matrix


class Table:
    """Integers, kept by row and by column: bit k of `columns[i]` is bit i of `rows[k]`."""

    def __init__(self, width: int) -> None:
        self.rows: list[int] = []
        self.columns = [0] * width

    def extend(self, rows: Sequence[int], width: int) -> None:
        if rows:
            pairs = zip_longest(self.columns, from_matrix(to_matrix(rows, width).T), fillvalue=0)
            self.columns = [old | new << len(self.rows) if new else old for old, new in pairs]
            self.rows += rows
