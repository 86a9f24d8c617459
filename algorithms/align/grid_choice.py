"""Choosing the one grid on which maps are compared."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from ..core.errors import LimitExceeded, MapAgreementError, NoOverlap, NothingToScore
from ..core.grid import SNAP, Grid
from ..core.language import tr
from ..io.crs import describe
from ..io.polygon_source import Polygons
from .grid_polygons import at_every_turn
from .maps import FINER, Layer
from .pair import GridChoice, MapSettings
from .polygon_map import check_has_polygons, polygon_extent
from .target import Target

MOST_CELLS = 10**12
LONGEST_SIDE = 2**31 - 2
# For two polygon maps: cells across the whole extent and across a typical polygon, within a budget.
CELLS_ACROSS_MAP = 2000
CELLS_ACROSS_POLYGON = 20
MOST_DERIVED_CELLS = 10**8
_UNIT = (0.0, 1.0, 0.0, 0.0, 0.0, -1.0)


def choose_grid(layers: Sequence[Layer], settings: MapSettings, unbounded: bool = False) -> Target:
    """The grid for one or more layers, of which the first is the reference.

    It lies over the reference. If that is `unbounded`, as polygons are whose gaps may be a class,
    it lies over the study area or else over all the layers.
    """
    reference, lattice = layers[0], _lattice(layers, settings)
    if not unbounded:
        return cut_to_area(lattice.cut(reference.extent_on(lattice)), reference.name, settings.area)
    if settings.area:
        return sized(lattice.cut(polygon_extent(settings.area, lattice)), settings.area.name)
    union = first = reference.extent_on(lattice)
    for layer in layers[1:]:
        extent = layer.extent_on(lattice)
        if not first.grown(1).intersection(extent).cells:
            raise no_overlap(reference.name, layer.name)
        union = union.union(extent)
    if turn := describe(lattice.grid.crs).turn:  # No place may be counted twice.
        around_the_world = math.ceil(turn / lattice.grid.cell_size[0] - SNAP)
        union = union._replace(width=min(union.width, around_the_world))
    return sized(lattice.cut(union), lattice.owner)


def cut_to_area(target: Target, layer: str, area: Polygons | None) -> Target:
    """A grid that lies over `layer`, cut to the study area's bounds."""
    if area:
        check_has_polygons(area)
        grid = target.grid
        rings = at_every_turn(target.rings_of(area), grid)
        if not rings.x.size:
            raise no_overlap(layer, area.name)
        part = grid.around(rings.x, rings.y).intersection(grid.window)
        if not part.cells:
            raise no_overlap(layer, area.name)
        target = target.cut(part)
    return sized(target, target.owner)


def sized(target: Target, layer: str) -> Target:
    """The target, unless it has no cell or absurdly many."""
    grid = target.grid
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
    return target


def no_overlap(first: str, second: str) -> MapAgreementError:
    return NoOverlap(
        tr(
            "“{first}” and “{second}” do not overlap. Check that they show the same place, and "
            "that each has the right CRS.",
            first=first,
            second=second,
        )
    )


def _lattice(layers: Sequence[Layer], settings: MapSettings) -> Target:
    """The cells and CRS to use, over no extent in particular."""
    owner = _lattice_owner(layers, settings)
    lattice = Target(owner.grid or Grid(_UNIT, 1, 1, owner.crs), owner.name, settings.operations)
    if not owner.grid:
        polygons = [cast(Polygons, layer.source) for layer in layers]
        size = settings.cell_size or _derived_cell_size(polygons, lattice)
        corner = cast(Polygons, owner.source).rings.x[:1].sum() // size * size
        return lattice.with_grid(Grid((corner, size, 0.0, 0.0, 0.0, -size), 1, 1, owner.crs))
    if settings.cell_size:
        factors = (settings.cell_size / side for side in owner.grid.cell_size)
        return lattice.with_grid(owner.grid.scaled(*factors))
    return lattice


def _lattice_owner(layers: Sequence[Layer], settings: MapSettings) -> Layer:
    """A raster if there is one. Of several predictions, the finest stands for them all."""
    reference, *predictions = layers
    rasters = [(layer, layer.grid) for layer in layers if layer.grid]
    if not rasters:
        return (
            predictions[0] if predictions and settings.grid == GridChoice.PREDICTED else reference
        )
    (first, grid), *others = rasters
    base = Target(grid, first.name, settings.operations)
    densities = {} if first is reference else {first: 1.0}
    for layer, own in others:
        warp = base.warp_from(layer.name, own)
        if not warp.shared_places[0].size:
            raise no_overlap(first.name, layer.name)
        densities[layer] = warp.density
    if not densities:
        return reference
    highest = max(densities.values())
    finest = next(layer for layer, density in densities.items() if density * FINER >= highest)
    is_finer = settings.grid == GridChoice.FINER and densities[finest] > FINER
    wanted = is_finer or settings.grid == GridChoice.PREDICTED
    return finest if wanted or not reference.grid else reference


def _derived_cell_size(layers: Sequence[Polygons], lattice: Target) -> float:
    """A round size, small against both the whole map and a typical polygon."""
    sides, typical = [], []
    for polygons in layers:
        check_has_polygons(polygons)
        rings = lattice.rings_of(polygons)
        width, height = (
            rings.each(np.maximum, v) - rings.each(np.minimum, v) for v in (rings.x, rings.y)
        )
        sides.append(math.sqrt(np.ptp(rings.x) * np.ptp(rings.y)))
        typical.append(float(np.median(np.sqrt(width * height))))
    size = min(min(sides) / CELLS_ACROSS_MAP, min(typical) / CELLS_ACROSS_POLYGON)
    size = max(size, max(sides) / math.sqrt(MOST_DERIVED_CELLS)) or 1.0
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= size)
