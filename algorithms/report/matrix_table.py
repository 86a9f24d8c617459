"""A confusion matrix laid out for reading: predictions in rows, the reference in columns."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..classes.values import ClassStyle
from ..core.language import tr
from ..core.table import plain, to_spreadsheet_text
from ..core.text import figure
from ..metrics.scores import ratio
from .figure import text_width

# Beyond this many classes, the smallest share a row and a column.
MOST_SHOWN = 30
MOST_WITH_LEVEL_HEADERS = 6


class Cell(NamedTuple):
    """`shade`, from 0 to 9, shows the cell's share of its column."""

    text: str
    shade: int
    agrees: bool


class Margin(NamedTuple):
    """The class of a row or column, its total, and its user's or producer's accuracy."""

    style: ClassStyle
    total: str
    accuracy: float | None


class MatrixTable(NamedTuple):
    """`csv` has the whole table, even where classes are `merged` on the page."""

    rows: list[Margin]
    columns: list[Margin]
    cells: list[list[Cell]]
    corner: Margin
    titles: tuple[str, str]
    merged: bool
    csv: str

    @property
    def upright(self) -> bool:
        """Whether the headers of the columns are turned to save room."""
        return len(self.columns) > MOST_WITH_LEVEL_HEADERS

    @property
    def ems(self) -> float:
        """About how wide the table is, in units of its font size."""
        totals = [each.total for each in (*self.columns, self.corner)]
        return 18 + sum(max(text_width(total, 1), 2.8) + 0.7 for total in totals)


def matrix_table(
    amounts: np.ndarray,
    class_styles: Sequence[ClassStyle],
    extra_row: ClassStyle | None = None,
    *,
    columns: Sequence[ClassStyle] | None = None,
    agree: np.ndarray | None = None,
    digits: int = 4,
    titles: tuple[str, str] | None = None,
) -> MatrixTable:
    """Lay out `amounts` (rows, columns): counts, or areas or shares to show with `digits`.

    `class_styles` name the rows, and the columns too unless `columns` is given. `agree` (rows,
    columns) marks the pairs that agree, by default the diagonal. `extra_row` names one more row
    at the end, which is in the totals but in no accuracy. `titles` are for the rows and columns.
    """
    size, columns = len(class_styles), class_styles if columns is None else columns
    rows = [*class_styles, *([extra_row] if extra_row else [])]
    amounts, titles = amounts[: len(rows)], titles or (tr("Prediction"), tr("Reference"))
    scored, agrees = amounts[:size], np.zeros(amounts.shape, bool)
    agrees[:size] = np.eye(size, len(columns)) > 0 if agree is None else agree
    hits = scored * agrees[:size]
    users = np.append(ratio(hits.sum(1), scored.sum(1)), np.nan)[: len(rows)]
    producers, overall = ratio(hits.sum(0), scored.sum(0)), ratio(hits.sum(), scored.sum())
    whole = _as_csv(amounts, rows, columns, users, producers, titles)

    heights, widths = scored.sum(1), amounts.sum(0)
    if columns is class_styles:
        heights = widths = heights + widths
    down, across = _groups(heights), _groups(widths)
    down += [[size]] if extra_row else []
    by_row = np.array([amounts[group].sum(0) for group in down])
    shown = np.array([by_row[:, group].sum(1) for group in across]).T
    shades = np.ceil(9 * np.sqrt(np.nan_to_num(ratio(shown, shown.sum(0))))).astype(int)

    def text(amount: np.ndarray) -> str:
        return figure(plain(amount), digits) if amount else "0"

    def margin(
        group: list[int], styles: Sequence[ClassStyle], total: np.ndarray, of: np.ndarray
    ) -> Margin:
        if len(group) > 1:
            return Margin(ClassStyle(tr("{count:,} others", count=len(group))), text(total), None)
        return Margin(styles[group[0]], text(total), plain(of[group[0]]))

    def cell(row: int, col: int) -> Cell:
        pairs = agrees[np.ix_(down[row], across[col])]
        # Merged classes that agree in part are neither green nor orange.
        shade = shades[row, col] if pairs.all() or not pairs.any() else 0
        return Cell(text(shown[row, col]), int(shade), bool(pairs.all()))

    return MatrixTable(
        [margin(group, rows, total, users) for group, total in zip(down, shown.sum(1))],
        [margin(group, columns, total, producers) for group, total in zip(across, shown.sum(0))],
        [[cell(row, col) for col in range(len(across))] for row in range(len(down))],
        Margin(ClassStyle(), text(shown.sum()), plain(overall)),
        titles,
        shown.shape != amounts.shape,
        whole,
    )


def _groups(sizes: np.ndarray) -> list[list[int]]:
    """The classes of each row or column: the largest alone and in order, and then the rest."""
    order = np.argsort(-sizes, kind="stable").tolist()
    alone = MOST_SHOWN if len(order) > MOST_SHOWN + 1 else len(order)
    return [[index] for index in sorted(order[:alone])] + [order[alone:]] * (alone < len(order))


def _as_csv(
    amounts: np.ndarray,
    rows: Sequence[ClassStyle],
    columns: Sequence[ClassStyle],
    users: np.ndarray,
    producers: np.ndarray,
    titles: tuple[str, str],
) -> str:
    def numbers(values: np.ndarray) -> list[str]:
        return [f"{value:.12g}" if value == value else "" for value in values.tolist()]

    text = io.StringIO()
    table = csv.writer(text)
    names = [" \\ ".join(titles), *(style.label for style in columns)]
    table.writerow([*map(to_spreadsheet_text, names), tr("Total"), tr("User's accuracy")])
    for style, row, accuracy in zip(rows, amounts, users):
        table.writerow(
            [to_spreadsheet_text(style.label), *numbers(np.r_[row, row.sum(), accuracy])]
        )
    table.writerow([tr("Total"), *numbers(np.r_[amounts.sum(0), amounts.sum()]), ""])
    table.writerow([tr("Producer's accuracy"), *numbers(producers), "", ""])
    return text.getvalue()
