"""A focal pyramid's settings, and the work of building it, class by class."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ..core.errors import InvalidSetting
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table, class_type
from ..core.text import as_list_text, comma_list
from ..pipeline.pair_counts import PairCounts
from .equilibrium import promising_windows
from .levels import Levels
from .metrics import FOCAL_METRICS, MAPPED_METRICS, METRICS, Series, match_planes, overlap_planes
from .slices import Slice, Slices
from .summed_area import BlockStore, Planes
from .window_sizes import DEFAULT_SLICES, DEFAULT_WINDOWS, WindowSizes, parse_windows

# The share of a subject's time that goes into its summed-area tables.
_TABLES_SHARE = 0.15


@dataclass(frozen=True)
class PyramidSettings:
    """What a focal pyramid computes.

    Parameters
    ----------
    windows : The odd window sizes, in cells, that get statistics: a list, or text such as "7,17",
        "3-99" or "all". "auto" is about 25 sizes that grow up to the whole map.
    slices : The sizes that get a raster band, given in the same way.
    metrics : Any of "precision", "recall", "f1", "match" and "fss", the fractions skill score.
    per_class : Score each present class on its own.
    clip_edges : Keep the windows that cross the map's edge, clipped to it.
    unpredicted_absent : Count unpredicted cells as absent, instead of leaving them out.
    drop_no_agreement : Leave out the windows in which no cell is present in both maps.
    tolerance : How far a mean may move, while the window doubles, and still count as settled.
    """

    windows: WindowSizes = DEFAULT_WINDOWS
    slices: WindowSizes = DEFAULT_SLICES
    metrics: Sequence[str] = ("precision", "recall", "f1", "fss")
    per_class: bool = False
    clip_edges: bool = False
    unpredicted_absent: bool = False
    drop_no_agreement: bool = False
    tolerance: float = 0.02

    def check(self, mapped: Collection[str]) -> None:
        """Refuse what no map could satisfy. `mapped` are the metrics that are to get a raster."""
        known = set(self.metrics) <= set(METRICS) and set(mapped) <= set(MAPPED_METRICS)
        if not self.metrics or not known:
            raise InvalidSetting(
                tr(
                    "Choose at least one of the metrics {names}. Only {mapped} can be mapped.",
                    names=comma_list(METRICS),
                    mapped=comma_list(MAPPED_METRICS),
                )
            )
        if not 0 <= self.tolerance <= 1:
            raise InvalidSetting(tr("The tolerance of the equilibrium must be from 0 to 1."))

    def sizes(self, whole: Window) -> tuple[list[int], list[int]]:
        """The windows and the slices on a map of this shape."""
        largest = (max if self.clip_edges else min)(whole.shape)
        return (
            parse_windows(self.windows, DEFAULT_WINDOWS, largest),
            parse_windows(self.slices, DEFAULT_SLICES, largest),
        )


class Subject(NamedTuple):
    """What one set of summed-area tables is about: a class, all present classes, or the match.

    `cls` is `None` for the last two. `metrics` are those that its `planes` give.
    """

    cls: Any
    label: str
    planes: Planes
    metrics: list[str]

    def slices(self, sizes: Sequence[int]) -> list[Slice]:
        mapped = [metric for metric in self.metrics if metric in MAPPED_METRICS]
        return [Slice(metric, size, self.cls, self.label) for metric in mapped for size in sizes]


def subjects_of(
    counts: PairCounts, settings: PyramidSettings, mapped: Collection[str]
) -> list[Subject]:
    """Without a presence question, every class is a subject."""
    presence, gaps = counts.meaning.presence, settings.unpredicted_absent
    wanted = [name for name in METRICS if name in settings.metrics or name in mapped]
    of_class = [name for name in wanted if FOCAL_METRICS[name].of_one_class]
    if presence and not settings.per_class:
        tests: list[tuple[Any, str, Any]] = [(None, "", presence)]
    else:
        every, styles = counts.matrix.classes, counts.matrix.class_styles
        classes = [cls for cls in every if presence and presence(cls)] or every
        tests = [(cls, styles[cls].label, partial(operator.eq, cls)) for cls in classes]
    subjects = [
        Subject(cls, label, partial(overlap_planes, is_present=test, gaps_count=gaps), of_class)
        for cls, label, test in tests
    ]
    matching = partial(match_planes, presence=presence, gaps_count=gaps)
    subjects.append(Subject(None, "", matching, [name for name in wanted if name not in of_class]))
    return [subject for subject in subjects if subject.metrics]


def build_levels(
    subjects: Sequence[Subject],
    store: BlockStore,
    counts: PairCounts,
    settings: PyramidSettings,
    slices: Slices,
    runner: Runner,
) -> list[Series]:
    """Each subject's statistics at every window size. Its `slices` are drawn on the way."""

    def compute(sizes: list[int], slices: Slices | None, runner: Runner) -> Iterator[Series]:
        for index, subject in enumerate(subjects):
            stage = runner.part(index / len(subjects), (index + 1) / len(subjects))
            tables = store.tables(subject.planes, counts, stage.part(0, _TABLES_SHARE))
            levels = Levels(tables, settings.clip_edges, settings.drop_no_agreement)
            split = 0.5 if slices else 1
            if metrics := [metric for metric in subject.metrics if metric in settings.metrics]:
                found = levels.statistics(metrics, sizes, stage.part(_TABLES_SHARE, split))
                yield from map(partial(Series, subject.cls, subject.label), metrics, found)
            if slices:
                slices.draw(levels, subject.cls, subject.metrics, stage.part(split, 1))

    whole = counts.comparison.grid.window
    windows, _ = settings.sizes(whole)
    series = list(compute(windows, slices if slices.is_wanted else None, runner))
    # The ladder may step over an equilibrium. Sizes that the user chose are left as they are.
    if as_list_text(settings.windows).casefold() in ("", DEFAULT_WINDOWS) and (
        more := promising_windows(series, settings.tolerance, min(whole.shape))
    ):
        return list(map(Series.merged, series, compute(more, None, runner.part(1, 1))))
    return series


def levels_table(series: Sequence[Series], cell_metres: float) -> Table:
    """A row for each class, metric and window size. That of the whole map has no size."""
    kind = class_type(each.cls for each in series)
    place = {"class": kind, "window": int, "metres": float, "metric": str}
    return Table(
        {**place, "windows": int, "defined": int, "mean": float, "sd": float},
        [
            (
                None if each.cls is None else kind(each.cls),
                window,
                None if window is None or math.isnan(cell_metres) else window * cell_metres,
                each.metric,
                *level,
            )
            for each in series
            for window, level in each.levels.items()
        ],
    )
