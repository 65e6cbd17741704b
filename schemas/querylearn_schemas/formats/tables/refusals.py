"""Layouts that are not rows of rules, and would be read as some other function."""

import re
from collections.abc import Sequence

from ..cells.sheet import Row
from ..cells.spans import is_numeric
from ..cells.spelling import fold
from ..text import at_line
from .policies import policy_named

_RULE_NAME = re.compile(r"(?:r|rule|case|test ?case|tc|)[ #]*(\d{1,4})")
_SHORTEST_TITLE = 6  # shorter words, such as high, fill a corner by chance


def check_not_drools(rows: Sequence[Row]) -> None:
    for line, cells in rows:
        if re.match(r"RuleSet$|RuleTable\b", next(filter(None, cells))):
            advice = "copy its conditions into a plain table, or export it as DMN"
            raise at_line(line, f"this is a Drools decision table, whose columns hold code; {advice}")


def check_not_transposed(rows: Sequence[Row]) -> None:
    """Rules that run down the columns are numbered in the first row, or in the last after a hit policy."""
    if any(is_numeric(fold(row.cells[0])) for row in rows[1:200]):
        return
    for line, (first, *others) in (rows[0], rows[-1]):
        names = [_RULE_NAME.fullmatch(fold(cell)) for cell in others if cell]
        counted = all(name and int(name[1]) == k for k, name in enumerate(names, 1))
        titled = fold(first).removesuffix("s") in ("condition", "rule") or policy_named(first)
        if counted and (len(names) > 1 if titled else len(names) > 2 and line == rows[0].line):
            advice = "transpose the table, so that each rule is a row, or write in: and out: in its header"
            raise at_line(line, f"the rules seem to run down the columns; {advice}")


def check_no_crosstab(rows: Sequence[Row]) -> None:
    """Its corner names both sides, with a backslash between, or is four merged cells."""
    corner = rows[0].cells[0]
    merged = [cell for row in rows[:2] for cell in row.cells[:2]] == [corner] * 4
    is_title = len(corner) >= _SHORTEST_TITLE and all(row.cells[0] != corner for row in rows[4:])
    if re.search(r"\w ?\\ ?\w", corner) or (merged and is_title):
        raise at_line(rows[0].line, "this seems to be a crosstab; write a row for each of its cells")
