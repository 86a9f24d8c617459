"""The class surface: one code and one colour for each pair of classes that occurs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classes.selection import Selection
from ..classes.styles import Legend, Swatch
from ..classes.values import ABSENT, Class, ClassStyle, ClassStyles, Entry, is_class
from ..core import colors
from ..core.counting import narrowest
from ..core.language import tr
from .confusion_matrix import ConfusionMatrix
from .crosstab import Kind, PairBlock, positions
from .surfaces import with_shares

# Beyond this many, pairs that share a colour share a legend row too.
MOST_LISTED_PAIRS = 6


@dataclass(frozen=True)
class MergeAbsent:
    """Turns all absent classes into the one class `absent`."""

    present: Selection | None
    absent: Class

    def __call__(self, entry: Any) -> Entry:
        return (
            entry if not self.present or not is_class(entry) or self.present(entry) else self.absent
        )

    def is_present(self, merged: Class) -> bool:
        return merged != self.absent


def merge_absent(matrix: ConfusionMatrix, presence: Selection | None) -> MergeAbsent:
    """The absent class is 0, unless 0 is present."""
    taken = presence and 0 in matrix.classes and presence(0)
    return MergeAbsent(presence, ABSENT if taken else 0)


def styles_with_absent(class_styles: ClassStyles, merge: MergeAbsent) -> ClassStyles:
    return (
        {**class_styles, merge.absent: ClassStyle(tr("Absent"), colors.WHITE)}
        if merge.present
        else class_styles
    )


class ClassSurface:
    """Codes run in legend order: both absent; for each class, agreement, reference only and
    prediction only; the pairs of different classes; and the unpredicted classes.
    """

    def __init__(
        self, matrix: ConfusionMatrix, own: ClassStyles, merge: MergeAbsent = MergeAbsent(None, 0)
    ) -> None:
        """`own` has the colours that the user chose, and `merge` has been applied to `matrix`."""
        self._classes, self._merge = matrix.classes, merge
        self.codes = np.zeros(matrix.cells.shape, np.int64)
        rows: list[tuple[Swatch, float]] = []
        code = 0
        for label, color, pairs in _groups(matrix, merge, own):
            pairs = np.array(pairs, np.int64).reshape(-1, 2)
            pairs = pairs[matrix.cells[tuple(pairs.T)] > 0]
            if pairs.size:
                index = tuple(pairs.T)
                self.codes[index] = np.arange(code, code + len(pairs))
                rows.append((Swatch(code, label, color, len(pairs)), matrix.weights[index].sum()))
                code += len(pairs)
        self.legend: Legend = with_shares(rows)
        self.dtype = narrowest(code + 1)
        self.nodata = int(np.iinfo(self.dtype).max)

    def table(self, block: PairBlock) -> np.ndarray:
        reference, predicted = (
            positions([*map(self._merge, entries)], self._classes)
            for entries in (block.reference, block.predicted)
        )
        codes = self.codes[reference.clip(max=len(self._classes) - 1)[:, None], predicted]
        return np.where(block.kinds == Kind.OUTSIDE, self.nodata, codes).astype(self.dtype)


# A legend row: its label, its colour, and a row and column of the matrix for each of its pairs.
Group = tuple[str, str, Any]


def _groups(matrix: ConfusionMatrix, merge: MergeAbsent, own: ClassStyles) -> list[Group]:
    labels, count = matrix.labels, len(matrix.classes)
    absent = [i for i, cls in enumerate(matrix.classes) if merge.present and cls == merge.absent]
    present = [i for i in range(count) if i not in absent]
    groups: list[Group] = [(tr("Agree: both absent (TN)"), colors.WHITE, [(i, i) for i in absent])]
    for rank, index in enumerate(present):
        color = own.get(matrix.classes[index], ClassStyle()).color
        hue = colors.hue_of(color) if color else None
        pale, strong, dark = colors.shades(
            colors.hue_of(colors.class_color(rank)) or 0 if hue is None else hue
        )
        name = labels[index]
        groups += [
            (tr("{name}: agree (TP)", name=name), pale, [(index, index)]),
            (tr("{name}: reference only (FN)", name=name), strong, [(index, i) for i in absent]),
            (tr("{name}: prediction only (FP)", name=name), dark, [(i, index) for i in absent]),
        ]
    differing = (matrix.cells[:, :-1] > 0) & ~np.eye(count, dtype=bool)
    differing[absent] = differing[:, absent] = False
    confused = np.argwhere(differing)
    if len(confused) <= MOST_LISTED_PAIRS:
        groups += [
            (
                tr(
                    "{first} in reference, {second} in prediction",
                    first=labels[r],
                    second=labels[p],
                ),
                colors.GREY,
                [(r, p)],
            )
            for r, p in confused
        ]
    else:
        groups.append(
            (
                tr("Both present, classes differ") if absent else tr("Classes differ"),
                colors.GREY,
                confused,
            )
        )
    return [*groups, (tr("Unpredicted"), colors.ORANGE, [(index, count) for index in range(count)])]
