"""The limits of one oracle. They follow from its description alone, so they tell nothing of its target."""

import numpy as np
import orjson

from querylearn_schemas.model.description import Description
from querylearn_schemas.model.lattices import Bits, Boolean, Finite, Labels, Lattice, Product
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.errors import InvalidInput, LimitExceeded
from querylearn_schemas.protocol.fields import Json, parse_json
from querylearn_schemas.protocol.limits import (
    MAX_JSON_ITEMS,
    MAX_POINTS,
    MAX_QUERY_BYTES,
    MAX_REPLY_BYTES,
    MAX_TEXT,
    PUBLISHED,
)

from ..errors import Refusal

BOX_POINTS, BOX_BYTES = 256, 2**20  # each point of a black box is a call, and all are read in one thread
_PUNCTUATION = 32  # bytes of JSON around one labelled point
_NUMBER_BYTES = 24


def limits(description: Description, is_box: bool = False) -> dict[str, int]:
    """A batch is smaller where its points could fill a body, or its values a reply."""
    points, body = (BOX_POINTS, BOX_BYTES) if is_box else (MAX_POINTS, MAX_QUERY_BYTES)
    point = description.n + _PUNCTUATION
    points = min(points, body // point, MAX_REPLY_BYTES // (point + _value_bytes(description.outputs)))
    return PUBLISHED | {"points": max(points, 1), "body_bytes": body}


def _value_bytes(lattice: Lattice) -> int:
    if isinstance(lattice, Product):
        return sum(_value_bytes(factor) + 1 for factor in lattice.factors) + 2
    if isinstance(lattice, Labels):
        return len(orjson.dumps("\0" * MAX_TEXT))
    if isinstance(lattice, Finite):
        return max(len(orjson.dumps(element)) for element in lattice.to_json()["elements"])
    if isinstance(lattice, Bits):
        return lattice.width + 2
    return 1 if isinstance(lattice, Boolean) else _NUMBER_BYTES


def has_more_items(data: bytes, most: int) -> bool:
    """Whether JSON has more commas and opening brackets than this. They say what parsing it will take."""
    if len(data) <= most:
        return False
    text = np.frombuffer(data, np.uint8)
    return bool(np.count_nonzero(text == ord(",")) + np.count_nonzero(text | 32 == ord("{")) > most)


def parse_body(data: bytes) -> Json:
    """Whatever the content type says: `curl -d` calls it a form."""
    if has_more_items(data, MAX_JSON_ITEMS):
        raise LimitExceeded(f"a body has at most {MAX_JSON_ITEMS} commas and opening brackets")
    try:
        return parse_json(data or b"{}")
    except InvalidInput as error:
        raise Refusal(ErrorType.MALFORMED, str(error)) from None
