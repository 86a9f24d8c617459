"""Planted offsets are found, and none is invented."""

import json
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal

from map_agreement.algorithms import Pair, Raster, Runner, compare, error_sources, match_score
from support.files import CORNER, UTM, cells_of, patchy, raster

JOBS = [compare, error_sources]


def offset_of(result):
    return result.scores["offset_x"], result.scores["offset_y"]


def with_errors(rng, cells, share=0.15):
    wrong = patchy(rng, cells.shape, [True, *[False] * round(1 / share)], 5)
    return np.where(wrong, patchy(rng, cells.shape, np.unique(cells), 7), cells)


def pair_of(reference, predicted, moved=CORNER, transform=CORNER, crs=UTM, **settings):
    first = raster("r.tif", reference, "uint8", 0, transform, crs)
    return Pair(
        Raster(first), Raster(raster("p.tif", predicted, "uint8", 0, moved, crs)), **settings
    )


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("seed", range(8))
def test_a_planted_offset_is_found(job, seed):
    rng = np.random.default_rng(seed)
    reference = patchy(rng, rng.integers(70, 700, 2), [0, 1, 2, 3, 4], 3 + seed)
    east, south = (10 * rng.integers(1, 4, 2) * rng.choice([-1, 1], 2)).tolist()
    pair = pair_of(reference, with_errors(rng, reference), cells_of(10, east, south))
    result = job(pair, runner=Runner(block=tuple(rng.integers(30, 200, 2).tolist())))
    assert offset_of(result) == (-east, south)
    assert f"about {abs(east)} m {'east' if east > 0 else 'west'} and" in result.warnings[0]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["errors", "unrelated", "swollen", "coarse", "one class"])
def test_none_is_invented(job, seed, kind):
    rng = np.random.default_rng(seed)
    reference = patchy(rng, (60 + 60 * seed, 150), [1, 1, 2, 3], (2, 4, 5, 7, 10)[seed])
    around = [np.roll(reference, step, (0, 1)) for step in np.argwhere(np.ones((5, 5))) - 2]
    predicted = {
        "errors": with_errors(rng, reference, 0.5),
        "unrelated": patchy(rng, reference.shape, [1, 2, 3], 2 + 2 * seed),
        "swollen": np.max(around, axis=0),
        "coarse": reference[1::3, 1::3].repeat(3, 0).repeat(3, 1),
        "one class": np.ones_like(reference),
    }[kind]
    result = job(pair_of(reference, predicted, nodata="none"))
    assert offset_of(result) == (0, 0)
    assert not any("of its place" in warning for warning in result.warnings)


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    "names",
    [
        ("landcover/plum_island_1985", "landcover/plum_island_1991"),
        ("wetlands/nwi_presence_200", "wetlands/hgm_presence_200"),
        ("landcover/augusta_nlcd", "landcover/augusta_nlcd"),
    ],
)
def test_real_maps_have_an_offset_only_once_they_are_moved(job, data, names):
    reference, predicted = (str(data / f"{name}.tif") for name in names)
    assert offset_of(job(Pair(Raster(reference), Raster(predicted)))) == (0, 0)
    moved = gdal.Translate("moved.tif", predicted)
    x, across, _, y, _, down = moved.GetGeoTransform()
    moved.SetGeoTransform((x + 2 * across, across, 0, y + down, 0, down))
    del moved
    result = job(Pair(Raster(reference), Raster("moved.tif")))
    assert offset_of(result) == pytest.approx((-2 * across, -down))


@pytest.mark.parametrize("method", ["near", "mode"])
@pytest.mark.parametrize("cell", [60, 90, 120, 300])
def test_resampling_a_real_map_is_no_offset(data, cell, method):
    fine = str(data / "landcover/augusta_nlcd.tif")
    gdal.Warp("coarse.tif", fine, xRes=cell, yRes=cell, resampleAlg=method)
    for job in JOBS:
        assert offset_of(job(Pair(Raster(fine), Raster("coarse.tif")))) == (0, 0)


def test_one_small_square_is_enough():
    reference = np.ones((40, 40), int)
    reference[10:20, 15:25] = 2
    assert offset_of(compare(pair_of(reference, np.roll(reference, 1, 1)))) == (-10, 0)


@pytest.mark.parametrize("weight", [1, 2])
def test_the_match_after_the_move_is_that_of_the_moved_map(weight):
    rng = np.random.default_rng(0)
    reference = patchy(rng, (70, 90), [0, 1, 2, 3])
    predicted, place = with_errors(rng, reference), (0, 1, 0, 80, 0, -1)
    options = {"transform": place, "crs": "EPSG:4326", "weight": weight}
    result = error_sources(pair_of(reference, np.roll(predicted, (1, 2), (0, 1)), place, **options))
    assert offset_of(result) == (-2, 1)
    predicted[-1:] = predicted[:, -2:] = 0
    expected = match_score(pair_of(reference, predicted, place, **options)).scores["match"]
    assert result.scores["match_after_offset"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("transform", "crs", "offset", "words"),
    [
        ((500_000, 30, 0, 5e6, 0, -30), UTM, (-60, 30), "60 m west and 30 m north"),
        ((500_000, 30, 0, 5e6, 0, 30), UTM, (-60, -30), "60 m west and 30 m south"),
        ((500_000, 0, 30, 5e6, 30, 0), UTM, (-30, -60), "30 m west and 60 m south"),
        ((1e6, 100, 0, 2e5, 0, -100), "EPSG:2263", (-200, 100), "61 m west and 30.5 m north"),
        # At 60° north, a degree is 55,800 m east and 111,412 m north.
        ((9, 1e-3, 0, 60.03, 0, -1e-3), "EPSG:4326", (-2e-3, 1e-3), "112 m west and 111 m north"),
        ((0, 5, 0, 0, 0, -5), None, (-10, 5), "10 map units west and 5 map units north"),
    ],
)
def test_the_summary_gives_the_move_in_metres_and_compass_directions(transform, crs, offset, words):
    reference = patchy(np.random.default_rng(0), (60, 60), [1, 2, 3])
    pair = pair_of(reference, np.roll(reference, (1, 2), (0, 1)), transform, transform, crs)
    assert offset_of(compare(pair, json="out.json", report="a.html")) == pytest.approx(offset)
    assert words in " ".join(json.loads(Path("out.json").read_text())["summary"])
    error_sources(pair, report="b.html")
    assert all(words in Path(name).read_text("utf-8") for name in ("a.html", "b.html"))


def test_a_long_offset_is_followed_or_said_to_be_at_the_limit():
    reference = patchy(np.random.default_rng(0), (500, 500), [1, 2, 3], 20)
    pair = pair_of(reference, reference, cells_of(10, 90, 0))
    assert offset_of(compare(pair)) == offset_of(error_sources(pair, radius=10)) == (-90, 0)
    assert "40 m east of its place, or more" in error_sources(pair).warnings[0]
