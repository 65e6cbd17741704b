"""DIMACS CNF. The target is 1 on the assignments that satisfy the formula."""

import re
from collections.abc import Iterator

from ..model.concepts import Cnf, Term
from ..model.lattices import BOOLEAN
from ..model.target import Target
from ..protocol.errors import InvalidInput, excerpt
from ..protocol.limits import MAX_CONCEPT_SIZE, MAX_VARIABLES
from .bounds import check_size, fill_names, read_count
from .report import Notes, counted, note_titles
from .text import at_line, lines

_HEADER = re.compile(r"p\s+(\w?cnf)\b(.*)", re.IGNORECASE)
_NAMING = re.compile(r"c\s+([0-9]{1,9})\$?\s+(.+)", re.IGNORECASE)


def read_dimacs(text: str, notes: Notes) -> Target:
    named: dict[int, str] = {}
    content = _content(text, named)
    n, declared = _header(content, notes)
    clauses = _clauses(content, n)
    if len(clauses) == declared + 1 and clauses[-1] == (0, 0, 0):
        clauses.pop()  # a closing 0, as SATLIB writes
    mismatch = f"the header says {counted(declared, 'clause')}, but the file has {len(clauses):,}"
    if len(clauses) < declared:
        raise InvalidInput(f"{mismatch}; is it cut short, or is a clause's closing 0 missing?")
    if len(clauses) > declared:
        notes.warnings.append(f"All clauses are read, though {mismatch}.")
    notes.understood.append(f"{counted(len(clauses), 'clause')}; the value is 1 where all of them hold.")
    if (0, 0, 0) in clauses:
        notes.warnings.append("A clause is empty, so the value is 0 everywhere.")
    if not {0, min(1, n - 1)} <= named.keys():  # a stray comment such as "c 20 variables" names nothing
        named.clear()
    return Target(fill_names(named, n, "x", first=1), BOOLEAN, Cnf(tuple(clauses)))


def _content(text: str, named: dict[int, str]) -> Iterator[tuple[int, str]]:
    """The lines that are not comments. The names that comments give are put in `named`."""
    for number, line in lines(text):
        if line[0] not in "cC":
            yield number, line
        elif naming := _NAMING.fullmatch(line):
            named.setdefault(int(naming[1]) - 1, " ".join(naming[2].split()))


def _header(content: Iterator[tuple[int, str]], notes: Notes) -> tuple[int, int]:
    titles: list[int] = []
    for number, line in content:
        if header := _HEADER.fullmatch(line):
            counts = header[2].split()
            if header[1].lower() != "cnf" or len(counts) != 2:
                raise at_line(number, f"expected p cnf VARIABLES CLAUSES, got {excerpt(line)}")
            note_titles(notes, titles)
            n = read_count(counts[0], "variables", number, MAX_VARIABLES)
            return n, read_count(counts[1], "clauses", number, MAX_CONCEPT_SIZE, least=0)
        if not line.strip("-0123456789 \t") and line.endswith(" 0"):
            raise at_line(number, "expected the header, p cnf VARIABLES CLAUSES, before the first clause")
        titles.append(number)
    raise InvalidInput("the header is missing: p cnf VARIABLES CLAUSES")


def _clauses(content: Iterator[tuple[int, str]], n: int) -> list[Term]:
    """A clause ends at 0, wherever the lines end. The last 0 may be left out."""
    literals = {str(v + 1): (1 << v, 0) for v in range(n)} | {str(-v - 1): (0, 1 << v) for v in range(n)}
    clauses: list[Term] = []
    ones = zeros = size = 0
    for number, line in content:
        if line.startswith("%"):
            break
        words = line.split(maxsplit=MAX_CONCEPT_SIZE)
        check_size(size := size + len(words))
        for word in words:
            if word == "0":
                clauses.append((ones, zeros, 0))
                ones = zeros = 0
            elif literal := literals.get(word):
                ones, zeros = ones | literal[0], zeros | literal[1]
            else:
                raise at_line(number, f"expected a literal from -{n} to {n}, or 0, got {excerpt(word)}")
    return [*clauses, (ones, zeros, 0)] if ones | zeros else clauses
