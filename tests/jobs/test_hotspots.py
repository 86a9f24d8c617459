"""Hotspots against a flood fill."""

from collections import Counter

import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import Runner, find_hotspots
from support import brute
from support.cases import random_pair, random_runner
from support.files import CORNER, burn


@pytest.mark.parametrize("seed", range(20))
def test_hotspots_equal_a_flood_fill_of_the_focal_match(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng, classes=(0, 1, 2))
    size, threshold, count, present = (
        [1, 3, 5, 31][seed % 4],
        rng.uniform(0.2, 0.5),
        [3, 100][seed % 2],
        "1,2" * (seed % 3 == 0),
    )
    counted = brute.known(reference) & brute.known(predicted)
    differs = counted & (
        (reference == 0) != (predicted == 0) if present else reference != predicted
    )
    match = brute.divided(
        brute.window_sums(counted & ~differs, size), brute.window_sums(counted, size)
    )
    hot = (match < threshold) & brute.known(reference)
    patches = [
        patch
        for patch in brute.flood_fill(hot.astype(int) - 1, diagonal=True)
        if any(differs[cell] for cell in patch)
    ]
    patches = sorted(patches, key=lambda patch: -sum(differs[cell] for cell in patch))[:count]

    options = {"present": present, "window": size, "threshold": threshold, "count": count}
    result = find_hotspots(pair, **options, runner=random_runner(rng))
    polygons, points = result.table("output"), result.table("points")
    assert points == find_hotspots(pair, **options, runner=Runner(threads=1)).table("points")
    assert [row["rank"] for row in polygons.records()] == list(range(1, len(patches) + 1))
    for patch, row, outline, point in zip(
        patches, polygons.records(), polygons.shapes.wkb, points.shapes.wkb
    ):
        shape, spot = ogr.CreateGeometryFromWkb(outline), ogr.CreateGeometryFromWkb(point)
        assert shape.IsValid()
        assert set(zip(*np.nonzero(burn(shape.ExportToWkt(), hot.shape)))) == patch
        wrong = Counter((reference[cell], predicted[cell]) for cell in patch if differs[cell])
        assert wrong[row["reference"], row["predicted"]] == max(wrong.values())
        assert row["hectares"] == pytest.approx(len(patch) / 100)
        assert row["disagreeing_hectares"] == pytest.approx(sum(wrong.values()) / 100)
        assert row["match"] == pytest.approx(
            1 - sum(wrong.values()) / sum(counted[cell] for cell in patch)
        )
        visited = brute.cell_under(CORNER, spot.GetX(), spot.GetY())
        assert visited in patch
        assert (reference[visited], predicted[visited]) == (row["reference"], row["predicted"])
        assert (row["longitude"], row["latitude"]) == pytest.approx((15, 45.15), abs=0.01)
