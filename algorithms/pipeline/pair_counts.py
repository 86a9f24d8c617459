"""The counts of the reference against one other map."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..classes.values import ClassStyles, Gap, in_order, is_class
from ..core.errors import NothingToScore
from ..core.language import tr
from ..meaning.evidence import inside
from ..meaning.meaning import Purpose
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.crosstab import Crosstab
from ..metrics.scores import match_scores

if TYPE_CHECKING:
    from .comparison import Comparison


class PairCounts:
    """The reference against the map at index `side` of a comparison.

    `stored` counts the maps' own entries, and `crosstab` and `matrix` what those count as.
    `schemes`, `recodes`, `entries` and `found` each have one item for either map.
    """

    def __init__(
        self, comparison: Comparison, side: int, stored: Crosstab, polygon_notes: list[str]
    ) -> None:
        self.comparison, self.side, self.stored = comparison, side, stored
        self.meaning, self.polygon_notes = comparison.stack.meaning, polygon_notes
        self.schemes = comparison.schemes[0], comparison.schemes[side]
        self.recodes = self.meaning.recodes[0], self.meaning.recodes[side]
        self.crosstab = stored.renamed(*self.recodes)
        self.matrix = self.matrix_of(self.crosstab, self.meaning.class_styles)
        counted = inside(stored)
        self.entries = counted.totals(0), counted.totals(1)
        named = counted.renamed(*(recode.named for recode in self.recodes))
        # Each map's cells in the study area by class, before any reduction to present and absent.
        self.found = named.totals(0), named.totals(1)
        totals = self.crosstab.totals(0)
        self.outside = {
            "beyond_area": totals.get(Gap.OUTSIDE, 0),
            "excluded": totals.get(Gap.EXCLUDED, 0),
            "without_reference": totals.get(Gap.EMPTY, 0) + totals.get(Gap.UNKNOWN, 0),
        }
        margins = self.matrix.cell_margins
        self.cells = {
            "cells_outside": sum(self.outside.values()),
            "cells_predicted": int(margins.reference.sum()),
            "cells_unpredicted": int(margins.unpredicted.sum()),
        }
        self._check_something_counts()

    def matrix_of(self, crosstab: Crosstab, class_styles: ClassStyles) -> ConfusionMatrix:
        """A matrix with this comparison's cell areas and weights."""
        typical = self.comparison.frame.areas.typical
        return ConfusionMatrix.of(crosstab, typical, class_styles, self.comparison.by_area)

    def classes(self, side: int) -> list[Any]:
        """The classes that occur in the reference (0) or the other map (1)."""
        return in_order(filter(is_class, self.found[side]))

    def match_scores(self) -> dict[str, Any]:
        matrix = self.matrix
        margins = matrix.area_margins if self.comparison.frame.areas.vary else matrix.margins
        return {**match_scores(matrix.margins), "match_by_area": match_scores(margins)["match"]}

    def outside_note(self) -> str:
        return tr(
            "Cells outside: {beyond_area:,} beyond the study area, {excluded:,} excluded and "
            "{without_reference:,} without a reference class.",
            **self.outside,
        )

    def _check_something_counts(self) -> None:
        reference, predicted = self.schemes
        if not self.matrix.cells.any():
            raise NothingToScore(
                tr(
                    "There is no cell to score: “{layer}” has no class anywhere that counts. {why} "
                    "Check its nodata value and class table, the study area and the exclusions.",
                    layer=reference.name,
                    why=self.outside_note(),
                )
            )
        needs_both = self.side and self.comparison.reading.purpose is not Purpose.COVERAGE
        if needs_both and not self.cells["cells_predicted"]:
            raise NothingToScore(
                tr(
                    "There is no cell to score: “{predicted}” has no class wherever “{reference}” "
                    "has one. Check its nodata value, class table and CRS, or look at the status "
                    "map.",
                    reference=reference.name,
                    predicted=predicted.name,
                )
            )
