"""The clips table as REDCap imports it, with the data dictionary that defines its fields."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from painscope.export.sheets import Row, write_csv_rows, write_table
from painscope.files import replacing

_FORM = "painscope_clip"
_MAX_NAME = 26
_RESERVED = {f"{_FORM}_complete", "record_id"}
_DICTIONARY = (
    *("Variable / Field Name", "Form Name", "Section Header", "Field Type", "Field Label"),
    *("Choices, Calculations, OR Slider Labels", "Field Note"),
    *("Text Validation Type OR Show Slider Number", "Text Validation Min", "Text Validation Max"),
    *("Identifier?", "Branching Logic (Show field only if...)", "Required Field?"),
    *("Custom Alignment", "Question Number (surveys only)", "Matrix Group Name"),
    *("Matrix Ranking?", "Field Annotation"),
)
_NUMBERS = re.compile(
    r"label|raters|frames|level|episodes|trained_on|needs_rest_face|.*_(s|coverage|intensity)"
)


def dictionary_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}_dictionary.csv")


def write_redcap(
    out: Path,
    columns: Mapping[str, str],
    carried: int,
    records: Iterable[Row],
    about: Mapping[str, Any],
) -> None:
    """Each record is an id, then `columns`, of which the last `carried` are the user's own."""
    names = _field_names(list(columns))
    fields = {"record_id": "The clip's study code."} | dict(
        zip(names, columns.values(), strict=True)
    )
    # REDCap's interfaces for programs take a byte-order mark for part of the first field's name.
    write_table(out, fields, records, about, encoding="utf-8")
    rows: list[Row] = [_DICTIONARY]
    for at, (field, column) in enumerate(zip(fields, ["Clip", *columns], strict=True)):
        own = at >= len(fields) - carried
        row = dict.fromkeys(_DICTIONARY, "") | {
            "Variable / Field Name": field,
            "Form Name": _FORM,
            "Field Type": "text",
            "Field Label": escape(column),  # REDCap shows labels as HTML.
            "Field Note": fields[field],
            _DICTIONARY[7]: "number" if _NUMBERS.fullmatch(column) and not own else "",
            "Identifier?": "y" if field in ("video", "subject") else "",
        }
        rows.append(list(row.values()))
    with (
        replacing(dictionary_path(out)) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv_rows(file, rows)


def _field_names(columns: Sequence[str]) -> list[str]:
    """Lower-case letters, digits and single underscores, starting with a letter; none twice."""
    names: list[str] = []
    for column in columns:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode().lower()
        stem = "_".join(re.findall("[a-z0-9]+", plain))
        if not stem[:1].isalpha() or stem.startswith("redcap_"):
            stem = f"clip_{stem}"
        name, number = stem[:_MAX_NAME].rstrip("_"), 1
        while name in names or name in _RESERVED:
            number += 1
            name = f"{stem[: _MAX_NAME - 5].rstrip('_')}_{number}"
        names.append(name)
    return names
