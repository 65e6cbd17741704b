"""Plain evaluators of each file format, which share no code with the readers."""

import csv
import operator
import re

from querylearn_schemas.formats import read_target
from tests import typed
from tests.truth import LATTICES, value

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def read(text, format=None, **options):
    return read_target(text.encode(), format=format, **options)


def judge(target):
    """A target's value at a point, from its JSON. A bit outside `care` is "-", and a whole value None."""
    data = target.to_json()

    def of(concept, outputs, x):
        return (
            typed.value(concept, outputs, data["inputs"], x)
            if "inputs" in data
            else value(concept, outputs, x)
        )

    def at(x):
        if isinstance(x, dict) and "inputs" not in data:
            x = "".join(str(int(x[name])) for name in data["variables"])
        found, care = of(data["concept"], data["outputs"], x), data.get("care")
        if care and care["type"] == "bits":
            cared = of(care, data["outputs"], x)
            found = "".join(bit if on == "1" else "-" for bit, on in zip(found, cared, strict=True))
            return found if "1" in cared else None
        return None if care and not of(care, LATTICES["boolean"], x) else found

    return at


def declared(target):
    """The JSON of each input, by name."""
    return {one.pop("name"): one for one in target.inputs.as_typed.to_json()}


def pla(text):
    """The evaluator, and the input part of each cube."""
    keys = dict(re.findall(r"^\.(i|o|type) +(\w+)", text, re.MULTILINE))
    n, m, kind = int(keys["i"]), int(keys["o"]), keys.get("type", "fd")
    body = "".join(line for line in text[text.index(".i ") :].splitlines() if line[:1] not in ".#")
    body = re.sub(r"[\s|]", "", body).replace("2", "-").replace("4", "1")
    cubes = [(body[i : i + n], body[i + n : i + n + m]) for i in range(0, len(body), n + m)]
    patterns = [(re.compile(inputs.replace("-", ".")), outputs) for inputs, outputs in cubes]

    def bit(symbols):
        if "d" in kind and "-" in symbols:
            return "-"
        return "1" if "1" in symbols else "0" if "0" in symbols or "r" not in kind else "-"

    def at(x):
        hits = [outputs for pattern, outputs in patterns if pattern.fullmatch(x)]
        bits = "".join(bit([hit[j] for hit in hits]) for j in range(m))
        return None if set(bits) == {"-"} else int(bits) if m == 1 else bits

    return at, [inputs for inputs, _ in cubes]


def bnet(text, state):
    """The next value of each node that has a rule."""
    rules = [line.split(",") for line in text.splitlines() if "," in line and not line.startswith("#")]
    python = {
        name.strip(): rule.replace("!", " not ").replace("&", " and ").replace("|", " or ")
        for name, rule in rules
    }
    return {name: int(eval(rule.strip(), dict(state))) for name, rule in python.items() if name != "targets"}


def clauses(text):
    body = " ".join(line for line in text.split("%\n")[0].splitlines() if line[:1] not in "cp")
    return [set(map(int, clause.split())) for clause in re.split(r"(?<!\S)0(?!\S)", body) if clause.strip()]


def aiger(data, x):
    """The outputs, as a bit string."""
    kind, _, n, _, m, count = data.split(b"\n")[0].split()
    n, m, count, gates = int(n), int(m), int(count), {}
    if kind == b"aag":
        rows = [list(map(int, line.split())) for line in data.split(b"\n")[1 : 1 + n + m + count]]
        inputs, outputs = [row[0] for row in rows[:n]], [row[0] for row in rows[n : n + m]]
        gates = {row[0]: row[1:] for row in rows[n + m :]}
    else:
        _, *lines, rest = data.split(b"\n", m + 1)
        inputs, outputs = range(2, 2 * n + 1, 2), list(map(int, lines))
        codes = re.findall(rb"[\x80-\xff]*[\x00-\x7f]", rest)[: 2 * count]
        deltas = [sum((byte % 128) * 128**i for i, byte in enumerate(code)) for code in codes]
        for k in range(count):
            gate = 2 * (n + 1 + k)
            gates[gate] = gate - deltas[2 * k], gate - deltas[2 * k] - deltas[2 * k + 1]
    known = {0: 0, **dict(zip(inputs, map(int, x), strict=True))}

    def literal(code):
        if code & ~1 not in known:
            known[code & ~1] = min(map(literal, gates[code & ~1]))
        return known[code & ~1] ^ code % 2

    return "".join(str(literal(code)) for code in outputs)


def rows(path):
    return [[cell.strip() for cell in row] for row in csv.reader(path.read_text().splitlines()) if row]


def matches(cell, given):
    if cell in ("", "-"):
        return True
    if ".." in cell:
        low, high = map(float, cell.split(".."))
        return low <= given <= high
    if isinstance(given, bool):
        return given == (cell == "yes")
    if isinstance(given, str):
        return cell == given
    sign, bound = re.fullmatch(r"([<>]?=?)(.*)", cell).groups()
    return COMPARISONS.get(sign, operator.eq)(given, float(bound))


def first_match(table, case):
    """`table` has its output last, and `case` is a value for each input."""
    return next((row[-1] for row in table if all(map(matches, row[:-1], case))), None)
