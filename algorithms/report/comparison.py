"""The report of a whole comparison, and the same content as JSON."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from ..classes.styles import Legend, Swatch, complete_styles
from ..classes.values import ClassStyle, ClassStyles
from ..core import colors
from ..core.language import tr
from ..core.table import plain
from ..core.text import percent
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.crosstab import Kind, positions
from ..metrics.surfaces import (
    match_table,
    presence_legend,
    presence_table,
    status_legend,
    status_table,
    with_shares,
)
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result
from ..pipeline.thumbnail import Thumbnails
from .matrix_table import matrix_table
from .page import render
from .pictures import Picture, picture
from .row_charts import Part, StackedBar

FORMAT_VERSION = 1
LARGEST_CONFUSIONS = 10


def comparison_json(result: Result, matrix: ConfusionMatrix) -> str:
    document = {
        "format_version": FORMAT_VERSION,
        "summary": _summary(result, matrix),
        "warnings": result.warnings,
        "scores": result.scores,
        "classes": matrix.scores_by_class().records(),
        "matrix": matrix.pair_table().records(),
        "largest_confusions": _largest_confusions(matrix),
        "notes": result.notes,
        **result.provenance,
    }
    return json.dumps(document, allow_nan=False, indent=1, default=plain) + "\n"


def comparison_report(
    result: Result, counts: PairCounts, thumbnails: Thumbnails, title: str
) -> str:
    matrix = counts.matrix
    class_styles = [matrix.class_styles[cls] for cls in matrix.classes]
    gaps = (
        ClassStyle(tr("Unpredicted"), colors.ORANGE) if result.scores["cells_unpredicted"] else None
    )
    return render(
        "comparison.html",
        result,
        title,
        summary=_summary(result, matrix),
        pictures=_pictures(result, counts, thumbnails),
        heat=matrix_table(matrix.cells.T, class_styles, gaps),
        classes=list(zip(class_styles, matrix.scores_by_class().records())),
        confusions=_largest_confusions(matrix),
        ceiling=result.scores["match_ceiling"] and _ceiling_bar(result),
    )


def _ceiling_bar(result: Result) -> StackedBar:
    match, ceiling = result.scores["match"], result.scores["match_ceiling"]
    parts = [
        Part(tr("Matched"), colors.GREEN, match),
        Part(tr("Lost to the model"), colors.YELLOW, round(max(ceiling - match, 0), 12)),
        Part(tr("Lost to the coarse grid"), colors.GREY, round(1 - ceiling, 12)),
    ]
    return StackedBar(tr("The match and the resolution ceiling"), parts)


def _summary(result: Result, matrix: ConfusionMatrix) -> list[str]:
    scores, record = result.scores, result.provenance
    inputs = record["inputs"]
    sentences = [
        tr(
            "“{predicted}” gives the same class as “{reference}” in {match} of the {cells:,} "
            "cells that both map.",
            predicted=inputs["predicted"]["name"],
            reference=inputs["reference"]["name"],
            match=percent(scores["match"]),
            cells=scores["cells_predicted"],
        )
    ]
    if record["settings"]["present"] and scores["f1"] is not None:
        sentences.insert(
            0,
            tr(
                "Of all the cells in which either map shows presence, both show it in {iou} (F1 "
                "{f1:.2f}).",
                iou=percent(scores["iou"]),
                f1=scores["f1"],
            ),
        )
    if scores["cells_unpredicted"]:
        sentences.append(
            tr(
                "It leaves {share} of the reference unpredicted; with those cells as misses, the "
                "match is {corrected}.",
                share=percent(scores["cells_unpredicted"] / matrix.cells.sum()),
                corrected=percent(scores["match_corrected"]),
            )
        )
    sentences.append(tr("It finds {ncbm} of the average class.", ncbm=percent(scores["ncbm"])))
    for largest in _largest_confusions(matrix)[:1]:
        sentences.append(
            tr(
                "The largest difference, {share} of the cells, is “{reference_label}” in the "
                "reference and “{predicted_label}” in the prediction.",
                share=percent(largest["percent"] / 100),
                **largest,
            )
        )
    return sentences


def _largest_confusions(matrix: ConfusionMatrix) -> list[dict[str, Any]]:
    sizes = (matrix.cells if np.isnan(matrix.hectares).any() else matrix.hectares)[:, :-1].copy()
    np.fill_diagonal(sizes, 0)
    used = np.flatnonzero(sizes)
    largest = used[np.argsort(-sizes.ravel()[used], kind="stable")[:LARGEST_CONFUSIONS]]
    return [
        {
            "reference": matrix.classes[row],
            "predicted": matrix.classes[col],
            "reference_label": matrix.class_styles[matrix.classes[row]].label,
            "predicted_label": matrix.class_styles[matrix.classes[col]].label,
            "cells": plain(matrix.cells[row, col]),
            "percent": plain(100 * matrix.weights[row, col] / matrix.weights.sum()),
            "hectares": plain(matrix.hectares[row, col]),
        }
        for row, col in zip(*np.unravel_index(largest, sizes.shape))
    ]


def _pictures(result: Result, counts: PairCounts, thumbnails: Thumbnails) -> list[Picture]:
    block, matrix, presence = thumbnails.pair(), counts.matrix, counts.meaning.presence
    margins, own_styles, grid = matrix.margins, counts.meaning.own_styles, counts.comparison.grid
    inside = block.kinds != Kind.OUTSIDE
    nothing = len(matrix.classes)
    reference, predicted = (
        positions(side, matrix.classes) for side in (block.reference, block.predicted)
    )
    maps: list[tuple[str, np.ndarray, Any]] = [
        (
            tr("Reference"),
            reference[:, None],
            _class_legend(matrix, own_styles[0], margins.reference + margins.unpredicted),
        ),
        (
            tr("Prediction"),
            np.where(inside, predicted, nothing),
            _class_legend(matrix, own_styles[1], margins.predicted),
        ),
        (tr("Status"), status_table(block), status_legend(matrix, counts.cells["cells_outside"])),
        (tr("Match"), match_table(block), result.styles["output"]),
    ]
    if presence:
        legend = presence_legend(matrix, presence)
        maps.append((tr("Presence"), presence_table(block, presence), legend))
    return [picture(title, block.paint(table), grid, legend) for title, table, legend in maps]


def _class_legend(matrix: ConfusionMatrix, own: ClassStyles, amounts: np.ndarray) -> Legend:
    styles = complete_styles(matrix.classes, own).values()
    swatches = [Swatch(index, *style) for index, style in enumerate(styles)]
    return with_shares(list(zip(swatches, amounts.tolist())))
