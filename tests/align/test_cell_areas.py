from dataclasses import replace

import numpy as np
import pytest
from osgeo import osr

from map_agreement.algorithms import Pair, Raster, Runner, Weight, balanced_match, match_score
from support.files import raster, srs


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
