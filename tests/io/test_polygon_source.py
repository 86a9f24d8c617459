"""Polygons in chunks, in memory and on disk."""

import pickle

import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import (
    Pair,
    Polygons,
    Raster,
    Runner,
    UnwritableOutput,
    balanced_match,
    zone_scores,
)
from map_agreement.algorithms.geometry import ring_store
from map_agreement.algorithms.io import polygon_source
from support import brute
from support.files import UTM, raster, wkb
from support.places import as_wkt, holds, moved, polygons_of, star


def random_features(rng, count, x=0, y=0, reach=1):
    """Features of up to three polygons, each with up to three holes."""
    return [
        [
            [
                star(rng, *middle, reach / size, rng.integers(3, 9))
                for size in (9, 25, 60, 150)[:rings]
            ]
            for middle, rings in zip(
                rng.uniform(0, reach, (3, 2)) + np.array([x, y]), rng.integers(1, 5, parts)
            )
        ]
        for parts in rng.integers(1, 4, count)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_wkb_gives_the_rings_that_it_was_made_of(seed):
    rng = np.random.default_rng(seed)
    geometries, expected = [], []
    for number, feature in enumerate(random_features(rng, 300)):
        shape = ogr.CreateGeometryFromWkt(as_wkt(feature))
        shape = ogr.ForceToPolygon(shape) if len(feature) == 1 and number % 2 else shape
        if len(feature) > 1:
            shape.AddGeometry(ogr.Geometry(ogr.wkbPolygon))
        shape.Set3D(number % 3 == 0)
        shape.SetMeasured(number % 5 == 0)
        export = shape.ExportToWkb if number % 7 == 0 else shape.ExportToIsoWkb
        if rng.random() < 0.1:
            geometries.append(
                rng.choice([None, "POLYGON EMPTY", "MULTIPOLYGON EMPTY", "POINT(1 2)"])
            )
            geometries[-1] = wkb(geometries[-1]) if geometries[-1] else b""
            continue
        geometries.append(bytes(export(ogr.wkbNDR if number % 11 else ogr.wkbXDR)))
        expected += [
            (number, not at, [*r.tolist(), r[0].tolist()])
            for p in feature
            for at, r in enumerate(p)
        ]
    (chunk,) = Polygons.from_wkb(geometries).rings
    rings = chunk.rings
    vertices = np.split(np.c_[rings.x, rings.y], rings.offsets[1:-1])
    leads = np.diff(rings.parts, prepend=-1) > 0
    found = zip(rings.features, leads, (each.round(9).tolist() for each in vertices))
    assert sorted(found) == sorted((n, lead, np.round(r, 9).tolist()) for n, lead, r in expected)


def test_a_ring_with_an_infinite_vertex_is_no_shape():
    shapes = [
        wkb("POLYGON((0 0,1 0,1 1,0 0))").replace(np.float64(1).tobytes(), np.float64(x).tobytes())
        for x in (np.inf, 2)
    ]
    assert Polygons.from_wkb(shapes).rings.bounds == (0, 0, 2, 2)


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(polygon_source, "CHUNK_BYTES", 3000)
    monkeypatch.setattr(ring_store, "MOST_BYTES_IN_MEMORY", 10_000)


@pytest.mark.parametrize("crs", [UTM, "EPSG:3035"])
def test_polygons_on_disk_are_read_as_those_in_memory(small_memory, tmp_path, crs):
    rng = np.random.default_rng(0)
    rows, cols = np.indices((60, 60))
    x, y = moved(UTM, crs, 500_005.0 + 10 * cols, 4_999_995.0 - 10 * rows)
    features, codes = random_features(rng, 80, x.min(), y.min(), 600), rng.integers(1, 4, 80)
    (tmp_path / "scratch").mkdir()
    polygons = polygons_of(features, crs, codes.tolist(), runner=Runner(temp_folder="scratch"))
    expected = np.full((60, 60), None)
    for feature, code in zip(features, codes):
        expected[holds(feature, x, y)] = code
    values = rng.integers(1, 4, (60, 60))
    reference, runner = Raster(raster("r.tif", values)), Runner(block=(25, 40))
    for each in (polygons, pickle.loads(pickle.dumps(polygons))):
        found = brute.matrix_of(balanced_match(Pair(reference, each), runner=runner))
        assert found == brute.crosstab(values, expected)
    zones = zone_scores(Pair(reference, reference), polygons).table("output").records()
    assert [row["cells_predicted"] for row in zones] == [holds(f, x, y).sum() for f in features]
    del polygons
    assert not list((tmp_path / "scratch").iterdir())


def test_a_temporary_folder_that_cannot_be_written_is_named(small_memory):
    with pytest.raises(UnwritableOutput, match="temporary folder “missing”"):
        polygons_of(
            random_features(np.random.default_rng(0), 80), runner=Runner(temp_folder="missing")
        )
