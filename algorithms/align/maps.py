"""Rasters and polygons as maps of classes, which read alike once they are laid on a grid."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import Any, Union

import numpy as np

from ..classes.categorical import Categorical, encode, not_whole
from ..classes.patterns import parse_pattern
from ..classes.values import (
    Class,
    ClassStyle,
    ClassStyles,
    Entry,
    Gap,
    Value,
    as_class,
    as_value,
    combine_styles,
    in_order,
    without_mark,
)
from ..core.counting import narrowest
from ..core.errors import MapAgreementError, NotWhole, UnsuitableInput
from ..core.grid import Grid, Window
from ..core.language import tr
from ..io.crs import Operations, Projection, as_wkt
from ..io.point_source import Points
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from ..io.source import Source
from .grid_polygons import GridPolygons, projected
from .resample import at_centres, by_majority
from .warp import Warp

# One grid is finer than another when its cells are over a tenth smaller.
FINER = 1 / 0.9


class Classified:
    """What all layers of classes share: a class table, and names and colours for values."""

    empty: Entry = Gap.EMPTY

    def __init__(
        self,
        source: Source | Points,
        crs: str,
        class_styles: list[ClassStyles],
        values: Collection[object],
    ) -> None:
        """`values` are those that occur, or any number where they are not known beforehand."""
        self.name, self.crs, self.table = source.name, crs, source.classes
        self._value_names = _names(class_styles)
        self.has_numbers = any(isinstance(value, (int, float)) for value in values)
        # Its text classes, and the names of its values.
        self.texts: set[object] = {value for value in values if isinstance(value, str)}
        names = (name for each in self._value_names.values() for name in each)
        self.texts.update(name for name in names if isinstance(parse_pattern(name), str))
        if self.table:
            self.table.check(self.texts, self.has_numbers)
        self._classified: dict[tuple[Value, str], Entry] = {}
        own = combine_styles(*class_styles)
        if self.table:
            # A value's own look suits the class of that number only if the table keeps it there.
            own = {
                value: style
                for value, style in own.items()
                if self.table.keeps(value, self._value_names.get(value, ()))
            }
            class_styles = [
                self.table.class_styles,
                *({v: style[v] for v in own if v in style} for style in class_styles),
            ]
        self.class_styles: dict[Any, ClassStyle] = combine_styles(*class_styles)
        self.names = _names(class_styles)

    def known_classes(self) -> set[Class]:
        """The classes that are known before any cell is read."""
        return _classes_among([*(self.table.targets if self.table else ()), self.empty])

    def meaning_of_empty(self, given: Class | None) -> Entry:
        """A class may be given by its name."""
        cls = as_class(given)
        if cls is None or cls == "unknown":
            return Gap.EMPTY if cls is None else Gap.UNKNOWN
        if cls in self.known_classes():
            return cls
        classes = (each for each in in_order(self.names) if cls in self.names[each])
        values = (each for each in in_order(self._value_names) if cls in self._value_names[each])
        return next(itertools.chain(classes, map(self.classify, values)), cls)

    def classify(self, value: Value, spelled: str = "") -> Entry:
        if self.table is None:
            if isinstance(value, float):
                raise self.fractional(value)
            return value
        if (value, spelled) not in self._classified:
            names = self._value_names.get(value, ())
            self._classified[value, spelled] = self.table.classify(value, names, self.name, spelled)
        return self._classified[value, spelled]

    def fractional(self, value: float) -> MapAgreementError:
        if self.table:
            return self.table.uncovered_fraction(value, self.name)
        return NotWhole(
            tr(
                "“{layer}” holds values that are not whole numbers, such as {value:.7g}, so they "
                "cannot be classes. Give it a class table with ranges such as >0.1 or, if that "
                "value means no data, add it to the layer's nodata values.",
                layer=self.name,
                value=value,
            )
        )


class RasterMap(Classified):
    warp: Warp

    def __init__(self, source: Raster) -> None:
        self.source, self.file = source, RasterFile(source)
        # Asking for a later band shows that the bands are separate maps.
        if self.file.is_picture and source.band == 1:
            raise UnsuitableInput(
                tr(
                    "“{layer}” is an RGB image, not a map of classes. Use the classified raster "
                    "behind it. If its bands are separate maps, save the first on its own.",
                    layer=source.name,
                )
            )
        super().__init__(source, self.file.grid.crs, self.file.class_styles(), values=[0])
        self.empty = self.meaning_of_empty(source.empty)

    def lay_on(
        self, grid: Grid, owner: str, operations: Operations, majority: bool = False
    ) -> None:
        """`owner` names the layer whose CRS the grid has."""
        project = Projection.between((owner, grid.crs), (self.name, self.crs), operations)
        self.warp = Warp.between(grid, self.file.grid, project)
        self.reaches_grid = bool(self.warp.shared_places[0].size)
        self.majority = majority and self.warp.density > FINER

    def read(self, window: Window) -> Categorical:
        resample = by_majority if self.majority else at_centres
        return resample(self._read_own, self.warp, window)

    def close(self) -> None:
        self.file.close()

    def _read_own(self, window: Window) -> Categorical:
        values, valid = self.file.read(window)
        categorical = encode(values, valid)
        if categorical is None:
            categorical = self._thresholded(
                values, np.ones(values.shape, bool) if valid is None else valid
            )
        elif self.table:
            categorical = categorical.mapped(self.classify)
        return categorical.renamed(Gap.EMPTY, self.empty)

    def _thresholded(self, values: np.ndarray, valid: np.ndarray) -> Categorical:
        categorical = (
            self.table.threshold(values)
            if self.table
            else Categorical.filled(values.shape, Gap.EMPTY)
        )
        if (
            categorical.palette[0] is Gap.EMPTY
            and (loose := valid & (categorical.codes == 0)).any()
        ):
            rest = encode(values[loose], None)
            if rest is None:
                raise self.fractional(float(values[loose & not_whole(values)][0]))
            rest = rest.mapped(self.classify)
            palette = categorical.palette + rest.palette
            codes = categorical.codes.astype(narrowest(len(palette)))
            codes[loose] = rest.codes.astype(codes.dtype) + len(categorical.palette)
            categorical = Categorical(codes, palette)
        return categorical.painted(~valid, Gap.EMPTY)


class MaskRaster(RasterMap):
    """A raster of which only one thing is asked: whether a cell is other than 0."""

    def _read_own(self, window: Window) -> Categorical:
        values, valid = self.file.read(window)
        marked = values != 0 if valid is None else (values != 0) & valid
        return Categorical(marked.view(np.uint8), (0, 1))


class Features(Classified):
    """Features that each have a class: feature `i` has `entries[codes[i]]`."""

    def __init__(self, source: Polygons | Points, cells: Sequence[object]) -> None:
        values = {cell: as_value(cell) for cell in dict.fromkeys(cells)}
        super().__init__(source, as_wkt(source.crs), [source.class_styles], values.values())
        index: dict[Entry, int] = {}
        code_of = {}
        for cell, value in values.items():
            spelled = cell.strip() if isinstance(cell, str) and isinstance(value, int) else ""
            entry = Gap.UNKNOWN if value is None else self.classify(value, spelled)
            code_of[cell] = index.setdefault(entry, len(index))
        self.entries = tuple(index)
        # The last code, which feature -1 picks, is for gaps.
        self.codes = np.array(
            [*map(code_of.__getitem__, cells), len(index)], narrowest(len(index) + 1)
        )

    def counts(self) -> dict[Entry, int]:
        """The features of each entry."""
        return dict(zip(self.entries, np.bincount(self.codes).tolist()))

    def known_classes(self) -> set[Class]:
        return _classes_among([*self.entries, self.empty])


class PolygonMap(Features):
    shapes: GridPolygons

    def __init__(self, source: Polygons) -> None:
        super().__init__(source, source.values or (1,) * source.count)
        self.source = source
        # Without a field or a table, polygons say only where something is present.
        self.is_presence = source.values is None and source.classes is None
        bare = source.values is None and source.empty is None
        self.empty = 0 if bare else self.meaning_of_empty(source.empty)

    def lay_on(
        self, grid: Grid, owner: str, operations: Operations, majority: bool = False
    ) -> None:
        project = Projection.between((self.name, self.crs), (owner, grid.crs), operations)
        self.shapes = GridPolygons(projected(self.source, project), grid)
        self.reaches_grid = bool(self.shapes.features_near(grid.window).size)

    def read(self, window: Window) -> Categorical:
        """Where polygons overlap, the later one wins."""
        overlay = self.shapes.overlay(window)
        codes = self.codes[overlay.top]
        disputed = codes[overlay.claims] != self.codes[overlay.claimants]
        rivals = np.concatenate(
            [overlay.claimants[disputed], overlay.top[overlay.claims[disputed]]]
        )
        palette = (*self.entries, self.empty)
        return Categorical(overlay.paint(codes, window.shape), palette, (overlay.claimants, rivals))

    def close(self) -> None:
        """There is nothing to close."""


Map = Union[RasterMap, PolygonMap]


def open_map(source: Source) -> Map:
    return RasterMap(source) if isinstance(source, Raster) else PolygonMap(source)


def _classes_among(entries: list[Entry]) -> set[Class]:
    return {without_mark(entry) for entry in entries if not isinstance(entry, Gap)}


def _names(class_styles: list[ClassStyles]) -> dict[Any, tuple[str, ...]]:
    """Every text by which each value goes, in the form in which texts are compared."""
    names: dict[Any, tuple[str, ...]] = {}
    for value, style in (item for source in class_styles for item in source.items()):
        name = as_value(style.label)
        if isinstance(name, str) and name not in names.get(value, ()):
            names[value] = (*names.get(value, ()), name)
    return names
