"""Writing rows as CSV or XLSX, with a JSON file beside them that explains them."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell

from painscope import __version__
from painscope.errors import PainscopeError
from painscope.files import replacing
from painscope.models.card import ModelCard
from painscope.study.tables.cells import guarded

Cell = str | int | float | None
Row = Sequence[Cell]

TABLE_FORMATS = (".csv", ".xlsx")
CSV_ENCODING = "utf-8-sig"  # Without the byte-order mark, Excel garbles accents.
EXCEL_ROWS = 1_048_576
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_guarded = lru_cache(maxsize=4096)(guarded)


def check_format(out: Path, formats: Sequence[str] = TABLE_FORMATS) -> str:
    """The extension of `out`, which must be one of `formats`."""
    if out.is_dir():
        raise PainscopeError(f"{out} is a folder; give the name of a file to write.")
    if out.suffix.lower() not in formats:
        raise PainscopeError(f"Cannot write {out.name}; end its name in {' or '.join(formats)}.")
    return out.suffix.lower()


def xml_text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def with_attributes(columns: Mapping[str, str], attributes: Iterable[str]) -> dict[str, str]:
    """`columns` and their meanings, followed by a labels table's own, renamed where they clash."""
    joined = dict(columns)
    for name in attributes:
        while name.casefold() in map(str.casefold, joined):
            name = f"clip_{name}"
        joined[name] = "Carried over from the labels table."
    return joined


def write_csv_rows(file: TextIO, rows: Iterable[Row]) -> None:
    """Append to a file opened with CSV_ENCODING and newline="". None is an empty cell."""
    csv.writer(file).writerows([_guarded(c) if type(c) is str else c for c in row] for row in rows)


def write_table(
    out: Path,
    columns: Mapping[str, str],
    rows: Iterable[Row],
    about: Mapping[str, Any],
    encoding: str = CSV_ENCODING,
) -> None:
    """Stream `rows` to `out`. `about` is read afterwards, so making the rows may add to it."""
    workbook = check_format(out) == ".xlsx"
    with replacing(out) as partial:
        if workbook:
            _write_workbook(partial, list(columns), iter(rows), about)
        else:
            with partial.open("w", encoding=encoding, errors="replace", newline="") as file:
                write_csv_rows(file, chain([list(columns)], rows))
    write_sidecar(out, columns, about)


def sidecar_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.json")


def write_sidecar(out: Path, columns: Mapping[str, str], about: Mapping[str, Any]) -> None:
    content = {"file": out.name, "painscope": __version__, **about, "columns": columns}
    with replacing(sidecar_path(out)) as partial:
        partial.write_text(json.dumps(content, indent=2) + "\n")


def about_model(card: ModelCard) -> dict[str, Any]:
    """What a reader of a model's readings should know of it. Nothing here names a person."""
    names = ("hash", "verdict", "trusted", "synthetic", "scale", "level_names", "label_kind")
    more = ("validation", "created", "recipe", "seed", "versions")
    return {name: getattr(card, name) for name in (*names, *more)}


def _write_workbook(path: Path, header: Row, rows: Iterator[Row], about: Mapping[str, Any]) -> None:
    book = Workbook(write_only=True)

    def add_sheet(title: str, content: Iterable[Row]) -> None:
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"

        def text(value: str) -> Any:
            cell = WriteOnlyCell(sheet, xml_text(value))
            cell.data_type = "s"  # Or openpyxl would store =1+1 as a formula.
            return cell

        for row in content:
            sheet.append([(text(c) if c else None) if type(c) is str else c for c in row])

    try:
        add_sheet(about["what"], chain([header], islice(rows, EXCEL_ROWS - 1)))
        while (first := next(rows, None)) is not None:
            title = f"{about['what']} {len(book.sheetnames) + 1}"
            add_sheet(title, chain([header, first], islice(rows, EXCEL_ROWS - 2)))
        if model := about.get("model"):
            add_sheet("about", [["model", "verdict"], [model["hash"], model["verdict"]]])
        book.save(path)
    finally:
        # An unsaved sheet would leave its rows in the system's temporary folder.
        for sheet in book.worksheets:
            if not sheet.closed:
                sheet.close()
                sheet._writer.cleanup()
