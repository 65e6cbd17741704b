"""The JSON form of `outputs`."""

from typing import Any

from ...protocol.errors import InvalidInput, LimitExceeded, excerpt, within
from ...protocol.fields import (
    Exactly,
    Json,
    StrictSchema,
    bulk,
    by_type,
    integer,
    load,
    read_each,
    read_names,
)
from ...protocol.limits import MAX_DEPTH, MAX_FINITE_ELEMENTS, MAX_INTEGER, MAX_WIDTH
from .base import Lattice, Value
from .divisors import Divisors
from .finite import Finite
from .product import Product
from .simple import BOOLEAN, LABELS, NUMBERS, Bits, is_label

_LABEL = {"type": ["string", "integer"]}


class _Reader:
    """Reads one `outputs` object, and holds all its factors together to the limits."""

    def __init__(self, unknown: Any) -> None:
        self.unknown = unknown
        self.depth = self.width = self.elements = 0

    def read(self, data: Json) -> Lattice:
        schema = by_type(LATTICE_SCHEMAS, data)
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitExceeded(f"products nest at most {MAX_DEPTH} deep")
        lattice = schema.build(load(schema, data, self.unknown), self)
        self.depth -= 1
        if not isinstance(lattice, Product):
            self.width += lattice.width if isinstance(lattice, Bits) else 1
        if self.width > MAX_WIDTH:
            raise LimitExceeded(f"outputs have at most {MAX_WIDTH} bits and components in all")
        return lattice


class LatticeSchema(StrictSchema):
    """Booleans, labels or numbers."""

    type = Exactly(str, required=True)

    def build(self, data: dict[str, Any], reader: _Reader) -> Lattice:
        return {"boolean": BOOLEAN, "labels": LABELS, "numbers": NUMBERS}[data["type"]]


class BitsSchema(LatticeSchema):
    """Bit strings, ordered as sets."""

    width = integer(1, MAX_WIDTH, required=True)
    names = bulk({"type": "string"})

    def build(self, data: dict[str, Any], reader: _Reader) -> Lattice:
        if "names" not in data:
            return Bits(data["width"])
        with within("names"):
            if len(data["names"]) != data["width"]:
                raise InvalidInput(f"expected {data['width']} names, got {len(data['names'])}")
            return Bits(data["width"], read_names(data["names"], MAX_WIDTH))


class DivisorsSchema(LatticeSchema):
    """The divisors of a number, ordered by divisibility."""

    of = integer(2, MAX_INTEGER, required=True)

    def build(self, data: dict[str, Any], reader: _Reader) -> Lattice:
        return Divisors(data["of"])


class ProductSchema(LatticeSchema):
    """Lists of one value for each factor, ordered componentwise."""

    factors = bulk({"$ref": "#/components/schemas/Outputs"}, required=True)

    def build(self, data: dict[str, Any], reader: _Reader) -> Lattice:
        if not data["factors"]:
            raise InvalidInput("expected at least one factor", "factors")
        return Product(tuple(read_each(data["factors"], reader.read, "factors")))


class FiniteSchema(LatticeSchema):
    """A Hasse diagram: each cover is [lower, upper]."""

    elements = bulk(_LABEL, required=True)
    covers = bulk({"type": "array", "items": _LABEL, "minItems": 2, "maxItems": 2}, required=True)

    def build(self, data: dict[str, Any], reader: _Reader) -> Lattice:
        reader.elements += len(data["elements"])
        if reader.elements > MAX_FINITE_ELEMENTS:
            raise LimitExceeded(f"expected at most {MAX_FINITE_ELEMENTS} elements", "elements")
        elements = set(filter(is_label, data["elements"]))
        if len(elements) != len(data["elements"]) or len(elements) < 2:
            raise InvalidInput("expected two or more distinct strings or integers", "elements")

        def read_cover(pair: Json) -> tuple[Value, Value]:
            if (
                type(pair) is not list
                or len(pair) != 2
                or not all(is_label(e) and e in elements for e in pair)
            ):
                raise InvalidInput(f"expected [lower, upper] from the elements, got {excerpt(pair)}")
            return pair[0], pair[1]

        covers = dict.fromkeys(read_each(data["covers"], read_cover, "covers"))
        return Finite(tuple(data["elements"]), tuple(covers))


LATTICE_SCHEMAS: dict[str, LatticeSchema] = {
    "boolean": LatticeSchema(),
    "labels": LatticeSchema(),
    "numbers": LatticeSchema(),
    "bits": BitsSchema(),
    "divisors": DivisorsSchema(),
    "product": ProductSchema(),
    "finite": FiniteSchema(),
}


def load_lattice(data: Json, ignore_unknown: bool = False) -> Lattice:
    return _Reader("exclude" if ignore_unknown else None).read(data)
