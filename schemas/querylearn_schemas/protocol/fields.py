"""Strict marshmallow fields, and loading that fails with an `InvalidInput`.

Long lists are one field each, checked in bulk by whoever reads them: a field for each item would
cost several times the rest of the request.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import orjson
from marshmallow import Schema, ValidationError, fields, validate

from .errors import InvalidInput, LimitExceeded, excerpt, within
from .limits import MAX_TEXT

Json = Any
T = TypeVar("T")


class StrictSchema(Schema):
    error_messages = {"type": "expected an object", "unknown": "no such field"}  # noqa: RUF012


class Exactly(fields.Field[Any]):
    """A JSON value of one Python type, passed on as it is."""

    def __init__(self, kind: type, json_schema: Mapping[str, Any] | None = None, **options: Any) -> None:
        self.kind = kind
        metadata = {"type": _KINDS[kind][0], **(json_schema or {}), **options.pop("metadata", {})}
        super().__init__(metadata=metadata, **options)

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Any:
        if type(value) is not self.kind:
            raise ValidationError(f"expected {_KINDS[self.kind][1]}, got {excerpt(value)}")
        return value


_KINDS: dict[type, tuple[str, str]] = {
    bool: ("boolean", "true or false"),
    int: ("integer", "an integer"),
    str: ("string", "a string"),
    list: ("array", "a list"),
    dict: ("object", "an object"),
}


def flag(**options: Any) -> Exactly:
    return Exactly(bool, **options)


def integer(least: int, most: int, **options: Any) -> Exactly:
    error = "expected an integer from {min} to {max}"
    return Exactly(int, validate=validate.Range(least, most, error=error), **options)


def bulk(items: Mapping[str, Any], **options: Any) -> Exactly:
    """A list whose items the reader checks; `items` is their JSON Schema."""
    return Exactly(list, {"items": dict(items)}, **options)


def by_type(choices: Mapping[str, T], data: Json) -> T:
    """The choice that an object's `type` names."""
    if type(data) is not dict:
        raise InvalidInput(f'expected an object with a "type", got {excerpt(data)}')
    kind = data.get("type")
    if type(kind) is not str or kind not in choices:
        raise InvalidInput(f"expected one of {', '.join(choices)}, got {excerpt(kind)}", "type")
    return choices[kind]


def load(schema: Schema, data: Json, unknown: Any = None) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(data, unknown=unknown)
    except ValidationError as error:
        raise first_fault(error.messages) from None
    return loaded


def first_fault(messages: Any) -> InvalidInput:
    """The first of marshmallow's nested messages, with the path to it."""
    path = []
    while not isinstance(messages, str):
        if isinstance(messages, dict):
            key, messages = next(iter(messages.items()))
            path += [] if key == "_schema" else [key if isinstance(key, int) else str(key)[:MAX_TEXT]]
        else:
            messages = messages[0]
    return InvalidInput(messages, *path)


def read_each(items: Iterable[Json], read: Callable[[Json], T], *path: str | int) -> list[T]:
    """Read every item of a list; an error is given the item's position."""
    results: list[T] = []
    try:
        for item in items:
            results.append(read(item))
    except InvalidInput:
        with within(*path, len(results)):
            raise
    return results


def read_names(names: list[Json], most: int) -> tuple[str, ...]:
    """Distinct names that print on one line."""
    if len(names) > most:
        raise LimitExceeded(f"expected at most {most} names, got {len(names)}")
    seen: dict[str, None] = {}
    for i, name in enumerate(names):
        if not isinstance(name, str) or not 0 < len(name) <= MAX_TEXT or not name.isprintable():
            raise InvalidInput(f"expected 1 to {MAX_TEXT} printable characters, got {excerpt(name)}", i)
        if name in seen:
            raise InvalidInput(f"the name {excerpt(name)} is used twice", i)
        seen[name] = None
    return tuple(seen)


def parse_json(text: bytes | str) -> Json:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"not valid JSON: {error}") from None
