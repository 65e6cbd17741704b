"""The readers' options. The SDK, the command line and a query string all go through this schema."""

from typing import Any

from marshmallow import ValidationError, fields, validate

from ..protocol.errors import excerpt
from ..protocol.fields import StrictSchema

FORMATS = ("json", "table", "rules", "pla", "bnet", "dimacs", "aiger")
OUTPUT_TYPES = ("boolean", "labels", "numbers")


class Columns(fields.List[str]):
    """One column or a list of them, each by its name or by its number from 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(fields.String(), **options)

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Any:
        columns = value if isinstance(value, list | tuple) else [value]
        if not all(type(column) in (str, int) for column in columns):
            raise ValidationError(f"expected names or numbers of columns, got {excerpt(value)}")
        return [str(column) for column in columns]


def _choice(choices: tuple[str, ...], description: str) -> fields.String:
    check = validate.OneOf(choices, error=f"expected one of {', '.join(map(repr, choices))}")
    return fields.String(validate=check, metadata={"description": description})


class ReadOptionsSchema(StrictSchema):
    """All but `format` are for decision tables."""

    error_messages = {"unknown": "no such option"}  # noqa: RUF012

    format = _choice(FORMATS, "The file's format, where neither its name nor its content shows it.")
    output = Columns(metadata={"description": "The output columns, by name or by number from 1."})
    ignore = Columns(metadata={"description": "Columns to leave out, by name or by number from 1."})
    header = fields.Boolean(metadata={"description": "Whether the first row names the columns."})
    separator = _choice((",", ";", "\t", "tab", "|"), "What stands between the cells.")
    output_type = _choice(OUTPUT_TYPES, "What the values of the output columns are.")
