"""What each number is called and what it means: one wording for help, logs, tables and reports."""

from __future__ import annotations

from typing import NamedTuple

from .language import tr

COUNTS = ("cells_outside", "cells_predicted", "cells_unpredicted")
MATCH = ("match", "match_corrected", "match_by_area")
BALANCED = ("ncbm", "cbm1", "cbm2", "mean_recall_corrected")
PRESENCE = (
    "tp",
    "fp",
    "fn",
    "tn",
    "precision",
    "recall",
    "f1",
    "specificity",
    "iou",
    "false_alarm_ratio",
    "frequency_bias",
)


class Measure(NamedTuple):
    title: str
    meaning: str
    why_null: str = ""


def measures() -> dict[str, Measure]:
    return {**_counts(), **_agreement(), **_presence(), **_samples(), **_without_reference()}


def _counts() -> dict[str, Measure]:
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


def _agreement() -> dict[str, Measure]:
    unpredicted = tr("no cell has a class in both maps")
    return {
        "match": Measure(
            tr("Match"),
            tr("Where there is a prediction, how often is it the reference's class?"),
            unpredicted,
        ),
        "match_corrected": Measure(
            tr("Corrected match"),
            tr("How much of the whole reference is matched, if a gap counts as a miss?"),
        ),
        "ncbm": Measure(
            tr("Balanced match (NCBM)"),
            tr("Where there is a prediction, how well is the average class found, rare or common?"),
            unpredicted,
        ),
        "cbm1": Measure(
            tr("Corrected balanced match 1 (CBM1)"),
            tr("How well is the average class found, discounted by the unpredicted share?"),
            unpredicted,
        ),
        "cbm2": Measure(
            tr("Corrected balanced match 2 (CBM2)"),
            tr("How well is the average class found, if gaps are misses and a failed class too?"),
        ),
        "mean_recall_corrected": Measure(
            tr("Corrected mean recall"),
            tr(
                "How well is the average class found, if gaps are misses? Prefer it to CBM2 where "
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
            tr(
                "it needs a predicted raster that is coarser than the reference and the grid, "
                "unrotated and in the same CRS"
            ),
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
            tr("Exchange disagreement"),
            tr("The share that differs because two classes swap places."),
            unpredicted,
        ),
        "shift": Measure(
            tr("Shift disagreement"),
            tr("The share that differs because three or more classes trade places."),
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


def _presence() -> dict[str, Measure]:
    no_question = tr("no class is named as present and neither map has a class 0")
    none_predicted = tr("nothing is present in the prediction")
    none_in_reference = tr("nothing is present in the reference")
    none_at_all = tr("nothing is present in either map")
    return {
        "tp": Measure(
            tr("Both present (TP)"), tr("Cells that are present in both maps."), no_question
        ),
        "fp": Measure(
            tr("Prediction only (FP)"),
            tr("Cells that are present in the prediction alone."),
            no_question,
        ),
        "fn": Measure(
            tr("Reference only (FN)"),
            tr("Cells that are present in the reference alone."),
            no_question,
        ),
        "tn": Measure(
            tr("Both absent (TN)"), tr("Cells that are absent in both maps."), no_question
        ),
        "precision": Measure(
            tr("Precision"),
            tr("How much of what the prediction shows does the reference confirm?"),
            none_predicted,
        ),
        "recall": Measure(
            tr("Recall"),
            tr("How much of what the reference shows does the prediction find?"),
            none_in_reference,
        ),
        "f1": Measure(
            tr("F1"),
            tr("Precision and recall in one number, which is high only if both are."),
            none_at_all,
        ),
        "specificity": Measure(
            tr("Specificity"),
            tr("How much of what is absent in the reference is absent in the prediction?"),
            tr("nothing is absent in the reference"),
        ),
        "iou": Measure(
            tr("Intersection over union (IoU)"),
            tr(
                "How much of what either map shows do both show? Also called the critical success "
                "index."
            ),
            none_at_all,
        ),
        "false_alarm_ratio": Measure(
            tr("False alarm ratio"),
            tr("How much of what the prediction shows is absent in the reference?"),
            none_predicted,
        ),
        "frequency_bias": Measure(
            tr("Frequency bias"),
            tr("How many times as much does the prediction show as the reference?"),
            none_in_reference,
        ),
        "fss": Measure(
            tr("Fractions skill score"),
            tr("Do the maps show the same amount in each window, wherever in it that lies?"),
        ),
    }


def _samples() -> dict[str, Measure]:
    return {
        "accuracy": Measure(
            tr("Area-adjusted accuracy"),
            tr("The estimated share of the map's area that has the right class."),
            tr("mapped classes without a point cover over 1% of the map"),
        ),
        "accuracy_ci": Measure(
            tr("95% interval of the accuracy (±)"),
            tr("Half the width of the 95% confidence interval of that estimate."),
            tr("a mapped class has fewer than two points"),
        ),
        "accuracy_unweighted": Measure(
            tr("Plain accuracy"),
            tr(
                "The share of points that the map gets right. It is biased unless the points were "
                "spread evenly."
            ),
        ),
        "points_used": Measure(
            tr("Points used"), tr("Points that have a class and lie on a classed cell.")
        ),
        "points_off_map": Measure(
            tr("Points off the map"),
            tr("Points beyond the map or the study area, or without a position."),
        ),
        "points_on_nodata": Measure(
            tr("Points on nodata"), tr("Points on a cell without a class.")
        ),
        "points_without_class": Measure(
            tr("Points without a class"), tr("Points whose class is blank.")
        ),
    }


def _without_reference() -> dict[str, Measure]:
    no_fit = tr("there is no reference, or the scores do not vary")
    flat = tr("no segment varies in both place and value")
    return {
        "mqs": Measure(
            tr("Mean quadratic score (MQS)"),
            tr(
                "How unsure is the classifier? 0 is certain, and 1 - 1/K is a blind guess among K "
                "classes."
            ),
        ),
        "slope": Measure(
            tr("Slope"),
            tr(
                "The change in accuracy for each unit of quadratic score. It is negative where "
                "doubt foretells error."
            ),
            no_fit,
        ),
        "intercept": Measure(
            tr("Intercept"), tr("The fitted accuracy where the classifier is certain."), no_fit
        ),
        "r2": Measure(
            tr("R²"),
            tr("How closely accuracy follows that line, from 0 to 1."),
            tr("there is no reference, or the scores or the accuracy do not vary"),
        ),
        "step": Measure(tr("Step"), tr("The distance between seeds, in cells.")),
        "compactness": Measure(
            tr("Compactness"),
            tr("The difference in value that weighs as much as one step."),
            tr("it adapts to each segment"),
        ),
        "spatial": Measure(
            tr("Spatial distance"),
            tr("The mean distance from a segment's cells to its centroid. Lower is more compact."),
        ),
        "value": Measure(
            tr("Value distance"),
            tr("The mean distance from a segment's values to its mean. Lower is more uniform."),
        ),
        "combined": Measure(
            tr("Combined distance"),
            tr(
                "Both distances, scaled, in one number. Compare it only between runs with the "
                "same settings."
            ),
        ),
        "balance": Measure(
            tr("Balance"), tr("Above 0, values shape the segments; below 0, position does."), flat
        ),
    }
