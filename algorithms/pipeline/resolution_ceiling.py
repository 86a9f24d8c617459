"""The resolution ceiling of a comparison, as a reducer."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..align.maps import FINER
from ..align.warp import Warp
from ..core.grid import Window
from ..core.runner import Runner
from ..metrics.ceiling import Ceiling, CoarseCells, Share, share_of_parallel_grids, shares_by_tile
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from .block_pass import Block, Reducer, Stack, Task
from .comparison import Comparison
from .pair_counts import PairCounts

# Coarse cells are measured at some places only, and may be larger at others.
_SPAN_MARGIN = 2


class ResolutionCeiling(Reducer):
    """Finds the best match that any map on the prediction's coarse grid could reach."""

    def __init__(self, warp: Warp, by_area: bool) -> None:
        self._warp, self._by_area = warp, by_area

    @classmethod
    def of(cls, comparison: Comparison) -> ResolutionCeiling | None:
        """`None` unless the prediction is a raster that is coarser than the grid."""
        reference, predicted = (each.warp for each in comparison.maps)
        finest = min(reference.density, 1) if reference else 1
        if predicted and predicted.density * FINER < finest:
            return cls(predicted, comparison.by_area)
        return None

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._ceiling = Ceiling()
        return partial(_shares, self._warp, _span(self._warp), self._by_area)

    def reduce(self, window: Window, part: list[Share]) -> None:
        self._ceiling.add(part, window)

    def match(self, counts: PairCounts) -> float:
        unit = SQUARE_METRES_PER_HECTARE if self._by_area else 1
        return self._ceiling.match(counts.matrix.margins.reference.sum() * unit)


def _span(warp: Warp) -> tuple[int, int]:
    """More rows and columns of the grid than any cell of the source covers."""
    cols, rows = warp.shared_places
    step = 0.001
    x, y = warp.exact(cols + np.array([[0], [step], [0]]), rows + np.array([[0], [0], [step]]))
    (x_across, x_down), (y_across, y_down) = (x[1:] - x[0]) / step, (y[1:] - y[0]) / step
    with np.errstate(divide="ignore", invalid="ignore"):
        area = np.abs(x_across * y_down - x_down * y_across)
        spans = (abs(x_across) + abs(y_across)) / area, (abs(x_down) + abs(y_down)) / area
    tall, wide = (
        int(min(_SPAN_MARGIN * np.nan_to_num(span).max(initial=0), side) + 1)
        for span, side in zip(spans, warp.grid.window.shape)
    )
    return tall, wide


def _shares(warp: Warp, span: tuple[int, int], by_area: bool, block: Block) -> list[Share]:
    # Rows and columns run from -1 to the source's size.
    coarse = CoarseCells(warp.cells, warp.source.width + 2, span, warp.density)
    if warp.is_separable and not by_area:
        return [share_of_parallel_grids(block.pair(), block.window, coarse)]
    return [*shares_by_tile(block.pair(), block.window, coarse, block.areas if by_area else None)]
