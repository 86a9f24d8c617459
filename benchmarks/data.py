"""Maps to time, of real texture. Each is made once, in the current folder.

Public maps in `../shared/data` are mirrored to size. Without them, seeded ones that are as
speckled take their place.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, ogr, osr

from scripts.headless import ROOT
from scripts.samples import EPSG, LEFT, TILED, TOP, terrain, write_raster

FOLDER = ROOT / "build" / "bench"
SHARED = ROOT.parent / "shared" / "data"
SIDE = 9000
# The classes of the National Land Cover Database, and those of them that are forest.
CODES, FOREST = (11, 21, 22, 23, 24, 31, 41, 42, 43, 52, 71, 81, 82, 90, 95), (41, 42, 43)
Pair = dict[str, str]


def once(name: str, make: Callable[[Path], object]) -> str:
    if not Path(name).exists():
        make(Path(name))
    return str(Path(name).resolve())


def mirrored(values: np.ndarray, side: int) -> np.ndarray:
    """The last two axes grown, or cut, to `side`."""
    growth = [(0, max(side - size, 0)) for size in values.shape[-2:]]
    return np.pad(values, [(0, 0)] * (values.ndim - 2) + growth, "symmetric")[..., :side, :side]


@lru_cache(maxsize=1)
def _cover() -> np.ndarray:
    """Land cover near Augusta, or its like: 15 classes in runs of about 3 cells."""
    if SHARED.is_dir():
        return gdal.Open(str(SHARED / "landcover" / "augusta_nlcd.tif")).ReadAsArray()
    rng = np.random.default_rng(0)
    liking = [terrain(rng, (440, 678), (20, 5, 2, 1)) + 0.8 * (code in FOREST) for code in CODES]
    return np.take(CODES, np.argmax(liking, axis=0)).astype(np.uint8)


def classes(side: int, count: int = len(CODES)) -> list[np.ndarray]:
    """Land cover, and the same moved by one cell."""
    cover = mirrored(_cover(), side + 1)
    if count == 2:
        cover = 1 + np.isin(cover, FOREST).astype(np.uint8)
    elif count != len(CODES):  # The same patches, with other classes in each district.
        rows, cols = np.indices(cover.shape, np.int16, sparse=True)
        district = (rows // 300 * 7 + cols // 300) % (count // len(CODES))
        cover = 1 + np.searchsorted(CODES, cover).astype(np.int16) + district * len(CODES)
    return [cover[:-1, :-1], cover[:-1, 1:]]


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
    return land_cover(SIDE)


def coarse() -> Pair:
    """The headline pair, with a prediction that is three times as coarse."""
    predicted = once(
        "coarse.tif",
        lambda path: write_raster(path, classes(SIDE)[1][1::3, 1::3].astype("uint8"), 30, 0),
    )
    return {**headline(), "PREDICTED": predicted}


def land_cover(side: int) -> Pair:
    return pair(f"cover{side}", lambda: classes(side))


def presence(side: int = 2000) -> Pair:
    return pair(f"presence{side}", lambda: [each - 1 for each in classes(side, 2)], nodata=None)


def candidates(side: int, count: int) -> list[str]:
    """The land cover, moved by a few cells each."""

    def make(index: int, path: Path) -> None:
        moved = np.roll(classes(side)[0], divmod(index + 1, 4), (0, 1))
        write_raster(path, moved, nodata=0)

    return [once(f"candidate{side}_{index}.tif", partial(make, index)) for index in range(count)]


def suitability(side: int) -> Pair:
    """Forest, and an index that tells it from the rest about as well as habitat models do."""

    def make(path: Path) -> None:
        noise = terrain(np.random.default_rng(side), (side, side), (90, 11, 2))
        write_raster(path, (noise + 1.7 * classes(side, 2)[1]).astype(np.float32))

    return {**presence(side), "PREDICTED": once(f"suitability{side}.tif", make)}


def image(side: int = 2000) -> str:
    """An orthophoto, or its like."""

    def make(path: Path) -> None:
        if SHARED.is_dir():
            bands = gdal.Open(str(SHARED / "supercells" / "ortho.tif")).ReadAsArray()
        else:
            rng = np.random.default_rng(0)
            bands = [128 + 35 * terrain(rng, (200, 437), (53, 17, 5, 3, 2)) for _ in "rgb"]
        values = np.ascontiguousarray(mirrored(np.clip(bands, 0, 255).astype(np.uint8), side))
        write_raster(path, values, options=[*TILED, "PHOTOMETRIC=MINISBLACK"])

    return once(f"image{side}.tif", make)


def probabilities(side: int) -> str:
    """Three bands of percentages that add up to about 100."""

    def make(path: Path) -> None:
        liking = 1 + gdal.Open(image(side)).ReadAsArray().astype(np.float32) ** 4
        percentages = np.rint(100 * liking / liking.sum(axis=0)).astype(np.uint8)
        write_raster(path, percentages, options=[*TILED, "PHOTOMETRIC=MINISBLACK"])

    return once(f"probabilities{side}.tif", make)


def flood() -> Pair:
    """The gval project's flood pair if it is beside the checkout, and else one that is like it."""
    real = SHARED / "flood"
    if real.is_dir():
        return {"REFERENCE": str(real / "benchmark.tif"), "PREDICTED": str(real / "candidate.tif")}
    options = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "COMPRESS=LZW"]
    wet = pair(
        "wet",
        lambda: [np.where(each == 2, 2, dry) for dry, each in enumerate(classes(5300, 2))],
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


def polygonized(side: int) -> str:
    """A polygon with a `code` for each patch of the land cover."""

    def make(path: Path) -> None:
        raster = gdal.Open(land_cover(side)["REFERENCE"])
        with _new_layer(path, ogr.wkbPolygon) as layer:
            gdal.Polygonize(raster.GetRasterBand(1), None, layer, 0)

    return once(f"polygonized{side}.gpkg", make)


def points(count: int, side: int = SIDE) -> str:
    places = np.random.default_rng(count).uniform(0, 10 * side, (count, 2))
    shapes = (f"POINT({LEFT + x} {TOP - y})" for x, y in places)
    return once(
        f"points{count}_{side}.gpkg", lambda path: _write_features(path, ogr.wkbPoint, shapes)
    )


@contextmanager
def _new_layer(path: Path, kind: int) -> Iterator[Any]:
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(EPSG)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = dataset.CreateLayer("shapes", crs, kind)
    layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
    layer.StartTransaction()
    yield layer
    layer.CommitTransaction()


def _write_features(path: Path, kind: int, shapes: Iterable[str]) -> None:
    with _new_layer(path, kind) as layer:
        for shape, code in zip(shapes, cycle(CODES)):
            feature = ogr.Feature(layer.GetLayerDefn())
            feature.SetGeometry(ogr.CreateGeometryFromWkt(shape))
            feature["code"] = code
            layer.CreateFeature(feature)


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
