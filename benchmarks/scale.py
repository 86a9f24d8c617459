"""Maps far larger than the headline pair: time, memory, exact counts, and Cancel."""

from __future__ import annotations

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

from osgeo import gdal

from . import data
from .measure import TEMPORARY, Timing, ours, print_header, print_row


def mosaic(down: int, across: int) -> data.Pair:
    return data.mosaic(data.headline(), down, across)


def tenfold() -> tuple[Timing, str, bool]:
    one, ten = (ours("matchscore", **mosaic(*shape)) for shape in ((1, 1), (2, 5)))
    return (
        ten,
        f"{ten.seconds / one.seconds:.1f}× the time of one",
        ten.answer["MATCH"] == one.answer["MATCH"],
    )


def beyond_32_bits() -> tuple[Timing, str, bool]:
    timing = ours("matchscore", repeats=1, **mosaic(8, 7), OUTPUT="big.tif")
    reference, predicted = (gdal.Open(path).ReadAsArray() for path in data.headline().values())
    cells, is_big = 56 * reference.size, Path("big.tif").read_bytes()[:3] == b"II+"
    exact = (timing.answer["CELLS_PREDICTED"], timing.answer["MATCH"]) == (
        cells,
        56 * int((reference == predicted).sum()) / cells,
    )
    corner = gdal.Open("big.tif").ReadAsArray(6 * data.SIDE, 7 * data.SIDE, data.SIDE, data.SIDE)
    return (
        timing,
        f"{cells:,} cells, exact, in a BigTIFF",
        exact and is_big and (corner == (reference == predicted)).all(),
    )


def small_area() -> tuple[Timing, str, bool]:
    maps = data.mosaic(data.headline(), 8, 7)
    area = data.once(
        "corner.gpkg",
        lambda path: gdal.VectorTranslate(
            str(path), data.polygons(1, 1000), dstSRS="EPSG:6933", reproject=False
        ),
    )
    timing = ours("matchscore", **maps, AREA=area)
    return timing, f"{timing.answer['CELLS_PREDICTED']:,} cells scored", True


def large_window() -> tuple[Timing, str, bool]:
    maps = data.mosaic(data.presence(2000), 10, 10)
    timing = ours("focalpyramid", repeats=1, **maps, WINDOWS="2001", LEVELS="levels.csv")
    # A window of 2,001 holds one whole tile and a rim, so it scores almost as the tile does.
    with open("levels.csv", encoding="utf-8-sig") as file:
        mean, whole, *_ = (float(row["mean"]) for row in csv.DictReader(file))
    return timing, f"precision {mean:.4f}, whole map {whole:.4f}", abs(mean - whole) < 1e-3


def hotspots() -> tuple[Timing, str, bool]:
    timing = ours("hotspots", repeats=1, **mosaic(2, 5), OUTPUT=TEMPORARY)
    return timing, f"{timing.answer['COUNT']} hotspots", True


def supercells() -> tuple[Timing, str, bool]:
    timing = ours("supercells", repeats=1, INPUT=data.image(7000), OUTPUT="ids.tif")
    return timing, f"{timing.answer['COUNT']:,} segments", True


def fifty_candidates() -> tuple[Timing, str, bool]:
    given = {
        "REFERENCE": data.land_cover(3000)["REFERENCE"],
        "CANDIDATES": data.candidates(3000, 50),
    }
    timing = ours("rankmaps", repeats=1, **given, OUTPUT=TEMPORARY, REPORT=TEMPORARY)
    return timing, f"{timing.answer['BEST']} is best", True


def many_polygons() -> tuple[Timing, str, bool]:
    shapes, cover = data.polygonized(data.SIDE), data.headline()["REFERENCE"]
    timing = ours(
        "matchscore", repeats=1, REFERENCE=shapes, REFERENCE_FIELD="code", PREDICTED=cover
    )
    dataset = gdal.OpenEx(shapes)
    result = f"{dataset.GetLayer().GetFeatureCount():,} polygons match their raster"
    return timing, result, timing.answer["MATCH"] == 1


def cancelling() -> tuple[Timing, str, bool]:
    large: dict[str, Any] = {**mosaic(2, 5), "PRESENT": "41-43"}
    runs = {
        "compare": {**mosaic(8, 7), "OUTPUT": TEMPORARY},
        "focalpyramid": large,
        "hotspots": large,
        "errorsources": large,
        "supercells": {"INPUT": data.image(4500), "STEP": 20, "ADAPTIVE": True},
    }
    timings = [
        ours(tool, repeats=1, cancel_at=moment, **given)
        for tool, given in runs.items()
        for moment in (1, 4)
    ]
    slowest = max(timings, key=lambda timing: timing.details["wait"])
    return slowest, "the slowest of ten; the pause is from Cancel to the end", True


CASES: dict[str, Callable[[], tuple[Timing, str, bool]]] = {
    "Scores, ten headline pairs in a mosaic": tenfold,
    "Match map of more than 2³² cells": beyond_32_bits,
    "A small study area in that mosaic": small_area,
    "Window of 2,001 on 20,000²": large_window,
    "Hotspots, 810 million cells": hotspots,
    "Supercells, 7,000² × 3": supercells,
    "Fifty candidates of 3,000²": fifty_candidates,
    "The headline map, polygonized": many_polygons,
    "Cancel": cancelling,
}


def run(only: str) -> bool:
    print_header("Scale", "Case", "Seconds", "MB above idle", "Longest pause (s)", "Result")
    agreed = True
    for name in (name for name in CASES if only.lower() in name.lower()):
        timing, result, right = CASES[name]()
        agreed &= right
        details = f"{timing.details['above_idle']:.0f}", f"{timing.details['wait']:.2f}"
        print_row(
            name, f"{timing.seconds:.2f}", *details, result if right else f"**wrong**: {result}"
        )
    return agreed
