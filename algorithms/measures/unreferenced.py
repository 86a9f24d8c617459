"""The numbers that judge a map without a reference."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure


def unreferenced_measures() -> dict[str, Measure]:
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
