"""Combinational AIGER, ASCII and binary, after Biere, "The AIGER And-Inverter Graph (AIG) Format"."""

import io
import re
from collections.abc import Iterator

from ..model.concepts import Circuit, CircuitBuilder
from ..model.target import Target
from ..protocol.errors import InvalidInput, excerpt
from ..protocol.limits import MAX_CONCEPT_SIZE, MAX_INTEGER, MAX_VARIABLES, MAX_WIDTH
from .bounds import boolean_outputs, fill_names, read_count, sole_name
from .netlist import in_order
from .report import Notes, counted, note_titles
from .text import at_line, decode, lines

_HEADER = re.compile(rb"(?:\A\xef\xbb\xbf|\A|(?<=[\r\n]))[ \t]*(a[ai]g)[ \t]+(?=\d)", re.IGNORECASE)
_SYMBOL = re.compile(r"([io])([0-9]{1,9})\s+(.+)", re.IGNORECASE)
_MAX_GATES = MAX_CONCEPT_SIZE // 3

Lines = Iterator[tuple[int, str]]
Gates = dict[int, tuple[int, int]]  # by AIGER variable: the two literals that it is the AND of


def read_aiger(data: bytes, notes: Notes) -> Target:
    header = _HEADER.search(data)
    if not header:
        raise InvalidInput("the header is missing: aag or aig, then five numbers")
    above = decode(data[: header.start()])
    note_titles(notes, (number for number, _ in lines(above)))
    binary, stream = header[1].lower() == b"aig", io.BytesIO(data[header.start(1) :])
    content = _binary_lines(stream) if binary else _lines_after(decode(stream.read()), above.count("\n"))
    n, width, count = _counts(*next(content))
    inputs = (
        list(range(1, n + 1)) if binary else [_literals(content, 1, "an input")[0] // 2 for _ in range(n)]
    )
    outputs = [_literals(content, 1, "an output")[0] for _ in range(width)]
    gates = _binary_gates(stream, n, count) if binary else _ascii_gates(content, count)
    if len({0, *inputs, *gates}) != 1 + n + count:
        raise InvalidInput("an input or a gate is defined twice, or is the constant 0")
    names = _symbols(content, {"i": n, "o": width})
    notes.understood.append(f"{counted(count, 'AND gate')}.")
    output_names = fill_names(names["o"], width, "y") if names["o"] else ()
    lattice, circuit = boolean_outputs(width, output_names), _circuit(inputs, gates, outputs)
    return Target(
        fill_names(names["i"], n, "x"), lattice, circuit, output_names=sole_name(lattice, output_names)
    )


def _lines_after(text: str, skipped: int) -> Lines:
    return ((number + skipped, line) for number, line in lines(text))


def _binary_lines(stream: io.BytesIO) -> Lines:
    """Reads no further than the line that it gives, since the gates between the lines are not text."""
    for number, line in enumerate(stream, 1):
        if line.startswith(b"c"):  # comments, in which some tools keep binary data
            return
        if text := decode(line).strip():
            yield number, text


def _counts(number: int, line: str) -> tuple[int, int, int]:
    words = line.split(maxsplit=10)[1:]
    if not 5 <= len(words) <= 9:
        raise at_line(number, f"expected the five numbers M I L O A, got {excerpt(line)}")
    if read_count(words[2], "latches", number, MAX_INTEGER, least=0):
        raise at_line(number, "the circuit has latches; only a combinational circuit is a function")
    if any(word != "0" for word in words[5:]):
        raise at_line(number, "the circuit has model-checking properties; only plain outputs are read")
    return (
        read_count(words[1], "inputs", number, MAX_VARIABLES),
        read_count(words[3], "outputs", number, MAX_WIDTH),
        read_count(words[4], "gates", number, _MAX_GATES, least=0),
    )


def _literals(content: Lines, count: int, noun: str) -> list[int]:
    number, line = next(content, (0, ""))
    if not line:
        raise InvalidInput(f"the file ends where {noun} is expected")
    words = line.split(maxsplit=count)
    if len(words) != count or not all(w.isascii() and w.isdigit() and len(w) < 19 for w in words):
        raise at_line(number, f"expected {noun}, as {counted(count, 'literal')}, got {excerpt(line)}")
    if noun != "an output" and int(words[0]) % 2:
        raise at_line(number, f"expected an even literal for {noun}, got {words[0]}")
    return list(map(int, words))


def _ascii_gates(content: Lines, count: int) -> Gates:
    triples = (_literals(content, 3, "a gate") for _ in range(count))
    return {gate // 2: (left, right) for gate, left, right in triples}


def _binary_gates(stream: io.BytesIO, n: int, count: int) -> Gates:
    def delta() -> int:
        value = 0
        for shift in range(0, 35, 7):
            if not (byte := stream.read(1)):
                break
            value |= (byte[0] & 127) << shift
            if byte[0] < 128:
                return value
        raise InvalidInput("the binary gates are cut short or damaged")

    gates = {}
    for variable in range(n + 1, n + count + 1):
        left = 2 * variable - delta()
        gates[variable] = left, left - delta()
    return gates


def _symbols(content: Lines, counts: dict[str, int]) -> dict[str, dict[int, str]]:
    """A symbol's number is a position among the inputs or the outputs."""
    names: dict[str, dict[int, str]] = {"i": {}, "o": {}}
    for _, line in content:
        if line[0] in "cC":
            break
        symbol = _SYMBOL.fullmatch(line)
        if not symbol or int(symbol[2]) >= counts[symbol[1].lower()]:
            raise InvalidInput(f"after the gates, expected an input's or output's name, got {excerpt(line)}")
        names[symbol[1].lower()][int(symbol[2])] = symbol[3]
    return names


def _circuit(inputs: list[int], gates: Gates, outputs: list[int]) -> Circuit:
    """The gates that the outputs need, each after those that it reads."""
    builder = CircuitBuilder()
    built = {variable: builder.gate("var", position) for position, variable in enumerate(inputs)}
    built[0] = builder.gate("or")

    def literal(code: int) -> int:
        return builder.gate("not", built[code // 2]) if code % 2 else built[code // 2]

    reads = {variable: (left // 2, right // 2) for variable, (left, right) in gates.items()}
    for variable in in_order([code // 2 for code in outputs], reads, built, lambda v: f"literal {2 * v}"):
        built[variable] = builder.gate("and", *map(literal, gates[variable]))
    return builder.build(*map(literal, outputs))
