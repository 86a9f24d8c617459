"""Measures of how well two legends fit each other."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure

ASSOCIATION = ("v_measure", "homogeneity", "completeness")


def legend_measures() -> dict[str, Measure]:
    return {
        "v_measure": Measure(
            tr("V-measure"),
            tr("How alike the two maps divide the land, whatever their legends, from 0 to 1."),
            tr("each map has just one class"),
        ),
        "homogeneity": Measure(
            tr("Homogeneity"),
            tr("1 if each class of the prediction lies within one class of the reference."),
            tr("the reference has just one class"),
        ),
        "completeness": Measure(
            tr("Completeness"),
            tr("1 if each class of the reference lies within one class of the prediction."),
            tr("the prediction has just one class"),
        ),
    }
