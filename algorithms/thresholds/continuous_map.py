"""A map of measurements on a target grid: a raster's values, or a number field of polygons."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Union

import numpy as np

from ..align.maps import Map
from ..align.resample import MOST_SOURCE_CELLS
from ..align.warp import Warp
from ..classes.categorical import Categorical
from ..classes.patterns import parse_pattern
from ..classes.selection import Selection, parse_classes
from ..classes.values import Gap
from ..core.errors import UnsuitableInput
from ..core.grid import Window
from ..core.language import tr
from ..io.polygon_source import Polygons
from ..io.reader import RasterFile

# What a cell of a continuous map can hold: a value, nodata, or nothing as it is beyond the map.
HAS_VALUE = 1
STATUSES = (HAS_VALUE, Gap.EMPTY, Gap.UNKNOWN)
VALID, EMPTY, BEYOND = range(3)
# Values take up to eight times the room of class codes.
_MOST_SOURCE_CELLS = MOST_SOURCE_CELLS // 2


class Values(NamedTuple):
    """Two arrays of a block's shape. `status` indexes `STATUSES`; only valid `numbers` count."""

    numbers: np.ndarray
    status: np.ndarray

    @property
    def coverage(self) -> Categorical:
        return Categorical(self.status, STATUSES)


@dataclass(frozen=True)
class RasterValues:
    """The value under each cell's centre."""

    file: RasterFile
    warp: Warp

    def read(self, window: Window) -> Values:
        warp = self.warp
        centres = None if warp.is_separable else warp.centres(window)
        reach = centres.reach if centres else warp.reach(window)
        needed = reach.intersection(warp.source.window)
        if not needed.cells:
            return self._beyond(window.shape)
        if needed.cells > max(_MOST_SOURCE_CELLS, window.cells) and window.cells > 1:
            return self._in_halves(window)
        source = self._padded(needed, centres.frame if centres else reach)
        if warp.offset:
            return source
        if not centres:
            rows, cols = warp.cells(window)
            down, across = rows[:, 0] - reach.row, cols[0] - reach.col
            return Values._make(each.take(across, 1).take(down, 0) for each in source)
        found = Values._make(np.empty(window.shape, each.dtype) for each in source)
        for strip, places in centres.flat_strips():
            for each, target in zip(source, found):
                each.ravel().take(places, out=target[strip], mode="wrap")
        return found

    def _padded(self, needed: Window, outer: Window) -> Values:
        numbers, valid = self.file.read(needed)
        empty = np.zeros(needed.shape, bool) if valid is None else ~valid
        stored = Values(numbers, empty.view(np.uint8))
        if needed == outer:
            return stored
        padded = self._beyond(outer.shape)
        for target, each in zip(padded, stored):
            target[needed.within(outer).slices] = each
        return padded

    def _beyond(self, shape: tuple[int, int]) -> Values:
        dtype = float if self.file.is_scaled else self.file.dtype
        return Values(np.zeros(shape, dtype), np.full(shape, BEYOND, np.uint8))

    def _in_halves(self, window: Window) -> Values:
        axis, shape = int(window.width > window.height), list(window.shape)
        shape[axis] = -(-shape[axis] // 2)
        halves = [self.read(half) for half in window.blocks(*shape)]
        return Values(*(np.concatenate(arrays, axis) for arrays in zip(*halves)))


@dataclass(frozen=True)
class PolygonValues:
    """`numbers` has the value of each palette entry of `polygons`, and NaN last for their gaps."""

    polygons: Map
    numbers: np.ndarray

    def read(self, window: Window) -> Values:
        numbers = self.numbers.take(self.polygons.read(window).codes)
        return Values(numbers, np.isnan(numbers).view(np.uint8))


ContinuousMap = Union[RasterValues, PolygonValues]


def indexed(polygons: Polygons, nodata: str) -> tuple[Polygons, np.ndarray]:
    """The polygons with a class each, "#0", "#1" and so on, and the numbers of `PolygonValues`.

    The classes are texts, so that no nodata value can be taken for one.
    """
    numbers = [parse_pattern(value) for value in polygons.values or ()]
    if polygons.values is None or not all(
        n is None or isinstance(n, (int, float)) for n in numbers
    ):
        raise UnsuitableInput(
            tr(
                "“{layer}” needs a field of numbers to put a threshold on. Name one as its field.",
                layer=polygons.name,
            )
        )
    values = np.array([math.nan if number is None else number for number in numbers], float)
    for span in Selection(parse_classes(nodata, ())).ranges():
        values[span.covers(values)] = math.nan
    classes = tuple(f"#{index}" for index in range(values.size))
    return replace(polygons, values=classes, class_styles={}), np.append(values, math.nan)
