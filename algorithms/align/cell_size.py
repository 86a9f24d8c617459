"""The cell size for maps that are all polygons, and so have none of their own."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..core.errors import Answer, Question
from ..core.language import tr
from ..geometry.rings import Bounds
from ..io.polygon_source import Polygons
from .pair import Extent
from .target import Target

# Cells across the whole extent and across a typical polygon, within a budget.
CELLS_ACROSS_MAP = 2000
CELLS_ACROSS_POLYGON = 20
MOST_DERIVED_CELLS = 10**8
# Where the budget allows fewer cells across a polygon than this, many cells must make up for it.
FEWEST_ACROSS_POLYGON = 5
FEWEST_COVERED_CELLS = 10**6
_SAMPLED_RINGS = 4096


def derived_cell_size(
    layers: Sequence[Polygons], extents: Sequence[Bounds], compared: Bounds, lattice: Target
) -> float:
    """A round size, small against both the whole map and a typical polygon.

    `extents` has each layer's bounds, and `compared` the grid's, on a lattice of unit cells.
    """
    samples = [_sample(layer, lattice) for layer in layers]
    typical = min(_median(_side(boxes)) for boxes in samples)
    wanted = min(min(map(_side, extents)) / CELLS_ACROSS_MAP, typical / CELLS_ACROSS_POLYGON)
    size = _rounded_up(max(wanted, _side(compared) / math.sqrt(MOST_DERIVED_CELLS)) or 1.0)
    covered = max(
        np.nansum(_side(boxes) ** 2) * layer.rings.ring_count / boxes.width.size
        for layer, boxes in zip(layers, samples)
    )
    is_sparse = covered < FEWEST_COVERED_CELLS * size**2 and covered < _side(compared) ** 2 / 100
    if is_sparse and size * FEWEST_ACROSS_POLYGON > typical > 0:
        raise _too_far_apart(layers, extents, size, typical)
    return size


def _sample(layer: Polygons, lattice: Target) -> Bounds:
    """The boxes of some rings, in the lattice's CRS."""
    step = -(-layer.rings.ring_count // _SAMPLED_RINGS)
    boxes = np.hstack([np.array(index.bounds)[:, ::step] for index in layer.rings])
    project = lattice.projection_from(layer.name, layer.crs)
    x, y = project(boxes[[0, 2, 2, 0]], boxes[[1, 1, 3, 3]])
    return Bounds(x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0))


def _side(box: Bounds) -> np.ndarray:
    return np.sqrt(box.width * box.height)


def _median(values: np.ndarray) -> float:
    return float(np.median(np.nan_to_num(values, nan=np.inf)))


def _rounded_up(size: float) -> float:
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= size * (1 - 1e-9))


def _too_far_apart(
    layers: Sequence[Polygons], extents: Sequence[Bounds], size: float, typical: float
) -> Question:
    sides = [box.width + box.height for box in extents]
    layer = layers[int(np.argmax(sides))]
    middles = np.hstack([np.array(index.bounds.centre) for index in layer.rings])
    x, y = middles[:, np.hypot(*middles - np.median(middles, axis=1)[:, None]).argmax()]
    answers = [Answer(tr("Use cells of {size:g}", size=size), {"CELL_SIZE": size})]
    remedy = tr(
        "If that is a stray polygon, delete it or filter it out. Otherwise give a study area or a "
        "cell size."
    )
    if min(sides) < max(sides) / 10:
        overlap = Answer(tr("Compare only where the maps overlap"), {"EXTENT": int(Extent.OVERLAP)})
        answers.insert(0, overlap)
        remedy += " " + tr("Or set the extent to the overlap.")
    problem = tr(
        "The polygons lie so far apart that cells would be {size:g} map units wide, where a "
        "typical polygon is {typical:.3g}. The farthest one of “{layer}” is at {x:.7g}, {y:.7g}.",
        size=size,
        typical=typical,
        layer=layer.name,
        x=x,
        y=y,
    )
    return Question(problem, next(iter(answers[0].parameters)), answers, remedy)
