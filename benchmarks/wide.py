"""Scores on inputs that nothing was tuned to."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal

from . import data
from .data import SIDE, classes, pair
from .measure import ours, print_header, print_row


def noise(count: int) -> list[np.ndarray]:
    return list(np.random.default_rng(count).integers(1, count + 1, (2, SIDE, SIDE), np.int16))


def mostly_empty() -> list[np.ndarray]:
    reference, predicted = classes(SIDE)
    return [
        np.where(reference > 82, values.astype(np.int16), -9999)
        for values in (reference, predicted)
    ]


def table(name: str, rows: str) -> str:
    return data.once(name, lambda path: path.write_text(f"value,class\n{rows}\n"))


def warped(crs: str, name: str, maps: data.Pair) -> data.Pair:
    options = {"dstSRS": crs, "width": SIDE, "height": SIDE, "creationOptions": data.TILED}
    return {
        role: data.once(
            f"{name}_{role}.tif", lambda out, path=path: gdal.Warp(str(out), path, **options)
        )
        for role, path in maps.items()
    }


CASES: dict[str, Callable[[], dict[str, Any]]] = {
    "Tiled, DEFLATE, Byte, 15 classes (the headline)": data.headline,
    "Striped, DEFLATE": lambda: pair("striped", options=["COMPRESS=DEFLATE"]),
    "Striped, uncompressed": lambda: pair("raw", options=[]),
    "Tiled, LZW": lambda: pair("lzw", options=["TILED=YES", "COMPRESS=LZW"]),
    "One striped, one tiled": lambda: {
        **data.headline(),
        "PREDICTED": pair("striped", options=["COMPRESS=DEFLATE"])["PREDICTED"],
    },
    "Int16": lambda: pair("int16", dtype="int16", nodata=-9999),
    "Int32": lambda: pair("int32", dtype="int32", nodata=-9999),
    "Int32, nine-digit codes": lambda: pair(
        "codes", lambda: [c.astype(np.int32) * np.int32(10_201_102) for c in classes(SIDE)], "int32"
    ),
    "Float32": lambda: pair("float32", dtype="float32", nodata=-3.4e38),
    "2 classes": lambda: pair("two", lambda: classes(SIDE, 2)),
    "450 classes": lambda: pair("many", lambda: classes(SIDE, 450), "int16"),
    "Noise, 10 classes": lambda: pair("noise", lambda: noise(10)),
    "Noise, 500 classes": lambda: pair("noise500", lambda: noise(500), "int16"),
    "Very wide, 810,000 × 100, where each cell has its own area": lambda: pair(
        "wide",
        lambda: [np.hstack(np.split(c, 90)) for c in classes(SIDE)],
        options=["COMPRESS=DEFLATE"],
    ),
    "VRT mosaic of 81 tiles": lambda: data.mosaic(pair("tile", lambda: classes(1000)), 9, 9),
    "Mostly nodata, Int16": lambda: pair("empty", mostly_empty, "int16", nodata=-9999),
    "Lon/lat": lambda: warped("EPSG:4326", "lonlat", data.headline()),
    "Another CRS": lambda: {
        **data.headline(),
        "PREDICTED": warped("EPSG:4326", "lonlat", data.headline())["PREDICTED"],
        "GRID": 1,
    },
    "Majority onto a 3× coarser grid": lambda: {**data.coarse(), "GRID": 2, "RESAMPLING": 1},
    "Class tables on both": lambda: {
        **data.headline(),
        **dict.fromkeys(
            ("REFERENCE_CLASSES", "PREDICTED_CLASSES"), table("merge.csv", "41..43,1\n*,2")
        ),
    },
    "Thresholded depths, Float32": lambda: {
        **pair("depth", lambda: [c * np.float32(0.037) for c in classes(SIDE)], "float32"),
        **dict.fromkeys(
            ("REFERENCE_CLASSES", "PREDICTED_CLASSES"), table("depth.csv", ">1.5,1\n*,0")
        ),
    },
    "Study area of 100 polygons": lambda: {**data.headline(), "AREA": data.polygons(100)},
    "10,000 polygons as the reference": lambda: {
        **data.headline(),
        "REFERENCE": data.polygons(10_000),
        "REFERENCE_FIELD": "code",
    },
}


def decoding_seconds(parameters: dict[str, Any]) -> float:
    """Reading the rasters with GDAL alone, each on a thread of its own."""

    def decode(path: str) -> None:
        dataset = gdal.Open(path)
        rows = max(1, 512 * SIDE // dataset.RasterXSize)
        for row in range(0, dataset.RasterYSize, rows):
            dataset.ReadAsArray(0, row, None, min(rows, dataset.RasterYSize - row))
            dataset.FlushCache()

    def both() -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor() as pool:
            list(
                pool.map(
                    decode,
                    [
                        path
                        for path in parameters.values()
                        if Path(str(path)).suffix in (".tif", ".vrt")
                    ],
                )
            )
        return time.perf_counter() - start

    return min(both(), both())


def run(only: str) -> bool:
    print_header(
        "Scores on 81 million cells",
        "Input",
        "Seconds",
        "GDAL's decoding",
        "The rest, against the headline",
        "MB above idle",
    )
    headline = 0.0
    for name in (name for name in CASES if only.lower() in name.lower() or "headline" in name):
        parameters = CASES[name]()
        timing, decoding = ours("matchscore", **parameters), decoding_seconds(parameters)
        rest = max(timing.seconds - decoding, 0)
        headline = headline or rest
        print_row(
            name,
            f"{timing.seconds:.2f}",
            f"{decoding:.2f}",
            f"{rest / headline:.1f}×",
            f"{timing.details['above_idle']:.0f}",
        )
    return True
