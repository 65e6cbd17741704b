"""A growing table of bits that can be read by row or by column."""

from collections.abc import Sequence

from querylearn_schemas.model.points import from_matrix, to_matrix


class Table:
    """Integers, kept by row and by column: bit k of `columns[i]` is bit i of `rows[k]`."""

    def __init__(self, width: int) -> None:
        self.rows: list[int] = []
        self.columns = [0] * width

    def extend(self, rows: Sequence[int]) -> None:
        if rows:
            pairs = zip(self.columns, from_matrix(to_matrix(rows, len(self.columns)).T), strict=True)
            self.columns = [old | new << len(self.rows) if new else old for old, new in pairs]
            self.rows += rows
