"""The report of why two maps differ."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..classes.styles import Ramp
from ..core import colors
from ..core.language import tr
from ..core.text import distance, percent, short_figure
from ..offsets.causes import Cause
from ..offsets.findings import Findings
from ..pipeline.result import Result
from .charts import Axis, Chart, HeatMap, Trace
from .page import render
from .pictures import picture
from .row_charts import Part, StackedBar

MOST_DISTANCES = 8


def error_sources_report(
    result: Result, findings: Findings, maps: Mapping[str, np.ndarray], title: str
) -> str:
    """`maps` has a small picture of each raster output."""
    styles: Mapping[str, Any] = result.styles
    captions = {"output": tr("Near and far misses"), "output_similarity": tr("Fuzzy similarity")}
    causes, reach = _causes(findings), findings.rule.reach
    steps = range(0, reach + 1, max(math.ceil(reach / MOST_DISTANCES), 1))
    within = findings.matches_within()[:, findings.rule.squares.searchsorted(np.square(steps))]
    subjects = [None, *findings.matrix.class_styles.values()]
    return render(
        "error_sources.html",
        result,
        title,
        summary=_summary(result, findings, causes),
        offset=findings.offset,
        causes=causes,
        bar=StackedBar(tr("The disagreement, by cause"), [part for part, _ in causes]),
        charts=[_tolerance_chart(findings), _heat_map(findings)] if reach else [],
        pictures=[
            picture(caption, maps[name], findings.offset.grid, styles[name])
            for name, caption in captions.items()
        ],
        distances=[_cells(step, findings) for step in steps],
        classes=[(s, row.tolist()) for s, row in zip(subjects, within) if np.isfinite(row[0])],
    )


def _cells(count: float, findings: Findings) -> str:
    cells = tr("1 cell") if count == 1 else tr("{count} cells", count=short_figure(count))
    metres = count * findings.cell_metres
    return f"{cells} ({distance(metres)})" if metres > 0 else cells


def _causes(findings: Findings) -> list[tuple[Part, str]]:
    """Each cause that occurs, with its share of the disagreement and what it means."""
    moved, others = findings.disagreement()
    radius = _cells(findings.rule.radius, findings)
    wording = [
        (tr("Offset"), "#2f6fbf", moved, tr("Moving the prediction puts the cell right.")),
        (
            tr("Similar classes"),
            colors.BLUE,
            others[Cause.SIMILAR_CLASS],
            tr("The similarity table calls the two classes alike."),
        ),
        (
            tr("Blurred edges"),
            colors.YELLOW,
            others[Cause.EDGE],
            tr("Each map has the other's class in a neighbouring cell."),
        ),
        (
            tr("Other near misses"),
            "#e0a030",
            others[Cause.NEAR],
            tr("Each map has the other's class, or a similar one, within {radius}.", radius=radius),
        ),
        (
            tr("Far misses"),
            colors.RED,
            others[Cause.FAR],
            tr("The class is wrong, and not just out of place by up to {radius}.", radius=radius),
        ),
    ]
    total = moved + sum(others.values())
    return [(Part(name, color, share / total), why) for name, color, share, why in wording if share]


def _summary(result: Result, findings: Findings, causes: list[tuple[Part, str]]) -> list[str]:
    scores, inputs = result.scores, result.provenance["inputs"]
    names = {role: inputs[role]["name"] for role in ("reference", "predicted")}
    if not causes:
        return [tr("“{predicted}” agrees with “{reference}” wherever both have a class.", **names)]
    differing = percent(scores["share_near"] + scores["share_far"])
    largest = max((part for part, _ in causes), key=lambda part: part.share)
    sentences = [
        tr(
            "“{predicted}” differs from “{reference}” in {share} of what both map.",
            share=differing,
            **names,
        ),
        result.provenance["extent_note"],
        tr(
            "The largest cause is “{cause}”, with {share} of that.",
            share=percent(largest.share),
            cause=largest.label,
        ),
    ]
    if findings.offset:
        sentences.append(
            tr(
                "Moving the prediction {move} raises the match from {before} to {after}.",
                move=findings.offset.move_in_words(),
                before=percent(scores["match"]),
                after=percent(scores["match_after_offset"]),
            )
        )
    elif findings.rule.reach:
        reach = _cells(findings.rule.reach, findings)
        sentences.append(tr("No move of up to {reach} is a clear gain.", reach=reach))
    return list(filter(None, sentences))


def _tolerance_chart(findings: Findings) -> Chart:
    matches, cells = findings.matches_within()[0], np.sqrt(findings.rule.squares)
    in_metres = findings.cell_metres > 0
    lengths = cells * findings.cell_metres if in_metres else cells
    title = tr("Tolerated distance (m)") if in_metres else tr("Tolerated distance (cells)")
    return Chart(
        tr("The match, if a class may be out of place"),
        Axis.spanning(title, 0, lengths[-1]),
        Axis.spanning(tr("Match"), max(matches[0] - 0.02, 0), 1, percent=True),
        [Trace("", colors.GREEN, list(zip(lengths, matches)))],
        height=260,
    )


def _heat_map(findings: Findings) -> HeatMap:
    """North is up and east is right, whichever way the grid's rows and columns run."""
    offset, reach = findings.offset, findings.trials.reach
    _, across, _, _, _, down = offset.grid.transform
    south, east = -1 if down > 0 else 1, -1 if across < 0 else 1
    matches, steps = findings.trials.matches[::south, ::east], range(-reach, reach + 1)
    low, high = math.floor(100 * np.nanmin(matches)), math.ceil(100 * np.nanmax(matches))
    return HeatMap(
        tr("The match for each trial move"),
        matches,
        [str(step) for step in steps],
        [str(-step) for step in steps],
        Ramp(max(min(low, high - 2), 0) / 100, max(high, 2) / 100, colors.MAGNITUDE_RAMP),
        tr("Cells along the rows") if offset.grid.is_rotated else tr("Cells east"),
        tr("Cells along the columns") if offset.grid.is_rotated else tr("Cells north"),
        marked=(reach + south * offset.rows, reach + east * offset.cols),
    )
