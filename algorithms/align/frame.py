"""A grid with its study area and exclusions: where a job looks, and in which blocks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Gap
from ..core.grid import Grid, Window
from ..core.runner import Runner
from ..io.blocks import fitting_block
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.source import Source
from ..reproject.globe import Globe
from .cell_areas import CellAreas
from .grid_choice import cut_to_area
from .maps import Map
from .raster_map import MaskLayer
from .target import Target


class Frame:
    """A target grid, the study area on it, and the cells that are excluded."""

    def __init__(
        self, target: Target, area: Polygons | None = None, exclude: Source | None = None
    ) -> None:
        self.target, self.grid = target, target.grid
        self.globe = Globe(self.grid)
        self._area = area and target.place(area)
        self._excluded_cells = (
            MaskLayer(exclude).on(target) if isinstance(exclude, Raster) else None
        )
        self._excluded_polygons = target.place(exclude) if isinstance(exclude, Polygons) else None

    @classmethod
    def over(cls, target: Target, area: Polygons | None) -> Frame:
        """A raster's own grid, cut to the study area."""
        return cls(cut_to_area(target, target.owner, area), area)

    @cached_property
    def areas(self) -> CellAreas:
        return CellAreas(self.grid, self.globe)

    def outside(self, window: Window) -> np.ndarray | None:
        """The cells beyond the study area or the globe; `None` if the grid has no such cells."""
        beyond = self.globe.beyond(window)
        if not self._area:
            return beyond
        uncovered = self._area.uncovered(window)
        return uncovered if beyond is None else uncovered | beyond

    def read(self, window: Window, maps: Sequence[Map]) -> list[Categorical]:
        """A block of each map. The first also shows which cells are outside or excluded."""
        outside = self.outside(window)
        unseen = outside is not None and bool(outside.all())
        # Polygons are read all the same, to find those that cover no cell centre.
        first, *others = (
            Categorical.filled(window.shape, Gap.UNKNOWN)
            if unseen and not each.feature_count
            else each.read(window)
            for each in maps
        )
        if self._excluded_cells and not unseen:
            first = first.painted(self._excluded_cells.read(window).codes == 1, Gap.EXCLUDED)
        if self._excluded_polygons and not unseen:
            first = first.painted(~self._excluded_polygons.uncovered(window), Gap.EXCLUDED)
        return [first if outside is None else first.painted(outside, Gap.OUTSIDE), *others]

    def close(self) -> None:
        if self._excluded_cells:
            self._excluded_cells.close()


def block_shape(grid: Grid, maps: Sequence[Map], runner: Runner) -> tuple[int, int]:
    """Blocks that decode each tile or strip of the rasters about once, in bounded memory."""
    warps = [each.warp for each in maps if each.warp]
    cells = runner.block_cells / max([1.0, *(warp.density / 4 for warp in warps)])
    cells /= max(1, len(maps) // 4)
    # A polygon takes as much memory as some dozen cells.
    polygons = max([0, *(each.feature_count for each in maps)])
    cells /= min(max(16 * polygons / grid.window.cells, 1), 16)
    if not all(warp.is_separable for warp in warps):
        cells *= 2  # Slanted blocks share many tiles with their neighbours.
    layouts = [each.layout for each in maps if each.layout]
    return runner.block or fitting_block(grid, layouts, cells)
