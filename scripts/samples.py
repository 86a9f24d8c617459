"""Made-up maps that look like real ones, for the demo, the examples and the benchmarks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array, osr

LEFT, TOP, EPSG = 455_000.0, 5_200_000.0, 32633
TILED = ("TILED=YES", "COMPRESS=DEFLATE")


def smooth_noise(rng: np.random.Generator, shape: tuple[int, int], scale: int) -> np.ndarray:
    """Random hills about `scale` cells across."""
    field = rng.standard_normal([side // scale + 2 for side in shape], np.float32)
    for axis, side in enumerate(shape):
        before, share = np.divmod(np.arange(side), scale)
        ease = np.expand_dims((1 - np.cos(np.pi * share / scale)) / 2, 1 - axis).astype(np.float32)
        field = field.take(before, axis) + np.diff(field, axis=axis).take(before, axis) * ease
    return field


def terrain(rng: np.random.Generator, shape: tuple[int, int], scales: Sequence[int]) -> np.ndarray:
    """Hills upon hills, with a standard deviation of about 1."""
    field = sum(smooth_noise(rng, shape, scale) * scale**0.6 for scale in scales)
    return field / np.std(field[::7, ::7])


def write_raster(
    path: Path,
    values: np.ndarray,
    cell: float = 10,
    nodata: float | None = None,
    legend: Mapping[int, tuple[str, str]] | None = None,
    options: Sequence[str] = TILED,
) -> str:
    """A GeoTIFF with one or several bands. `legend` has a name and a colour for each class."""
    dataset = gdal_array.OpenArray(values)
    dataset.SetGeoTransform((LEFT, cell, 0, TOP, 0, -cell))
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(EPSG)
    dataset.SetSpatialRef(crs)
    band = dataset.GetRasterBand(1)
    if nodata is not None:
        band.SetNoDataValue(nodata)
    if legend:
        palette = gdal.ColorTable()
        for value, (_, color) in legend.items():
            palette.SetColorEntry(value, (*bytes.fromhex(color[1:]), 255))
        band.SetColorTable(palette)
        band.SetCategoryNames([legend.get(value, ("",))[0] for value in range(max(legend) + 1)])
    gdal.GetDriverByName("GTiff").CreateCopy(str(path), dataset, options=list(options))
    return str(path)
