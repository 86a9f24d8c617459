"""The focal pyramid: agreement in moving windows of growing size."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..classes.styles import Ramp
from ..core.errors import InvalidSetting
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table, class_type
from ..core.text import as_list_text
from ..focal.levels import Levels
from ..focal.metrics import (
    MAPPED_METRICS,
    METRICS,
    OVERLAP_METRICS,
    Series,
    equilibrium,
    match_planes,
    moments,
    overlap_planes,
    summarise,
)
from ..focal.slices import Slice, Slices, window_title
from ..focal.summed_area import Planes, scratch_for
from ..focal.window_sizes import DEFAULT_SLICES, DEFAULT_WINDOWS, parse_windows
from ..io.paths import FilePath
from ..meaning.meaning import Purpose
from ..metrics.crosstab import PairBlock
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result
from ..report.pyramid import pyramid_report


@dataclass(frozen=True)
class PyramidSettings:
    """`windows` get statistics and `slices` get raster bands: `7,17`, `3-99` or `all`.

    `drop_no_agreement` leaves out windows without a cell that is present in both maps.
    `tolerance` is how far a mean may move and still count as settled.
    """

    windows: str | Sequence[int] = DEFAULT_WINDOWS
    slices: str | Sequence[int] = DEFAULT_SLICES
    metrics: Sequence[str] = OVERLAP_METRICS
    per_class: bool = False
    clip_edges: bool = False
    unpredicted_absent: bool = False
    drop_no_agreement: bool = False
    tolerance: float = 0.02


class Subject(NamedTuple):
    """One set of summed-area tables, and the metrics that come from it. `cls` may be `None`."""

    cls: Any
    label: str
    planes: Planes
    metrics: list[str]


def focal_pyramid(
    pair: Pair,
    settings: PyramidSettings = PyramidSettings(),
    *,
    present: ClassList = "",
    rasters: Mapping[str, FilePath | None] | None = None,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """The table "levels" and the equilibrium. `rasters` has a path for any metric but "fss"."""
    paths = {f"output_{metric}": path for metric, path in (rasters or {}).items() if path}
    mapped = [metric for metric in MAPPED_METRICS if f"output_{metric}" in paths]
    if (
        not settings.metrics
        or not set(settings.metrics) <= set(METRICS)
        or len(mapped) < len(paths)
    ):
        raise InvalidSetting(
            tr(
                "Choose at least one of the metrics {names}; all but fss can be mapped.",
                names=", ".join(METRICS),
            )
        )
    with Outputs(pair.sources, runner, paths, {"report": report}) as outputs:
        comparison = outputs.enter_context(Comparison.of(pair, Purpose.PRESENCE, present))
        grid = comparison.grid
        largest = (max if settings.clip_edges else min)(grid.window.shape)
        windows = parse_windows(as_list_text(settings.windows), DEFAULT_WINDOWS, largest)
        slices = parse_windows(as_list_text(settings.slices), DEFAULT_SLICES, largest)
        outputs.require_space(grid, "float32", len(slices))
        scratch = outputs.enter_context(scratch_for(grid, max(windows + slices)))

        counts = comparison.count(runner.part(0, 0.1), scratch)
        subjects = _subjects(counts, settings, {*settings.metrics, *mapped})
        side = math.sqrt(comparison.frame.areas.typical)
        bands = [
            Slice(metric, size, s.cls, s.label)
            for s in subjects
            for metric in s.metrics
            for size in slices
            if metric != "fss"
        ]
        surfaces = Slices(bands, settings.metrics if report else (), grid, side, outputs, runner)

        series: list[Series] = []
        for index, subject in enumerate(subjects):
            stage = runner.part(*(0.1 + 0.9 * (index + end) / len(subjects) for end in (0, 1)))
            totals = _whole_map_sums(counts, subject.planes)
            sums = scratch.sums(
                subject.planes, len(totals), counts.cells["cells_outside"] > 0, stage.part(0, 0.15)
            )
            levels = Levels(sums, grid.window, settings.clip_edges, settings.drop_no_agreement)
            split = 0.55 if mapped or report else 1
            series += _statistics(
                levels, subject, totals, settings, windows, stage.part(0.15, split)
            )
            surfaces.draw(levels, subject.cls, subject.metrics, stage.part(split, 1))

        table = _levels_table(series, side)
        settled = equilibrium(series, windows, settings.tolerance)
        result = comparison_result(
            counts,
            {"equilibrium": settled},
            {"levels": table},
            dict.fromkeys(paths, Ramp()),
            vars(settings),
        )
        labels = {subject.cls: subject.label for subject in subjects}
        outputs.text(
            "report",
            lambda: pyramid_report(
                result,
                series,
                labels,
                surfaces.pictures,
                grid,
                partial(window_title, cell_metres=side),
                title,
            ),
        )
        outputs.finish(result.styles)
    return result


def _subjects(counts: PairCounts, settings: PyramidSettings, metrics: set[str]) -> list[Subject]:
    presence, gaps = counts.meaning.presence, settings.unpredicted_absent
    overlap = [metric for metric in METRICS if metric in metrics and metric != "match"]
    subjects = []
    if overlap and presence and not settings.per_class:
        planes = partial(overlap_planes, is_present=presence, gaps_count=gaps)
        subjects.append(Subject(None, "", planes, overlap))
    elif overlap:
        classes = counts.matrix.classes
        for cls in [c for c in classes if presence and presence(c)] or classes:
            test = partial(operator.eq, cls)
            planes = partial(overlap_planes, is_present=test, gaps_count=gaps)
            subjects.append(Subject(cls, counts.matrix.class_styles[cls].label, planes, overlap))
    if "match" in metrics:
        subjects.append(
            Subject(None, "", partial(match_planes, presence=presence, gaps_count=gaps), ["match"])
        )
    return subjects


def _whole_map_sums(counts: PairCounts, planes: Planes) -> np.ndarray:
    crosstab = counts.crosstab
    tables = planes(PairBlock(np.zeros(0), crosstab.reference, crosstab.predicted))
    return np.array([crosstab.cells[table].sum() for table in tables]).reshape(-1, 1, 1)


def _statistics(
    levels: Levels,
    subject: Subject,
    totals: np.ndarray,
    settings: PyramidSettings,
    windows: list[int],
    runner: Runner,
) -> list[Series]:
    metrics = [metric for metric in subject.metrics if metric in settings.metrics]
    if not metrics:
        return []
    tops = moments(metrics, totals, levels.drop)
    return [
        Series(subject.cls, metric, {**found, None: summarise(metric, 1, top)})  # type: ignore[dict-item]
        for metric, found, top in zip(metrics, levels.statistics(metrics, windows, runner), tops)
    ]


def _levels_table(series: list[Series], side: float) -> Table:
    kind = class_type(each.cls for each in series)
    columns = {
        "class": kind,
        "window": int,
        "metres": float,
        "metric": str,
        "windows": int,
        "defined": int,
        "mean": float,
        "sd": float,
    }
    return Table(
        columns,
        [
            (
                None if each.cls is None else kind(each.cls),
                window,
                None if window is None or math.isnan(side) else window * side,
                each.metric,
                *level,
            )
            for each in series
            for window, level in each.levels.items()
        ],
    )
