"""The one place where raster files are opened and read."""

from __future__ import annotations

import math
import os
import threading
from functools import partial
from typing import Any, TypeVar

import numpy as np
from osgeo import gdal, gdal_array

from ..classes.values import ClassStyle, ClassStyles
from ..core.errors import InvalidSetting, UnsuitableInput
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.runner import Runner
from .blocks import fitting_block
from .crs import as_wkt
from .gdal_calls import checked, quietly
from .paths import unreadable
from .raster_source import Raster
from .stored_legends import stored_styles

# Where QGIS draws an image that has no position.
_UNPLACED = (0.0, 1.0, 0.0, 0.0, 0.0, -1.0)
# Nodata values this large are the type's limit, written with too few digits.
_HUGE = 1e38

_File = TypeVar("_File", bound="RasterFile")


class RasterFile:
    """An open raster. Each thread reads through a dataset of its own, and a copy can be pickled."""

    def __init__(self, source: Raster) -> None:
        self.source = source
        self._datasets: dict[int, Any] = {}
        self._last_tiles: dict[int, tuple[int, int]] = {}
        dataset = self._dataset()
        self.bands: int = dataset.RasterCount
        self._check_band(dataset)
        band = dataset.GetRasterBand(source.band)
        with quietly():
            crs = as_wkt(dataset.GetProjection() if source.crs is None else source.crs)
        transform = dataset.GetGeoTransform(can_return_null=True)
        if transform is None and dataset.GetGCPCount():
            raise UnsuitableInput(
                tr("“{layer}” is placed by control points only. Warp it first.", layer=source.name)
            )
        self.grid = Grid(transform or _UNPLACED, dataset.RasterYSize, dataset.RasterXSize, crs)
        self.block_shape: tuple[int, int] = tuple(band.GetBlockSize()[::-1])
        self.dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(band.DataType))
        if band.GetMetadata("IMAGE_STRUCTURE").get("PIXELTYPE") == "SIGNEDBYTE":
            self.dtype = np.dtype(np.int8)
        self.nodata = band.GetNoDataValue() if source.uses_nodata_of(source.band) else None
        self.is_scaled = _scaling(band) != (1, 0)
        bands = [dataset.GetRasterBand(number + 1) for number in range(self.bands)]
        self.band_names: list[str] = [each.GetDescription() for each in bands]
        roles = [each.GetColorInterpretation() for each in bands]
        self.is_picture = roles[:3] == [gdal.GCI_RedBand, gdal.GCI_GreenBand, gdal.GCI_BlueBand]
        # GeoTIFF calls any fourth byte band alpha, so it is no mask where bands are separate maps.
        masked = self.bands > 1 and roles[-1] == gdal.GCI_AlphaBand
        self.alpha = self.bands if masked and source.band == 1 else None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_datasets": {}}

    def __enter__(self: _File) -> _File:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._datasets.clear()

    def class_styles(self) -> list[ClassStyles]:
        """Labels and colours from the layer's style, and then from the file, best first."""
        band = self._dataset().GetRasterBand(self.source.band)
        stored: list[dict[Any, ClassStyle]] = [] if self.is_scaled else stored_styles(band)
        return [self.source.class_styles, *stored]

    def files(self) -> list[str]:
        """Every file that is read, such as the tiles of a mosaic."""
        return self._dataset().GetFileList() or []

    def band_metadata(self, number: int) -> dict[str, str]:
        return self._dataset().GetRasterBand(number).GetMetadata()

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray | None]:
        """The band's values, and which of them are valid; `None` if all are."""
        values, valid = self.read_bands(window, [self.source.band])
        return values[0], valid

    def read_bands(self, window: Window, bands: list[int]) -> tuple[np.ndarray, np.ndarray | None]:
        """A plane of values for each band, and the cells that are valid in all of them."""
        dataset = self._dataset()
        # GDAL's cache would only fill memory, except while blocks start in one very large tile.
        tile = window.row // self.block_shape[0], window.col // self.block_shape[1]
        if self._last_tiles.get(threading.get_ident(), tile) != tile:
            dataset.FlushCache()
        self._last_tiles[threading.get_ident()] = tile
        planes, tests = [], []
        for number in bands:
            band = dataset.GetRasterBand(number)
            stored = self._pixels(band, window)
            planes.append(_scaled(stored, *_scaling(band)))
            if self.source.uses_nodata_of(number):
                tests.append(_differs(stored, band.GetNoDataValue()))
            if stored.dtype.kind == "f":
                tests.append(stored == stored)
            for span in self.source.nodata_of(number):
                tests.append(~span.covers(planes[-1]))
            if band.GetMaskFlags() in (0, gdal.GMF_PER_DATASET):
                tests.append(self._pixels(band.GetMaskBand(), window) != 0)
        if self.alpha and self.alpha not in bands:
            tests.append(self._pixels(dataset.GetRasterBand(self.alpha), window) != 0)
        valid = None
        for test in tests:
            if test is not None and not test.all():
                valid = test if valid is None else valid & test
        return planes[0][None] if len(planes) == 1 else np.stack(planes), valid

    def block_for(self, bands: int, runner: Runner, grid: Grid | None = None) -> tuple[int, int]:
        """A block for working on this many planes at once, on this file's grid or a part of it."""
        layouts = [(self.grid, self.block_shape)]
        return runner.block or fitting_block(grid or self.grid, layouts, runner.block_cells / bands)

    def _pixels(self, band: Any, window: Window) -> np.ndarray:
        explain = partial(unreadable, self.source.name)
        return checked(
            explain, band.ReadAsArray, window.col, window.row, window.width, window.height
        )

    def _dataset(self) -> Any:
        thread = threading.get_ident()
        dataset = self._datasets.get(thread)
        if dataset is None:
            dataset = self._datasets[thread] = checked(
                partial(unreadable, self.source.name),
                gdal.OpenEx,
                os.fspath(self.source.path),
                gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR,
                open_options=list(self.source.open_options),
            )
        return dataset

    def _check_band(self, dataset: Any) -> None:
        name, band = self.source.name, self.source.band
        if not self.bands and dataset.GetSubDatasets():
            raise UnsuitableInput(
                tr(
                    "“{layer}” holds several rasters. Choose one, such as {first}.",
                    layer=name,
                    first=dataset.GetSubDatasets()[0][0],
                )
            )
        if not 1 <= band <= self.bands:
            raise InvalidSetting(
                tr(
                    "“{layer}” has no band {band}. Choose one from 1 to {bands}.",
                    layer=name,
                    band=band,
                    bands=self.bands,
                )
            )
        if gdal.DataTypeIsComplex(dataset.GetRasterBand(band).DataType):
            raise UnsuitableInput(
                tr("“{layer}” holds complex numbers. Use a band of real ones.", layer=name)
            )


def _differs(values: np.ndarray, nodata: float | None) -> np.ndarray | None:
    if nodata is None or math.isnan(nodata):
        return None
    if values.dtype.kind != "f":
        return values != values.dtype.type(nodata) if holds(values.dtype, nodata) else None
    if abs(nodata) > _HUGE:
        return values > -_HUGE if nodata < 0 else values < _HUGE
    return values != values.dtype.type(nodata)


def holds(dtype: np.dtype, number: float) -> bool:
    """Whether a cell of this type can have exactly this value."""
    if dtype.kind == "f":
        return abs(number) <= np.finfo(dtype).max and float(dtype.type(number)) == number
    return np.iinfo(dtype).min <= number <= np.iinfo(dtype).max and number == int(number)


def _scaling(band: Any) -> tuple[float, float]:
    return _as_typed(band.GetScale() or 1), _as_typed(band.GetOffset() or 0)


def _as_typed(number: float) -> float:
    """0.1 for the 0.10000000149 that it became in a Float32 attribute."""
    single = np.float32(number)
    return float(str(single)) if float(single) == number else number


def _scaled(values: np.ndarray, scale: float, offset: float) -> np.ndarray:
    if (scale, offset) == (1, 0):
        return values
    # Rounded, or 3 × 0.1 would be above a threshold of 0.3.
    digits = (6 if values.dtype == np.float32 else 9) - math.floor(math.log10(abs(scale)))
    with np.errstate(over="ignore", invalid="ignore"):
        return np.round(values.astype(float) * scale + offset, digits)
