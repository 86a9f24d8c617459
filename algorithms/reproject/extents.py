"""Where shapes from any CRS lie on a lattice, as bounds in its fractional columns and rows."""

from __future__ import annotations

from functools import reduce

import numpy as np

from ..core.grid import SNAP, Grid, Window
from ..geometry.polynomial import Polynomial
from ..geometry.ring_store import RingStore
from ..geometry.rings import Bounds, Rings
from ..io.crs import Projection, describe, near_longitude
from .charts import MESH_POINTS, bounds_of
from .globe import period_of, round_trip
from .own_crs import PolygonLookup, shifts

NOWHERE = Bounds(0.0, 0.0, 0.0, 0.0)
# Edges curve in another CRS, and are followed in this many steps across the layer.
_STEPS = 512
# Across a pole or a seam, shapes are sampled inside too, and their bounds get a margin.
_INNER_POINTS, _MARGIN = 129, 0.02
_PROBES = 17


def outline(box: Bounds, grid: Grid | None = None) -> RingStore:
    """A box as a polygon. With a `grid`, the box is in its columns and rows."""
    x, y = np.take(np.array(box, float), [[0, 2, 2, 0], [1, 1, 3, 3]])
    return RingStore.of_one(*(grid.to_world(x, y) if grid else (x, y)))


def extent(shapes: RingStore, project: Projection, lattice: Grid) -> Bounds:
    """The bounds of shapes, which `project` brings into the lattice's CRS; `NOWHERE` if it can't.

    They may reach beyond the lattice's own window, but not twice around the world.
    """
    if project.is_identity:
        found = [_in_same_crs(index.rings, index.bounds, lattice) for index in shapes]
        return once_around(reduce(Bounds.union, found), lattice)
    return once_around(
        _where_smooth(shapes, project, lattice) or _where_torn(shapes, project, lattice), lattice
    )


def common(box: Bounds, other: Bounds, lattice: Grid) -> Bounds:
    """The part of `box` that `other` covers, at any turn of longitude; `NOWHERE` if none."""
    moved = (other.shifted(shift) for shift in shifts(other, box, columns_around(lattice)))
    parts = [part for part in map(box.intersection, moved) if min(part.width, part.height) > 0]
    parts = [part for part in parts if part.width > SNAP] or parts
    return reduce(Bounds.union, parts) if parts else NOWHERE


def snapped(box: Bounds) -> Window:
    """The window that holds the box."""
    left, top = np.floor(np.array(box[:2]) + SNAP)
    right, bottom = np.ceil(np.array(box[2:]) - SNAP)
    return Window.between(top, left, bottom, right)


def columns_around(grid: Grid) -> float:
    """After how many columns the world repeats; 0 if it does not."""
    return 0.0 if grid.is_rotated else period_of(grid) / grid.cell_size[0]


def once_around(box: Bounds, lattice: Grid) -> Bounds:
    """The box, cut so that it holds no place twice."""
    turn = columns_around(lattice)
    if not turn or snapped(box).width <= turn + SNAP:
        return box
    left = 0.0 if box.x_min <= 0 and box.x_max >= turn else np.floor(box.x_min + SNAP)
    return box._replace(x_min=left, x_max=left + np.ceil(turn - 0.5))


def _middle(lattice: Grid) -> float:
    return lattice.to_world(lattice.width / 2, lattice.height / 2)[0]


def _in_same_crs(rings: Rings, boxes: Bounds, lattice: Grid) -> Bounds:
    """Each ring is moved to the lattice's way of counting longitude."""
    if lattice.is_rotated:
        return Bounds.around(*lattice.to_cell(rings.x, rings.y))
    middles, turn = boxes.centre[0], period_of(lattice)
    if turn:
        boxes = boxes.shifted(turn * np.round((_middle(lattice) - middles) / turn))
    return Bounds.around(*lattice.to_cell(*boxes.total().mesh(2)))


def _where_smooth(shapes: RingStore, project: Projection, lattice: Grid) -> Bounds | None:
    """The bounds of the outlines; `None` if a pole, a seam or the globe's edge is in the way."""
    box, turn = shapes.bounds, period_of(lattice)
    places = box.mesh(MESH_POINTS)
    x, y = round_trip(project, *places)
    if np.isnan(x).any():
        return None
    middle = float(near_longitude(x.flat[x.size // 2], _middle(lattice), turn))
    cells = np.array(lattice.to_cell(near_longitude(x, middle, turn), y))
    slack = np.ptp(cells, axis=(1, 2)).max() / 200 + SNAP
    rough = Polynomial.within(places, cells, slack / 4)
    if not rough:
        return None
    found = []
    for index in shapes:
        # Only the vertices that may be outermost are worth PROJ's time.
        rings = index.rings.densified(max(box.width, box.height) / _STEPS)
        cols, rows = rough(rings.x, rings.y)
        outer = ~Bounds.around(cols, rows).grown(-slack, -slack).holds(cols, rows)
        x, y = project(rings.x[outer], rings.y[outer])
        found.append(Bounds.around(*lattice.to_cell(near_longitude(x, middle, turn), y)))
    bounds = reduce(Bounds.union, found)
    return bounds if np.isfinite(bounds).all() else None


def _where_torn(shapes: RingStore, project: Projection, lattice: Grid) -> Bounds:
    """The bounds of points on and in the shapes, with a margin for what lies between them."""
    box, turn = shapes.bounds, period_of(lattice)
    inner = box.mesh(_INNER_POINTS).reshape(2, -1)
    own = PolygonLookup(shapes, Projection(project.source, project.source, project.layers))
    step = max(box.width, box.height) / _STEPS
    found = []

    def add(x: np.ndarray, y: np.ndarray) -> None:
        x, y = round_trip(project, x, y)
        x, y = near_longitude(x[x == x], _middle(lattice), turn), y[x == x]
        if x.size:
            found.append(Bounds.around(*lattice.to_cell(x, y)))

    add(*inner[:, own.containing(*inner)[0]])
    for index in shapes:
        rings = index.rings.densified(step)
        add(rings.x, rings.y)
    tight = reduce(Bounds.union, found) if found else None
    loose = [tight.grown(_MARGIN * tight.width, _MARGIN * tight.height)] if tight else []

    # The lattice's own window is tried too, in case little of the world fits into its CRS.
    window = bounds_of(lattice.window)
    probes = window.mesh(_PROBES).reshape(2, -1)
    held = PolygonLookup(shapes, project.inverse).containing(*lattice.to_world(*probes))[0]
    if held.size:
        gaps = window.width / (_PROBES - 1), window.height / (_PROBES - 1)
        loose.append(Bounds.around(*probes[:, held]).grown(*gaps).intersection(window))
    if not loose:
        if np.isnan(project.inverse(*lattice.to_world(*probes))[0]).all():
            raise project.failure()
        return NOWHERE
    margin = reduce(Bounds.union, loose).intersection(_world(lattice) or window)
    if min(margin.width, margin.height) <= 0:
        return tight or NOWHERE
    return margin.union(tight) if tight else margin


def _world(lattice: Grid) -> Bounds | None:
    """The whole globe on a lon/lat lattice."""
    turn, middle = describe(lattice.crs).turn, _middle(lattice)
    globe = Bounds(middle - turn / 2, -turn / 4, middle + turn / 2, turn / 4)
    return Bounds.around(*lattice.to_cell(*globe.mesh(2))) if turn else None
