import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import Polygons
from map_agreement.algorithms.align.target import Target
from map_agreement.algorithms.core.grid import Grid
from support.files import burn, wkb

SHAPE = (23, 31)
NORTH_UP = (0, 1, 0, 23, 0, -1)


def inside(shape_wkt, transform=NORTH_UP, block=(7, 9)):
    grid = Grid(transform, *SHAPE)
    shapes, cells = (
        Target(grid, "").place(Polygons.from_wkb([wkb(shape_wkt)])),
        np.zeros(SHAPE, bool),
    )
    for window in grid.window.blocks(*block):
        cells[window.slices] = ~shapes.uncovered(window)
    return cells


def ring(points):
    return "(" + ",".join(f"{x} {y}" for x, y in [*points, points[0]]) + ")"


@pytest.mark.parametrize("transform", [NORTH_UP, (0, 1, 0, 0, 0, 1), (0, 0.9, 0.3, 15, 0.3, -0.9)])
@pytest.mark.parametrize("seed", range(15))
def test_any_rings_cover_the_cells_that_gdal_burns(seed, transform):
    rng = np.random.default_rng(seed)
    parts = [
        "(" + ",".join(ring(rng.uniform(-5, 35, (6, 2)).tolist()) for _ in range(2)) + ")"
        for _ in range(2)
    ]
    shape = f"MULTIPOLYGON({','.join(parts)})"
    assert (inside(shape, transform) == burn(shape, SHAPE, transform)).all()


@pytest.mark.parametrize("seed", range(20))
def test_edges_through_cell_centres_follow_gdal(seed):
    rng = np.random.default_rng(seed)
    (x0, x1, x2), (y0, y1, y2) = np.sort([rng.choice(44, 3, replace=False) for _ in "xy"]) / 2
    corners = [(x0, y0), (x2, y0), (x2, y1), (x1, y1), (x1, y2), (x0, y2)]
    shape = f"POLYGON({ring(corners[:: 1 if seed % 2 else -1])})"
    assert (inside(shape) == burn(shape, SHAPE, NORTH_UP)).all()


@pytest.mark.parametrize(
    "shape",
    [
        "POLYGON Z((1 1 5,9 1 5,9 7 5,1 1 5))",
        "MULTIPOLYGON ZM(((1 1 5 1,9 1 5 1,9 7 5 1,1 1 5 1)))",
        "GEOMETRYCOLLECTION(POINT(20 20),POLYGON((1 1,9 1,9 7,1 1)))",
        "MULTISURFACE(CURVEPOLYGON(COMPOUNDCURVE((1 1,9 1,9 7,1 1))))",
    ],
)
def test_other_kinds_of_geometry_are_read_as_polygons(shape):
    assert (inside(shape) == burn("POLYGON((1 1,9 1,9 7,1 1))", SHAPE, NORTH_UP)).all()


def test_a_circle_covers_the_centres_within_its_radius():
    rows, cols = np.indices(SHAPE)
    expected = np.hypot(cols + 0.5 - 12, 23 - rows - 0.5 - 11) < 8
    assert (inside("CURVEPOLYGON(CIRCULARSTRING(4 11,20 11,4 11))") == expected).all()


def test_empty_and_big_endian_geometries():
    square = bytes(ogr.CreateGeometryFromWkt("POLYGON((0 0,1 0,1 1,0 0))").ExportToWkb(ogr.wkbXDR))
    (chunk,) = Polygons.from_wkb([b"", wkb("POLYGON EMPTY"), square]).rings
    rings = chunk.rings
    assert (rings.features.tolist(), rings.x.tolist()) == ([2], [0, 1, 1, 0])
