"""A table: its header found, and its columns given their roles."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from painscope.errors import PainscopeError
from painscope.study.tables.cells import folded
from painscope.study.tables.columns import RATING_COLUMNS, columns_named_for
from painscope.study.tables.sheets import MAX_COLUMNS, Row, read_sheets

_HEADER_WITHIN = 50
_FAULTS_SHOWN = 10


class UnclearColumn(PainscopeError):
    """The user has to say which column, or sheet, holds `role`."""

    def __init__(self, role: str, message: str) -> None:
        super().__init__(message)
        self.role = role


@dataclass(frozen=True)
class Table:
    name: str
    sheet: str
    header: list[str]  # No name twice; "" for a column without one.
    rows: list[Row]  # Each as wide as the header.
    #: The columns that each role's name could mean, before any choice by the user.
    candidates: dict[str, list[str]]

    def columns(
        self, required: Sequence[str], chosen: Mapping[str, str] | None = None
    ) -> dict[str, str]:
        """The column for each role. `chosen` overrides a guess, and "" there means none."""
        columns = {role: self._column(name) for role, name in (chosen or {}).items() if name}
        for role, names in self.candidates.items():
            if role in (chosen or {}):
                continue
            free = [name for name in names if name not in columns.values()]
            if len(free) > 1:
                raise UnclearColumn(
                    role,
                    f"In {self.name}, the {role} could be {' or '.join(map(repr, free))}; "
                    f"choose the column, or name only the right one '{role}'.",
                )
            if free:
                columns[role] = free[0]
        for role in required:
            if role not in columns:
                raise self.lacks(role)
        if len(set(columns.values())) < len(columns):
            raise PainscopeError("One column is chosen for two things; choose one for each.")
        return columns

    def lacks(self, role: str) -> UnclearColumn:
        return UnclearColumn(
            role,
            f"{self.name} has no {role} column among {self._listed()}; "
            f"choose the column, or name it '{role}'.",
        )

    def _column(self, name: str) -> str:
        for column in (name, *self.header):
            if column in self.header and folded(column) == folded(name):
                return column
        raise PainscopeError(f"{self.name} has no column '{name}'; choose from {self._listed()}.")

    def _listed(self) -> str:
        return ", ".join(repr(name[:40]) for name in self.header[:20] if name)

    def others(self, columns: Mapping[str, str]) -> list[str]:
        """The columns with no role, which are kept with each clip."""
        return [n for n in self.header if n and n not in (*columns.values(), *RATING_COLUMNS)]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        return ((line, dict(zip(self.header, cells, strict=True))) for line, cells in self.rows)


def refuse(name: str, faults: Sequence[tuple[int, str]]) -> None:
    """Stop if any row is at fault, so that a table counts whole or not at all."""
    if not faults:
        return
    lines = [f"In row {line}, {fault}" for line, fault in sorted(faults)[:_FAULTS_SHOWN]]
    heading = f"Nothing in {name} was used."
    if len(faults) > _FAULTS_SHOWN:
        heading += f" These are the first of its {len(faults)} faults."
    raise PainscopeError(("\n" if len(lines) > 1 else " ").join([heading, *lines]))


def read_tables(
    path: Path, roles: Sequence[str], chosen: Mapping[str, str] | None = None
) -> list[Table]:
    """The table on each sheet that has one."""
    sheets = read_sheets(path).items()
    tables = [_table(path.name, sheet, rows, roles, chosen or {}) for sheet, rows in sheets if rows]
    if not tables:
        raise PainscopeError(f"{path.name} is empty; choose a table with a header and rows.")
    return tables


def read_table(
    path: Path,
    roles: Sequence[str],
    chosen: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Table:
    """The table on `sheet`, or else on the one sheet that has most of the columns wanted."""
    tables = read_tables(path, roles, chosen)
    if sheet:
        best = [table for table in tables if folded(table.sheet) == folded(sheet)]
    else:
        scores = [_recognised(table.header, roles, chosen or {}) for table in tables]
        best = [table for table, score in zip(tables, scores, strict=True) if score == max(scores)]
    if len(best) != 1:
        names = ", ".join(repr(table.sheet) for table in best or tables)
        raise UnclearColumn(
            "sheet",
            f"It is not clear which sheet of {path.name} to read ({names}); "
            "choose the sheet, or save it as a file of its own.",
        )
    return best[0]


def _recognised(cells: Sequence[str], roles: Sequence[str], chosen: Mapping[str, str]) -> int:
    named = {folded(name) for name in chosen.values() if name} & set(map(folded, cells))
    return len(named) + sum(bool(columns_named_for(r, cells)) for r in roles if r not in chosen)


def _table(
    name: str, sheet: str, rows: list[Row], roles: Sequence[str], chosen: Mapping[str, str]
) -> Table:
    top = [cells[: MAX_COLUMNS + 1] for _, cells in rows[:_HEADER_WITHIN]]
    filled = [sum(map(bool, cells)) for cells in top]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    # Below any title, the header has the most known names, or else is the first full row.
    start = max(
        range(len(top)),
        key=lambda at: (
            known if (known := _recognised(top[at], roles, chosen)) > 1 else 0,
            filled[at] >= max(usual, 2),
        ),
    )
    header = rows[start][1]
    if len(header) > MAX_COLUMNS:
        raise PainscopeError(f"{name} has over {MAX_COLUMNS} columns; remove unused ones.")
    # Tables pasted together repeat their header.
    body = [row for row in rows[start + 1 :] if row[1] != header]
    if body and all(len(cells) == len(header) + 1 and cells[0].isdigit() for _, cells in body):
        header = ["", *header]  # R's write.table gives row numbers no heading.
    width = len(header)
    if not sheet:  # In a workbook, cells cannot slip into the wrong column.
        fault = "there are more cells than in the header; quote any that hold the separator."
        refuse(name, [(line, fault) for line, cells in body if any(cells[width:])])
    for _, cells in body:  # In place, since a table of frames has millions.
        cells[width:] = [""] * (width - len(cells))
    unique = _numbered_repeats(header)
    candidates = {role: [unique[at] for at in columns_named_for(role, header)] for role in roles}
    return Table(name, sheet, unique, [row for row in body if any(row[1])], candidates)


def _numbered_repeats(header: Sequence[str]) -> list[str]:
    names: list[str] = []
    for name in header:
        while name and name in names:
            name += "_2"
        names.append(name)
    return names
