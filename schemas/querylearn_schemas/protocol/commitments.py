"""Commitments: a hash that binds the server to a hidden target, and tells nothing without its salt."""

import hashlib
import json

import orjson
from marshmallow import fields

from .contest import ResultSchema
from .fields import Exactly, StrictSchema


class RevealSchema(StrictSchema):
    """`commitment` is the SHA-256 of `salt` and then `committed`, the text of `target`, a target file."""

    commitment = Exactly(str, required=True)
    salt = Exactly(str, required=True)
    committed = Exactly(str)
    target = Exactly(dict, required=True)
    contest = Exactly(str, allow_none=True)
    team = Exactly(str)
    problem = Exactly(str)
    number = Exactly(int, allow_none=True)
    final = Exactly(dict, allow_none=True)
    result = fields.Nested(ResultSchema, allow_none=True, unknown="exclude")


def committed_text(document: bytes) -> str:
    """A target's JSON with sorted keys and no spaces. Each number keeps the spelling that it has."""
    return orjson.dumps(
        json.loads(document, parse_float=orjson.Fragment), option=orjson.OPT_SORT_KEYS
    ).decode()


def commitment(salt: str, committed: str) -> str:
    return hashlib.sha256((salt + committed).encode()).hexdigest()
