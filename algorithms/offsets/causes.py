"""Sorting the cells that differ by their cause, and mapping them, as one reducer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..classes.values import Class
from ..core.counting import look_up, narrowest, tally
from ..core.grid import Window
from ..core.runner import Runner
from ..metrics.crosstab import positions
from ..metrics.surfaces import NODATA
from ..output.outputs import Outputs
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from ..pipeline.thumbnail import Sampler
from .distances import beyond
from .fuzzy import FuzzyRule
from .offset import Offset

# The squared distance to a diagonal neighbour.
TOUCHING = 2
# The cells that are worked on at a time, so that they stay in the processor's cache.
_TILE = (256, 1024)


class Cause(IntEnum):
    """Why a cell differs, an offset aside. The first that fits is taken."""

    NONE = 0
    SIMILAR_CLASS = 1
    EDGE = 2
    NEAR = 3
    FAR = 4
    UNPREDICTED = 5
    OUTSIDE = 6


# For each cause, its value on the map: 0 agrees, 1 near miss, 2 far miss, 3 unpredicted.
MAPPED = np.array([0, 1, 1, 1, 2, 3, NODATA], np.uint8)
# The data type and nodata value of each raster output.
RASTERS = {"output": ("uint8", NODATA), "output_similarity": ("float32", np.nan)}


@dataclass
class Totals:
    """Cells or areas.

    `causes` is (unscored, wrong or right after the move; cause). `levels` is by fuzzy similarity.
    `distances` is (reference class, the squared distance within which the maps match), with a
    last column for no match. `histograms` has that of either map's memberships.
    """

    causes: np.ndarray
    levels: np.ndarray
    distances: np.ndarray
    histograms: np.ndarray

    @classmethod
    def zero(cls, rule: FuzzyRule) -> Totals:
        count, levels = len(rule.similarity), rule.values.size
        return cls(
            np.zeros((3, len(Cause))),
            np.zeros(levels),
            np.zeros((count, beyond(rule.radius) + 1)),
            np.zeros((2, count, count, levels)),
        )

    def add(self, other: Totals) -> None:
        for own, more in zip(vars(self).values(), vars(other).values()):
            own += more


@dataclass(frozen=True)
class Diagnosis:
    """The work on one block: its `Totals`, and its cells of the `drawn` rasters."""

    classes: Sequence[Class]
    rule: FuzzyRule
    move: Offset
    by_area: bool
    drawn: Sequence[str]

    def __call__(self, block: Block) -> tuple[Totals, dict[str, np.ndarray]]:
        count, reach = len(self.classes), block.halo
        reference, predicted = (
            look_up(positions(m.palette, self.classes).astype(narrowest(count + 1)), m.codes)
            for m in block.maps
        )
        rasters = {name: np.empty(block.window.shape, RASTERS[name][0]) for name in self.drawn}
        areas = block.areas if self.by_area else None
        areas = None if areas is None else np.broadcast_to(areas, block.window.shape)
        totals = Totals.zero(self.rule)
        for tile in Window(0, 0, *block.window.shape).blocks(*_TILE):
            cells = tile.moved(Window(reach, reach, 0, 0)).grown(reach).slices
            weights = None if areas is None else np.ascontiguousarray(areas[tile.slices])
            causes, levels = self._add_tile(totals, reference[cells], predicted[cells], weights)
            if "output" in rasters:
                rasters["output"][tile.slices] = look_up(MAPPED, causes)
            if "output_similarity" in rasters:
                values = np.append(self.rule.values, np.nan).astype(np.float32)
                rasters["output_similarity"][tile.slices] = look_up(values, levels)
        return totals, rasters

    def _add_tile(
        self,
        totals: Totals,
        reference: np.ndarray,
        predicted: np.ndarray,
        weights: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Add the inner cells to the totals, and give their causes and levels.

        A cell that is not scored has a level after the last.
        """
        rule, count = self.rule, len(self.classes)
        inner = Window(0, 0, *reference.shape).grown(-rule.reach)
        known, unscored = reference < count, (reference == count) | (predicted == count)
        blank = unscored * reference.dtype.type(count)
        maps = np.maximum(reference, blank), np.maximum(predicted, blank)
        sides = [rule.memberships(side, maps, weights, totals.histograms[side]) for side in (0, 1)]
        level, squared = map(np.maximum, *sides)

        known, unscored, own = known[inner.slices], unscored[inner.slices], maps[0][inner.slices]
        levels, far = rule.values.size, beyond(rule.radius)
        level = level + unscored.astype(narrowest(levels + 1)) * levels
        cause = (squared > 0) * np.uint8(Cause.EDGE)
        cause += squared >= min(TOUCHING + 1, far)
        cause += squared == far
        if rule.has_similar_classes:
            cause -= (cause == Cause.FAR) & (level < levels - 1)
            alike = np.pad(rule.similarity > 0, (0, 1))[own, maps[1][inner.slices]]
            cause[alike & (squared > 0)] = Cause.SIMILAR_CLASS
        cause += unscored * np.uint8(Cause.UNPREDICTED) + ~known

        source = inner.moved(Window(-self.move.rows, -self.move.cols, 0, 0))
        moved = predicted[source.slices]
        outcome = (known & (moved < count)).view(np.uint8)
        outcome += outcome & (reference[inner.slices] == moved)
        totals.causes += _cross(outcome, 3, cause, len(Cause), weights)
        totals.levels += tally(level, levels + 1, weights)[:-1]
        totals.distances += _cross(own, count + 1, squared, far + 1, weights)[:-1]
        return cause, level


def _cross(
    rows: np.ndarray, height: int, cols: np.ndarray, width: int, weights: np.ndarray | None
) -> np.ndarray:
    codes = rows.astype(narrowest(height * width)) * width + cols
    return tally(codes, height * width, weights).reshape(height, width)


class Causes(Reducer):
    """Adds up the `totals`, writes the rasters, and keeps their `pictures` for a report."""

    def __init__(
        self,
        classes: Sequence[Class],
        rule: FuzzyRule,
        move: Offset,
        by_area: bool,
        outputs: Outputs,
    ) -> None:
        self.halo, self._outputs, self._sampler = rule.reach, outputs, Sampler(move.grid)
        drawn = [name for name in RASTERS if name in outputs or "report" in outputs]
        self._task = Diagnosis(classes, rule, move, by_area, drawn)

    def start(self, stack: Stack, runner: Runner) -> Task:
        grid, block, outputs = stack.frame.grid, stack.block_shape(runner), self._outputs
        self._writers = {
            name: outputs.raster(name, grid, block, *kind)
            for name, kind in RASTERS.items()
            if name in outputs
        }
        pictured = RASTERS if "report" in outputs else ()
        self.pictures = {name: self._sampler.blank(0, RASTERS[name][0]) for name in pictured}
        self.totals = Totals.zero(self._task.rule)
        return self._task

    def reduce(self, window: Window, part: tuple[Totals, dict[str, np.ndarray]]) -> None:
        more, rasters = part
        self.totals.add(more)
        for name, writer in self._writers.items():
            writer.write(window, rasters[name])
        for name, picture in self.pictures.items():
            self._sampler.paste(picture, window, self._sampler.sample(window, rasters[name]))
