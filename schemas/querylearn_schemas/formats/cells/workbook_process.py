"""The process that opens a workbook: its bytes come on standard input, and one sheet leaves as JSON.

calamine lays a sheet out as a full rectangle and aborts when memory runs out, so a file of two far-apart
cells could end its caller. This runs as a script, and imports nothing of the package so as to start quickly.
"""

import datetime
import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import product
from typing import Any

from defusedxml.ElementTree import fromstring, iterparse
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

Place = tuple[int, int]  # a row and a column, from 0
Merge = tuple[Place, Place]  # the first and last cell

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_NO_RESULT = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?:[^<]*</f>|[^<]*/>)(?:<v ?/>|<v></v>)?</c>')
_ABOUT_THE_TABLE = re.compile(
    r"glossary|legend|notes?|read ?me|about|instructions|definitions|help|change ?log|version history", re.I
)
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_PERCENT_FORMATS = ("9", "10")  # those that are built into Excel


class Refusal(Exception):
    """Its arguments are the reason, and whether a limit is the cause."""


def read(data: bytes, wanted: str | None, limits: dict[str, int]) -> dict[str, Any]:
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    if archive:
        _check_archive(archive, limits["unpacked"])
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    name = _choose(book, wanted)
    is_ods = archive is not None and "content.xml" in archive.namelist()
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    if sheet.height * sheet.width > limits["cells"]:
        raise Refusal(f"a table has at most {limits['cells']:,} cells", True)
    rows = [list(map(_cell, row)) for row in sheet.to_python(preserve_errors=True)]
    merges = list(_ods_merges(archive, name)) if archive and is_ods else sheet.merged_cell_ranges
    top, left = sheet.start or (0, 0)
    if archive:
        for row, column in (_ods_percentages if is_ods else _xlsx_percentages)(archive, name):
            _as_percentage(rows, row - top, column - left)
    _fill(rows, [((r - top, c - left), (r2 - top, c2 - left)) for (r, c), (r2, c2) in merges])
    if sum(len(cell) for row in rows for cell in row) > limits["unpacked"]:  # one string may fill many cells
        raise Refusal(f"a sheet holds at most {limits['unpacked']:,} characters", True)
    return {"name": name, "top": top, "left": left, "rows": rows}


def _check_archive(archive: zipfile.ZipFile, most: int) -> None:
    if sum(member.file_size for member in archive.infolist()) > most:
        raise Refusal(f"a workbook holds at most {most:,} bytes when it is unpacked", True)
    for member in archive.infolist():
        content = archive.read(member) if member.filename.endswith(".xml") else b""
        if b"<!ENTITY" in content:
            raise Refusal("the workbook defines XML entities, which are never resolved", False)
        if formula := _NO_RESULT.search(content):
            advice = "open the workbook in a spreadsheet and save it"
            raise Refusal(f"the formula in cell {formula[1].decode()} has no stored result; {advice}", False)


def _choose(book: CalamineWorkbook, wanted: str | None) -> str:
    """By name, or by number from 1. With no choice made, the only visible sheet that could hold a table."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        names = shown if len(shown) == 1 else [name for name in shown if _is_tabular(book, name)]
        names = [name for name in names if not _ABOUT_THE_TABLE.fullmatch(name.strip())] or names
        if len(names) == 1:
            return names[0]
        reason = "the workbook has several sheets" if names else "no visible sheet has a table"
    else:
        names = [sheet.name for sheet in sheets]
        known = {str(i): name for i, name in enumerate(names, 1)} | {name.casefold(): name for name in names}
        if wanted.casefold() in known:
            return known[wanted.casefold()]
        reason = f"no sheet is {wanted[:50]!r}"
    choices = ", ".join(repr(name[:50]) for name in (names or book.sheet_names)[:30])
    raise Refusal(f"{reason}; choose with --sheet from {choices}", False)


def _is_tabular(book: CalamineWorkbook, name: str) -> bool:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return min(sheet.height, sheet.width) > 1


def _cell(value: object) -> str | list[str]:
    """Text as a person would type it. That of a number is in a list."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return [str(int(value)) if value % 1 == 0 and abs(value) < 2**63 else f"{value:.15g}"]
    if isinstance(value, datetime.timedelta):
        seconds = round(value.total_seconds())
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return value.value if isinstance(value, CellError) else str(value).strip()


def _as_percentage(rows: list[list[Any]], row: int, column: int) -> None:
    """0.8 becomes 80%, as it is shown and as a CSV file would have it."""
    if 0 <= row < len(rows) and 0 <= column < len(rows[row]) and isinstance(rows[row][column], list):
        rows[row][column] = [f"{Decimal(rows[row][column][0]).scaleb(2):f}%"]


def _fill(rows: list[list[Any]], merges: list[Merge]) -> None:
    """Each cell of a merged range takes its value. A title, which is alone in its row, stays one cell."""
    alone = [sum(map(bool, row)) == 1 for row in rows]
    for (top, left), (bottom, right) in merges:
        if 0 <= top < len(rows) and 0 <= left < len(rows[top]) and not (alone[top] and right > left):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _xlsx_percentages(archive: zipfile.ZipFile, name: str) -> Iterator[Place]:
    """The cells whose number format is a percentage. calamine does not report formats."""
    if "xl/workbook.bin" in archive.namelist():
        raise Refusal("this is a binary workbook (.xlsb); save it as .xlsx", False)
    if "xl/styles.xml" not in archive.namelist() or not (styles := _percent_styles(archive)):
        return
    book, links = (
        fromstring(archive.read(f"xl/{part}")) for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheet = next(sheet for sheet in book.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    path = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    row = -1
    for _, element in iterparse(archive.open(path[1:] if path[0] == "/" else f"xl/{path}")):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _column_number(cell.get("r")) if cell.get("r") else column + 1
                if cell.get("s", "0") in styles:
                    yield row, column
            element.clear()


def _percent_styles(archive: zipfile.ZipFile) -> set[str]:
    """A % that is quoted or escaped in a format is only a sign after the number."""
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
    codes = dict.fromkeys(_PERCENT_FORMATS, "%") | codes
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(k) for k, code in enumerate(used) if "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", code)}


def _column_number(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _ods_percentages(archive: zipfile.ZipFile, name: str) -> Iterator[Place]:
    for rows, columns, cell in _ods_cells(archive, name):
        if cell.get(_VALUE_TYPE) == "percentage":
            yield from product(rows, columns)


def _ods_merges(archive: zipfile.ZipFile, name: str) -> Iterator[Merge]:
    """calamine does not report these."""
    for rows, columns, cell in _ods_cells(archive, name):
        high, wide = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if high * wide > 1:
            yield (rows.start, columns.start), (rows.start + high - 1, columns.start + wide - 1)


def _ods_cells(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[range, range, Any]]:
    """Each cell's element, after the rows and the columns that it is repeated in."""
    chosen, rows, columns = False, range(0), range(0)
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        tag = element.tag.removeprefix(_TABLE)
        if event == "end":
            element.clear()
        elif tag == "table":
            chosen, rows = element.get(f"{_TABLE}name") == name, range(0)
        elif tag == "table-row":
            rows = range(rows.stop, rows.stop + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            columns = range(0)
        elif chosen and tag in ("table-cell", "covered-table-cell"):
            repeats = int(element.get(f"{_TABLE}number-columns-repeated", 1))
            yield rows, (columns := range(columns.stop, columns.stop + repeats)), element


def main() -> None:
    wanted, limits = json.loads(sys.argv[1])
    with suppress(ImportError, ValueError, OSError):  # not every system can set these
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limits["memory"], limits["memory"]))
    try:
        reply = read(sys.stdin.buffer.read(), wanted, limits)
    except Refusal as refusal:
        reply = {"refusal": refusal.args[0], "limit": refusal.args[1]}
    except PasswordError:
        reply = {"refusal": "the workbook has a password; save a copy without one"}
    except MemoryError:
        sys.exit("memory allocation failed")
    except Exception as error:
        if "limit exceeded" in str(error):  # calamine's own, on a sheet's rectangle
            sys.exit("memory allocation refused")
        reply = {"refusal": f"this is no workbook, or it is damaged: {str(error)[:200]}"}
    sys.stdout.write(json.dumps(reply))


if __name__ == "__main__":
    main()
