"""A person at the terminal as an oracle."""

from collections.abc import Sequence
from typing import Any

import click

from querylearn_schemas.model.lattices import BOOLEAN, LABELS, Bits
from querylearn_schemas.protocol.errors import InvalidInput
from querylearn_schemas.protocol.fields import Json, parse_json

from .blackbox import BlackBox


class Person(BlackBox):
    """Asks each case once, on standard error. People tire, so the sampling defaults are loose."""

    def __init__(self, variables: int | Sequence[str], outputs: Json = "labels", **options: Any) -> None:
        options = {"epsilon": 0.1, "delta": 0.1, "enumerate_up_to": 6} | options
        super().__init__(self._ask, variables, outputs, takes="string", **options)

    def _ask(self, point: str) -> Json:
        case = (
            f"{name}: {'yes' if bit == '1' else 'no'}"
            for name, bit in zip(self.variables, point, strict=True)
        )
        question = f"Case {self.calls + 1}. {', '.join(case)}\nAnswer" + " (y/n)" * (self.outputs == BOOLEAN)
        try:
            return click.prompt(question, value_proc=self._read, err=True)
        except click.Abort:
            raise KeyboardInterrupt from None  # `learn` then returns its best hypothesis

    def _read(self, text: str) -> Json:
        text = text.strip()
        if self.outputs == BOOLEAN:
            return int(click.BOOL(text))
        try:
            is_text = self.outputs == LABELS or isinstance(self.outputs, Bits) or text.isidentifier()
            return self.outputs.dump(self.outputs.load(text if is_text else parse_json(text)))
        except InvalidInput as error:
            raise click.BadParameter(str(error)) from None
