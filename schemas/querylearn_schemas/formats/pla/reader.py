"""Espresso PLA files, after espresso(5): cubes are ORed for each output, and don't-cares become `care`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model.concepts import Cnf, Concept, Dnf, Meet, PerBit
from ...model.points import bits_of, from_matrix, to_matrix
from ...model.target import Target
from ...protocol.errors import InvalidInput, excerpt
from ...protocol.limits import MAX_VARIABLES, MAX_WIDTH
from ..bounds import boolean_outputs, check_size, fill_names, read_count, sole_name
from ..report import Notes, counted, note_titles
from ..text import at_line, lines

TYPES = ("f", "fd", "fr", "fdr")

_UNSUPPORTED = {".mv", ".kiss", ".symbolic", ".symbolic-output", ".label"}
_SPELLING = str.maketrans("2xX43", "---1~", " \t|\xa0")
_NOT_IN_CUBE = re.compile(r"[^01~-]")
_ARE_BITS = re.compile(r"(?<![^\r\n])# outputs: bits\b")
_ONLY = {symbol: str.maketrans("01-~", "".join("01"[c == symbol] for c in "01-~")) for symbol in "01-"}


class ProductTerm(NamedTuple):
    line: int
    ones: int  # masks of inputs
    zeros: int
    on: int  # masks of outputs
    off: int
    free: int


def read_pla(text: str, notes: Notes) -> Target:
    file = _File(notes)
    file.read(text)
    n, width, cubes = file.inputs, file.outputs, file.cubes
    if "r" in file.kind:
        _check_consistent(cubes, n, width)
    notes.understood.append(f"{counted(len(cubes), 'cube')} of type {file.kind}.")
    if file.declared not in (None, str(len(cubes))):
        notes.warnings.append(f".p says {excerpt(file.declared)} cubes, but the file has {len(cubes):,}.")
    care = _care(cubes, width, file.kind)
    if care is not None:
        notes.understood.append("Don't-care points are left out of EQ and SQ.")
    names = file.named(".ob", width, "y") if ".ob" in file.names else ()
    outputs = boolean_outputs(width, names, bits=bool(_ARE_BITS.search(text)))
    concept = Dnf(tuple((cube.ones, cube.zeros, cube.on) for cube in cubes if cube.on))
    return Target(
        file.named(".ilb", n, "x"), outputs, concept, care=care, output_names=sole_name(outputs, names)
    )


@dataclass
class _File:
    notes: Notes
    inputs: int = 0
    outputs: int = 0
    kind: str = "fd"
    declared: str | None = None
    names: dict[str, list[str]] = field(default_factory=dict)
    cubes: list[ProductTerm] = field(default_factory=list)
    size: int = 0
    pending: str = ""  # the start of a cube that goes on in the next line
    start: int = 0

    def read(self, text: str) -> None:
        titles, last = [], ""
        for number, whole in lines(text):
            line = whole if whole.startswith(".") else whole.partition("#")[0]
            if line.startswith("."):
                last, *words = re.split(r"\s#", line, maxsplit=1)[0].split()
                if (last := last.lower()) in (".e", ".end"):
                    break
                self._keyword(number, last, words)
            elif line and not (self.inputs or self.outputs):
                titles.append(number)
            elif self._lacks_names(last) and _NOT_IN_CUBE.search(line.translate(_SPELLING)):
                self.names[last] += line.split()
            elif line:
                last = ""
                self._symbols(number, line.translate(_SPELLING))
        if not (self.inputs and self.outputs):
            raise InvalidInput("a PLA needs .i and .o lines, with its numbers of inputs and outputs")
        self._expect_no_cube(len(self.pending))
        note_titles(self.notes, titles)

    def named(self, keyword: str, count: int, prefix: str) -> tuple[str, ...]:
        given = self.names.get(keyword, [])
        mismatch = f"{keyword} gives {counted(len(given), 'name')} for {count}"
        if len(given) > count:
            raise InvalidInput(mismatch)
        if 0 < len(given) < count:
            self.notes.warnings.append(f"{mismatch}; the rest are numbered.")
        return fill_names(dict(enumerate(given)), count, prefix)

    def _lacks_names(self, keyword: str) -> bool:
        count = self.inputs if keyword == ".ilb" else self.outputs
        return keyword in self.names and len(self.names[keyword]) < count

    def _keyword(self, line: int, keyword: str, words: list[str]) -> None:
        self._expect_no_cube(len(self.pending))
        value = " ".join(words)
        if keyword in (".i", ".o", ".type") and self.cubes:
            raise at_line(line, f"{keyword} must come before the first cube")
        if keyword == ".i":
            self.inputs = read_count(value, "inputs", line, MAX_VARIABLES)
        elif keyword == ".o":
            self.outputs = read_count(value, "outputs", line, MAX_WIDTH)
        elif keyword in (".ilb", ".ob"):
            self.names[keyword] = words
        elif keyword == ".p":
            self.declared = value
        elif keyword == ".type":
            if (kind := value.lower()) not in TYPES:
                raise at_line(line, f"expected a .type of {', '.join(TYPES)}, got {excerpt(value)}")
            self.kind = kind
        elif keyword in _UNSUPPORTED:
            raise at_line(line, f"{keyword} is for multiple-valued PLAs; only binary ones are read")
        elif keyword not in (".phase", ".pair", ".model", ".name"):  # these do not change the function
            raise at_line(line, f"{excerpt(keyword)} is not a PLA keyword")

    def _symbols(self, line: int, symbols: str) -> None:
        """A cube may be wrapped over lines, but a line that ends one cube starts no other."""
        if not (self.inputs and self.outputs):
            raise at_line(line, "expected .i and .o before the first cube")
        if bad := _NOT_IN_CUBE.search(symbols):
            raise at_line(line, f"expected 0, 1, - or ~ in a cube, got {bad[0]!r}")
        if not self.pending:
            self.start = line
        length, n = len(self.pending) + len(symbols), self.inputs
        if length > n + self.outputs:
            self._expect_no_cube(len(self.pending) or length)
        self.pending += symbols
        if length == n + self.outputs:
            self._add(self.pending[:n][::-1], self.pending[n:][::-1])
            self.pending = ""

    def _add(self, inputs: str, outputs: str) -> None:
        if "~" in inputs:
            raise at_line(self.start, "expected 0, 1 or - for an input, got '~'")
        ones, zeros = _mask(inputs, "1"), _mask(inputs, "0")
        off = _mask(outputs, "0") if "r" in self.kind else 0
        free = _mask(outputs, "-") if "d" in self.kind else 0
        self.cubes.append(ProductTerm(self.start, ones, zeros, _mask(outputs, "1"), off, free))
        self.size += 1 + (ones | zeros).bit_count()
        check_size(self.size)

    def _expect_no_cube(self, symbols: int) -> None:
        if symbols:
            expected = f"{counted(self.inputs, 'input')} and {counted(self.outputs, 'output')}"
            raise at_line(self.start, f"expected a cube of {expected}, got {counted(symbols, 'symbol')}")


def _mask(reversed_symbols: str, symbol: str) -> int:
    return int(reversed_symbols.translate(_ONLY[symbol]), 2)


def _by_position(masks: Sequence[int], width: int) -> list[int]:
    """For each input or output, the set of the cubes whose mask has it."""
    return from_matrix(to_matrix(masks, width).T) if masks else [0] * width


def _check_consistent(cubes: Sequence[ProductTerm], n: int, width: int) -> None:
    """No point may be both on and off. Each cube is held against all the others at once."""
    others = [cube for cube in cubes if cube.off]
    every = (1 << len(others)) - 1
    allow_one = [every ^ mask for mask in _by_position([cube.zeros for cube in others], n)]
    allow_zero = [every ^ mask for mask in _by_position([cube.ones for cube in others], n)]
    off_in = _by_position([cube.off for cube in others], width)
    for cube in cubes:
        opposed = 0
        for output in bits_of(cube.on):
            opposed |= off_in[output]
        for allowing, mask in ((allow_one, cube.ones), (allow_zero, cube.zeros)):
            for variable in bits_of(mask if opposed else 0):
                opposed &= allowing[variable]
        if opposed:
            other = others[opposed.bit_length() - 1]
            output_name = f"output {(cube.on & other.off).bit_length()} of {width}"
            raise at_line(cube.line, f"{output_name} is 1 at a point where line {other.line} makes it 0")


def _care(cubes: Sequence[ProductTerm], width: int, kind: str) -> Concept | None:
    """With an off-set, only listed points count. A don't-care wins over both sets."""
    closed, top = "r" in kind, (1 << width) - 1
    marks = [(cube, cube.on | cube.off if closed else 0, cube.free) for cube in cubes]
    if not closed and not any(cube.free for cube in cubes):
        return None
    outputs = 1 if all(listed in (0, top) and free in (0, top) for _, listed, free in marks) else width
    used = (1 << outputs) - 1
    check_size(sum(((a | b) & used).bit_count() * (1 + (c.ones | c.zeros).bit_count()) for c, a, b in marks))
    listed_in: list[list[tuple[int, int, int]]] = [[] for _ in range(outputs)]
    free_in: list[list[tuple[int, int, int]]] = [[] for _ in range(outputs)]
    for cube, listed, free in marks:
        for output in bits_of(listed & used):
            listed_in[output].append((cube.ones, cube.zeros, 1))
        for output in bits_of(free & used):
            free_in[output].append((cube.zeros, cube.ones, 0))
    parts: list[Concept] = []
    for terms, clauses in zip(listed_in, free_in, strict=True):
        inside, not_free = Dnf(tuple(terms)), Cnf(tuple(clauses))
        parts.append(not_free if not closed else Meet((inside, not_free)) if clauses else inside)
    return parts[0] if outputs == 1 else PerBit(tuple(parts))
