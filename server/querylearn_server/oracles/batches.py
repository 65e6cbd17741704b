"""The points of an MQ as the log stores them. Flags start with their count, whose first byte is 0."""

import numpy as np
import orjson

from querylearn_schemas.model.inputs import Batch, Input, Inputs
from querylearn_schemas.model.inputs.base import Column
from querylearn_schemas.model.points import to_string, to_strings
from querylearn_schemas.protocol.fields import Json

from .packing import pack, unpack

_COLUMNS = b"c"


def pack_batch(inputs: Inputs, batch: Batch, given: list[Json]) -> bytes:
    """`batch` is what `inputs` loaded from `given`."""
    if isinstance(batch, np.ndarray):
        return len(batch).to_bytes(4) + np.packbits(batch).tobytes()
    if isinstance(batch, tuple):
        heads, columns = zip(*map(_pack_column, inputs.as_typed, batch), strict=True)
        return b"".join([_COLUMNS, orjson.dumps([len(given), heads]), b"\n", *columns])
    if inputs.typed:
        return pack(orjson.dumps(given))
    bits = "".join([to_string(point, len(inputs.names)) for point in batch])  # as numpy would, but sooner
    return len(batch).to_bytes(4) + (int(bits or "0", 2) << -len(bits) % 8).to_bytes((len(bits) + 7) // 8)


def _pack_column(one: Input, keys: Column) -> tuple[Json, bytes]:
    """Each key as its distance from the least, or its position among the values, in the fewest bytes."""
    base: Json
    if keys.dtype == object:
        positions = {key: i for i, key in enumerate(dict.fromkeys(keys.tolist()))}
        base, numbers = list(map(one.dump, positions)), np.array([positions[key] for key in keys.tolist()])
    else:
        base, numbers = int(keys.min()), (keys - keys.min()).view(np.uint64)
    kind = np.min_scalar_type(numbers.max()).newbyteorder("<")
    return [base, kind.itemsize], numbers.astype(kind).tobytes()


def unpack_batch(inputs: Inputs, stored: bytes) -> list[Json]:
    if not inputs.typed:
        count, n = int.from_bytes(stored[:4]), len(inputs.names)
        return list(
            to_strings(np.unpackbits(np.frombuffer(stored[4:], np.uint8), count=count * n).reshape(-1, n))
        )
    if not stored.startswith(_COLUMNS):
        return [inputs.dump(inputs.load(point)) for point in orjson.loads(unpack(stored))]
    start, columns = stored.index(b"\n") + 1, []
    count, heads = orjson.loads(stored[1:start])
    for one, (base, width) in zip(inputs.as_typed, heads, strict=True):
        numbers = np.frombuffer(stored, f"<u{width}", count, start).tolist()
        values = base if type(base) is list else {number: one.dump(base + number) for number in set(numbers)}
        columns.append([values[number] for number in numbers])
        start += count * width
    return [dict(zip(inputs.names, row, strict=True)) for row in zip(*columns, strict=True)]
