"""The one place where raster files are opened and read."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from osgeo import gdal, gdal_array

from ..classes.values import ClassStyles
from ..core.errors import InvalidSetting, UnsuitableInput
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.runner import Runner
from .attribute_table import AttributeTable, read_attribute_table
from .bands import is_alpha_mask, tells_of_alpha
from .blocks import fitting_block, sampling_block
from .crs import as_wkt
from .gdal_calls import as_text, checked, quietly
from .open_datasets import OpenDatasets
from .paths import unreadable
from .raster_source import Raster
from .stored_legends import stored_styles

# Where QGIS draws an image that has no position.
_UNPLACED = (0.0, 1.0, 0.0, 0.0, 0.0, -1.0)
# Nodata values this large are the type's limit, written with too few digits.
_HUGE = 1e38
# A sample takes up to this many cells from each block, until it has seen enough of both.
_SAMPLED_IN_BLOCK, _ENOUGH_CELLS, _ENOUGH_BLOCKS = 2**11, 2**12, 16

# Masks of a band's own, of the file, and from NODATA_VALUES, which gives a value for each band.
_MASKS = (0, gdal.GMF_PER_DATASET, gdal.GMF_PER_DATASET | gdal.GMF_NODATA)

_File = TypeVar("_File", bound="RasterFile")


class RasterFile:
    """An open raster. Each thread reads through a dataset of its own, and a copy can be pickled."""

    def __init__(self, source: Raster) -> None:
        self.source = source
        self._open = source.shared or OpenDatasets()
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
        self.band_names: list[str] = [as_text(each.GetDescription()) for each in bands]
        roles = [each.GetColorInterpretation() for each in bands]
        self.is_picture = roles[:3] == [gdal.GCI_RedBand, gdal.GCI_GreenBand, gdal.GCI_BlueBand]
        # The number of the band that masks the others.
        self.alpha: int | None = None
        if self.bands > 1 and roles[-1] == gdal.GCI_AlphaBand:
            cells = self.sample([*range(1, self.bands + 1)], tells_of_alpha)
            self.alpha = self.bands if is_alpha_mask(cells) else None

    def __enter__(self: _File) -> _File:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.datasets.clear()

    def class_styles(self) -> list[ClassStyles]:
        """Labels and colours from the layer's style, and then from the file, best first."""
        band = self._dataset().GetRasterBand(self.source.band)
        if self.is_scaled:
            return [self.source.class_styles]
        table = self.attribute_table()
        return [self.source.class_styles, table.styles() if table else {}, *stored_styles(band)]

    def attribute_table(self) -> AttributeTable | None:
        band = self._dataset().GetRasterBand(self.source.band)
        path = os.fspath(self.source.path)
        return None if self.is_scaled else read_attribute_table(band, path, self.source.name)

    def nodata_as_read(self, number: int) -> float:
        """A band's nodata value after its scale and offset, or NaN if none counts."""
        band = self._dataset().GetRasterBand(number)
        nodata = band.GetNoDataValue() if self.source.uses_nodata_of(number) else None
        return math.nan if nodata is None else float(_scaled(np.array(nodata), *_scaling(band)))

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
        if self._open.last_tiles.get(threading.get_ident(), tile) != tile:
            dataset.FlushCache()
        self._open.last_tiles[threading.get_ident()] = tile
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
            if band.GetMaskFlags() in _MASKS:
                tests.append(self._pixels(band.GetMaskBand(), window) != 0)
        if self.alpha and self.alpha not in bands:
            tests.append(self._pixels(dataset.GetRasterBand(self.alpha), window) != 0)
        valid = None
        for test in tests:
            if test is not None and not test.all():
                valid = test if valid is None else valid & test
        return planes[0][None] if len(planes) == 1 else np.stack(planes), valid

    def sample(
        self,
        bands: list[int],
        wanted: Callable[[np.ndarray], np.ndarray] | None = None,
        runner: Runner = Runner(),
    ) -> np.ndarray:
        """Valid cells from all over the raster, as (bands, n). They are the same on every run.

        `wanted` picks among (bands, n) cells. A small raster gives all, and a sparse one is
        searched until it has given enough.
        """
        blocks = self.grid.window.blocks(*sampling_block(self.grid, self.block_shape, len(bands)))
        shuffled = [blocks[index] for index in np.random.default_rng(0).permutation(len(blocks))]
        most = _SAMPLED_IN_BLOCK * max(1, _ENOUGH_BLOCKS // len(blocks))
        parts, count = [], 0
        for _, part in runner.map(partial(self._some_cells, bands, wanted, most), shuffled):
            parts.append(part)
            count += part.shape[1]
            if len(parts) >= _ENOUGH_BLOCKS and count >= _ENOUGH_CELLS:
                break
        return np.concatenate(parts, axis=1)

    def block_for(self, bands: int, runner: Runner, grid: Grid | None = None) -> tuple[int, int]:
        """A block for working on this many planes at once, on this file's grid or a part of it."""
        layouts = [(self.grid, self.block_shape)]
        return runner.block or fitting_block(grid or self.grid, layouts, runner.block_cells / bands)

    def _some_cells(self, bands: list[int], wanted: Any, most: int, window: Window) -> np.ndarray:
        values, valid = self.read_bands(window, bands)
        cells = values.reshape(len(bands), -1)
        kept = np.ones(window.cells, bool) if valid is None else valid.ravel()
        places = np.flatnonzero(kept & wanted(cells) if wanted else kept)
        if places.size > most:
            places = np.random.default_rng(0).choice(places, most)
        return cells[:, places]

    def _pixels(self, band: Any, window: Window) -> np.ndarray:
        explain = partial(unreadable, self.source.name)
        return checked(
            explain, band.ReadAsArray, window.col, window.row, window.width, window.height
        )

    def _dataset(self) -> Any:
        thread = threading.get_ident()
        dataset = self._open.datasets.get(thread)
        if dataset is None:
            dataset = self._open.datasets[thread] = checked(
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


def class_fields(source: Raster) -> list[str]:
    """The columns of a raster's attribute table that can be its class field."""
    with RasterFile(source) as file:
        table = file.attribute_table()
    return table.class_fields if table else []


def _differs(values: np.ndarray, nodata: float | None) -> np.ndarray | None:
    if nodata is None or math.isnan(nodata):
        return None
    if values.dtype.kind != "f":
        may_occur = holds(values.dtype, nodata) and values.max() >= nodata >= values.min()
        return values != values.dtype.type(nodata) if may_occur else None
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
