"""From a file's bytes to its text and lines."""

import gzip
import io
import zlib
from collections.abc import Iterator

from ..protocol.errors import InvalidInput, LimitExceeded
from ..protocol.limits import MAX_BODY_BYTES


def unpack(data: bytes, most: int = MAX_BODY_BYTES) -> bytes:
    """The bytes themselves, or what a gzip file holds. No more than `most` are ever unpacked."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InvalidInput(f"the gzip file is damaged: {error}") from None
    if len(data) > most:
        raise LimitExceeded(f"a file holds at most {most:,} bytes")
    return data


def decode(data: bytes) -> str:
    """UTF-8, with or without a byte order mark."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_text(error.object, error.start) from None
    if "\0" in text:
        raise _not_text(data, data.index(0))
    return text


def _not_text(data: bytes, position: int) -> InvalidInput:
    return at_line(
        data.count(b"\n", 0, position) + 1,
        f"byte 0x{data[position]:02x} is not UTF-8 text; save the file as UTF-8 (in Excel: CSV UTF-8)",
    )


def lines(text: str, indent: bool = False) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers from 1: stripped, or with their indent kept."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if stripped := line.strip():
            yield number, line.rstrip() if indent else stripped


def at_line(line: int, reason: str) -> InvalidInput:
    return InvalidInput(f"line {line}: {reason}")
