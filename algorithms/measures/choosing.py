"""The numbers by which a map, or a threshold, is chosen."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure


def choosing_measures() -> dict[str, Measure]:
    no_reference = tr("there is no reference")
    return {
        "best": Measure(
            tr("Best map"), tr("The candidate with the highest score."), no_reference, is_text=True
        ),
        "runner_up": Measure(
            tr("Runner-up"), tr("The candidate that comes second."), no_reference, is_text=True
        ),
        "best_score": Measure(
            tr("Best score"),
            tr("The best map's score, in the metric of the ranking."),
            no_reference,
        ),
        "difference": Measure(
            tr("Lead"), tr("How far the best map's score is above the runner-up's."), no_reference
        ),
        "difference_ci": Measure(
            tr("95% interval of the lead (±)"),
            tr("Half the width of the interval. A lead that is smaller could be chance."),
            tr("there is no reference, or too little of it to tell"),
        ),
        "share_common": Measure(
            tr("Common share"), tr("How much of the reference, or of the maps, do all maps cover?")
        ),
        "share_unanimous": Measure(
            tr("Unanimous share"),
            tr("Where all maps have a class, how often is it the same one?"),
            tr("the maps were ranked against a reference"),
        ),
        "cells_common": Measure(
            tr("Common cells"),
            tr("The cells that all maps cover, and on which they are compared."),
            tr("the reference is a sample"),
        ),
        "points_common": Measure(
            tr("Common points"),
            tr("The labelled points that all maps cover, and on which they are compared."),
            tr("there is no sample"),
        ),
        "auc": Measure(
            tr("Area under the ROC curve (AUC)"),
            tr(
                "How often does a present cell outrank an absent one? 0.5 is chance, and 1 perfect."
            ),
        ),
        "average_precision": Measure(
            tr("Average precision"),
            tr(
                "The mean precision over all levels of recall. Chance is the share that is present."
            ),
        ),
        "threshold": Measure(
            tr("Best threshold"), tr("The value from which on a cell is best called present.")
        ),
        "youden_j": Measure(
            tr("Youden's J"),
            tr("Recall plus specificity minus 1, also called the true skill statistic."),
        ),
    }
