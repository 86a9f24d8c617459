"""A raster of class probabilities, on whatever scale they were stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..classes.values import MOST_CLASSES, Class, ClassStyle, as_class
from ..core.errors import InvalidSetting, LimitExceeded, MapAgreementError, UnsuitableInput
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..io.bands import data_bands
from ..io.raster_source import Raster
from ..io.reader import RasterFile

# The values that commonly stand for certainty.
SCALES = (1, 100, 255, 1000, 10_000, 65_535)


class Probabilities:
    """A band for each class, or one band for class 1 against class 0.

    Band n is class n, unless `classes` or whole numbers as band names say otherwise.
    """

    def __init__(
        self, source: Raster, classes: Sequence[Class], certain: float | None, runner: Runner
    ) -> None:
        self.name, self.file = source.name, RasterFile(source)
        self._bands = data_bands(self.file, runner.part(0, 0))
        self._names, bands = self.file.band_names[: len(self._bands)], len(self._bands)
        if bands > 1 and self.file.nodata == 0:
            # One impossible class must not empty a cell. Those with nothing but 0 are empty anyway.
            self.file = RasterFile(replace(source, use_nodata=False))
        self.is_numbered = not len(classes)
        self.classes = self._classes([as_class(cls) for cls in classes])
        names = ["", *self._names] if bands == 1 else self._names
        self.class_styles = {cls: ClassStyle(name) for cls, name in zip(self.classes, names)}
        for cls, given in zip(self.classes[bands == 1 :], classes):
            if isinstance(cls, str):
                self.class_styles[cls] = ClassStyle(str(given).strip())
        self.certain = None if bands > 1 else certain or self._scale(runner)

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities that sum to 1, and the cells that have any. The others hold 0."""
        values, valid = self._values(window)
        if self.certain:
            if (highest := float(values.max())) > self.certain * (1 + 1e-6):
                raise self._out_of_range(highest)
            values = np.concatenate([np.maximum(self.certain - values, 0) * valid, values])
        totals = values.sum(axis=0)
        valid = totals > 0
        values /= totals + ~valid
        return values, valid

    def notes(self) -> list[str]:
        if not self.certain:
            return []
        return [tr("The single band is read with {certain:g} as certainty.", certain=self.certain)]

    def _values(self, window: Window) -> tuple[np.ndarray, Any]:
        stored, valid = self.file.read_bands(window, self._bands)
        with np.errstate(over="ignore"):
            values = stored.astype(np.float32, copy=False)
        if valid is not None:
            values[:, ~valid] = 0
        for extreme in (values.min(), values.max()):
            if not 0 <= extreme < np.inf:
                raise self._out_of_range(float(extreme))
        return values, True if valid is None else valid

    def _highest(self, window: Window) -> float:
        return float(self._values(window)[0].max())

    def _scale(self, runner: Runner) -> float:
        blocks = self.file.grid.window.blocks(*self.file.block_for(1, runner))
        highest = max(value for _, value in runner.map(self._highest, blocks))
        return next((scale for scale in SCALES if highest <= scale * (1 + 1e-6)), SCALES[-1])

    def _classes(self, given: list[Any]) -> list[Any]:
        bands = len(self._bands)
        if bands > MOST_CLASSES:
            raise LimitExceeded(
                tr(
                    "“{layer}” has more than {most:,} bands. Keep one for each class.",
                    layer=self.name,
                    most=MOST_CLASSES,
                )
            )
        named = [as_class(name) for name in self._names]
        if not given and bands > 1 and len({cls for cls in named if isinstance(cls, int)}) == bands:
            given, self.is_numbered = named, False
        classes = [0] * (bands == 1) + (given or list(range(1, bands + 1)))
        if len(set(classes) - {None}) != max(bands, 2) or len(classes) != max(bands, 2):
            raise InvalidSetting(
                tr(
                    "“{layer}” has {bands} bands. List one class for each, all different.",
                    layer=self.name,
                    bands=bands,
                )
            )
        return classes

    def _out_of_range(self, value: float) -> MapAgreementError:
        return UnsuitableInput(
            tr(
                "“{layer}” holds the value {value:.7g}, and a probability cannot be negative or "
                "above certainty. If it means no data, add it to the layer's nodata values.",
                layer=self.name,
                value=value,
            )
        )
