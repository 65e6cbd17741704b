"""JSON as the log stores it. Short text stays as it is, and starts with a brace or a bracket.

Longer text is deflated. Most of a tree's text is the positions of its nodes' children, which deflate badly,
so they are taken out first and stored as small steps.
"""

import re
import zlib

import numpy as np

_DEFLATED, _WITH_STEPS = b"z", b"t"
_SHORT = 256
_CHILDREN = re.compile(rb'"low":([1-9][0-9]{0,8}),"high":([1-9][0-9]{0,8})')
_GAP = b"\0"  # JSON never holds this byte


def pack(text: bytes) -> bytes:
    return text if len(text) <= _SHORT else _DEFLATED + zlib.compress(text, 1)


def pack_concept(text: bytes) -> bytes:
    if len(text) <= _SHORT or len(parts := _CHILDREN.split(text)) == 1:
        return pack(text)
    rest = _GAP.join(parts[::3])
    del parts[::3]
    children = np.array(list(map(int, parts)), np.int64)
    # Splits come first and lie near their parents. The leaves follow, in the order in which they are named.
    is_leaf = children >= len(children) // 2
    steps = children - np.arange(len(children)) // 2
    steps[is_leaf] = np.diff(children[is_leaf], prepend=0)
    planes = (2 * steps + is_leaf).astype("<i4").view(np.uint8).reshape(-1, 4).T
    return _WITH_STEPS + zlib.compress(len(rest).to_bytes(4) + rest + planes.tobytes(), 4)


def unpack(stored: bytes) -> bytes:
    if stored[:1] not in (_DEFLATED, _WITH_STEPS):
        return stored
    data = zlib.decompress(stored[1:])
    if stored[:1] == _DEFLATED:
        return data
    end = 4 + int.from_bytes(data[:4])
    coded = np.frombuffer(data, np.uint8, offset=end).reshape(4, -1).T.copy().view("<i4").ravel()
    steps, is_leaf = (coded >> 1).astype(np.int64), (coded & 1).astype(bool)
    children = steps + np.arange(len(steps)) // 2
    children[is_leaf] = np.cumsum(steps[is_leaf])
    return data[4:end].replace(b"%", b"%%").replace(_GAP, b'"low":%d,"high":%d') % tuple(children.tolist())
