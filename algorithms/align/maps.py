"""The two interfaces that rasters and polygons share: an open layer, and a map on a grid."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from ..classes.categorical import Categorical
from ..classes.scheme import ClassScheme
from ..core.grid import Grid, Window
from ..io.source import Source
from .target import Target
from .warp import Warp

# One grid is finer than another when its cells are over a tenth smaller.
FINER = 1 / 0.9


class Layer(ABC):
    """An open source of classes, still in its own CRS. A raster has a `grid` of its own."""

    source: Source
    scheme: ClassScheme
    crs: str
    grid: Grid | None = None

    @property
    def name(self) -> str:
        return self.scheme.name

    @abstractmethod
    def on(self, target: Target, majority: bool = False) -> Map:
        """The layer on a grid. With `majority`, a cell takes a finer raster's commonest class."""


class Map(ABC):
    """A layer's classes on a target grid, to be read block by block from any thread or process.

    A raster has a `warp`, and a `layout`: its own grid and the shape of its tiles or strips.
    Polygons have a `feature_count`.
    """

    scheme: ClassScheme
    reaches_grid: bool
    warp: Warp | None = None
    layout: tuple[Grid, tuple[int, int]] | None = None
    feature_count = 0

    @property
    def name(self) -> str:
        return self.scheme.name

    @abstractmethod
    def read(self, window: Window) -> Categorical:
        """The classes of a window of the target grid."""

    def count_features(self, wanted: np.ndarray) -> int:
        """How many of the features for which `wanted` is true lie on the grid."""
        return 0

    def close(self) -> None:  # noqa: B027 - not every map holds a file
        """Let go of any open file."""
