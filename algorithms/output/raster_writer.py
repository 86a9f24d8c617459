"""The one place where rasters are written."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ..classes.styles import Legend
from ..core.colors import to_rgb
from ..core.errors import MapAgreementError, UnwritableOutput
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.text import comma_list
from ..io.blocks import SMALLEST_TILE
from ..io.gdal_calls import checked
from .staging import require_space, unwritable

# The formats that keep every value, the nodata value and the position.
FORMATS = {
    ".tif": "GTiff",
    ".tiff": "GTiff",
    ".img": "HFA",
    ".nc": "netCDF",
    ".asc": "AAIGrid",
    ".png": "PNG",
}
# A low guess of what compression leaves, so that nothing that would fit is refused.
_PACKED_CLASSES, _PACKED_FLOATS = 0.05, 0.5
_LARGEST_PALETTE = 2**12


def driver_for(path: Path) -> str:
    driver = FORMATS.get(path.suffix.lower(), "")
    if not driver or gdal.GetDriverByName(driver) is None:
        raise _unsuitable(path, tr("rasters are saved as {formats}", formats=comma_list(FORMATS)))
    return driver


def _unsuitable(path: Path, cause: str) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "“{name}” cannot be written in that format: {cause}. End its name in .tif.",
            name=path.name,
            cause=cause,
        )
    )


def estimated_size(grid: Grid, dtype: Any, bands: int = 1) -> float:
    packed = _PACKED_FLOATS if np.dtype(dtype).kind == "f" else _PACKED_CLASSES
    return grid.window.cells * np.dtype(dtype).itemsize * bands * packed


class RasterWriter:
    """Writes blocks to a draft path, in the format that its extension names.

    Use it as a context, and call `finish` once all blocks are in.
    """

    def __init__(
        self,
        path: Path,
        grid: Grid,
        dtype: Any,
        nodata: float | None,
        *,
        block: tuple[int, int],
        threads: int,
        bands: Sequence[str] = ("",),
    ) -> None:
        self._path, self._driver = path, driver_for(path)
        self._explain = partial(unwritable, path)
        dtype = np.dtype(dtype)
        self._check_format(grid, dtype, len(bands))
        direct = self._driver == "GTiff"
        size = estimated_size(grid, dtype, len(bands))
        require_space(
            path.parent, size + (not direct) * grid.window.cells * len(bands), f"“{path.name}”"
        )
        self._tiff = path if direct else path.with_name("blocks.tif")
        options = [
            *_layout(grid, block),
            "INTERLEAVE=BAND",
            "PHOTOMETRIC=MINISBLACK",
            "COMPRESS=DEFLATE",
            "ZLEVEL=1",
            "BIGTIFF=IF_SAFER",
            f"NUM_THREADS={threads}",
        ]
        kind = gdal_array.NumericTypeCodeToGDALTypeCode(dtype)
        if dtype == np.int8 and kind == gdal.GDT_Byte:
            options.append("PIXELTYPE=SIGNEDBYTE")
        create = gdal.GetDriverByName("GTiff").Create
        self._dataset = checked(
            self._explain,
            create,
            str(self._tiff),
            grid.width,
            grid.height,
            len(bands),
            kind,
            options,
        )
        self._dataset.SetGeoTransform(grid.transform)
        if grid.crs:
            checked(self._explain, self._dataset.SetProjection, grid.crs)
        for number, name in enumerate(bands, 1):
            band = self._dataset.GetRasterBand(number)
            band.SetDescription(name)
            if nodata is not None:
                band.SetNoDataValue(int(nodata) if dtype.kind != "f" else nodata)

    def __enter__(self) -> RasterWriter:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(MapAgreementError):  # Something has already gone wrong, or nothing is open.
            self._close()

    def write(self, window: Window, values: np.ndarray, band: int = 1) -> None:
        """A block of one band, or a stack of blocks for the bands from `band` on."""
        for number, plane in enumerate(values.reshape(-1, *window.shape), band):
            target = self._dataset.GetRasterBand(number)
            checked(self._explain, target.WriteArray, plane, window.col, window.row)
            checked(self._explain, target.FlushCache)

    def tag(self, band: int, items: Mapping[str, str]) -> None:
        self._dataset.GetRasterBand(band).SetMetadata(dict(items))

    def finish(self, legend: Legend | None = None) -> None:
        """Close the file. A legend is stored for programs that do not read QGIS styles."""
        self._close()
        if legend:
            self._dataset = checked(self._explain, gdal.Open, str(self._tiff), gdal.GA_Update)
            checked(self._explain, _store_legend, self._dataset.GetRasterBand(1), legend)
            self._close()
        if self._tiff != self._path:
            source = checked(self._explain, gdal.Open, str(self._tiff))
            copy = gdal.GetDriverByName(self._driver).CreateCopy
            options = ["FORMAT=NC4", "COMPRESS=DEFLATE"] if self._driver == "netCDF" else []
            self._dataset = checked(self._explain, copy, str(self._path), source, options=options)
            self._close()
            del source
            gdal.GetDriverByName("GTiff").Delete(str(self._tiff))

    def _close(self) -> None:
        def close() -> None:
            dataset, self._dataset = self._dataset, None
            if dataset:
                dataset.FlushCache()

        checked(self._explain, close)

    def _check_format(self, grid: Grid, dtype: np.dtype, bands: int) -> None:
        if self._driver == "GTiff":
            return
        simple = self._driver != "HFA"
        width, height = grid.cell_size
        if simple and bands > 1:
            raise _unsuitable(
                self._path, tr("it would not keep {bands} bands together", bands=bands)
            )
        if self._driver in ("netCDF", "AAIGrid") and (grid.is_rotated or grid.signed_cell_area > 0):
            raise _unsuitable(self._path, tr("the grid is not north-up"))
        if self._driver == "AAIGrid" and not math.isclose(width, height):
            raise _unsuitable(self._path, tr("the cells are not square"))
        fits = (
            dtype in (np.uint8, np.uint16)
            if self._driver == "PNG"
            else dtype.kind == "f" or np.can_cast(dtype, np.int32)
        )
        if not fits or dtype == np.int8:
            raise _unsuitable(self._path, tr("it cannot hold values of type {dtype}", dtype=dtype))


def _layout(grid: Grid, block: tuple[int, int]) -> list[str]:
    """Tiles, or strips for a very wide map, that each lie in one block and so are written once."""
    height, width = (
        math.gcd(256, side) if side < whole else 256
        for side, whole in zip(block, grid.window.shape)
    )
    if min(height, width) < SMALLEST_TILE:
        return [f"BLOCKYSIZE={block[0]}"]
    return ["TILED=YES", f"BLOCKYSIZE={height}", f"BLOCKXSIZE={width}"]


def _store_legend(band: Any, legend: Legend) -> None:
    rows = {s.value + step: s for s in legend.swatches for step in range(s.values)}
    if not rows or min(rows) < 0 or max(rows) >= _LARGEST_PALETTE:
        return
    band.SetCategoryNames(
        [rows[value].label if value in rows else "" for value in range(max(rows) + 1)]
    )
    if band.DataType == gdal.GDT_Byte:
        palette = gdal.ColorTable()
        for value, swatch in rows.items():
            palette.SetColorEntry(value, (*to_rgb(swatch.color or "#ffffff"), 255))
        band.SetColorTable(palette)
