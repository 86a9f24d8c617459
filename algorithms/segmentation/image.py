"""A raster of measurements in any number of bands."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..core.errors import MapAgreementError, NothingToScore, UnsuitableInput
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..io.bands import data_bands
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from .distances import Centres, SlicSettings, adapted, widest_distances


class Image(RasterFile):
    """An alpha band is a mask, and no measurement."""

    def __init__(self, source: Raster, settings: SlicSettings) -> None:
        super().__init__(source)
        self.measured = data_bands(self)
        self._settings = settings

    def values(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """`stored_values`, as floats."""
        values, valid = self.stored_values(window)
        return values.astype(np.result_type(values, np.float32), copy=False), valid

    def stored_values(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The bands, and the cells that are valid in all. The others hold 0."""
        values, valid = self.read_bands(window, self.measured)
        valid = np.ones(window.shape, bool) if valid is None else valid
        if values.dtype.kind == "f":
            valid &= np.isfinite(values).all(axis=0)
        np.copyto(values, 0, where=~valid)
        if self._settings.distance == "jensen-shannon" and values.min() < 0:
            raise UnsuitableInput(
                tr(
                    "“{layer}” has negative values, which have no Jensen-Shannon distance. Choose "
                    "another distance.",
                    layer=self.source.name,
                )
            )
        return values, valid

    def adapted_compactness(
        self, centres: Centres, blocks: list[Window], runner: Runner
    ) -> np.ndarray:
        """For each centre, the largest value distance within a step of it, or 1 if that is 0."""
        widest = np.zeros(centres.rows.size)
        for _, found in runner.map(partial(self._widest, centres), blocks):
            np.maximum(widest, found, out=widest)
        return adapted(widest)

    def _widest(self, centres: Centres, window: Window) -> np.ndarray:
        return widest_distances(*self.values(window), window, centres, self._settings)

    def all_empty(self) -> MapAgreementError:
        return NothingToScore(
            tr(
                "“{layer}” has no cell with a value in every band. Check its nodata value.",
                layer=self.source.name,
            )
        )
