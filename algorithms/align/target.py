"""The target grid, onto which layers are warped and rasterized."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..core.grid import Grid, Window
from ..geometry.rings import Rings
from ..io.crs import Operations, Projection, as_wkt
from ..io.polygon_source import Polygons
from .grid_polygons import GridPolygons, projected
from .warp import Warp


@dataclass(frozen=True)
class Target:
    """A grid, the name of the layer whose CRS it has, and the chosen ways between CRSs."""

    grid: Grid
    owner: str
    operations: Operations = field(default_factory=dict)

    def with_grid(self, grid: Grid) -> Target:
        return replace(self, grid=grid)

    def cut(self, window: Window) -> Target:
        return self.with_grid(self.grid.cut(window))

    def projection_from(self, name: str, crs: str) -> Projection:
        return Projection.between((name, as_wkt(crs)), (self.owner, self.grid.crs), self.operations)

    def warp_from(self, name: str, source: Grid) -> Warp:
        """Finds the cells of the raster `name` under this grid's centres."""
        ends = (self.owner, self.grid.crs), (name, source.crs)
        return Warp.between(self.grid, source, Projection.between(*ends, self.operations))

    def rings_of(self, polygons: Polygons) -> Rings:
        """The polygons in this grid's CRS."""
        return projected(polygons, self.projection_from(polygons.name, polygons.crs))

    def place(self, polygons: Polygons) -> GridPolygons:
        return GridPolygons(self.rings_of(polygons), self.grid)
