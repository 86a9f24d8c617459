"""The target grid, onto which layers are warped and rasterized."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.errors import NothingToScore
from ..core.grid import Grid, Window, mesh
from ..core.language import tr
from ..geometry.ring_store import RingStore
from ..geometry.rings import Bounds
from ..io.crs import Operations, Projection, as_wkt
from ..io.polygon_source import Polygons
from ..reproject.centres import TIE
from ..reproject.charts import bounds_of
from ..reproject.extents import extent, outline
from ..reproject.grid_polygons import GridPolygons
from .warp import Warp


@dataclass(frozen=True)
class Target:
    """A grid, the name of the layer whose CRS it has, and the chosen ways between CRSs.

    `is_overlap` says that the grid leaves out what the maps do not share.
    """

    grid: Grid
    owner: str
    operations: Operations = field(default_factory=dict)
    is_overlap: bool = False

    def with_grid(self, grid: Grid) -> Target:
        return replace(self, grid=grid)

    def cut(self, window: Window) -> Target:
        return self.with_grid(self.grid.cut(window))

    def projection_from(self, name: str, crs: str) -> Projection:
        return Projection.between((name, as_wkt(crs)), (self.owner, self.grid.crs), self.operations)

    def projection_to(self, name: str, crs: str, cell: float | None = None) -> Projection:
        """To a layer's CRS. If that moves no place by any part of a `cell`, it is this grid's own
        CRS in another spelling, and needs no transform.
        """
        ends = (self.owner, self.grid.crs), (name, as_wkt(crs))
        project = Projection.between(*ends, self.operations)
        if project.is_identity:
            return project
        x, y = self.grid.to_world(*mesh(self.grid.window, 5))
        moved_x, moved_y = project(x, y)
        stays = np.hypot(moved_x - x, moved_y - y).max() < TIE * (cell or min(self.grid.cell_size))
        return replace(project, target=project.source, operation="") if stays else project

    def warp_from(self, name: str, source: Grid) -> Warp:
        """Finds the cells of the raster `name` under this grid's centres."""
        return Warp(self.grid, source, self.projection_to(name, source.crs, min(source.cell_size)))

    def place(self, polygons: Polygons) -> GridPolygons:
        project = self.projection_to(polygons.name, polygons.crs)
        return GridPolygons(rings_of(polygons), project, self.grid)

    def bounds_of(self, name: str, shape: Grid | Polygons) -> Bounds:
        """Where the layer `name` lies, in this grid's fractional columns and rows."""
        rings = (
            outline(bounds_of(shape.window), shape) if isinstance(shape, Grid) else rings_of(shape)
        )
        return extent(rings, self.projection_to(name, shape.crs).inverse, self.grid)


def rings_of(polygons: Polygons) -> RingStore:
    """The rings of a layer that must have some."""
    if not polygons.rings.ring_count:
        raise NothingToScore(
            tr(
                "“{layer}” has no polygons. Check its filter and its selection.",
                layer=polygons.name,
            )
        )
    return polygons.rings
