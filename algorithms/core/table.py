"""Tables of plain Python values, with or without geometries."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?")


@dataclass(frozen=True)
class Geometries:
    """One WKB geometry for each row of a table."""

    wkb: Sequence[bytes]
    crs: str
    points: bool = False


@dataclass(frozen=True)
class Table:
    """`columns` gives each column's type: `int`, `float` or `str`. Any value may be `None`."""

    columns: dict[str, type]
    rows: Sequence[tuple[Any, ...]]
    shapes: Geometries | None = None

    @classmethod
    def of(cls, columns: dict[str, Any], shapes: Geometries | None = None) -> Table:
        """Build from arrays, or from pairs of a type and values. NaN becomes `None`."""
        typed = {name: _typed(column) for name, column in columns.items()}
        rows = list(zip(*(values for _, values in typed.values())))
        return cls({name: kind for name, (kind, _) in typed.items()}, rows, shapes)

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row)) for row in self.rows]


def _typed(column: Any) -> tuple[type, list[Any]]:
    if not isinstance(column, np.ndarray):
        kind, values = column
        return kind, [None if value is None or value != value else kind(value) for value in values]
    if column.dtype.kind != "f":
        return int, column.tolist()
    return float, [value if math.isfinite(value) else None for value in column.tolist()]


def class_type(classes: Iterable[object]) -> type:
    """The column type that holds all of these classes."""
    fit = all(isinstance(cls, int) and abs(cls) < 2**63 for cls in classes if cls is not None)
    return int if fit else str


def plain(number: Any) -> Any:
    """A numpy scalar as an `int` or `float`, and NaN as `None`."""
    value = number.item() if isinstance(number, (np.generic, np.ndarray)) else number
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula when it opens a CSV file."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_spreadsheet_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
