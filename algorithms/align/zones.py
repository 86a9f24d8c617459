"""Zones and segments: numbered regions, from polygons or from a raster of ids."""

from __future__ import annotations

from functools import partial
from typing import Union

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import is_class
from ..core.counting import distinct
from ..core.errors import NothingToScore
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Geometries
from ..geometry.spans import Spans
from ..io.polygon_source import Polygons
from ..io.polygonize import Piece, join, trace
from ..io.raster_source import Raster
from ..io.source import Source
from .grid_choice import no_overlap
from .raster_map import RasterLayer
from .target import Target


class PolygonZones:
    """A zone for each feature, numbered from 0. Zones may overlap."""

    def __init__(self, source: Polygons, target: Target) -> None:
        self._count, self._shapes = source.count, target.place(source)

    def spans(self, window: Window) -> Spans:
        return self._shapes.spans(window).merged(window.cells)

    def labels(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's index, or -1, into the ids that come with it. The later feature wins."""
        overlay = self._shapes.overlay(window)
        ids = distinct(overlay.owners)
        index = np.where(overlay.top < 0, -1, np.searchsorted(ids, overlay.top))
        return overlay.paint(index, window.shape), ids

    def catalogue(
        self, runner: Runner, outlines: bool = True
    ) -> tuple[np.ndarray, Geometries | None]:
        """All ids, ascending. The caller already has the polygons."""
        return np.arange(self._count), None

    def close(self) -> None:
        """There is nothing to close."""


class RasterZones:
    """A zone for each value of a raster."""

    def __init__(self, source: Raster, target: Target) -> None:
        self._source, self._layer = source, RasterLayer(source).on(target)
        if not self._layer.reaches_grid:
            raise no_overlap(source.name, target.owner)

    def spans(self, window: Window) -> Spans:
        block = self._layer.read(window)
        runs = Spans.of_cells(block.codes)
        known, ids = _ids(block)
        return runs._replace(owners=ids[runs.owners]).where(known[runs.owners])

    def labels(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        return _labels(self._layer.read(window))

    def catalogue(
        self, runner: Runner, outlines: bool = True
    ) -> tuple[np.ndarray, Geometries | None]:
        """All ids, ascending, with their outlines on the raster's own grid."""
        layer = RasterLayer(self._source)
        grid = layer.grid
        with layer.file:
            blocks = grid.window.blocks(*layer.file.block_for(1, runner))
            found = [
                each
                for _, each in runner.part(0, 0.7).map(partial(_trace, layer, outlines), blocks)
            ]
        ids = distinct(np.concatenate([ids for ids, _ in found]))
        if not ids.size:
            raise NothingToScore(
                tr("“{layer}” holds no ids. Check its nodata value.", layer=layer.name)
            )
        shapes = join((piece for _, pieces in found for piece in pieces), grid, runner.part(0.7, 1))
        return ids, Geometries(
            [shapes[each] for each in ids.tolist()], grid.crs
        ) if outlines else None

    def close(self) -> None:
        self._layer.close()


Zones = Union[PolygonZones, RasterZones]


def open_zones(source: Source, target: Target) -> Zones:
    return (
        RasterZones(source, target) if isinstance(source, Raster) else PolygonZones(source, target)
    )


def _ids(block: Categorical) -> tuple[np.ndarray, np.ndarray]:
    known = [is_class(entry) for entry in block.palette]
    return np.array(known), np.array(
        [e if k else 0 for e, k in zip(block.palette, known)], np.int64
    )


def _labels(block: Categorical) -> tuple[np.ndarray, np.ndarray]:
    known, ids = _ids(block)
    known &= block.counts() > 0
    used = distinct(ids[known])
    return np.where(known, np.searchsorted(used, ids), -1).take(block.codes), used


def _trace(layer: RasterLayer, outlines: bool, window: Window) -> tuple[np.ndarray, list[Piece]]:
    labels, ids = _labels(layer.read(window))
    pieces = trace(window, labels, layer.file.grid.window) if outlines else []
    return ids, [piece._replace(label=int(ids[piece.label])) for piece in pieces]
