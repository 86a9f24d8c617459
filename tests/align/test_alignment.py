"""The engine against brute force, over random grids, types, nodata and blocks."""

import numpy as np
import pytest
from osgeo import gdal, osr

from map_agreement.algorithms import (
    GridChoice,
    Legends,
    MapAgreementError,
    Pair,
    Polygons,
    Raster,
    Runner,
    balanced_match,
    disaggregate,
    match_score,
)
from map_agreement.algorithms.align import resample
from map_agreement.algorithms.core.grid import Grid
from map_agreement.algorithms.io.gdal_calls import quietly
from support import brute
from support.cases import random_runner
from support.files import CORNER, UTM, box, cells_of, patchy, raster, read, srs, wkb
from support.places import moved

STORAGE = [
    ("uint8", [0, 1, 255], 7),
    ("uint8", [0, 1, 2], 255),
    ("int8", [-128, -1, 127], 0),
    ("int16", [-5, 0, 300], -9999),
    ("uint16", [0, 255, 65535], 9),
    ("int32", [0, 255, 302011022], -1),
    ("uint32", [1, 2, 4294967295], 0),
    ("int64", [1, 2, 2**53 + 1], -1),
    ("float32", [0, 1, 255], -1e9),
    ("float64", [-1, 0, 302011022], np.nan),
]


def random_map(rng, name, storage, turned):
    dtype, classes, nodata = storage
    across, down = rng.choice([5, 7.5, 10, 20, 30], 2)
    shape = int(rng.integers(120, 200) / down), int(rng.integers(120, 200) / across)
    left, top = CORNER[0] + 2.5 * rng.integers(-12, 12), CORNER[3] + 2.5 * rng.integers(-12, 12)
    transform = [
        (left, across, 0, top, 0, -down),
        (left, across, 0, top - shape[0] * down, 0, down),
        (left, across, down / 4, top, across / 4, -down),
    ][turned]
    values = patchy(rng, shape, np.array([*classes, *classes, nodata], dtype), rng.integers(1, 4))
    path = raster(name, values, nodata=nodata, transform=transform)
    return Raster(path), brute.with_none(values, nodata), transform


@pytest.mark.parametrize("seed", range(90))
def test_the_matrix_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    maps = [
        random_map(rng, name, STORAGE[seed % 10], rng.choice([0, 0, 1, 2]))
        for name in ("r.tif", "p.tif")
    ]
    choice, by_majority = GridChoice(seed % 3), bool(rng.integers(2))
    pair = Pair(maps[0][0], maps[1][0], grid=choice, majority=by_majority, legends=Legends.BY_CODE)
    match_score(pair, output="match.tif", runner=random_runner(rng))
    written = gdal.Open("match.tif")
    grid, shape = written.GetGeoTransform(), (written.RasterYSize, written.RasterXSize)

    def area(transform):
        return abs(transform[1] * transform[5] - transform[2] * transform[4])

    finer = area(maps[1][2]) < 0.9 * area(maps[0][2])
    owner = maps[[int(finer), 0, 1][choice]][2]
    assert [grid[index] for index in (1, 2, 4, 5)] == [owner[index] for index in (1, 2, 4, 5)]
    reference, predicted = (
        (brute.majority if by_majority and area(own) < 0.9 * area(grid) else brute.sampled)(
            cells, own, grid, shape
        )
        for _, cells, own in maps
    )
    assert brute.matrix_of(balanced_match(pair, runner=random_runner(rng))) == brute.crosstab(
        reference, predicted
    )
    expected = np.select(
        [~brute.known(reference), ~brute.known(predicted)], [255, 2], reference == predicted
    )
    assert (written.ReadAsArray() == expected).all()


def test_the_finer_lattice_is_laid_over_the_reference_and_snapped_outward():
    reference = Raster(raster("r.tif", np.ones((2, 3)), transform=cells_of(30, 4, 4)))
    predicted = Raster(raster("p.tif", np.ones((4, 4)), transform=cells_of(10, -20, 20)))
    match_score(Pair(reference, predicted), output="match.tif")
    written = gdal.Open("match.tif")
    assert (written.GetGeoTransform(), written.RasterYSize, written.RasterXSize) == (CORNER, 7, 10)


@pytest.mark.parametrize("noise", [1e-9, -1e-9, 1e-7])
def test_noise_in_an_origin_adds_and_shifts_nothing(noise):
    values = np.arange(36).reshape(6, 6)
    reference = Raster(raster("r.tif", values[::2, ::2], transform=cells_of(20, noise, noise)))
    result = balanced_match(
        Pair(reference, Raster(raster("p.tif", values)), legends=Legends.BY_CODE)
    )
    assert (result.scores["cells_outside"], result.scores["cells_predicted"]) == (0, 36)
    coarse = balanced_match(
        Pair(reference, Raster("p.tif"), grid=GridChoice.REFERENCE, legends=Legends.BY_CODE)
    )
    assert {predicted for _, predicted in brute.matrix_of(coarse)} == set(
        values[1::2, 1::2].ravel()
    )


@pytest.mark.parametrize(
    ("crs", "transform", "target_crs", "target"),
    [
        ("EPSG:4326", (14.9, 0.001, 0, 45.2, 0, -0.001), UTM, (493_000, 60, 0, 5_004_000, 0, -60)),
        ("EPSG:4326", (-180, 1.2, 0, 90, 0, -0.9), "EPSG:3413", (-3e6, 2e4, 0, 2e6, 0, -2e4)),
        (
            "EPSG:4326",
            (-180, 1.2, 0, 90, 0, -0.9),
            "+proj=ortho +lat_0=30 +lon_0=170",
            (-7.5e6, 5e4, 0, 5e6, 0, -5e4),
        ),
        ("EPSG:3857", (1.6e6, 900, 0, 5.7e6, 0, -900), "EPSG:4326", (14, 0.01, 0, 45.6, 0, -0.01)),
    ],
)
def test_a_reprojected_centre_is_within_a_thousandth_of_a_cell(crs, transform, target_crs, target):
    source = Raster(
        raster(
            "p.tif",
            np.arange(200)[:, None] % 30 * 30 + np.arange(300) % 30,
            "int16",
            -1,
            transform,
            crs,
        )
    )
    grid = Raster(raster("r.tif", np.zeros((200, 300)), transform=target, crs=target_crs))
    disaggregate(source, reference=grid, output="a.tif")
    disaggregate(source, reference=grid, output="b.tif", runner=Runner(block=(37, 51)))
    assert (read("a.tif") == read("b.tif")).all()

    rows, cols = np.indices((200, 300)).reshape(2, -1) + 0.5
    centres = np.c_[target[0] + cols * target[1], target[3] + rows * target[5]].tolist()
    with quietly():
        x, y, _ = np.array(
            osr.CoordinateTransformation(srs(target_crs), srs(crs)).TransformPoints(centres)
        ).T
    places = np.nan_to_num(
        [(y - transform[3]) / transform[5], (x - transform[0]) / transform[1]],
        posinf=-9.5,
        neginf=-9.5,
    )
    row, col = np.floor(places)
    expected = np.where(
        (row >= 0) & (row < 200) & (col >= 0) & (col < 300), row % 30 * 30 + col % 30, -1
    )
    clear = (np.abs(places - np.rint(places)) > 0.001).all(axis=0)
    assert (expected >= 0).mean() > 0.3
    assert (read("a.tif").ravel() == expected)[clear].all()


@pytest.mark.parametrize("by_majority", [False, True])
def test_a_much_finer_source_is_read_in_parts(monkeypatch, by_majority):
    monkeypatch.setattr(resample, "MOST_SOURCE_CELLS", 64)
    values = np.random.default_rng(0).integers(0, 200, (50, 60))
    grid = Raster(raster("r.tif", np.zeros((7, 8)), transform=cells_of(70)))
    disaggregate(
        Raster(raster("p.tif", values, "uint8")),
        reference=grid,
        majority=by_majority,
        output="out.tif",
    )
    expected = (brute.majority if by_majority else brute.sampled)(
        values, CORNER, cells_of(70), (7, 8)
    )
    assert (read("out.tif") == expected).all()


@pytest.mark.parametrize(
    ("crs", "transform", "target_crs", "target"),
    [
        (
            "EPSG:4326",
            (14.9, 0.001, 0, 45.2, 0, -0.001),
            UTM,
            (491_000, 330, 0, 5_006_000, 0, -330),
        ),
        (UTM, (7e5, 10, 0, 5e6, 0, -10), "EPSG:3035", (4_914_700, 27, 0, 2_475_900, 0, -27)),
        ("EPSG:4326", (-180, 1.2, 0, 90, 0, -0.3), "EPSG:3413", (-4e6, 1e5, 0, 3e6, 0, -1e5)),
        ("EPSG:4326", (-180, 1.2, 0, 10, 0, -0.1), "EPSG:3832", (0, 3e5, 0, 9e5, 0, -3e4)),
    ],
)
def test_the_majority_in_another_crs_equals_brute_force(crs, transform, target_crs, target):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 6, (200, 300))
    source = Raster(raster("p.tif", values, "uint8", 0, transform, crs))
    grid = Raster(raster("r.tif", np.zeros((60, 80)), transform=target, crs=target_crs))
    for name, block in (("a.tif", None), ("b.tif", (17, 23))):
        disaggregate(source, reference=grid, majority=True, output=name, runner=Runner(block=block))
    assert (read("a.tif") == read("b.tif")).all()

    centres = Grid(transform, 200, 300).to_world(*np.indices(values.shape)[::-1] + 0.5)
    places = np.array(Grid(target, 60, 80).to_cell(*moved(crs, target_crs, *centres)))
    votes, unclear = np.zeros((62, 82, 6), int), np.zeros((62, 82), bool)
    cols, rows = np.floor(places + 1).clip(0, [[[81]], [[61]]]).astype(int)
    np.add.at(votes, (rows, cols, values), values > 0)
    for nudge in (-0.001, 0.001):
        near = np.floor(places + 1 + nudge).clip(0, [[[81]], [[61]]]).astype(int)
        flips = (near != [cols, rows]).any(axis=0)
        unclear[near[1][flips], near[0][flips]] = unclear[rows[flips], cols[flips]] = True
    checked = (votes.any(axis=2) & ~unclear)[1:-1, 1:-1]
    assert checked.mean() > 0.3
    assert (read("a.tif") == votes.argmax(axis=2)[1:-1, 1:-1])[checked].all()


@pytest.mark.parametrize(("across", "down"), [(2, 2), (3.5, 1), (10, 10), (25, 25), (300, 0.5)])
@pytest.mark.parametrize("classes", [3, 400])
def test_the_majority_of_few_and_of_many_voters(across, down, classes):
    values = np.random.default_rng(0).integers(0, classes, (25, 600))
    target = (CORNER[0], 10 * across, 0, CORNER[3], 0, -10 * down)
    shape = int(25 / down), int(600 / across)
    grid = Raster(raster("r.tif", np.zeros(shape), transform=target))
    disaggregate(Raster(raster("p.tif", values)), reference=grid, majority=True, output="out.tif")
    assert (read("out.tif") == brute.majority(values, CORNER, target, shape)).all()


def test_longitudes_from_0_to_360_meet_those_from_minus_180():
    values = np.random.default_rng(0).integers(0, 9, (18, 36))
    east = Raster(
        raster("e.tif", np.roll(values, 18, 1), transform=(0, 10, 0, 90, 0, -10), crs="EPSG:4326")
    )
    west = Raster(raster("w.tif", values, transform=(-180, 10, 0, 90, 0, -10), crs="EPSG:4326"))
    americas = Polygons.from_wkb(
        [wkb("POLYGON((-120 0,20 0,20 30,-120 30,-120 0))")], crs="EPSG:4326"
    )
    for pair in (Pair(east, west), Pair(west, east)):
        scores = match_score(pair).scores
        assert (scores["match"], scores["cells_predicted"]) == (1, 18 * 36)
        assert (
            match_score(Pair(pair.reference, pair.predicted, americas)).scores["cells_predicted"]
            == 14 * 3
        )


def test_a_small_study_area_cuts_the_grid():
    both = Raster(raster("r.tif", np.ones((50, 50))))
    area = Polygons.from_wkb([wkb(box(10.7, 20.2, 14.2, 22.9))], crs=UTM)
    scores = match_score(Pair(both, both, area), output="match.tif").scores
    assert (scores["cells_predicted"], scores["cells_outside"], read("match.tif").shape) == (
        9,
        6,
        (3, 5),
    )


def test_maps_without_a_crs_are_compared_in_their_own_coordinates():
    pair = Pair(
        Raster(raster("r.tif", [[1, 2]], crs=None)),
        Raster(raster("p.tif", [[1]], transform=cells_of(20), crs=None)),
    )
    result = balanced_match(pair)
    assert brute.matrix_of(result) == {(1, 1): 1, (2, 1): 1}
    assert {row["hectares"] for row in result.table("matrix").records()} == {None}


def test_maps_that_only_touch_do_not_overlap():
    pair = Pair(
        Raster(raster("r.tif", [[1, 2]])),
        Raster(raster("p.tif", [[1]], transform=cells_of(10, 20))),
    )
    with pytest.raises(MapAgreementError, match="do not overlap"):
        match_score(pair)
