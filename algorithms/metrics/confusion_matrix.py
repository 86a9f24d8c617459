"""The confusion matrix, and the tables that are read off it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classes.selection import Selection
from ..classes.styles import complete_styles
from ..classes.values import Class, ClassStyle, ClassStyles, Gap, in_order, is_class
from ..core.language import tr
from ..core.table import Table, class_type
from ..measures.presence import PRESENCE
from .crosstab import Crosstab, passing
from .scores import Margins, Outcomes, presence_scores, ratio

SQUARE_METRES_PER_HECTARE = 10_000


@dataclass(frozen=True)
class ConfusionMatrix:
    """Reference classes in rows; the same classes, and then unpredicted, in columns.

    Scores are shares of `hectares` if `by_area`, and else of `cells`.
    """

    classes: tuple[Class, ...]
    cells: np.ndarray
    hectares: np.ndarray
    class_styles: dict[Class, ClassStyle]
    by_area: bool = False

    @classmethod
    def of(
        cls, crosstab: Crosstab, cell_area: float, class_styles: ClassStyles, by_area: bool = False
    ) -> ConfusionMatrix:
        """The cells with a reference class. `cell_area` is as for `hectares_of`."""
        scored = crosstab.renamed(lambda e: e, lambda e: e if is_class(e) else Gap.UNKNOWN)
        known = in_order(filter(is_class, scored.reference))
        scored = scored.onto(known, list(dict.fromkeys(scored.predicted)))
        classes = tuple(in_order([*scored.totals(0), *filter(is_class, scored.totals(1))]))
        square = scored.onto(classes, (*classes, Gap.UNKNOWN))
        hectares = hectares_of(square, cell_area)
        return cls(classes, square.cells, hectares, complete_styles(classes, class_styles), by_area)

    @property
    def weights(self) -> np.ndarray:
        return self.hectares if self.by_area else self.cells

    @property
    def margins(self) -> Margins:
        """Of the weights, for scores."""
        return _margins(self.weights)

    @property
    def cell_margins(self) -> Margins:
        return _margins(self.cells)

    @property
    def area_margins(self) -> Margins:
        return _margins(self.hectares)

    @property
    def labels(self) -> list[str]:
        return [self.class_styles[cls].label for cls in self.classes]

    def outcomes(self, presence: Selection, weighted: bool = True) -> Outcomes:
        """The two-by-two table of a presence question, in weights or in cells."""
        present = passing(self.classes, presence)
        counts = (self.weights if weighted else self.cells)[:, :-1]
        sides = (present, present), (~present, present), (present, ~present), (~present, ~present)
        return Outcomes(*(counts[np.ix_(*each)].sum() for each in sides))

    def presence_scores(self, presence: Selection | None) -> dict[str, Any]:
        """The counts and scores of a presence question, or all `None` without one."""
        if presence is None:
            return dict.fromkeys(PRESENCE)
        cells = self.outcomes(presence, weighted=False)
        scores = {**cells._asdict(), **presence_scores(self.outcomes(presence))}
        return {name: scores[name] for name in PRESENCE}

    def pair_table(self, **codes: np.ndarray) -> Table:
        """A row for each pair that occurs. `codes` are more columns, shaped like `cells`."""
        used = np.nonzero(self.cells)
        rows, cols = (axis.tolist() for axis in used)
        kind, classes = class_type(self.classes), [*self.classes, None]
        labels = [*self.labels, tr("Unpredicted")]
        return Table.of(
            {
                "reference": (kind, [classes[row] for row in rows]),
                "predicted": (kind, [classes[col] for col in cols]),
                "cells": self.cells[used],
                "percent": 100 * self.weights[used] / self.weights.sum(),
                "hectares": self.hectares[used],
                "reference_label": (str, [labels[row] for row in rows]),
                "predicted_label": (str, [labels[col] for col in cols]),
                **{name: values[used] for name, values in codes.items()},
            }
        )

    def scores_by_class(self) -> Table:
        """A row for each class, scored against all the others."""
        agreeing, reference, predicted, unpredicted = self.cell_margins
        margins, areas = self.margins, self.area_margins
        scores = presence_scores(Outcomes.of_each_class(margins))
        return Table.of(
            {
                "class": (class_type(self.classes), self.classes),
                "label": (str, self.labels),
                **{name: scores[name] for name in ("precision", "recall", "f1", "iou")},
                "specificity": scores["specificity"],
                "recall_corrected": ratio(
                    margins.agreeing, margins.reference + margins.unpredicted
                ),
                "agreeing_cells": agreeing,
                "reference_cells": reference + unpredicted,
                "predicted_cells": predicted,
                "unpredicted_cells": unpredicted,
                "reference_hectares": areas.reference + areas.unpredicted,
                "predicted_hectares": areas.predicted,
            }
        )


def hectares_of(crosstab: Crosstab, cell_area: float) -> np.ndarray:
    """`cell_area` is in square metres, NaN if unknown, and serves where cells are all alike."""
    areas = crosstab.cells * cell_area if crosstab.areas is None else crosstab.areas
    return areas / SQUARE_METRES_PER_HECTARE


def _margins(counts: np.ndarray) -> Margins:
    square = counts[:, :-1]
    return Margins(square.diagonal(), square.sum(axis=1), square.sum(axis=0), counts[:, -1])
