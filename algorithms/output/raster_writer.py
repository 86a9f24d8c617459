"""The one place where rasters are written."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array, osr

from ..classes.styles import Legend
from ..core.colors import to_rgb
from ..core.errors import MapAgreementError, UnwritableOutput
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.text import comma_list
from ..io.blocks import SMALLEST_TILE
from ..io.gdal_calls import close, quietly
from .failures import require_space, unwritable, writing
from .related_files import sidecars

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
_HEADER_BYTES = 2**20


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

    Call `finish` once all blocks are in, or else `abandon`.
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
        is_temporary: bool = False,
    ) -> None:
        self._path, self._driver = path, driver_for(path)
        self._dataset: Any = None
        dtype = np.dtype(dtype)
        self._check_format(grid, dtype, len(bands))
        direct = self._driver == "GTiff"
        size = estimated_size(grid, dtype, len(bands))
        self._raw_size = grid.window.cells * len(bands) * dtype.itemsize
        require_space(path.parent, size + (not direct) * self._raw_size, f"“{path.name}”")
        self._tiff = path if direct else path.with_name(f"{path.name}.tif")
        options = [
            *_layout(grid, block),
            "INTERLEAVE=BAND",
            "PHOTOMETRIC=MINISBLACK",
            *_compression(dtype, is_temporary),
            "BIGTIFF=IF_SAFER",
            f"NUM_THREADS={threads}",
        ]
        kind = gdal_array.NumericTypeCodeToGDALTypeCode(dtype)
        if dtype == np.int8 and kind == gdal.GDT_Byte:
            options.append("PIXELTYPE=SIGNEDBYTE")
        with self._writing():
            self._dataset = gdal.GetDriverByName("GTiff").Create(
                str(self._tiff), grid.width, grid.height, len(bands), kind, options
            )
        with self._writing():
            self._dataset.SetGeoTransform(grid.transform)
            if grid.crs:
                self._dataset.SetProjection(grid.crs)
            for number, name in enumerate(bands, 1):
                self._dataset.GetRasterBand(number).SetDescription(name)
                if nodata is not None:
                    value = nodata if dtype.kind == "f" else int(nodata)
                    self._dataset.GetRasterBand(number).SetNoDataValue(value)

    def write(self, window: Window, values: np.ndarray, band: int = 1) -> None:
        """A block of one band, or a stack of blocks for the bands from `band` on."""
        with self._writing():
            for number, plane in enumerate(values.reshape(-1, *window.shape), band):
                self._dataset.GetRasterBand(number).WriteArray(plane, window.col, window.row)
                self._dataset.GetRasterBand(number).FlushCache()

    def tag(self, band: int, items: Mapping[str, str]) -> None:
        self._dataset.GetRasterBand(band).SetMetadata(dict(items))

    def finish(self, legend: Legend | None = None) -> None:
        """Close the file. A legend is stored for programs that do not read QGIS styles."""
        self._close()
        if legend:
            with self._writing():
                self._dataset = gdal.Open(str(self._tiff), gdal.GA_Update)
            with self._writing():
                _store_legend(self._dataset.GetRasterBand(1), legend)
            self._close()
        with self._writing():
            if self._tiff != self._path:
                self._convert()
            for path in self._path.parent.glob("*.aux.xml"):
                # GDAL at most warns when it cannot write these.
                if not path.read_bytes().rstrip().endswith(b"</PAMDataset>"):
                    raise _incomplete(self._path)

    def abandon(self) -> None:
        """Close the file, whatever state it is in."""
        with suppress(MapAgreementError):
            self._close()

    def _close(self) -> None:
        with writing(self._path):
            try:
                close(self._dataset)
            finally:
                self._dataset = None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with writing(self._path):
                yield
        except MapAgreementError:
            self.abandon()
            raise

    def _convert(self) -> None:
        with_colors = self._driver == "HFA"  # It writes them apart from the cells.
        expected = _fingerprint(self._tiff, with_colors)
        options = []
        if self._driver == "netCDF":
            options = ["FORMAT=NC4", "COMPRESS=DEFLATE"]
            # After a write that fails, HDF5 never closes the file, and crashes QGIS as it exits.
            _check_room(self._path, self._raw_size + _HEADER_BYTES)
        driver = gdal.GetDriverByName(self._driver)
        close(driver.CreateCopy(str(self._path), gdal.Open(str(self._tiff)), options=options))
        # Several drivers do not report a write that fails.
        if not expected or _fingerprint(self._path, with_colors) != expected:
            raise _incomplete(self._path)
        if self._driver == "PNG":
            # GDAL prefers any world file to the .aux.xml, and a .pgw to a .wld.
            world = _world_file(gdal.Open(str(self._tiff)).GetGeoTransform())
            self._path.with_suffix(".pgw").write_text(world, encoding="ascii")
        for path in (self._tiff, *sidecars(self._tiff)):
            path.unlink()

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
        if self._driver in ("netCDF", "HFA") and grid.crs and not _has_wkt1(grid.crs):
            # GDAL would drop the CRS, or crash.
            raise _unsuitable(self._path, tr("it cannot hold this CRS"))
        fits = (
            dtype in (np.uint8, np.uint16)
            if self._driver == "PNG"
            else dtype.kind == "f" or np.can_cast(dtype, np.int32)
        )
        if not fits or dtype == np.int8:
            raise _unsuitable(self._path, tr("it cannot hold values of type {dtype}", dtype=dtype))


def _has_wkt1(crs: str) -> bool:
    with quietly(), suppress(RuntimeError):
        return bool(osr.SpatialReference(crs).ExportToWkt(["FORMAT=WKT1"]))
    return False


def _incomplete(path: Path) -> MapAgreementError:
    return unwritable(path, tr("a part of it did not reach the disk"))


def _check_room(path: Path, size: int) -> None:
    """A quota or a limit on the size of files shows only when a file grows."""
    require_space(path.parent, size, f"“{path.name}”")
    with path.open("wb") as file:
        file.truncate(size)
    path.unlink()


def _fingerprint(path: Path, with_colors: bool) -> list[object]:
    """Whether the raster has a CRS, and a checksum of each band. Empty if it does not open."""
    dataset = gdal.Open(str(path))
    if not dataset:
        return []
    bands = [dataset.GetRasterBand(number + 1) for number in range(dataset.RasterCount)]
    palette = bands[0].GetColorTable() if with_colors else None
    colors = [palette.GetColorEntry(n)[:3] for n in range(palette.GetCount())] if palette else []
    return [bool(dataset.GetProjection()), colors, *(band.Checksum() for band in bands)]


def _world_file(transform: Sequence[float]) -> str:
    """The steps along a row and down a column, and the centre of the first cell."""
    x, x_by_col, x_by_row, y, y_by_col, y_by_row = transform
    centre = x + (x_by_col + x_by_row) / 2, y + (y_by_col + y_by_row) / 2
    return "".join(f"{each!r}\n" for each in (x_by_col, y_by_col, x_by_row, y_by_row, *centre))


def _compression(dtype: np.dtype, is_temporary: bool) -> list[str]:
    """ZSTD packs scores several times as fast as DEFLATE, but not every program reads it."""
    offered = gdal.GetDriverByName("GTiff").GetMetadataItem("DMD_CREATIONOPTIONLIST")
    if is_temporary and dtype.kind == "f" and "ZSTD" in offered:
        return ["COMPRESS=ZSTD", "ZSTD_LEVEL=1"]
    return ["COMPRESS=DEFLATE", "ZLEVEL=1"]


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
