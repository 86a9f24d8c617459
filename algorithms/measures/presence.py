"""The numbers of a question of present or absent."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure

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


def presence_measures() -> dict[str, Measure]:
    no_question = tr("no class is named as present")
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
