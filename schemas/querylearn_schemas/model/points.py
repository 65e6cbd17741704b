"""Points: bit strings outside, integers inside. Character i of the string is bit i of the integer."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..protocol.errors import InvalidInput, excerpt

Matrix = NDArray[np.uint8]  # a batch: one row a point, one 0/1 column a variable
Cube = tuple[int, int]  # the masks of the variables that are 1 and that are 0
FEW = 32  # up to this many points, one at a time is quicker than a matrix


def to_string(point: int, n: int) -> str:
    return bin(point | 1 << n)[:2:-1]


def from_string(text: object, n: int, *path: str | int) -> int:
    if not isinstance(text, str):
        raise InvalidInput(f"expected a string of {n} bits, got {excerpt(text)}", *path)
    if len(text) != n:
        raise InvalidInput(f"expected {n} bits, got {len(text)}", *path)
    if text.count("0") + text.count("1") != n:
        raise InvalidInput(f"expected only 0 and 1, got {excerpt(text.strip('01')[0])}", *path)
    return int(text[::-1], 2)


def bits_of(mask: int) -> list[int]:
    """The positions of the ones in a mask, in rising order."""
    if mask.bit_count() > 64:  # the loop below copies the mask for each one
        data = np.frombuffer(mask.to_bytes(mask.bit_length() // 8 + 1, "little"), np.uint8)
        return list(np.flatnonzero(np.unpackbits(data, bitorder="little")).tolist())
    positions = []
    while mask:
        top = mask.bit_length() - 1
        positions.append(top)
        mask ^= 1 << top
    positions.reverse()
    return positions


def mask_of(positions: Iterable[int]) -> int:
    mask = 0
    for position in positions:
        mask |= 1 << position
    return mask


def read_batch(points: Sequence[str], n: int) -> Matrix:
    """Validate bit strings all at once. Only a bad batch is looked at point by point."""
    if all_text := _joined(points, n):
        rows = np.frombuffer(all_text, np.uint8).reshape(-1, n + 1)[:, :n] - np.uint8(ord("0"))
        if rows.max() <= 1:  # so every comma is in the last column, and every length is n
            return rows
    return to_matrix([from_string(point, n, "points", i) for i, point in enumerate(points)], n)


def _joined(points: Sequence[str], n: int) -> bytes | None:
    try:
        text = ",".join([*points, ""]).encode("ascii")
    except (TypeError, UnicodeEncodeError):
        return None
    return text if len(text) == len(points) * (n + 1) else None


def to_matrix(points: Sequence[int], n: int) -> Matrix:
    """One row of n bits for each integer."""
    size = (n + 7) // 8
    packed = np.frombuffer(b"".join([point.to_bytes(size, "little") for point in points]), np.uint8)
    return np.unpackbits(packed.reshape(len(points), size), axis=1, count=n, bitorder="little")


def from_matrix(rows: Matrix) -> list[int]:
    """One integer for each row: the inverse of `to_matrix`."""
    packed = np.packbits(np.ascontiguousarray(rows), axis=1, bitorder="little")
    data, size = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[i * size : (i + 1) * size], "little") for i in range(len(rows))]


def to_strings(rows: Matrix) -> list[str]:
    text, n = (rows + np.uint8(ord("0"))).tobytes().decode("ascii"), rows.shape[1]
    return [text[start : start + n] for start in range(0, len(text), n)]
