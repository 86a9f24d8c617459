"""The scores by which maps are ranked, from sums that add up over blocks and points."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

import numpy as np

from ..metrics.scores import (
    OVERLAP_FRACTIONS,
    Margins,
    balanced_scores,
    chance_scores,
    match_scores,
    ratio,
)

# A candidate's sums have the shape (4, classes). By class, they hold where both it and the
# reference have that class, where the reference has it, where the candidate has it, and where the
# reference has it and both have a present class.
AGREEING, REFERENCE, PREDICTED, BOTH_PRESENT = range(4)


class RankMetric(IntEnum):
    """The score by which maps are ranked. Automatic is IoU if present classes are named, and else
    the match.
    """

    AUTOMATIC = 0
    MATCH = 1
    IOU = 2
    F1 = 3
    NCBM = 4
    KAPPA = 5
    MCC = 6

    @property
    def key(self) -> str:
        """The name of its score."""
        return self.name.lower()

    @property
    def is_of_presence(self) -> bool:
        return self in (RankMetric.IOU, RankMetric.F1)


def sums_of(
    group: np.ndarray,
    groups: int,
    classes: tuple[np.ndarray, np.ndarray],
    weights: np.ndarray,
    present: np.ndarray,
) -> np.ndarray:
    """Sums (groups, 4, classes) of items that each have a group, a weight, and as `classes` an
    index into `present` for the reference and one for the candidate.
    """
    true, mapped = classes
    rows = (
        (true, weights * (true == mapped)),
        (true, weights),
        (mapped, weights),
        (true, weights * (present[true] & present[mapped])),
    )
    size = present.size
    sums = [np.bincount(group * size + cls, each, groups * size) for cls, each in rows]
    return np.stack([each.reshape(groups, size) for each in sums], axis=1)


def scores_of(sums: np.ndarray, present: np.ndarray) -> dict[str, Any]:
    """Every score, for sums (..., 4, classes). `present` flags the present classes."""
    agreeing, reference, predicted, both = np.moveaxis(sums, -2, 0)
    margins = Margins(agreeing, reference, predicted, np.zeros_like(reference))
    overlap = [each[..., present].sum(-1) for each in (both, reference, predicted)]
    return {
        "match": match_scores(margins)["match"],
        "ncbm": balanced_scores(margins)["ncbm"],
        **chance_scores(margins),
        **overlap_scores(*overlap),
    }


def overlap_scores(both: Any, reference: Any, predicted: Any) -> dict[str, Any]:
    """Precision, recall, F1 and IoU."""
    return {name: ratio(*of(both, reference, predicted)) for name, of in OVERLAP_FRACTIONS.items()}
