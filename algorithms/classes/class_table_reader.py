"""Reading a class table from rows and files as people save them."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.colors import parse_color
from ..core.errors import InvalidClassTable
from ..core.language import tr
from ..core.table import from_spreadsheet_text
from .class_table import ClassTable, Rule
from .patterns import Pattern, parse_pattern
from .values import ClassStyle, as_class

DELIMITERS = ",;\t|"
COLUMNS = ("value", "class", "label", "color")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(rf"(?i)\d{{4}}[-/]\d\d[-/]\d\d.*|\d\d?[-/]\d\d?[-/]\d{{4}}|\d\d?-({_MONTHS})")
_NO_VALUE = re.compile(r"#[A-Z/0]+[!?]?|NA|N/A|NaN|nan|NULL")
_FORMATTED_NUMBER = re.compile(r"[+-]?\d+(,00?|([.,]\d+)?[eE]\+\d+)")
_COMMA_NUMBERS = re.compile(r"(?![+-]?0,\d+$|[+-]?\d+,00?$)[<>=\s+-]*\d+(\s*[,;]\s*\d+)+")


def read_class_table(path: str | os.PathLike[str]) -> ClassTable:
    """Read a UTF-8 file that is delimited by commas, semicolons, tabs or bars."""
    name = Path(path).name
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        delimiter = next((d for d in DELIMITERS if any(map(_is_header, _cells(text, d)))), ",")
        rows = _cells(text, delimiter)
        # A quote that is never closed would swallow the rows after it.
        if any("\n" in cell for row in rows for cell in row):
            rows = _cells(text, delimiter, strict=True)
    except (OSError, UnicodeError, csv.Error) as error:
        raise InvalidClassTable(
            tr(
                "The class table “{table}” cannot be read ({cause}). Save it as CSV in UTF-8, "
                "and close every quote.",
                table=name,
                cause=error,
            )
        ) from error
    return class_table_from_rows(rows, name, os.fspath(path))


def _cells(text: str, delimiter: str, strict: bool = False) -> list[list[str]]:
    lines = io.StringIO(text)
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))


def class_table_from_rows(
    rows: Iterable[Sequence[object]], name: str = "classes", path: str = ""
) -> ClassTable:
    """Build a table from rows, of which one is the header. Whatever is above that is ignored."""
    numbered = enumerate(rows, 1)
    header = next((_headings(row) for _, row in numbered if _is_header(row)), None)
    if header is None:
        raise InvalidClassTable(
            tr(
                "The class table “{table}” has no header with the columns “value” and “class”. "
                "Add that row, or start from the tool “Make a class table”.",
                table=name,
            )
        )
    rules = []
    for number, row in numbered:
        where = tr("Row {row} of the class table “{table}”", row=number, table=name)
        try:
            if not _is_header(row) and (rule := _rule(header, row)):
                rules.append(
                    rule._replace(objection=rule.objection and f"{where}: {rule.objection}")
                )
        except ValueError as error:
            raise InvalidClassTable(f"{where}: {error}") from error
    if not rules:
        raise InvalidClassTable(
            tr("The class table “{table}” has no rows. Add one for each value.", table=name)
        )
    return ClassTable(name, rules, path)


def _text(cell: object) -> str:
    return (
        ""
        if cell is None
        else from_spreadsheet_text(re.sub(r"[\s\x00-\x1f]+", " ", str(cell)).strip())
    )


def _headings(row: Sequence[object]) -> list[str]:
    return [_text(cell).casefold().replace("colour", "color") for cell in row]


def _is_header(row: Sequence[object]) -> bool:
    return {"value", "class"} <= set(_headings(row))


def _rule(header: list[str], row: Sequence[object]) -> Rule | None:
    if repeated := [column for column in COLUMNS if header.count(column) > 1]:
        raise ValueError(tr("the column “{name}” stands twice. Remove one.", name=repeated[0]))
    cells = dict(zip(header, row))
    value, target, label, color = (_text(cells.get(column)) for column in COLUMNS)
    if not value and not target:
        return None
    if any(map(_text, row[len(header) :])):
        raise ValueError(
            tr("it has more cells than the header. Put quotes around text that holds a separator.")
        )
    pattern = parse_pattern(value)
    if pattern is None:
        raise ValueError(tr("it has a class but no value. Fill it in, or remove the row."))
    if _NO_VALUE.fullmatch(target) and target != value:
        raise ValueError(
            tr(
                "the class is {cell}. Correct it, or leave it blank to make the value empty.",
                cell=target,
            )
        )
    cls = as_class(parse_pattern(target) if _FORMATTED_NUMBER.fullmatch(target) else target)
    return Rule(
        value, pattern, cls, ClassStyle(label, parse_color(color)), _objection(value, pattern)
    )


def _objection(value: str, pattern: Pattern) -> str:
    if _DATE.fullmatch(value):
        return tr("a spreadsheet turned the value into the date {date}. Write 1..5.", date=value)
    if _COMMA_NUMBERS.fullmatch(value) and (value[0] not in "<>" or isinstance(pattern, str)):
        return tr(
            "“{value}” could be a list, a decimal or thousands. Write one value or range in each "
            "row, with a point for decimals.",
            value=value,
        )
    return ""
