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
from ..io.crs import Operations, Projection, as_wkt
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.source import Source
from .cell_areas import CellAreas
from .grid_choice import cut_to_area
from .grid_polygons import GridPolygons, projected
from .maps import Map, MaskRaster, RasterMap


class Frame:
    def __init__(
        self,
        grid: Grid,
        owner: str,
        operations: Operations,
        area: Polygons | None = None,
        exclude: Source | None = None,
    ) -> None:
        """`owner` names the layer whose CRS the grid has."""
        self.grid, self.owner, self.operations = grid, owner, operations
        self._area = area and self.shapes(area)
        self._exclude: MaskRaster | GridPolygons | None = None
        if isinstance(exclude, Raster):
            self._exclude = MaskRaster(exclude)
            self.lay(self._exclude)
        elif exclude:
            self._exclude = self.shapes(exclude)

    @classmethod
    def over(cls, grid: Grid, owner: str, operations: Operations, area: Polygons | None) -> Frame:
        """A raster's own grid, cut to the study area."""
        return cls(
            cut_to_area(grid, grid.window, owner, owner, area, operations), owner, operations, area
        )

    @cached_property
    def areas(self) -> CellAreas:
        return CellAreas(self.grid)

    def projection_from(self, name: str, crs: str) -> Projection:
        return Projection.between((name, as_wkt(crs)), (self.owner, self.grid.crs), self.operations)

    def shapes(self, polygons: Polygons) -> GridPolygons:
        return GridPolygons(
            projected(polygons, self.projection_from(polygons.name, polygons.crs)), self.grid
        )

    def lay(self, layer: Map, majority: bool = False) -> None:
        layer.lay_on(self.grid, self.owner, self.operations, majority)

    def outside(self, window: Window) -> np.ndarray | None:
        """The cells beyond the study area; `None` if there is no such area."""
        return self._area.uncovered(window) if self._area else None

    def read(self, window: Window, first: Map, *others: Map) -> list[Categorical]:
        """A block of each map. The first also shows which cells are outside or excluded."""
        outside = self.outside(window)
        unseen = outside is not None and bool(outside.all())
        blocks = [
            Categorical.filled(window.shape, Gap.UNKNOWN)
            if unseen and isinstance(layer, RasterMap)
            else layer.read(window)
            for layer in (first, *others)
        ]
        if self._exclude and not unseen:
            blocks[0] = blocks[0].painted(_covered(self._exclude, window), Gap.EXCLUDED)
        if outside is not None:
            blocks[0] = blocks[0].painted(outside, Gap.OUTSIDE)
        return blocks

    def close(self) -> None:
        if isinstance(self._exclude, MaskRaster):
            self._exclude.close()


def _covered(mask: MaskRaster | GridPolygons, window: Window) -> np.ndarray:
    return (
        ~mask.uncovered(window) if isinstance(mask, GridPolygons) else mask.read(window).codes == 1
    )


def block_shape(grid: Grid, maps: Sequence[Map], runner: Runner) -> tuple[int, int]:
    """Blocks that decode each tile or strip of the rasters about once."""
    rasters = [layer for layer in maps if isinstance(layer, RasterMap)]
    cells = runner.block_cells / max([1.0, *(raster.warp.density / 4 for raster in rasters)])
    if not all(raster.warp.is_separable for raster in rasters):
        cells *= 2  # Slanted blocks share many tiles with their neighbours.
    layouts = [(raster.file.grid, raster.file.block_shape) for raster in rasters]
    return runner.block or fitting_block(grid, layouts, cells)
