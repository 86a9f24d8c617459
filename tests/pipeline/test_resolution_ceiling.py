"""The resolution ceiling on grids that are not parallel, and with weights."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from osgeo import osr

from map_agreement.algorithms import Pair, Raster, Runner, compare
from support.cases import random_runner
from support.files import CORNER, UTM, patchy, raster, srs

SPHERE = "+proj=longlat +R=6371000"
# The reference's transform and CRS, and the prediction's.
PLACES = {
    "another CRS": (CORNER, UTM, (14.9993, 0.0004, 0, 45.154, 0, -0.0003), "EPSG:4326"),
    "thin cells": (CORNER, UTM, (14.9993, 0.0001, 0, 45.154, 0, -0.0009), "EPSG:4326"),
    "rotated": (CORNER, UTM, (499_700, 21, 13, 4_999_950, 13, -21), UTM),
    "by area": ((0, 3, 0, 84, 0, -3), SPHERE, (-1, 7, 0, 88, 0, -7), SPHERE),
    "round the globe": ((-180, 12, 0, 72, 0, -6), SPHERE, (-10, 45, 0, 90, 0, -15), SPHERE),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", PLACES)
def test_each_coarse_cell_gets_its_commonest_class(name, seed):
    rng = np.random.default_rng(seed)
    fine_place, fine_crs, place, crs = PLACES[name]
    fine = patchy(rng, (24, 30), [1, 2, 3, 9], 1 + seed)
    coarse = rng.choice([1, 2, 3, 9], (12, 8) if name == "round the globe" else (12, 40))
    pair = Pair(
        Raster(raster("r.tif", fine, "uint8", 9, fine_place, fine_crs)),
        Raster(raster("p.tif", coarse, "uint8", 9, place, crs)),
    )
    project, groups = osr.CoordinateTransformation(srs(fine_crs), srs(crs)), defaultdict(Counter)
    to_cell = np.linalg.inv([place[1:3], place[4:6]])
    left, across, _, top, _, down = fine_place
    for (row, col), cls in np.ndenumerate(fine):
        x, y, _ = project.TransformPoint(left + (col + 0.5) * across, top + (row + 0.5) * down)
        east = (x - place[0]) % 360 if crs == SPHERE else x - place[0]
        under = tuple(np.floor(to_cell @ (east, y - place[3]) + 1e-7).astype(int)[::-1])
        edges = np.sin(np.radians(top + down * np.array([row, row + 1])))
        if cls != 9 and under in np.ndindex(coarse.shape) and coarse[under] != 9:
            groups[under][cls] += edges[0] - edges[1] if crs == SPHERE else 1
    amounts = [group.values() for group in groups.values()]
    expected = sum(map(max, amounts)) / sum(map(sum, amounts))
    assert expected < 0.99
    for runner in (Runner(), random_runner(rng)):
        scores = compare(pair, runner=runner).scores
        assert scores["match_ceiling"] == pytest.approx(expected, rel=1e-5)
        assert scores["match"] <= scores["match_ceiling"]
