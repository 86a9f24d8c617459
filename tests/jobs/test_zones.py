import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import Polygons, Raster, zone_scores
from map_agreement.algorithms.core import counting
from support import brute
from support.cases import random_pair, random_runner
from support.files import UTM, box, burn, patchy, raster, wkb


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
def test_overlapping_zones_each_get_their_full_count(seed, monkeypatch):
    # By runs, and by cells.
    monkeypatch.setattr(counting, "SHORTEST_USEFUL_RUN", [0, 100][seed % 2])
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
