from collections import Counter

import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import Polygons, Raster, Runner, find_hotspots, zone_scores
from support import brute
from support.cases import random_pair, random_runner
from support.files import CORNER, UTM, box, burn, patchy, raster, wkb


def check_zone(row, cells, reference, predicted):
    counts = brute.crosstab(reference[cells], predicted[cells])
    expected = {
        **brute.five_scores(counts),
        "cells_outside": (cells & ~brute.known(reference)).sum(),
        "cells_unpredicted": sum(n for (_, p), n in counts.items() if p is None),
        "tp": counts.get((2, 2), 0),
        "fp": sum(n for (r, p), n in counts.items() if p == 2 != r),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_overlapping_zones_each_get_their_full_count(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng)
    shapes = [box(*np.sort(rng.uniform(-3, 24, (2, 2)), axis=0).ravel()) for _ in range(8)]
    shapes += [box(90, 90, 95, 95), f"MULTIPOLYGON({box(0, 0, 5, 5)[7:]},{box(2, 2, 8, 8)[7:]})"]
    zones = Polygons.from_wkb([*map(wkb, shapes)], crs=UTM)
    rows = (
        zone_scores(pair, zones, present="2", runner=random_runner(rng)).table("output").records()
    )
    assert len(rows) == len(shapes)
    for row, shape in zip(rows, shapes):
        check_zone(row, burn(shape, reference.shape), reference, predicted)


@pytest.mark.parametrize("seed", range(6))
def test_a_raster_of_ids_gives_a_polygon_for_each_zone(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng)
    ids = patchy(rng, reference.shape, [-1, 0, 5, -7, 302011022], 2)
    table = zone_scores(
        pair, Raster(raster("ids.tif", ids, "int32", -1)), present="2", runner=random_runner(rng)
    ).table("output")
    assert [row["zone"] for row in table.records()] == [-7, 0, 5, 302011022]
    for row, shape in zip(table.records(), map(ogr.CreateGeometryFromWkb, table.shapes.wkb)):
        check_zone(row, ids == row["zone"], reference, predicted)
        assert shape.IsValid()
        assert (burn(shape.ExportToWkt(), ids.shape) == (ids == row["zone"])).all()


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
