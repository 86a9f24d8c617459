"""The resolution ceiling of a comparison, as a reducer."""

from __future__ import annotations

from functools import partial

from ..align.maps import FINER
from ..align.warp import Warp
from ..core.grid import Window
from ..core.runner import Runner
from ..metrics.ceiling import Ceiling, Share, share_of_block
from .block_pass import Block, Reducer, Stack, Task
from .comparison import Comparison
from .pair_counts import PairCounts


class ResolutionCeiling(Reducer):
    """Finds the best match that any map on the prediction's coarse grid could reach."""

    def __init__(self, warp: Warp) -> None:
        self._warp = warp

    @classmethod
    def of(cls, comparison: Comparison) -> ResolutionCeiling | None:
        """`None` unless the prediction is a raster that is coarser than the grid."""
        reference, predicted = (each.warp for each in comparison.maps)
        finest = min(reference.density, 1) if reference else 1
        if predicted and predicted.is_separable and predicted.density * FINER < finest:
            return cls(predicted)
        return None

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._ceiling = Ceiling(self._warp.source.width)
        return partial(_share, self._warp)

    def reduce(self, window: Window, part: Share) -> None:
        self._ceiling.add(part, starts_row=window.col == 0)

    def match(self, counts: PairCounts) -> float:
        return self._ceiling.match(counts.cells["cells_predicted"])


def _share(warp: Warp, block: Block) -> Share:
    rows, cols = warp.cells(block.window)
    return share_of_block(block.pair(), rows[:, 0], cols[0])
