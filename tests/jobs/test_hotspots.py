"""Hotspots against a flood fill."""

from collections import Counter

import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import (
    AmbiguousPresence,
    Cancelled,
    HotspotKind,
    InvalidSetting,
    Pair,
    Raster,
    Runner,
    find_hotspots,
)
from support import brute
from support.cases import random_pair, random_runner
from support.files import CORNER, burn, cells_of, raster
from support.running import MEMORY, rows

FILTERS = [
    *[{}] * 3,
    {"kind": HotspotKind.REFERENCE_ONLY},
    {"kind": HotspotKind.PREDICTION_ONLY, "min_cells": 3},
    {"in_reference": [1], "in_predicted": [2]},
    {"in_predicted": [0, 2]},
    {"min_area": 0.07},
    {"in_reference": [2], "min_cells": 5},
]


@pytest.mark.parametrize("seed", range(36))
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
    filters = FILTERS[seed // 4]
    threshold += 0.45 * bool(filters)
    present = "1,2" if "kind" in filters else present
    by_presence = present and not {"in_reference", "in_predicted"} & set(filters)
    mismatched = counted & (
        (reference == 0) != (predicted == 0) if by_presence else reference != predicted
    )
    differs = mismatched & [True, reference != 0, predicted != 0][filters.get("kind", 0)]
    for name, cells in (("in_reference", reference), ("in_predicted", predicted)):
        differs &= np.isin(cells, filters.get(name, [0, 1, 2]))
    least = max(filters.get("min_cells", 1), round(100 * filters.get("min_area", 0)))
    match = brute.divided(
        brute.window_sums(counted & ~differs, size), brute.window_sums(counted, size)
    )
    hot = (match < threshold) & brute.known(reference)
    patches = [
        patch
        for patch in brute.flood_fill(hot.astype(int) - 1, diagonal=True)
        if any(differs[cell] for cell in patch) and len(patch) >= least
    ]
    patches = sorted(patches, key=lambda patch: -sum(differs[cell] for cell in patch))[:count]

    options = {
        "present": present,
        "window": size,
        "threshold": threshold,
        "count": count,
        **filters,
    }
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
            1 - sum(mismatched[cell] for cell in patch) / sum(counted[cell] for cell in patch)
        )
        visited = brute.cell_under(CORNER, spot.GetX(), spot.GetY())
        assert visited in patch
        alike = [cell for cell in patch if differs[cell] and reference[cell] == row["reference"]]
        assert match[visited] == min(match[c] for c in alike if predicted[c] == row["predicted"])
        assert (reference[visited], predicted[visited]) == (row["reference"], row["predicted"])
        assert (row["longitude"], row["latitude"]) == pytest.approx((15, 45.15), abs=0.01)


@pytest.fixture
def maps():
    """Nine cells of bog are missed, four of fen are made up, and one of bog is taken for fen."""
    reference, predicted = np.zeros((2, 12, 12), np.uint8)
    reference[1:4, 1:4], predicted[6:8, 6:8], reference[10, 1], predicted[10, 1] = 1, 2, 1, 2
    reference[11, 9:] = predicted[11, 9:] = [1, 2, 2]
    named = {"edit": lambda band: band.SetCategoryNames(["Dry", "Bog", "Fen"])}
    return {
        "REFERENCE": raster("r.tif", reference, **named),
        "PREDICTED": raster("p.tif", predicted, **named),
    }


@pytest.mark.parametrize(
    ("asked", "cells"),
    [
        ({}, [9, 4, 1]),
        ({"KIND": 1, "PRESENT": "Bog,Fen"}, [9]),
        ({"KIND": 2, "PRESENT": "Bog,Fen"}, [4]),
        ({"KIND": 1, "PRESENT": "1,2", "IN_REFERENCE": "Fen"}, []),
        ({"IN_REFERENCE": "bog", "IN_PREDICTED": "FEN", "PRESENT": "1,2"}, [1]),
        ({"IN_PREDICTED": 2}, [4, 1]),
        ({"MIN_AREA": 0.04}, [9, 4]),
        ({"MIN_AREA": 0.041}, [9]),
        ({"MIN_CELLS": 2}, [9, 4]),
    ],
)
def test_the_tool_finds_one_kind_and_a_least_area(run, maps, asked, cells):
    results = run("hotspots", **maps, **asked, WINDOW=1, OUTPUT=MEMORY)
    assert [row["cells"] for row in rows(results["OUTPUT"])] == cells


def test_the_least_area_is_measured_on_the_ground():
    reference = np.zeros((9, 3))
    reference[[0, 8], 1] = 1
    place = {"transform": (0, 10, 0, 90, 0, -10), "crs": "EPSG:4326"}
    pair = Pair(*(Raster(raster(f"{n}.tif", reference * n, **place)) for n in (1, 0)))
    # Ten degrees square are about 123 million hectares at the equator, and 11 at the pole.
    found = find_hotspots(pair, present=[1], window=1, min_area=5e7).table("points").records()
    assert [row["latitude"] for row in found] == pytest.approx([5])


def test_what_cannot_be_looked_for_is_refused(maps):
    pair = Pair(*map(Raster, maps.values()))
    with pytest.raises(AmbiguousPresence, match="1 “Bog”") as question:
        find_hotspots(pair, kind=HotspotKind.REFERENCE_ONLY)
    assert {"PRESENT": "1"} in [answer.parameters for answer in question.value.answers]
    for classes in ("Bog, Marsh", [7], ","):
        with pytest.raises(InvalidSetting, match=r"neither map has.*2 “Fen”"):
            find_hotspots(pair, in_reference=classes)
    nowhere = Raster(raster("n.tif", np.eye(3), transform=cells_of(1), crs=None))
    with pytest.raises(InvalidSetting, match="in cells instead"):
        find_hotspots(Pair(nowhere, nowhere), min_area=1)


def test_a_thousand_noisy_classes_can_be_cancelled_at_every_stage():
    maps = np.random.default_rng(0).integers(1, 1001, (2, 60, 60))
    maps[1, :30] = maps[0, :30]
    pair = Pair(Raster(raster("r.tif", maps[0])), Raster(raster("p.tif", maps[1])))
    for stop in (0.3, 0.5, 0.75, 0.85):
        heard = [0]
        runner = Runner(
            block=(20, 60),
            progress=heard.append,
            cancelled=lambda heard=heard, stop=stop: heard[-1] > stop,
        )
        with pytest.raises(Cancelled):
            find_hotspots(pair, runner=runner)
        assert heard[-2] <= stop
