"""The numbers of a comparison class by class."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure

COUNTS = ("cells_outside", "cells_predicted", "cells_unpredicted")


MATCH = ("match", "match_corrected", "match_by_area")


BALANCED = ("ncbm", "cbm1", "cbm2", "mean_recall_corrected")


def count_measures() -> dict[str, Measure]:
    return {
        "cells_outside": Measure(
            tr("Cells outside"),
            tr("Cells beyond the study area, excluded, or without a reference class."),
        ),
        "cells_predicted": Measure(
            tr("Cells predicted"), tr("Cells to which both maps give a class.")
        ),
        "cells_unpredicted": Measure(
            tr("Cells unpredicted"), tr("Cells to which only the reference gives a class.")
        ),
        "share_predicted": Measure(
            tr("Share predicted"), tr("How much of the reference does the prediction cover?")
        ),
        "share_unpredicted": Measure(
            tr("Share unpredicted"), tr("How much of the reference does the prediction leave out?")
        ),
    }


def agreement_measures() -> dict[str, Measure]:
    unpredicted = tr("no cell has a class in both maps")
    return {
        "match": Measure(
            tr("Overall accuracy (match)"),
            tr("Where there is a prediction, how often is it the reference's class?"),
            unpredicted,
        ),
        "match_corrected": Measure(
            tr("Corrected match"),
            tr("How much of the whole reference is matched, if a gap counts as a miss?"),
        ),
        "ncbm": Measure(
            tr("Balanced accuracy (NCBM)"),
            tr("The mean producer's accuracy: every class weighs the same, rare or common."),
            unpredicted,
        ),
        "cbm1": Measure(
            tr("Corrected balanced match 1 (CBM1)"),
            tr("The balanced accuracy, times the share of the reference that is predicted."),
            unpredicted,
        ),
        "cbm2": Measure(
            tr("Corrected balanced match 2 (CBM2)"),
            tr("The balanced accuracy, with gaps as misses and as one more, failed class."),
        ),
        "mean_recall_corrected": Measure(
            tr("Corrected mean recall"),
            tr(
                "The balanced accuracy, with gaps as misses. Prefer it to CBM2 where "
                "gaps are few, since one gap costs CBM2 a whole class."
            ),
        ),
        "match_by_area": Measure(
            tr("Match by area"),
            tr("The match with each cell weighted by its area on the ground."),
            unpredicted,
        ),
        "match_ceiling": Measure(
            tr("Resolution ceiling"),
            tr("The best match that any map on the prediction's coarse grid could reach."),
            tr("the prediction is not a raster that is coarser than the reference and the grid"),
        ),
        "kappa": Measure(
            tr("Kappa"),
            tr(
                "Agreement beyond what the class shares give by chance: 0 is chance and 1 is "
                "perfect."
            ),
            tr("the maps do not share two classes"),
        ),
        "mcc": Measure(
            tr("Matthews correlation (MCC)"),
            tr("The correlation of the two maps' classes, from -1 to 1."),
            tr("one map has fewer than two classes"),
        ),
        "quantity": Measure(
            tr("Quantity disagreement"),
            tr("The share that differs because the maps hold different amounts of each class."),
            unpredicted,
        ),
        "exchange": Measure(
            tr("Exchange between two classes"),
            tr("The share that differs because two classes swap, as A for B and B for A."),
            unpredicted,
        ),
        "shift": Measure(
            tr("Exchange among three or more classes"),
            tr(
                "The share that differs because three or more classes take each other's places, "
                "as A for B, B for C and C for A. Pontius calls this “shift”; it is not a "
                "displacement of the map."
            ),
            unpredicted,
        ),
        "equilibrium": Measure(
            tr("Equilibrium window"),
            tr(
                "The smallest window, in cells, from which the means stay put as the window "
                "doubles."
            ),
            tr("the means are still moving, or the windows stop too soon to tell"),
        ),
        "count": Measure(tr("Count"), tr("How many zones, hotspots or segments there are.")),
    }
