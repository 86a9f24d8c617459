"""Which bands of a raster hold data, and which is only its transparency."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .reader import RasterFile

# What GDAL writes for opaque in bands of 8 and 16 bits.
_OPAQUE = (255, 32_767, 65_535)


def data_bands(file: RasterFile) -> list[int]:
    """The numbers of all bands but an alpha mask."""
    return [band for band in range(1, file.bands + 1) if band != file.alpha]


def tells_of_alpha(cells: np.ndarray) -> np.ndarray:
    """Of (bands, n) values, the cells that show whether the last band is a mask."""
    # A cell that is the same in all bands is mostly nodata.
    return (cells[-1] != 0) & cells[:-1].any(axis=0) & (cells != cells[-1]).any(axis=0)


def is_alpha_mask(cells: np.ndarray) -> bool:
    """Whether a last band that is tagged alpha is a mask, from (bands, n) cells that tell.

    GeoTIFF tags any fourth byte band as alpha, be it near infrared, a fourth year or a fourth
    class, and copies inherit the tag. A real mask is mostly opaque.
    """
    last = cells[-1]
    if len(cells) == 4:
        return 2 * np.count_nonzero(np.isin(last, _OPAQUE)) > last.size
    return 2 * np.count_nonzero(last == last.max(initial=0)) >= last.size
