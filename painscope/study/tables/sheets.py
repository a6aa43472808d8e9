"""A CSV, TSV or XLSX file as rows of text."""

import codecs
import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

lazy import openpyxl

from painscope.errors import PainscopeError
from painscope.study.tables.cells import unguarded

#: A row's number as an editor or a spreadsheet shows it, and its cells. Never an empty row.
Row = tuple[int, list[str]]

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
MAX_MEGABYTES = 50  # Of text, or of a workbook once unpacked.
MAX_COLUMNS = 1000
_SEPARATORS = "\t;,|"
_PROBE_ROWS = 200
_SAVE_AS = "save it as CSV UTF-8 or XLSX"


def read_sheets(path: Path) -> dict[str, list[Row]]:
    """Each visible sheet by name. A text file is one sheet, named ""."""
    try:
        _check_size(path, path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise PainscopeError(f"Cannot read {path} ({error.strerror}); check the path.") from error
    if content.startswith(b"PK\x03\x04"):
        return _workbook(path, content)
    return {"": _text_rows(path, content)}


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise PainscopeError(
            f"{path.name} holds {size / 1e6:.0f} MB, past the limit of {MAX_MEGABYTES} MB for a "
            "table; split it or remove unused columns."
        )


def _decode_text(content: bytes) -> str | None:
    """Decode UTF-16 with a byte-order mark, UTF-8 or Windows-1252. None if it is none of them."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_utf16 else ["utf-8-sig", "cp1252"]:
        with suppress(UnicodeDecodeError):
            return content.decode(encoding)
    return None


def _text_rows(path: Path, content: bytes) -> list[Row]:
    text = _decode_text(content)
    if text is None or "\0" in text:
        raise PainscopeError(f"{path.name} is not a table that Painscope reads; {_SAVE_AS}.")
    reader = _reader(text, _separator(text), strict=True)
    rows, line = [], 1
    clean = cache(lambda cell: unguarded(cell.strip()))  # A long table repeats its cells.
    try:
        for cells in reader:
            rows.append((line, [*map(clean, cells)]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise PainscopeError(
            f"{path.name}, row {line}: a quotation mark is unmatched or out of place; correct it."
        ) from error
    return [row for row in rows if any(row[1])]


def _reader(text: str, separator: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(text: str) -> str:
    """The one that cuts the most rows into the same number of cells.

    `csv.Sniffer` is misled by a title above the header and by decimal commas.
    """

    def regularity(separator: str) -> tuple[int, int]:
        rows = islice(_reader(text[:100_000], separator), _PROBE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return sum(widths.values()), max(widths.values(), default=0)

    best = max(_SEPARATORS, key=regularity)
    return best if regularity(best)[0] else " "  # R's write.table separates with spaces.


def _workbook(path: Path, content: bytes) -> dict[str, list[Row]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(path, sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles and drop-down lists.
            book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except (zipfile.BadZipFile, ParseError, KeyError, OSError, TypeError, ValueError) as error:
        raise PainscopeError(f"{path.name} is damaged or is not XLSX; {_SAVE_AS}.") from error
    sheets = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: list(_sheet_rows(path, sheet)) for sheet in sheets}


def _sheet_rows(path: Path, sheet: Any) -> Iterator[Row]:
    # iter_rows would create every cell up to the last formatted one, which can be millions.
    texts = {at: _cell_text(cell) for at, cell in sheet._cells.items() if cell.value is not None}
    for merged in sheet.merged_cells.ranges:
        if text := texts.get((merged.min_row, merged.min_col)):  # One subject over several rows.
            texts.update(dict.fromkeys(merged.left, text))
    rows: dict[int, list[str]] = {}
    for (row, column), text in sorted(texts.items()):
        if column > MAX_COLUMNS:
            raise PainscopeError(f"{path.name} has over {MAX_COLUMNS} columns; remove unused ones.")
        cells = rows.setdefault(row, [])
        cells += [*[""] * (column - 1 - len(cells)), text]
    return (row for row in rows.items() if any(row[1]))


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float) and value == int(value):
        # Subject 007 is stored as 7 with the format 000.
        zeros = re.fullmatch("0+", cell.number_format)
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return str(value).strip()
