"""What is read off the counts of why two maps differ: scores, a legend and a table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..align.cell_lengths import cell_lengths
from ..classes.styles import Legend, Swatch
from ..core import colors
from ..core.language import tr
from ..core.table import Table, class_type
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.scores import match_scores, ratio
from ..metrics.surfaces import with_shares
from .causes import MAPPED, Cause, Totals
from .fuzzy import FuzzyRule
from .offset import Offset
from .search import Trials


@dataclass(frozen=True)
class Findings:
    """`offset` is the best of the `trials` if that is a clear gain, and else no move."""

    matrix: ConfusionMatrix
    rule: FuzzyRule
    trials: Trials
    offset: Offset
    totals: Totals

    def scores(self) -> dict[str, Any]:
        totals, match = self.totals, match_scores(self.matrix.margins)["match"]
        shares, (_, wrong, right) = self._shares.sum(axis=0), totals.causes.sum(axis=1)
        observed = totals.levels @ self.rule.values / totals.levels.sum()
        # Rounded, since a chance of 1 must leave kappa undefined.
        expected = round(self.rule.expected(*totals.histograms), 14)
        return {
            **self.offset.scores(),
            "match": match,
            "match_after_offset": ratio(right, right + wrong) if self.offset else match,
            "share_near": shares[Cause.SIMILAR_CLASS : Cause.FAR].sum(),
            "share_far": shares[Cause.FAR],
            "fuzzy_match": observed,
            "fuzzy_expected": expected,
            "fuzzy_kappa": ratio(observed - expected, 1 - expected),
        }

    @property
    def _shares(self) -> np.ndarray:
        return self.totals.causes / self.totals.levels.sum()

    def disagreement(self) -> tuple[float, dict[Cause, float]]:
        """The share of the map that the move puts right, and the causes of what else differs."""
        differing = [Cause(code) for code in range(Cause.SIMILAR_CLASS, Cause.FAR + 1)]
        shares = self._shares[:, differing]
        left = shares[:2] if self.offset else shares
        return shares[len(left) :].sum(), dict(zip(differing, left.sum(axis=0).tolist()))

    def legend(self) -> Legend:
        """For the map of near and far misses."""
        swatches = (
            Swatch(0, tr("Agrees"), colors.GREEN),
            Swatch(1, tr("Near miss"), colors.YELLOW),
            Swatch(2, tr("Far miss"), colors.RED),
            Swatch(3, tr("Unpredicted"), colors.ORANGE),
        )
        return with_shares(list(zip(swatches, np.bincount(MAPPED, self.totals.causes.sum(axis=0)))))

    @property
    def cell_metres(self) -> float:
        """NaN unless cells are squares of one known size."""
        width, height, vary = cell_lengths(self.offset.grid)
        return width if not vary and abs(width - height) < 0.01 * width else np.nan

    def matches_within(self) -> np.ndarray:
        """The match at each distance of the rule: for the whole map, then each reference class."""
        amounts = np.vstack([self.totals.distances.sum(axis=0), self.totals.distances]).cumsum(1)
        return ratio(amounts[:, self.rule.squares], amounts[:, -1:])

    def tolerance_table(self) -> Table:
        """`matches_within` as rows. Those of the whole map have no class."""
        classes, labels = [None, *self.matrix.classes], [tr("All classes"), *self.matrix.labels]
        matches = self.matches_within()
        subjects, steps = np.nonzero(np.isfinite(matches))
        cells = np.sqrt(self.rule.squares)[steps]
        return Table.of(
            {
                "class": (class_type(classes), [classes[index] for index in subjects]),
                "label": (str, [labels[index] for index in subjects]),
                "distance": cells,
                "metres": cells * self.cell_metres,
                "match": matches[subjects, steps],
            }
        )
