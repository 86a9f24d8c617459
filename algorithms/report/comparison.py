"""The report of a whole comparison, and the same content as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..classes.styles import Legend, Swatch, complete_styles
from ..classes.values import ClassStyle, ClassStyles
from ..core import colors
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import plain
from ..core.text import percent
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.crosstab import Kind, PairBlock, positions
from ..metrics.surfaces import (
    match_table,
    presence_legend,
    presence_table,
    status_legend,
    status_table,
    with_shares,
)
from ..offsets.offset import Offset
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result
from ..pipeline.thumbnail import Thumbnails
from .matrix_table import MatrixTable, matrix_table
from .page import render
from .pictures import Picture, picture
from .result_json import result_json
from .row_charts import Part, StackedBar

LARGEST_CONFUSIONS = 10


def comparison_json(result: Result, matrix: ConfusionMatrix, offset: Offset) -> Iterator[str]:
    summary = _summary(result, matrix, offset)
    return result_json(result, summary, largest_confusions=_largest_confusions(matrix))


def comparison_report(
    result: Result,
    counts: PairCounts,
    offset: Offset,
    thumbnails: Thumbnails,
    title: str,
    runner: Runner,
) -> str:
    matrix, cards = counts.matrix, _cards(result.scores)
    return render(
        "comparison.html",
        result,
        title,
        summary=_summary(result, matrix, offset),
        cards=cards,
        others=[name for name in _other_measures(result) if name not in cards],
        pictures=_pictures(result, counts, thumbnails, runner),
        matrix=_matrix_table(matrix),
        by_area=matrix.by_area,
        classes=list(zip(matrix.class_styles.values(), matrix.scores_by_class().records())),
        confusions=_largest_confusions(matrix),
        ceiling=result.scores["match_ceiling"] and _ceiling_bar(result),
    )


def _cards(scores: Mapping[str, Any]) -> list[str]:
    """The leading scores. A corrected score only repeats its plain one unless there are gaps."""
    names = ["match", *["match_corrected"] * bool(scores["cells_unpredicted"])]
    names += ["ncbm", "kappa"] if scores["f1"] is None else ["f1", "iou", "kappa"]
    return [name for name in names if scores[name] is not None]


def _other_measures(result: Result) -> list[str]:
    record, gaps = result.provenance, bool(result.scores["cells_unpredicted"])
    unweighted = record["grid"]["areas"] == "ellipsoidal" and record["settings"]["weight"] != "area"
    return [
        "ncbm",
        *["cbm1", "cbm2", "mean_recall_corrected"] * gaps,
        "kappa",
        "mcc",
        *["match_by_area"] * unweighted,
        "cells_predicted",
        "cells_unpredicted",
        "cells_outside",
    ]


def _matrix_table(matrix: ConfusionMatrix) -> MatrixTable:
    """Weighted like the scores, so that its margins are the accuracies of the classes."""
    gaps = ClassStyle(tr("Unpredicted"), colors.ORANGE) if matrix.cells[:, -1].any() else None
    amounts = 100 * matrix.hectares / matrix.hectares.sum() if matrix.by_area else matrix.cells
    return matrix_table(amounts.T, list(matrix.class_styles.values()), gaps, digits=2)


def _ceiling_bar(result: Result) -> StackedBar:
    match, ceiling = result.scores["match"], result.scores["match_ceiling"]
    parts = [
        Part(tr("Matched"), colors.GREEN, match),
        Part(tr("Lost to the model"), colors.YELLOW, round(max(ceiling - match, 0), 12)),
        Part(tr("Lost to the coarse grid"), colors.GREY, round(1 - ceiling, 12)),
    ]
    return StackedBar(tr("The match and the resolution ceiling"), parts)


def _summary(result: Result, matrix: ConfusionMatrix, offset: Offset) -> list[str]:
    """The findings, in a few sentences."""
    scores, record = result.scores, result.provenance
    words = {role: facts["name"] for role, facts in record["inputs"].items()}
    words |= {"match": percent(scores["match"]), "cells": scores["cells_predicted"]}
    sentences = [
        tr(
            "The overall accuracy of “{predicted}” against “{reference}” is {match}, by the area "
            "of the {cells:,} cells that both map.",
            **words,
        )
        if matrix.by_area
        else tr(
            "The overall accuracy of “{predicted}” against “{reference}” is {match}, over the "
            "{cells:,} cells that both map.",
            **words,
        ),
        record["extent_note"],
    ]
    if percent(scores["ncbm"]) != percent(scores["match"]):
        sentences.append(
            tr(
                "If every class weighs the same, rare or common, the accuracy is {ncbm}.",
                ncbm=percent(scores["ncbm"]),
            )
        )
    if record["settings"]["present"] and scores["f1"] is not None:
        sentences.append(
            tr(
                "Where either map shows presence, both show it in {iou} (IoU; F1 is {f1:.2f}).",
                iou=percent(scores["iou"]),
                f1=scores["f1"],
            )
        )
    if offset:
        sentences.append(
            tr(
                "The prediction would match better if it were moved {move}; the tool “Why maps "
                "differ” shows by how much.",
                move=offset.move_in_words(),
            )
        )
    if scores["cells_unpredicted"]:
        sentences.append(
            tr(
                "The prediction leaves out {share} of the reference; with that as a miss, the "
                "overall accuracy is {corrected}.",
                share=percent(matrix.margins.unpredicted.sum() / matrix.weights.sum()),
                corrected=percent(scores["match_corrected"]),
            )
        )
    for largest in _largest_confusions(matrix)[:1]:
        sentences.append(
            tr(
                "The largest difference, {share} of the map, is “{reference_label}” in the "
                "reference and “{predicted_label}” in the prediction.",
                share=percent(largest["percent"] / 100),
                **largest,
            )
        )
    return list(filter(None, sentences))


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


def _pictures(
    result: Result, counts: PairCounts, thumbnails: Thumbnails, runner: Runner
) -> list[Picture]:
    block, matrix, presence = thumbnails.pair(), counts.matrix, counts.meaning.presence
    margins, own_styles, grid = matrix.margins, counts.meaning.own_styles, counts.comparison.grid
    inside = block.kinds != Kind.OUTSIDE
    nothing = len(matrix.classes)
    reference, predicted = (
        positions(side, matrix.classes).astype(np.uint16)
        for side in (block.reference, block.predicted)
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
        (tr("Match"), match_table(block), result.styles["output"]),
    ]
    if presence:
        legend = presence_legend(matrix, presence)
        maps.append((tr("Presence"), presence_table(block, presence), legend))
    if counts.cells["cells_unpredicted"]:
        legend = status_legend(matrix, counts.cells["cells_outside"])
        maps.append((tr("Status"), status_table(block), legend))
    return [drawn for _, drawn in runner.map(partial(_picture, block, grid), maps)]


def _picture(block: PairBlock, grid: Grid, shown: tuple[str, np.ndarray, Legend]) -> Picture:
    title, table, legend = shown
    return picture(title, block.paint(table), grid, legend)


def _class_legend(matrix: ConfusionMatrix, own: ClassStyles, amounts: np.ndarray) -> Legend:
    styles = complete_styles(matrix.classes, own).values()
    swatches = [Swatch(index, *style) for index, style in enumerate(styles)]
    return with_shares(list(zip(swatches, amounts.tolist())))
