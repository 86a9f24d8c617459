import pickle

import numpy as np
import pytest
from osgeo import gdal, ogr

from map_agreement.algorithms import (
    MapAgreementError,
    Polygons,
    Raster,
    Runner,
    SlicSettings,
    diagnose_supercells,
    make_supercells,
)
from map_agreement.algorithms.jobs import make_supercells as supercells
from map_agreement.algorithms.segmentation import clustering, outlines, slic
from map_agreement.algorithms.segmentation.distances import (
    DISTANCES,
    Centres,
    cell_distances,
    segment_sums,
)
from map_agreement.algorithms.segmentation.image import Image
from support import brute
from support.cases import random_runner
from support.files import UTM, burn, patchy, raster, read


def image(rng, bands=3):
    shape = rng.integers(20, 45, 2)
    values = np.stack([patchy(rng, shape, np.arange(1, 60), 7) for _ in range(bands)]) + rng.random(
        (bands, *shape)
    )
    values[-1, 5:9, 3:15] = -1
    return Raster(raster("image.tif", values, nodata=-1)), values, values[-1] >= 0


def distance(name, values, mean):
    if name == "jensen-shannon":
        middle = (values + mean) / 2
        return (values * np.log2(values / middle) + mean * np.log2(mean / middle)).sum(axis=-1) / 2
    return np.linalg.norm(values - mean, ord=2 if name == "euclidean" else 1, axis=-1)


@pytest.mark.parametrize("seed", range(12))
def test_segments_are_connected_deterministic_and_carry_their_means(seed, monkeypatch):
    monkeypatch.setattr(supercells, "STRIP_CELLS", 300)
    monkeypatch.setattr(clustering, "BLOCK_VALUES", 500 * seed)
    monkeypatch.setattr(outlines, "BATCH_SEGMENTS", 7)
    source, values, valid = image(np.random.default_rng(seed), 1 + seed % 5)
    settings = SlicSettings(4 + seed % 4, 10, bool(seed % 2), list(DISTANCES)[seed % 3])
    result = make_supercells(source, settings, output="a.tif", polygons=True)
    make_supercells(source, settings, output="b.tif", runner=Runner(threads=1))
    ids, table = read("a.tif"), result.table("polygons")
    assert (ids == read("b.tif")).all()
    assert ((ids > 0) == valid).all()
    assert (
        len(brute.flood_fill(ids - 1, diagonal=False))
        == ids.max()
        == result.scores["count"]
        == len(table.rows)
    )
    assert (
        np.bincount(ids.ravel())[1:].min()
        >= valid.sum() / np.prod(np.ceil(np.array(ids.shape) / settings.step)) / 4
    )
    for (number, _, *means), shape in zip(
        table.rows, map(ogr.CreateGeometryFromWkb, table.shapes.wkb)
    ):
        assert means == pytest.approx(values[:, ids == number].mean(axis=1))
        assert (burn(shape.ExportToWkt(), ids.shape) == (ids == number)).all()


@pytest.mark.parametrize("name", DISTANCES)
@pytest.mark.parametrize("offset", [0, 10**5])
def test_no_segment_crosses_a_sharp_edge(name, offset):
    rows, cols = np.indices((40, 40))
    side = rows + 0.6 * cols > 33
    values = 1 + 5000 * side + offset
    make_supercells(
        Raster(raster("image.tif", values, "int32")),
        SlicSettings(8, 1, distance=name),
        output="ids.tif",
    )
    assert not set(read("ids.tif")[side]) & set(read("ids.tif")[~side])


def test_a_step_beyond_the_raster_gives_one_segment():
    assert (
        make_supercells(image(np.random.default_rng(0))[0], SlicSettings(10**6)).scores["count"]
        == 1
    )


def test_a_step_whose_tile_would_not_fit_in_memory_is_refused_unread():
    gdal.GetDriverByName("VRT").Create("huge.vrt", 50_000, 50_000, 3).FlushCache()
    with pytest.raises(MapAgreementError, match=r"huge.vrt.*at most 2,364"):
        make_supercells(Raster("huge.vrt"), SlicSettings(3000))


def plain_slic(values, valid, settings):
    """Each cell's centre, by loops over all cells and centres."""
    step, places = settings.step, np.argwhere(valid)
    cells, homes = np.hstack([places, values[:, valid].T]), places // step
    tiles = np.unique(homes, axis=0)
    centres = np.array([cells[(homes == tile).all(axis=1)].mean(axis=0) for tile in tiles])
    sample = (places % step) @ [1, 2] % 5 == 0
    for done in range(10):
        distances = np.full((len(tiles), len(cells)), np.inf)
        for tile, centre, row in zip(tiles, centres, distances):
            value = distance(settings.distance, cells[:, 2:], centre[2:])
            widest = value[np.abs(places - centre[:2]).max(axis=1) <= step].max()
            value /= widest if settings.adaptive else settings.compactness
            spatial = np.linalg.norm(places - centre[:2], axis=1) / step
            near = np.abs(homes - tile).max(axis=1) <= 1
            row[near] = np.hypot(spatial, value)[near]
        nearest = distances.argmin(axis=0)
        used = sample | (done >= 8 or step < 10)
        for index in np.unique(nearest[used]):
            centres[index] = cells[used & (nearest == index)].mean(axis=0)
    labels = np.full(valid.shape, -1)
    labels[valid] = nearest
    return labels


@pytest.mark.parametrize("seed", range(12))
def test_clusters_are_those_of_plain_slic_whatever_the_blocks(seed, monkeypatch, tmp_path):
    monkeypatch.setattr(clustering, "BLOCK_VALUES", [1, 2000, 10**6][seed // 4])
    monkeypatch.setattr(slic, "_BATCH", [30, 300][seed % 5 % 2])
    source, values, valid = image(np.random.default_rng(seed))
    step = [4, 7, 10, 11][seed // 2 % 4]
    settings = SlicSettings(step, [25, 40, 2][seed % 3], bool(seed % 2), list(DISTANCES)[seed % 3])
    with Image(source, settings) as opened:
        found = clustering.cluster(opened, settings, tmp_path, Runner()).labels
    pieces = brute.flood_fill(found.read(found.whole)[0], diagonal=False)
    assert pieces == brute.flood_fill(plain_slic(values, valid, settings), diagonal=False)


def test_supercells_run_unchanged_on_dask(dask, monkeypatch):
    monkeypatch.setattr(clustering, "BLOCK_VALUES", 12_000)
    source = image(np.random.default_rng(0))[0]

    def results(runner):
        settings = SlicSettings(6, adaptive=True)
        table = make_supercells(source, settings, polygons=True, runner=runner).table("polygons")
        return list(table.rows), list(table.shapes.wkb)

    assert results(Runner(dask)) == results(Runner(threads=1))


def test_a_result_with_polygons_can_be_pickled():
    result = make_supercells(image(np.random.default_rng(0))[0], polygons=True)
    table, copy = result.table("polygons"), pickle.loads(pickle.dumps(result)).table("polygons")
    assert [row[0] for row in copy.rows] == list(range(1, result.scores["count"] + 1))
    assert (copy.rows[1:], copy.shapes.wkb[-1]) == (table.rows[1:], table.shapes.wkb[-1])


@pytest.mark.parametrize("seed", range(12))
def test_diagnostics_equal_the_definitions(seed):
    rng = np.random.default_rng(seed)
    source, values, valid = image(rng)
    ids = patchy(rng, valid.shape, np.arange(12) * 1000, 6)
    settings, scaled = SlicSettings(5, 7, bool(seed & 1), list(DISTANCES)[seed % 3]), bool(seed & 2)
    segments = Raster(raster("ids.tif", ids, "int32", nodata=0))
    result = diagnose_supercells(
        source, segments, settings, scaled=scaled, output="cells.tif", runner=random_runner(rng)
    )

    expected, by_segment = np.full((4, *ids.shape), np.nan), []
    for number in np.unique(ids[ids > 0]):
        cells = (ids == number) & valid
        places, mean = np.argwhere(cells), values[:, cells].mean(axis=1)
        near = valid & (np.abs(np.indices(ids.shape).T - places.mean(axis=0)).max(axis=-1).T <= 5)
        compactness = (
            distance(settings.distance, values[:, near].T, mean).max(initial=0) or 1
            if settings.adaptive
            else 7
        )
        s, v = (
            np.linalg.norm(places - places.mean(axis=0), axis=1) / 5,
            distance(settings.distance, values[:, cells].T, mean) / compactness,
        )
        shown = (s, v) if scaled else (s * 5, v * compactness)
        expected[:, cells] = *shown, np.hypot(s, v), np.log(brute.divided(v, s))
        by_segment.append(
            [*np.mean(shown, axis=1), np.hypot(s, v).mean(), np.log(v.mean() / s.mean())]
        )
    assert read("cells.tif") == pytest.approx(expected, nan_ok=True, rel=1e-5, abs=1e-6)
    table = result.table("segment_metrics")
    assert np.array(table.rows)[:, 2:] == pytest.approx(np.array(by_segment))
    assert [
        result.scores[name] for name in ("spatial", "value", "combined", "balance")
    ] == pytest.approx(np.mean(by_segment, axis=0))
    as_polygons = Polygons.from_wkb(table.shapes.wkb, crs=UTM)
    assert diagnose_supercells(
        source, as_polygons, settings, scaled=scaled
    ).scores == pytest.approx(result.scores)


def test_centres_shifted_to_the_south_east_give_the_figures_of_the_r_package(data):
    values, ids = (
        read(data / "supercells/volcano.tif").reshape(1, -1),
        read(data / "supercells/volcano_ids_c7.tif"),
    )
    rows, cols = np.indices(ids.shape).reshape(2, -1)
    index = np.unique(ids.ravel(), return_inverse=True)[1]
    true = Centres.of(segment_sums(index, 88, rows, cols, *values))
    shifted = true._replace(rows=np.floor(true.rows + 0.5) + 1, cols=np.floor(true.cols + 0.5) + 1)
    spatial, value = cell_distances(rows, cols, values, shifted.chosen(index), SlicSettings(8, 7))
    count, *sums = segment_sums(index, 88, spatial / 8, value / 7, np.hypot(spatial / 8, value / 7))
    s, v, combined = sums / count
    assert [s.mean(), v.mean(), combined.mean(), np.log(v / s).mean()] == pytest.approx(
        [0.4718607, 0.3701397, 0.6517259, -0.3367309], abs=1e-7
    )


@pytest.mark.parametrize("seed", range(6))
def test_noise_leaves_no_small_piece_but_an_island(seed, monkeypatch):
    monkeypatch.setattr(supercells, "STRIP_CELLS", 500 * seed)
    values = np.random.default_rng(seed).integers(1, 256, (3, 40, 50))
    values[:, :2, :2] = [[7, 0], [0, 0]]
    make_supercells(Raster(raster("noise.tif", values, nodata=0)), output="ids.tif")
    ids = read("ids.tif")
    island, *sizes = map(len, brute.flood_fill(ids - 1, diagonal=False))
    assert (island, len(sizes)) == (1, ids.max() - 1)
    assert min(sizes) >= 25


@pytest.mark.parametrize(("last", "bands", "cells"), [(90, 4, 64), (255, 3, 56)])
def test_a_fourth_byte_band_is_infrared_unless_it_looks_like_transparency(last, bands, cells):
    values = np.full((4, 8, 8), 40)
    values[3], values[3, 0] = last, 0
    result = make_supercells(Raster(raster("ortho.tif", values, "uint8")), polygons=True)
    assert [row[1:] for row in result.table("polygons").rows] == [
        (cells, 40, 40, 40, 78.75)[: 1 + bands]
    ]


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("level", [1e-12, 0.1, 1234567.7])
def test_a_flat_segment_has_no_value_distance_and_no_balance(level, adaptive):
    flat, ids = raster("flat.tif", np.full((30, 30), level)), raster("ids.tif", [[1] * 30] * 30)
    scores = diagnose_supercells(Raster(flat), Raster(ids), SlicSettings(adaptive=adaptive)).scores
    assert (scores["value"], scores["balance"]) == (0, None)
