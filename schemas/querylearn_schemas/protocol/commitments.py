"""Commitments: a hash that binds the server to a hidden target, and tells nothing without its salt."""

import hashlib

import orjson

from .fields import Exactly, Json, StrictSchema


class RevealSchema(StrictSchema):
    """`target` is a target file."""

    commitment = Exactly(str, required=True)
    salt = Exactly(str, required=True)
    target = Exactly(dict, required=True)


def commitment(salt: str, target: Json) -> str:
    """SHA-256 of the salt's text and then the target's JSON, with sorted keys and no spaces."""
    return hashlib.sha256(salt.encode() + orjson.dumps(target, option=orjson.OPT_SORT_KEYS)).hexdigest()
