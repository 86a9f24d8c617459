"""Over which extent maps are compared, and in which cells if all are polygons."""

from dataclasses import replace

import numpy as np
import pytest

from map_agreement.algorithms import (
    Extent,
    MapSettings,
    Pair,
    Question,
    Raster,
    confusion_surface,
    match_score,
)
from map_agreement.algorithms.pipeline.comparison import Comparison
from support.files import UTM, cells_of, raster
from support.places import polygons_of, rectangle


def ones(name, shape, **placing):
    return Raster(raster(name, np.ones(shape, np.uint8), **placing))


def plots(*corners, side=100, **options):
    squares = [[[rectangle(x, y, x + side, y + side)]] for x, y in corners]
    return polygons_of(squares, UTM, **options)


def cells(pair):
    scores = match_score(pair).scores
    return scores["cells_predicted"], scores["cells_unpredicted"]


@pytest.mark.parametrize(
    ("crs", "transform", "shape"),
    [
        ("EPSG:3035", (2.5e6, 1e4, 0, 5.5e6, 0, -1e4), (400, 500)),
        ("EPSG:4326", (-180, 1, 0, 90, 0, -1), (180, 360)),
        ("EPSG:4326", (0, 1, 0, 90, 0, -1), (180, 360)),
        ("ESRI:54009", (-1.8e7, 1e5, 0, 9e6, 0, -1e5), (180, 360)),
    ],
)
@pytest.mark.parametrize("tile_crs", [UTM, "EPSG:32629"])
def test_a_tile_is_compared_where_it_overlaps_a_continent_or_the_world(
    crs, transform, shape, tile_crs
):
    tile = ones("p.tif", (300, 200), crs=tile_crs)
    result = match_score(Pair(ones("r.tif", shape, transform=transform, crs=crs), tile))
    assert result.grid.window.shape == (300, 200)
    assert (result.scores["cells_predicted"], result.scores["match_corrected"]) == (60_000, 1)
    assert "only where their bounds overlap, on 200 × 300 cells" in result.notes[0]
    assert result.provenance["settings"]["extent"] == "overlap"


def test_the_summary_says_what_was_compared(run):
    maps = {"REFERENCE": ones("r.tif", (10, 10)).path, "PREDICTED": ones("p.tif", (3, 3)).path}
    assert "The rest of “r.tif” is left out" in run("matchscore", **maps)["log"]
    assert "left out" not in run("matchscore", **maps, EXTENT=1)["log"]


@pytest.mark.parametrize(
    ("width", "extent", "unpredicted"),
    [
        (9, Extent.AUTOMATIC, 0),
        (10, Extent.AUTOMATIC, 90),
        (9, Extent.REFERENCE, 91),
        (50, Extent.OVERLAP, 0),
    ],
)
def test_the_overlap_is_taken_below_a_tenth_or_on_request(width, extent, unpredicted):
    pair = Pair(ones("r.tif", (1, 100)), ones("p.tif", (1, width)), extent=extent)
    assert cells(pair) == (width, unpredicted)


def test_a_study_area_says_what_must_be_predicted():
    area = plots((500_000, 4_999_900))
    pair = Pair(ones("r.tif", (50, 50)), ones("p.tif", (2, 2)), area)
    assert cells(pair) == (4, 96)
    assert cells(replace(pair, extent=Extent.OVERLAP)) == (4, 0)


def test_several_maps_overlap_where_all_do():
    maps = [
        ones("r.tif", (20, 20)),
        ones("a.tif", (20, 12)),
        ones("b.tif", (3, 20), transform=cells_of(10, 50, 40)),
    ]
    with Comparison(maps, MapSettings()) as comparison:
        assert (comparison.grid.transform, comparison.grid.window.shape) == (
            cells_of(10, 50, 40),
            (3, 7),
        )


def test_a_small_outline_is_charged_with_all_that_it_misses():
    flood = Raster(raster("r.tif", np.tile([0, 1], (100, 50))))
    scores = confusion_surface(Pair(flood, plots((500_000, 4_999_900)))).scores
    assert (scores["tp"], scores["fp"], scores["fn"]) == (50, 50, 4950)


def test_a_tile_is_compared_with_the_outlines_of_a_whole_country():
    inventory = plots((500_000, 4_999_900), (100_000, 4_000_000), (900_000, 6_000_000))
    scores = confusion_surface(
        Pair(inventory, Raster(raster("p.tif", np.tile([0, 1], (20, 10)))))
    ).scores
    assert [scores[name] for name in ("tp", "fp", "fn", "tn")] == [50, 150, 50, 150]


def test_a_polar_map_is_compared_with_a_world_that_its_crs_cannot_hold():
    world = ones("r.tif", (18, 36), transform=(-180, 10, 0, 90, 0, -10), crs="EPSG:4326")
    arctic = ones("p.tif", (80, 80), transform=(-4e6, 1e5, 0, 4e6, 0, -1e5), crs="EPSG:3413")
    assert cells(Pair(world, arctic)) == (6400, 0)


@pytest.mark.parametrize("side", [0, 1])
def test_a_stray_polygon_is_asked_about(side):
    corners = [[(500_000 + 300 * n + 50 * map_, 5_000_000) for n in range(7)] for map_ in (0, 1)]
    corners[side].append((0, 0))
    pair = Pair(*(plots(*each, name=name) for each, name in zip(corners, "rp")))
    with pytest.raises(Question, match=f"farthest one of “{'rp'[side]}” is at 50, 50") as asked:
        confusion_surface(pair)
    assert asked.value.answers[0].parameters == {"EXTENT": 2}
    area = plots((499_000, 4_999_000), side=4000)
    assert confusion_surface(replace(pair, area=area)).scores["iou"] == pytest.approx(1 / 3)
    assert confusion_surface(replace(pair, extent=Extent.OVERLAP)).grid.cell_size[0] <= 1


def test_a_stray_polygon_beyond_the_reference_changes_nothing():
    corners = [(500_000 + 300 * n, 5_000_000) for n in range(7)]
    reference = plots(*corners, values=[1, 2] * 3 + [1])
    grids = [
        match_score(Pair(reference, plots(*corners, *stray, values=[1, 2] * 4))).grid
        for stray in ([corners[1]], [(0, 0)])
    ]
    assert grids[0] == grids[1]
