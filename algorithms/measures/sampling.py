"""The numbers that are estimated from sample points."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure


def sampling_measures() -> dict[str, Measure]:
    return {
        "accuracy": Measure(
            tr("Area-adjusted accuracy"),
            tr("The estimated share of the map's area that has the right class."),
            tr("strata without a point cover over 1% of the map"),
        ),
        "accuracy_ci": Measure(
            tr("95% interval of the accuracy (±)"),
            tr("Half the width of the 95% confidence interval of that estimate."),
            tr("a stratum has fewer than two points"),
        ),
        "accuracy_unweighted": Measure(
            tr("Plain accuracy"),
            tr(
                "The share of points that the map gets right. It is biased unless the points were "
                "spread evenly."
            ),
        ),
        "expected_se": Measure(
            tr("Expected standard error"),
            tr("Of the accuracy that the sample will give, if the map is as accurate as expected."),
            tr("a stratum has fewer than two points"),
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
            tr("Points without a class"), tr("Points whose label is blank, or a word such as NA.")
        ),
        "points_repeated": Measure(
            tr("Repeated points"),
            tr("Further labels of a place. It counts once, with its commonest label."),
        ),
        "points_tied": Measure(
            tr("Tied points"),
            tr("Labels of a place that has no commonest label, and so does not count."),
        ),
    }
