"""Choosing the one grid on which two maps are compared."""

from __future__ import annotations

import math
from typing import cast

import numpy as np

from ..classes.values import is_class
from ..core.errors import LimitExceeded, MapAgreementError, NoOverlap, NothingToScore
from ..core.grid import SNAP, Grid, Window, mesh
from ..core.language import tr
from ..io.crs import Operations, Projection, as_wkt, describe, near_longitude
from ..io.polygon_source import Polygons
from .grid_polygons import at_every_turn, projected, vertices_near
from .maps import FINER, Map, PolygonMap, RasterMap
from .pair import GridChoice, Pair
from .warp import Warp

MOST_CELLS = 10**12
LONGEST_SIDE = 2**31 - 2
# For two polygon maps: cells across the whole extent and across a typical polygon, within a budget.
CELLS_ACROSS_MAP = 2000
CELLS_ACROSS_POLYGON = 20
MOST_DERIVED_CELLS = 10**8


def comparison_grid(pair: Pair, reference: Map, predicted: Map) -> tuple[Grid, str]:
    """The grid, and the name of the map whose lattice and CRS it has."""
    owner = _lattice_owner(pair, reference, predicted)
    if isinstance(owner, RasterMap):
        lattice = owner.file.grid
    else:
        other = cast(PolygonMap, predicted if owner is reference else reference)
        size = pair.cell_size or _derived_cell_size(owner, other, pair.operations)
        corner = owner.source.rings.x[:1].sum() // size * size
        lattice = Grid((corner, size, 0.0, 0.0, 0.0, -size), 1, 1, owner.crs)
    if pair.cell_size:
        lattice = lattice.scaled(*(pair.cell_size / side for side in lattice.cell_size))

    def extent(source: Map | Polygons) -> Window:
        return extent_on(lattice, owner.name, source, pair.operations)

    if isinstance(reference, RasterMap) or not is_class(reference.empty):
        return cut_to_area(
            lattice, extent(reference), owner.name, reference.name, pair.area, pair.operations
        ), owner.name
    if pair.area:
        return sized(lattice.cut(extent(pair.area)), pair.area.name), owner.name
    first, second = extent(reference), extent(predicted)
    if not first.grown(1).intersection(second).cells:
        raise no_overlap(reference.name, predicted.name)
    union = first.union(second)
    if turn := describe(lattice.crs).turn:  # No place may be counted twice.
        union = union._replace(
            width=min(union.width, math.ceil(turn / lattice.cell_size[0] - SNAP))
        )
    return sized(lattice.cut(union), owner.name), owner.name


def cut_to_area(
    lattice: Grid,
    window: Window,
    owner: str,
    layer: str,
    area: Polygons | None,
    operations: Operations,
) -> Grid:
    """The lattice over `window`, which is the extent of `layer`, cut to the area's bounds."""
    grid = lattice.cut(window)
    if area:
        if not area.rings.x.size:
            raise no_polygons(area.name)
        project = Projection.between((area.name, as_wkt(area.crs)), (owner, grid.crs), operations)
        rings = at_every_turn(projected(area, project), grid)
        if (
            not rings.x.size
            or not (part := grid.around(rings.x, rings.y).intersection(grid.window)).cells
        ):
            raise no_overlap(layer, area.name)
        grid = grid.cut(part)
    return sized(grid, owner)


def extent_on(lattice: Grid, owner: str, source: Map | Polygons, operations: Operations) -> Window:
    """The window of the lattice that holds a layer, snapped outward."""
    project = Projection.between(
        (source.name, as_wkt(source.crs)), (owner, lattice.crs), operations
    )
    if not isinstance(source, RasterMap):
        polygons = source.source if isinstance(source, PolygonMap) else source
        if not polygons.rings.x.size:
            raise no_polygons(source.name)
        return lattice.around(*vertices_near(projected(polygons, project), lattice))
    grid = source.file.grid
    x, y = project(*grid.to_world(*mesh(grid.window, 2 if project.is_identity else 129)))
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if not x.size:
        raise project.failure()
    turn = describe(lattice.crs).turn
    if turn:
        if not describe(grid.crs).turn:
            x = near_longitude(x, x[x.size // 2], turn)
        middle = np.array((x.min() + x.max()) / 2)
        x = x + near_longitude(middle, lattice.to_world(lattice.width / 2, 0)[0], turn) - middle
    return lattice.around(x, y)


def sized(grid: Grid, layer: str) -> Grid:
    """The grid, unless it has no cell or absurdly many."""
    if grid.window.cells > MOST_CELLS or max(grid.height, grid.width) > LONGEST_SIDE:
        raise LimitExceeded(
            tr(
                "The grid taken from “{layer}” would have {width:,} × {height:,} cells, and the "
                "limit is {most:,} in all. Check the layers' CRSs, and use larger cells or a "
                "study area.",
                layer=layer,
                width=grid.width,
                height=grid.height,
                most=MOST_CELLS,
            )
        )
    if not grid.window.cells:
        raise NothingToScore(
            tr(
                "“{layer}” covers no cell, so there is no cell to score. Use smaller cells.",
                layer=layer,
            )
        )
    return grid


def no_overlap(first: str, second: str) -> MapAgreementError:
    return NoOverlap(
        tr(
            "“{first}” and “{second}” do not overlap. Check that they show the same place, and "
            "that each has the right CRS.",
            first=first,
            second=second,
        )
    )


def no_polygons(layer: str) -> MapAgreementError:
    return NothingToScore(
        tr("“{layer}” has no polygons. Check its filter and its selection.", layer=layer)
    )


def _lattice_owner(pair: Pair, reference: Map, predicted: Map) -> Map:
    if not isinstance(predicted, RasterMap):
        asked = isinstance(reference, PolygonMap) and pair.grid == GridChoice.PREDICTED
        return predicted if asked else reference
    if not isinstance(reference, RasterMap):
        return predicted
    project = Projection.between(
        (reference.name, reference.crs), (predicted.name, predicted.crs), pair.operations
    )
    warp = Warp.between(reference.file.grid, predicted.file.grid, project)
    if not warp.shared_places[0].size:
        raise no_overlap(reference.name, predicted.name)
    finer = pair.grid == GridChoice.FINER and warp.density > FINER
    return predicted if finer or pair.grid == GridChoice.PREDICTED else reference


def _derived_cell_size(owner: PolygonMap, other: PolygonMap, operations: Operations) -> float:
    """A round size, small against both the whole map and a typical polygon."""
    project = Projection.between((other.name, other.crs), (owner.name, owner.crs), operations)
    layers = [(owner.name, owner.source.rings), (other.name, projected(other.source, project))]
    sides, typical = [], []
    for name, rings in layers:
        if not rings.x.size:
            raise no_polygons(name)
        width, height = (
            rings.each(np.maximum, v) - rings.each(np.minimum, v) for v in (rings.x, rings.y)
        )
        sides.append(math.sqrt(np.ptp(rings.x) * np.ptp(rings.y)))
        typical.append(float(np.median(np.sqrt(width * height))))
    size = min(min(sides) / CELLS_ACROSS_MAP, min(typical) / CELLS_ACROSS_POLYGON)
    size = max(size, max(sides) / math.sqrt(MOST_DERIVED_CELLS)) or 1.0
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= size)
