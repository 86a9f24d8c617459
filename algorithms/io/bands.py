"""Which bands of a raster hold data, and which is only its transparency."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..core.grid import Window
from ..core.runner import Runner
from .reader import RasterFile

_OPAQUE = 255


def data_bands(file: RasterFile, runner: Runner) -> list[int]:
    bands = list(range(1, file.bands + 1))
    if not file.alpha:
        return bands
    # GeoTIFF calls any fourth byte band alpha: near infrared, say, or a fourth class.
    if file.bands == 4 and file.dtype == np.uint8:
        blocks = file.grid.window.blocks(*file.block_for(file.bands, runner))
        lit, opaque = np.sum([n for _, n in runner.map(partial(_opacity, file), blocks)], axis=0)
        if 2 * opaque <= lit:
            return bands
    return bands[:-1]


def _opacity(file: RasterFile, window: Window) -> np.ndarray:
    """The cells where the last band is not 0, and where it is opaque over other values."""
    values, _ = file.read_bands(window, [1, 2, 3, 4])
    # A cell that is the same in all bands tells nothing, and is mostly nodata.
    last = values[-1] * (values != values[-1]).any(axis=0)
    opaque = (last == _OPAQUE) & values[:-1].any(axis=0)
    return np.array([np.count_nonzero(last), np.count_nonzero(opaque)])
