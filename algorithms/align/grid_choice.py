"""Choosing the one grid on which maps are compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import cast

from ..classes.values import is_class
from ..core.errors import LimitExceeded, MapAgreementError, NoOverlap, NothingToScore
from ..core.grid import Grid
from ..core.language import tr
from ..geometry.rings import Bounds
from ..io.polygon_source import Polygons
from ..meaning.empty_rules import has_open_gaps
from ..reproject.charts import bounds_of
from ..reproject.extents import NOWHERE, common, once_around, snapped
from .cell_size import derived_cell_size
from .maps import FINER, Layer
from .pair import Extent, GridChoice, MapSettings
from .target import Target, rings_of

MOST_CELLS = 10**12
LONGEST_SIDE = 2**31 - 2
# Maps whose bounds cover less of the reference than this are compared where they overlap it.
SMALLEST_SHARE = 0.1
_RULER_CELLS = 1000


def choose_grid(
    layers: Sequence[Layer], settings: MapSettings, gaps_may_count: bool = False
) -> Target:
    """The grid for one or more layers, of which the first is the reference.

    It lies over the reference or over the overlap, cut to the study area. If the reference
    `is_unbounded`, it lies over the study area or else over all the layers.
    """
    lattice, area = _lattice(layers, settings), settings.area
    unbounded = [is_unbounded(layer, gaps_may_count) for layer in layers]
    shared = _to_overlap(layers, unbounded, lattice, settings)
    needs_size = not (settings.cell_size or any(layer.grid for layer in layers))
    needed = layers if shared or unbounded[0] or needs_size else layers[:1]
    boxes = {layer: _bounds(layer, lattice) for layer in needed}
    if shared:
        box = _overlap({layer: boxes[layer] for layer in shared}, lattice.grid)
    elif unbounded[0] and not area:
        box = _union(boxes, lattice.grid)
    else:
        box = boxes[layers[0]]
    if area:
        limit = lattice.bounds_of(area.name, area)
        box = limit if unbounded[0] and not shared else common(box, limit, lattice.grid)
    if box == NOWHERE:
        raise no_overlap(layers[0].name, (area or layers[-1]).name)
    if needs_size:
        polygons = [cast(Polygons, layer.source) for layer in layers]
        size = derived_cell_size(polygons, list(boxes.values()), box, lattice)
        corners = lattice.grid.to_world(*box.mesh(2))
        lattice = _lattice(layers, replace(settings, cell_size=size))
        box = once_around(Bounds.around(*lattice.grid.to_cell(*corners)), lattice.grid)
    return sized(replace(lattice.cut(snapped(box)), is_overlap=bool(shared)), lattice.owner)


def is_unbounded(layer: Layer, gaps_may_count: bool) -> bool:
    """Polygons whose gaps are a class say something about every place."""
    may_count = gaps_may_count and has_open_gaps(layer.scheme)
    return not layer.grid and (is_class(layer.scheme.empty) or may_count)


def cut_to_area(target: Target, layer: str, area: Polygons | None) -> Target:
    """A grid that lies over `layer`, cut to the study area's bounds."""
    if area:
        grid = target.grid
        part = snapped(common(bounds_of(grid.window), target.bounds_of(area.name, area), grid))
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


def _bounds(layer: Layer, lattice: Target) -> Bounds:
    return lattice.bounds_of(layer.name, layer.grid or cast(Polygons, layer.source))


def _to_overlap(
    layers: Sequence[Layer], unbounded: Sequence[bool], lattice: Target, settings: MapSettings
) -> Sequence[Layer]:
    """The layers on whose overlap the grid lies; none if it lies over the reference."""
    if settings.extent != Extent.AUTOMATIC or settings.area or len(layers) == 1:
        return layers if settings.extent == Extent.OVERLAP and layers[1:] else []
    # Cutting to the bounds of a flood's outline, say, would hide all that it misses.
    others = [layer for layer, endless in zip(layers[1:], unbounded[1:]) if not endless]
    if not others:
        return []
    reference, ruler = layers[0], _ruler(layers[0], settings)
    share = _share(bounds_of(ruler.grid.window), others, ruler)
    is_small = 0 < share < SMALLEST_SHARE
    if share >= SMALLEST_SHARE and reference.crs != lattice.grid.crs:
        # A polar CRS, for one, stretches the far side of the world beyond any size.
        is_small = _share(_bounds(reference, lattice), others, lattice) < SMALLEST_SHARE**2
    if not is_small:
        return []
    return others if unbounded[0] else [reference, *others]


def _share(whole: Bounds, layers: Sequence[Layer], on: Target) -> float:
    """How much of a box lies within the bounds of all the layers."""
    part = reduce(lambda box, layer: common(box, _bounds(layer, on), on.grid), layers, whole)
    return part.width * part.height / (whole.width * whole.height or 1)


def _ruler(layer: Layer, settings: MapSettings) -> Target:
    """A grid over the layer in its own CRS, on which shares of it are measured."""
    if layer.grid:
        return Target(layer.grid, layer.name, settings.operations)
    box = rings_of(cast(Polygons, layer.source)).bounds
    across, down = (max(side, 1e-9) / _RULER_CELLS for side in (box.width, box.height))
    grid = Grid((box.x_min, across, 0, box.y_max, 0, -down), _RULER_CELLS, _RULER_CELLS, layer.crs)
    return Target(grid, layer.name, settings.operations)


def _overlap(boxes: dict[Layer, Bounds], lattice: Grid) -> Bounds:
    # From the narrowest, which stays in one piece even across the antimeridian.
    first, *others = sorted(boxes, key=lambda layer: boxes[layer].width)
    box = boxes[first]
    for layer in others:
        box = common(box, boxes[layer], lattice)
        if box == NOWHERE:
            raise no_overlap(layer.name, first.name)
    return box


def _union(boxes: dict[Layer, Bounds], lattice: Grid) -> Bounds:
    (reference, first), *others = boxes.items()
    reach = max(first.width, first.height) / 1000  # Outlines that only touch may be compared.
    for layer, box in others:
        if common(first.grown(reach, reach), box, lattice) == NOWHERE:
            raise no_overlap(reference.name, layer.name)
    return once_around(reduce(Bounds.union, boxes.values()), lattice)


def _lattice(layers: Sequence[Layer], settings: MapSettings) -> Target:
    """The cells and CRS to use, over no extent in particular."""
    owner = _lattice_owner(layers, settings)
    grid = owner.grid
    if not grid:
        # Longitudes are counted from near the first polygon, so that Fiji stays in one piece.
        size, first = settings.cell_size or 1.0, next(iter(rings_of(cast(Polygons, owner.source))))
        x, y = (float(values[0] // size * size) for values in (first.rings.x, first.rings.y))
        grid = Grid((x, size, 0.0, y, 0.0, -size), 1, 1, owner.crs)
    elif settings.cell_size:
        grid = grid.scaled(*(settings.cell_size / side for side in grid.cell_size))
    return Target(grid, owner.name, settings.operations)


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
