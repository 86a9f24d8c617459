"""The scores at every threshold, and the areas under their curves."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from ..core.table import Table
from ..metrics.scores import Outcomes, presence_scores, ratio

# The steps of the curve that a table or a chart shows.
MOST_ROWS = 1000
# Scores this close differ by rounding.
_EQUAL = 1e-12
SCORES_AT_THRESHOLD = ("iou", "youden_j", "match", "precision", "recall", "f1", "specificity")


class ThresholdMetric(IntEnum):
    """The score that the best threshold makes highest."""

    IOU = 0
    YOUDEN_J = 1
    MATCH = 2


@dataclass(frozen=True)
class Curve:
    """What is called present as the threshold is eased, from the strictest value on.

    For n `thresholds`, `cells` and `weights` have the shape (2, 2n + 2): the present and the absent
    that each step adds. Step 2i + 1 adds those at threshold i, and the last the empty cells.
    """

    thresholds: np.ndarray
    cells: np.ndarray
    weights: np.ndarray
    lower_is_present: bool

    @classmethod
    def of(
        cls,
        thresholds: np.ndarray,
        histograms: tuple[np.ndarray, np.ndarray],
        lower_is_present: bool,
        with_empty: bool,
    ) -> Curve:
        """From ascending thresholds, and the cells and weights of a `ValueHistogram`."""
        order = slice(None, None, 1 if lower_is_present else -1)
        cells, weights = (
            np.hstack([each[:, :-1][:, order], each[:, -1:] * with_empty]) for each in histograms
        )
        return cls(thresholds[order], cells, weights, lower_is_present)

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """Each score after each step."""
        tp, fp, fn, tn = outcomes = _outcomes(self.weights)
        scores = presence_scores(outcomes)
        return {
            **scores,
            "youden_j": scores["recall"] + scores["specificity"] - 1,
            "match": ratio(tp + tn, tp + fp + fn + tn),
            "share_called_present": ratio(tp + fp, tp + fp + fn + tn),
        }

    @property
    def prevalence(self) -> float:
        """The share of the reference that is present."""
        return float(self.weights[0].sum() / self.weights.sum())

    def areas(self) -> dict[str, float]:
        """Within a step, cells count as tied."""
        present, absent = self.weights / self.weights.sum(axis=1, keepdims=True)
        return {
            "auc": (absent * (self.scores["recall"] - present / 2)).sum(),
            "average_precision": np.nansum(present * self.scores["precision"]),
        }

    def best(self, metric: ThresholdMetric) -> int:
        """The index of the best threshold, and of the strictest of equals."""
        scores = self.scores[metric.name.lower()][1:-1:2]
        return int(np.argmax(scores >= scores.max() - _EQUAL))

    @staticmethod
    def step(index: Any) -> Any:
        return 2 * index + 1

    def at(self, index: Any) -> dict[str, Any]:
        """The scores and the cells at one threshold, or at an array of them."""
        step = self.step(index)
        return {
            "threshold": self.thresholds[index],
            **{name: self.scores[name][step] for name in SCORES_AT_THRESHOLD},
            **{name: cells[step] for name, cells in _outcomes(self.cells)._asdict().items()},
        }

    def outcomes(self, index: int) -> Outcomes:
        """The two-by-two table at a threshold, in weights."""
        return Outcomes(*(each[self.step(index)] for each in _outcomes(self.weights)))

    def calls_present(self, values: np.ndarray, index: int) -> np.ndarray:
        threshold = self.thresholds[index]
        return values <= threshold if self.lower_is_present else values >= threshold

    def cells_at(self, index: int) -> int:
        """The cells whose value is just this threshold."""
        return int(self.cells[:, self.step(index)].sum())

    def rule(self, index: int, present: bool = True) -> str:
        """The values that are present, or absent, as a class table names them."""
        value = self.thresholds[index]
        signs = ("<=", ">") if self.lower_is_present else (">=", "<")
        # A Float32 is written with the fewest digits that tell it from its neighbours.
        return f"{signs[not present]}{int(value) if value == int(value) else value!s}"

    def shown(self, best: int) -> np.ndarray:
        """The indices of `best` and of thresholds that are evenly spread along the ROC curve."""
        if self.thresholds.size <= MOST_ROWS:
            return np.arange(self.thresholds.size)
        way = (self.scores["recall"] + 1 - self.scores["specificity"])[1:-1:2]
        stops = np.searchsorted(way, np.linspace(way[0], way[-1], MOST_ROWS - 1))
        return np.union1d(stops, [best])

    def table(self, best: int) -> Table:
        shown = self.shown(best)
        columns = self.at(shown)
        return Table.of(
            {
                **columns,
                "threshold": columns["threshold"].astype(float),
                "best": (shown == best).astype(int),
            }
        )


def _outcomes(added: np.ndarray) -> Outcomes:
    tp, fp = added.cumsum(axis=1)
    return Outcomes(tp, fp, tp[-1] - tp, fp[-1] - fp)
