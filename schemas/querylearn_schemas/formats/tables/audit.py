"""What is amiss in a table: cases that no row covers, rows that never win, and rows that disagree."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations, islice
from operator import and_

from ..report import Notes, counted, listed
from .inputs import Column
from .outputs import RowOutput
from .sweep import Sweep

_EXAMPLES = 5
_MOST_CONFLICTS = 1000
_MOST_PAIRINGS = 10**8


def audit(
    swept: Sweep | None,
    columns: Sequence[Column],
    matches: Sequence[Sequence[int]],
    results: Sequence[RowOutput],
    lines: Sequence[int],
    notes: Notes,
) -> None:
    cases = math.prod(len(column.cases) for column in columns)
    notes.understood.append(
        f"{counted(len(lines), 'row')} for {counted(cases, 'case')}; the first match wins."
    )
    notes.facts |= {"rows": len(lines), "cases": _json_count(cases), "checked": swept is not None}

    @cache
    def cases_of(row: int) -> int:
        packed = 0
        for column, masks in zip(columns, matches, strict=True):
            packed = packed << len(column.cases) | masks[row]
        return packed

    if swept:
        _note_uncovered(swept, columns, notes)
        pairs = sorted({(rows[0], row) for rows in swept.ends for row in rows[1:]})
        beaten = set(range(len(lines))) - {rows[0] for rows in swept.ends if rows}
    elif len(lines) ** 2 * (len(columns) + 20) <= _MOST_PAIRINGS:
        notes.warnings.append(
            "The rows overlap in too many ways to go through the cases; pairs were compared."
        )
        rows = list(zip(*matches, strict=True))
        pairs = [(a, b) for a, b in combinations(range(len(rows)), 2) if all(map(and_, rows[a], rows[b]))]
        beaten = {b for a, b in pairs if not cases_of(b) & ~cases_of(a)}
    else:
        notes.warnings.append("The rows overlap in too many ways to look for gaps and conflicts.")
        return
    # A special row above a more general one is the usual way to write a table, and no conflict.
    differing = ((a, b) for a, b in pairs if results[a] != results[b])
    clashes = ((a, b) for a, b in differing if cases_of(a) & ~cases_of(b) or cases_of(a) == cases_of(b))
    conflicts = [[lines[a], lines[b]] for a, b in islice(clashes, _MOST_CONFLICTS)]
    _note_rows([lines[row] for row in sorted(beaten)], conflicts, notes)


def has_default(columns: Sequence[Column], matches: Sequence[Sequence[int]]) -> bool:
    """Whether some row matches every case."""
    return tuple((1 << len(column.cases)) - 1 for column in columns) in zip(*matches, strict=True)


def _note_rows(unreachable: list[int], conflicts: list[list[int]], notes: Notes) -> None:
    notes.facts |= {"unreachable": unreachable, "conflicts": conflicts}
    if unreachable:
        notes.warnings.append(f"Never reached, as earlier rows match first: line {listed(unreachable)}.")
    if conflicts:
        pairs = listed([f"{a} over {b}" for a, b in conflicts])
        notes.warnings.append(f"Rows overlap and disagree, so the earlier wins: line {pairs}.")


def _json_count(count: int) -> int | str:
    """Not every JSON reader takes an integer past 2^53."""
    return count if count <= 2**53 else f"about 2^{count.bit_length() - 1}"


def _note_uncovered(swept: Sweep, columns: Sequence[Column], notes: Notes) -> None:
    count, paths = swept.uncovered(_EXAMPLES)
    examples = [{c.name: c.cases[case] for c, case in zip(columns, path, strict=True)} for path in paths]
    notes.facts["uncovered"] = {"count": _json_count(count), "examples": examples}
    if not count:
        notes.understood.append("Every case is covered.")
        return
    shown = "".join("\n  " + listed([f"{name}: {case}" for name, case in e.items()]) for e in examples)
    more = "" if count == len(examples) else ", such as"
    notes.warnings.append(f"No row covers {counted(count, 'case')}, which EQ and SQ leave out{more}:{shown}")
