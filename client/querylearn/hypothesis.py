"""A function that people can read, save and export."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Self

from querylearn_schemas.model.target import Target


class Hypothesis(Target):
    """A learned or loaded function. Call it on a bit string, or print it."""

    @classmethod
    def of(cls, target: Target) -> Self:
        return cls(**{field.name: getattr(target, field.name) for field in fields(Target)})

    def __str__(self) -> str:
        return self.export("text").removesuffix("\n")

    def export(self, format: str) -> str:
        """The text of a file: json, text, rules, tree, dot, python, pla, csv or tsv."""
        from querylearn_schemas.formats.writing import export

        return export(self, format)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a file in the format that its name asks for. With .json or no ending, a target file."""
        from querylearn_schemas.formats.writing import format_for

        text = self.export(format or format_for(os.fspath(path)))
        Path(path).write_text(text, encoding="utf-8", newline="")
