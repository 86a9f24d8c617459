"""A raster band as a map of classes."""

from __future__ import annotations

import numpy as np

from ..classes.categorical import Categorical, encode, not_whole, rounded
from ..classes.values import Gap
from ..core.counting import narrowest
from ..core.errors import UnsuitableInput
from ..core.grid import Grid, Window
from ..core.language import tr
from ..io.raster_scheme import raster_scheme
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from .maps import FINER, Layer, Map
from .resample import at_centres, by_majority
from .target import Target
from .warp import Warp


class RasterLayer(Layer):
    """An open raster band. `nodata` lists more values that are empty, by number or name."""

    source: Raster
    grid: Grid

    def __init__(self, source: Raster, nodata: str = "") -> None:
        self.source, self.file = source, RasterFile(source)
        self.grid, self.crs = self.file.grid, self.file.grid.crs
        if self.file.is_picture and source.band == 1 and not source.is_band_chosen:
            raise UnsuitableInput(
                tr(
                    "“{layer}” is marked as an RGB image, not a map of classes. Use the classified "
                    "raster behind it. If its bands are separate maps, choose one under the "
                    "advanced parameters, or style the layer on one band.",
                    layer=source.name,
                )
            )
        self.scheme = raster_scheme(self.file, nodata)
        if ranges := self.scheme.empty_ranges():
            self.file.source = source.with_nodata(ranges)

    def on(self, target: Target, majority: bool = False) -> RasterMap:
        return RasterMap(self, target, majority)

    def read(self, window: Window) -> Categorical:
        """The classes of a window of the raster's own grid."""
        values, valid = self.file.read(window)
        block = encode(values, valid)
        if block is None and self.scheme.rounds:
            values = rounded(values)
            block = encode(values, valid)
        if block is None:
            block = self._thresholded(
                values, np.ones(values.shape, bool) if valid is None else valid
            )
        elif self.scheme.recodes:
            block = block.mapped(self.scheme.class_of_cell)
        return block.renamed(Gap.EMPTY, self.scheme.empty)

    def _thresholded(self, values: np.ndarray, valid: np.ndarray) -> Categorical:
        categorical = self.scheme.threshold(values)
        if (
            categorical.palette[0] is Gap.EMPTY
            and (loose := valid & (categorical.codes == 0)).any()
        ):
            values = rounded(values)
            rest = encode(values[loose], None)
            if rest is None:
                raise self.scheme.fractional(float(values[loose & not_whole(values)][0]))
            rest = rest.mapped(self.scheme.class_of_cell)
            palette = categorical.palette + rest.palette
            codes = categorical.codes.astype(narrowest(len(palette)))
            codes[loose] = rest.codes.astype(codes.dtype) + len(categorical.palette)
            categorical = Categorical(codes, palette)
        return categorical.painted(~valid, Gap.EMPTY)


class MaskLayer(RasterLayer):
    """A raster of which only one thing is asked: whether a cell is other than 0 (code 1)."""

    def read(self, window: Window) -> Categorical:
        values, valid = self.file.read(window)
        marked = values != 0 if valid is None else (values != 0) & valid
        return Categorical(marked.view(np.uint8), (0, 1))


class RasterMap(Map):
    """A raster band, warped onto a target grid as it is read."""

    warp: Warp

    def __init__(self, layer: RasterLayer, target: Target, majority: bool) -> None:
        self._layer, self.scheme = layer, layer.scheme
        self.warp = target.warp_from(layer.name, layer.grid)
        self.layout = layer.grid, layer.file.block_shape
        self.reaches_grid = bool(self.warp.shared_places[0].size)
        self._resample = by_majority if majority and self.warp.density > FINER else at_centres

    def read(self, window: Window) -> Categorical:
        return self._resample(self._layer.read, self.warp, window)

    def close(self) -> None:
        self._layer.file.close()
