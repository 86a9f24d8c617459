"""Reading a class table from rows and files as people save them."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..core.colors import parse_color
from ..core.decoding import decode
from ..core.errors import InvalidClassTable
from ..core.language import tr
from ..core.table import from_spreadsheet_text
from .class_table import ClassTable, Rule
from .legends import RGB, color_map_rows, legend_columns
from .patterns import Pattern, Prefix, Range, parse_pattern
from .values import ClassStyle, as_class, field_values, is_padded

DELIMITERS = ",;\t|"
COLUMNS = ("value", "class", "label", "color")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(rf"(?i)\d{{4}}[-/]\d\d[-/]\d\d.*|\d\d?[-/]\d\d?[-/]\d{{4}}|\d\d?-({_MONTHS})")
_NO_VALUE = re.compile(r"#[A-Z/0]+[!?]?|NA|N/A|NaN|nan|NULL")
_FORMATTED_NUMBER = re.compile(r"[+-]?\d+(,00?|([.,]\d+)?[eE]\+\d+)")
_COMMA_NUMBERS = re.compile(r"(?![+-]?0,\d+$|[+-]?\d+,00?$)[<>=\s+-]*\d+(\s*[,;]\s*\d+)+")


def read_class_table(path: str | os.PathLike[str]) -> ClassTable:
    """Read a class table, or a legend, from a text file.

    Parameters
    ----------
    path : A file that is delimited by commas, semicolons, tabs or bars, a `.clr` file, or a colour
        map that QGIS exported. It may be UTF-8, UTF-16 or in the Windows code page.

    Returns
    -------
    ClassTable : To give to a `Raster`, `Polygons` or `Points` as its `classes`.

    Examples
    --------
    >>> Raster("nlcd.tif", classes=read_class_table("nlcd_to_six_classes.csv"))
    """
    with _reading(path) as text:
        rows = color_map_rows(text) or delimited_rows(text, _HEADER_TESTS)
    return class_table_from_rows(rows, Path(path).name, os.fspath(path))


def read_rows(path: str | os.PathLike[str], columns: int = 2) -> list[list[str]]:
    """The cells of any delimited file in which some row has at least this many `columns`."""
    with _reading(path) as text:
        return delimited_rows(text, [lambda row: len(row) >= columns])


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[str]:
    """A file's text. A failure to read or to split it names the file."""
    try:
        text = decode(Path(path).read_bytes())
        if text is None:
            raise UnicodeError(tr("its encoding is unknown"))
        yield text
    except (OSError, UnicodeError, csv.Error) as error:
        raise InvalidClassTable(
            tr(
                "The table “{table}” cannot be read ({cause}). Save it as CSV in UTF-8, and close "
                "every quote.",
                table=Path(path).name,
                cause=error,
            )
        ) from error


def delimited_rows(text: str, tests: Sequence[Callable[[list[str]], bool]]) -> list[list[str]]:
    """Split by the delimiter under which most rows pass the first test that any row passes."""
    splits = {delimiter: _cells(text, delimiter) for delimiter in DELIMITERS}
    delimiter = max(DELIMITERS, key=lambda d: [sum(map(test, splits[d])) for test in tests])
    # A quote that is never closed would swallow the rows after it.
    has_breaks = any("\n" in cell for row in splits[delimiter] for cell in row)
    return _cells(text, delimiter, strict=True) if has_breaks else splits[delimiter]


def _cells(text: str, delimiter: str, strict: bool = False) -> list[list[str]]:
    lines = io.StringIO(text, newline=None)
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))


def class_table_from_rows(
    rows: Iterable[Sequence[object]], name: str = "classes", path: str = ""
) -> ClassTable:
    """Build a class table from rows of cells.

    Parameters
    ----------
    rows : One is the header, with "value" and "class", and optionally "label" and "color". Whatever
        is above it is ignored. Without "class" the table is a legend, which only names values.
    name : What messages and reports call the table.
    path : The file that the rows came from, which no output may then replace.

    Returns
    -------
    ClassTable : To give to a `Raster`, `Polygons` or `Points` as its `classes`.

    Examples
    --------
    >>> class_table_from_rows([("value", "class"), (">0.1", 1), ("*", 0)])
    """
    rows = [list(row) for row in rows]
    found = ((test, at) for test in _HEADER_TESTS for at, row in enumerate(rows) if test(row))
    is_header, start = next(found, (None, 0))
    if is_header is None:
        raise InvalidClassTable(
            tr(
                "The class table “{table}” has no header with the columns “value” and “class”. "
                "Add that row, or start from the tool “Make a class table”.",
                table=name,
            )
        )
    is_legend = is_header is _is_legend_header
    header, rules = _headings(rows[start]), []
    header = legend_columns(header) if is_legend else header
    for number, row in enumerate(rows[start:], start + 1):
        where = tr("Row {row} of the class table “{table}”", row=number, table=name)
        try:
            if not is_header(row) and (rule := _rule(header, row)):
                rules.append(
                    rule._replace(objection=rule.objection and f"{where}: {rule.objection}")
                )
        except ValueError as error:
            raise InvalidClassTable(f"{where}: {error}") from error
    if not rules:
        raise InvalidClassTable(
            tr("The class table “{table}” has no rows. Add one for each value.", table=name)
        )
    classes = field_values(rule.class_text for rule in rules).values()
    distinct = {cls for cls in classes if is_padded(cls)}
    return ClassTable(name, rules, path, is_legend).for_texts(distinct)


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


def _is_legend_header(row: Sequence[object]) -> bool:
    return bool(legend_columns(_headings(row)))


_HEADER_TESTS = (_is_header, _is_legend_header)


def _rule(header: list[str], row: Sequence[object]) -> Rule | None:
    if repeated := [column for column in COLUMNS if header.count(column) > 1]:
        raise ValueError(tr("the column “{name}” stands twice. Remove one.", name=repeated[0]))
    cells = dict(zip(header, row))
    value, target, label, color = (_text(cells.get(column)) for column in COLUMNS)
    if "class" not in header:
        color = color or ",".join(_text(cells.get(part)) for part in RGB)
        # A range stands for one class, and that goes by its label.
        is_wide = isinstance(parse_pattern(value), (Range, Prefix))
        target = label if is_wide and label else value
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
    style = ClassStyle(label, parse_color(color))
    return Rule(value, pattern, cls, style, _objection(value, pattern), target)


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
