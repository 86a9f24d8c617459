"""The table that says how alike two classes are, from 0 to 1."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..classes.values import Class, ClassStyle, as_class
from ..core.errors import InvalidClassTable
from ..core.language import tr
from ..core.table import from_spreadsheet_text
from ..core.text import comma_list

COLUMNS = ("reference", "predicted", "similarity")
_HEADER_WITHIN = 20


class SimilarPair(NamedTuple):
    reference: Class
    predicted: Class
    similarity: float


@dataclass(frozen=True)
class SimilarityTable:
    """Pairs of classes, by code or name. A pair holds both ways, unless its reverse is listed."""

    name: str
    pairs: Sequence[SimilarPair]

    @classmethod
    def from_rows(
        cls, rows: Iterable[Sequence[object]], name: str = "similarity"
    ) -> SimilarityTable:
        """Read rows of two classes and their similarity, or a square matrix of similarities.

        Parameters
        ----------
        rows : With a header, the columns are "reference", "predicted" and "similarity", in any
            order, and rows above it are ignored. A matrix has its classes in its first row and
            column, with the reference in rows.
        name : What messages call the table.

        Examples
        --------
        >>> SimilarityTable.from_rows([(41, 43, 0.5), ("Pasture", "Grassland", 0.8)])
        """
        cells = [[_text(cell) for cell in row] for row in rows]
        pairs = []
        for number, (first, second, text) in _triples(cells):
            where = tr("Row {row} of the similarity table “{table}”", row=number, table=name)
            classes, value = (as_class(first), as_class(second)), _number(text)
            if classes[0] is None or classes[1] is None:
                problem = tr("it lacks a class. Give two classes and their similarity.")
            elif value is None or not 0 <= value <= 1:
                problem = tr("the similarity is “{text}”. Give a number from 0 to 1.", text=text)
            else:
                pairs.append(SimilarPair(classes[0], classes[1], value))
                continue
            raise InvalidClassTable(f"{where}: {problem}")
        if not pairs:
            raise InvalidClassTable(
                tr(
                    "The similarity table “{table}” has no pairs. Give it the columns “reference”, "
                    "“predicted” and “similarity”, and a row for each pair of similar classes.",
                    table=name,
                )
            )
        return cls(name, pairs)

    def matrix(self, styles: Mapping[Class, ClassStyle]) -> tuple[np.ndarray, list[Class]]:
        """The similarities among the classes of `styles`, and the table's other classes."""
        index: dict[Any, int] = {as_class(s.label): i for i, s in enumerate(styles.values())}
        index |= {cls: place for place, cls in enumerate(styles)}
        given: dict[tuple[int, int], float] = {}
        for first, second, value in self.pairs:
            if first in index and second in index:
                cell = index[first], index[second]
                if given.setdefault(cell, 1.0 if cell[0] == cell[1] else value) != value:
                    raise self._contradiction(first, second, value, given[cell])
        named = dict.fromkeys(cls for pair in self.pairs for cls in pair[:2])
        if index.keys().isdisjoint(named):
            raise InvalidClassTable(
                tr(
                    "No class of the similarity table “{table}” is in the maps. Use the codes or "
                    "names of these: {classes}.",
                    table=self.name,
                    classes=comma_list(style.label for style in styles.values()),
                )
            )
        matrix = np.eye(len(styles))
        for (row, col), value in given.items():
            matrix[row, col], matrix[col, row] = value, given.get((col, row), value)
        return matrix, [cls for cls in named if cls not in index]

    def _contradiction(
        self, first: Class, second: Class, value: float, other: float
    ) -> InvalidClassTable:
        return InvalidClassTable(
            tr(
                "The similarity table “{table}” gives {first} and {second} a similarity of "
                "{value:g}, but they already have {other:g}. List each pair once; a class is "
                "always 1 with itself.",
                table=self.name,
                first=first,
                second=second,
                value=value,
                other=other,
            )
        )


def _text(cell: object) -> str:
    return "" if cell is None else from_spreadsheet_text(str(cell).strip())


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _triples(rows: list[list[str]]) -> list[tuple[int, list[str]]]:
    """Two classes and a similarity for each entry of the table, with the number of its row."""
    width = max([3, *map(len, rows)])
    used = [(n, row + [""] * (width - len(row))) for n, row in enumerate(rows, 1) if any(row)]
    for place, (_, row) in enumerate(used[:_HEADER_WITHIN]):
        below = used[place + 1 :]
        headings = [cell.casefold().replace("prediction", "predicted") for cell in row]
        if set(COLUMNS) <= set(headings):
            picked = [(n, [each[headings.index(name)] for name in COLUMNS]) for n, each in below]
            # The matrix of `compare` with one more column is such a table, and has blanks.
            return [(n, each) for n, each in picked if each[2]]
        repeated = {as_class(each[0]) for _, each in below} & {*map(as_class, row[1:])} - {None}
        if _number(row[0]) is None and len(repeated) > 1:
            cells = ((n, each[0], *cell) for n, each in below for cell in zip(row[1:], each[1:]))
            return [(n, cell) for n, *cell in cells if cell[2]]
    # Without those headings, rows of three cells count, from the first that ends in a number.
    start = next((i for i, (_, row) in enumerate(used) if _number(row[2]) is not None), len(used))
    return [] if any(any(row[3:]) for _, row in used) else [(n, r[:3]) for n, r in used[start:]]
