"""Seeded maps to time. Each is made once, in the current folder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, ogr, osr

from scripts.headless import ROOT
from scripts.samples import EPSG, LEFT, TILED, TOP, terrain, write_raster

FOLDER = ROOT / "build" / "bench"
SIDE = 9000
Pair = dict[str, str]


def once(name: str, make: Callable[[Path], object]) -> str:
    if not Path(name).exists():
        make(Path(name))
    return str(Path(name).resolve())


@lru_cache(maxsize=2)
def _heights(side: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(side)
    height = terrain(rng, (side, side), (410, 130, 37))
    return height, height + 0.12 * terrain(rng, (side, side), (170, 43))


def classes(side: int, count: int = 10) -> list[np.ndarray]:
    """Two patchy maps that mostly agree, with classes from 1."""
    levels = (
        np.clip((height + 2.2) * 10 / 4.4, 0, 9.99).astype(np.int16) for height in _heights(side)
    )
    if count <= 10:
        return [1 + level * count // 10 for level in levels]
    # The same patches, with other classes in each district.
    rows, cols = np.indices((side, side), np.int16, sparse=True)
    return [1 + level + (rows // 300 * 7 + cols // 300) % (count // 10) * 10 for level in levels]


def pair(
    name: str,
    maps: Callable[[], Sequence[np.ndarray]] = lambda: classes(SIDE),
    dtype: Any = "uint8",
    options: Sequence[str] = TILED,
    nodata: float | None = 0,
) -> Pair:
    made = lru_cache(maps)
    return {
        role: once(
            f"{name}_{role.lower()}.tif",
            lambda path, side=side: write_raster(
                path, np.ascontiguousarray(made()[side], dtype), 10, nodata, None, options
            ),
        )
        for side, role in enumerate(("REFERENCE", "PREDICTED"))
    }


def headline() -> Pair:
    return pair("headline")


def coarse() -> Pair:
    """The headline pair, with a prediction that is three times as coarse."""
    predicted = once(
        "coarse.tif",
        lambda path: write_raster(path, classes(SIDE)[1][1::3, 1::3].astype("uint8"), 30, 0),
    )
    return {**headline(), "PREDICTED": predicted}


def presence(side: int = 2000) -> Pair:
    return pair(f"presence{side}", lambda: [height > 0.3 for height in _heights(side)], nodata=None)


def image(side: int = 2000, bands: int = 3) -> str:
    def make(path: Path) -> None:
        rng = np.random.default_rng(0)
        planes = [128 + 35 * terrain(rng, (side, side), (170, 53, 17, 5, 2)) for _ in range(bands)]
        write_raster(
            path,
            np.clip(planes, 0, 255).astype("uint8"),
            options=[*TILED, "PHOTOMETRIC=MINISBLACK"],
        )

    return once(f"image{side}x{bands}.tif", make)


def flood() -> Pair:
    """The gval project's flood pair if it is beside the checkout, and else one that is like it."""
    real = ROOT.parent / "shared" / "data" / "flood"
    if real.is_dir():
        return {"REFERENCE": str(real / "benchmark.tif"), "PREDICTED": str(real / "candidate.tif")}
    options = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "COMPRESS=LZW"]
    wet = pair(
        "wet",
        lambda: [np.where(h > 0.7, 2, dry) for dry, h in enumerate(_heights(5300))],
        "int32",
        options,
        -9999,
    )
    turned = once(
        "wet_lonlat.tif",
        lambda path: gdal.Warp(
            str(path), wet["REFERENCE"], dstSRS="EPSG:4326", creationOptions=options
        ),
    )
    return {**wet, "REFERENCE": turned}


def polygons(count: int, side: int = SIDE) -> str:
    """Twelve-cornered polygons with a `code`, spread over `side` cells each way."""
    across = int(np.ceil(count**0.5))
    size, rng = 10 * side / across, np.random.default_rng(count)
    angles = np.arange(13) % 12 * np.pi / 6

    def shape(index: int) -> str:
        radii = np.resize(rng.uniform(0.35, 0.5, 12), 13) * size
        x = LEFT + (index % across + 0.5) * size + radii * np.cos(angles)
        y = TOP - (index // across + 0.5) * size + radii * np.sin(angles)
        return "POLYGON((" + ",".join(f"{a} {b}" for a, b in zip(x, y)) + "))"

    return once(
        f"polygons{count}_{side}.gpkg",
        lambda path: _write_features(path, ogr.wkbPolygon, map(shape, range(count))),
    )


def points(count: int, side: int = SIDE) -> str:
    places = np.random.default_rng(count).uniform(0, 10 * side, (count, 2))
    shapes = (f"POINT({LEFT + x} {TOP - y})" for x, y in places)
    return once(
        f"points{count}_{side}.gpkg", lambda path: _write_features(path, ogr.wkbPoint, shapes)
    )


def _write_features(path: Path, kind: int, shapes: Any) -> None:
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(EPSG)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = dataset.CreateLayer("shapes", crs, kind)
    layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
    layer.StartTransaction()
    for index, shape in enumerate(shapes):
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkt(shape))
        feature["code"] = 1 + index % 10
        layer.CreateFeature(feature)
    layer.CommitTransaction()


def mosaic(tiles: Pair, down: int, across: int) -> Pair:
    """Each map repeated, in a VRT."""

    def make(tile: str, path: Path) -> None:
        source = gdal.Open(tile)
        side, (left, cell, _, top, _, _) = source.RasterXSize, source.GetGeoTransform()
        target = gdal.GetDriverByName("VRT").Create(
            str(path), side * across, side * down, 1, source.GetRasterBand(1).DataType
        )
        # An equal-area CRS, as a map of this size would have.
        target.SetProjection(osr.GetUserInputAsWKT("EPSG:6933"))
        target.SetGeoTransform((left, cell, 0, top, 0, -cell))
        size = f'xSize="{side}" ySize="{side}"'
        sources = {
            f"source_{index}": f"<SimpleSource><SourceFilename>{tile}</SourceFilename>"
            f"<SrcRect xOff='0' yOff='0' {size}/>"
            f"<DstRect xOff='{col * side}' yOff='{row * side}' {size}/></SimpleSource>"
            for index, (row, col) in enumerate(np.ndindex(down, across))
        }
        target.GetRasterBand(1).SetMetadata(sources, "vrt_sources")

    return {
        role: once(
            f"{Path(tile).stem}_{down}x{across}.vrt", lambda path, tile=tile: make(tile, path)
        )
        for role, tile in tiles.items()
    }
