from dataclasses import replace

import numpy as np
import pytest
from osgeo import osr

from map_agreement.algorithms import (
    Pair,
    Raster,
    Runner,
    Weight,
    balanced_match,
    match_score,
    zone_scores,
)
from map_agreement.algorithms.align.frame import Frame
from map_agreement.algorithms.align.target import Target
from map_agreement.algorithms.core.grid import Grid
from map_agreement.algorithms.io.crs import as_wkt
from support.files import raster, srs
from support.places import moved, polygons_of, rectangle


def hectares(values, transform, crs):
    both = Raster(raster("map.tif", values, transform=transform, crs=crs))
    result = balanced_match(Pair(both, both), runner=Runner(block=(16, 16)))
    return [row["hectares"] for row in result.table("matrix").records()]


def equal_area_hectares(left, top, right, bottom, crs):
    """A rectangle's area, by the shoelace formula in an equal-area projection."""
    steps = np.linspace(0, 1, 2000, endpoint=False)[:, None]
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    outline = np.concatenate([a + (b - a) * steps for a, b in zip(corners, corners[1:])])
    to_equal_area = osr.CoordinateTransformation(srs(crs), srs("+proj=cea +datum=WGS84"))
    x, y, _ = np.array(to_equal_area.TransformPoints(outline.tolist())).T
    return abs(((x - x[0]) * (np.roll(y, 1) - np.roll(y, -1))).sum()) / 2e4


def test_the_globe_has_the_published_area_of_wgs_84():
    assert hectares(np.ones((36, 72)), (-180, 5, 0, 90, 0, -5), "EPSG:4326") == pytest.approx(
        [51_006_562_172], rel=1e-5
    )


@pytest.mark.parametrize(
    ("crs", "left", "top", "size"),
    [
        ("EPSG:4326", 10, 60, 0.01),
        ("EPSG:3857", 1e6, 8.4e6, 1000),
        ("EPSG:3034", 5e6, 2.5e6, 10_000),
    ],
)
def test_areas_are_true_where_the_crs_distorts_them(crs, left, top, size):
    values = np.repeat([[1] * 10 + [2] * 30], 50, axis=0)
    expected = [
        equal_area_hectares(left + a * size, top, left + b * size, top - 50 * size, crs)
        for a, b in ((0, 10), (10, 40))
    ]
    assert hectares(values, (left, size, 0, top, 0, -size), crs) == pytest.approx(
        expected, rel=1e-5
    )


def test_a_crs_in_feet():
    assert hectares(np.ones((10, 10)), (1e6, 100, 0, 2e5, 0, -100), "EPSG:2263") == pytest.approx(
        [(1000 * 1200 / 3937) ** 2 / 1e4]
    )


def test_the_match_by_area_weighs_cells_by_their_size():
    placing = {"transform": (0, 30, 0, 60, 0, -30), "crs": "EPSG:4326"}
    pair = Pair(
        Raster(raster("r.tif", [[1], [1]], **placing)),
        Raster(raster("p.tif", [[2], [1]], **placing)),
    )
    scores = match_score(replace(pair, weight=Weight.CELLS)).scores
    expected = equal_area_hectares(0, 30, 30, 0, "EPSG:4326") / equal_area_hectares(
        0, 60, 30, 0, "EPSG:4326"
    )
    assert (scores["match"], scores["match_by_area"]) == pytest.approx((0.5, expected), rel=1e-4)
    assert match_score(pair).scores["match"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("crs", "width", "height", "size"),
    [
        ("ESRI:54030", 3.41e7, 1.726e7, 5e4),
        ("ESRI:54030", 3.41e7, 1.726e7, 2e5),
        ("+proj=eck3 +R=6371000", 3.4e7, 1.7e7, 1e5),
        ("+proj=aeqd +lat_0=40 +R=6371000", 3e7, 3e7, 1e5),
        ("+proj=ortho +lat_0=40 +R=6371000", 1.3e7, 1.3e7, 3e4),
    ],
)
def test_each_cell_of_a_world_map_has_the_area_between_its_corners(crs, width, height, size):
    shape = int(height / size), int(width / size)
    grid = Grid((-width / 2, size, 0, height / 2, 0, -size), *shape, as_wkt(crs))
    frame = Frame(Target(grid, ""))
    found = np.vstack(
        [np.broadcast_to(frame.areas.of(w), w.shape) for w in grid.window.blocks(50, 999)]
    )
    corners = grid.to_world(*np.meshgrid(np.arange(shape[1] + 1), np.arange(shape[0] + 1)))
    equal_area = (
        "+proj=laea +lat_0=40 +R=6371000"
        if "lat_0" in crs
        else "+proj=cea " + ("+R=6371000" if "R=" in crs else "+datum=WGS84")
    )
    x, y = moved(crs, equal_area, *corners)
    back = moved(equal_area, crs, x, y)
    x[~(np.hypot(*back - corners) < 250)] = np.nan
    falling, rising = (
        [v[1:, 1:] - v[:-1, :-1] for v in (x, y)],
        [v[:-1, 1:] - v[1:, :-1] for v in (x, y)],
    )
    expected = np.abs(falling[0] * rising[1] - falling[1] * rising[0]) / 2
    whole = expected < 3 * size**2  # At the very limb, four corners no longer outline a cell.
    assert whole.mean() > 0.6
    assert np.abs(found / expected - 1)[whole].max() < 0.01


def test_zones_are_weighted_as_the_whole_map_is():
    placing = {"transform": (-180, 1, 0, 90, 0, -1), "crs": "EPSG:4326"}
    polar = np.abs(89.5 - np.arange(180))[:, None].repeat(360, 1) > 60
    pair = Pair(
        Raster(raster("r.tif", np.ones((180, 360)), **placing)),
        Raster(raster("p.tif", 1 + polar, **placing)),
    )
    north = polygons_of([[[rectangle(-30, 0, 50, 90)]]], "EPSG:4326")
    share = equal_area_hectares(0, 60, 1, 0, "EPSG:4326") / equal_area_hectares(
        0, 90, 1, 0, "EPSG:4326"
    )
    for weight, match in ((Weight.AUTOMATIC, share), (Weight.AREA, share), (Weight.CELLS, 2 / 3)):
        (zone,) = (
            zone_scores(replace(pair, weight=weight), north, present=[1]).table("output").records()
        )
        assert (zone["match"], zone["recall"]) == pytest.approx((match, match))
        assert (zone["cells_predicted"], zone["tp"]) == (80 * 90, 80 * 60)
