"""A hypothesis's caveat as the first line of a text file, where other programs take it for a comment."""

import csv
import re

from .report import printable

_LINE = re.compile(r'\A(?:("# caveat: [^\r\n]*)|# caveat: ([^\r\n]*))')


def caveat_lines(caveat: str | None) -> list[str]:
    return [f"# caveat: {printable(caveat)}"] if caveat else []


def take_caveat(text: str) -> tuple[str | None, str]:
    """The caveat, and the text with that line left blank. A spreadsheet may have quoted and padded it."""
    if not (line := _LINE.match(text)):
        return None, text
    if line[1]:
        cell = next(csv.reader([line[1].rstrip(",;\t")]))[0]
        return cell.removeprefix("# caveat: "), text[line.end() :]
    return line[2].rstrip(",;\t"), text[line.end() :]
