"""Polygons as a map of classes."""

from __future__ import annotations

import numpy as np

from ..classes.categorical import Categorical
from ..classes.scheme import FeatureScheme, LayerKind
from ..classes.values import Entry
from ..core.grid import Window
from ..io.crs import Projection, as_wkt
from ..io.polygon_source import Polygons
from ..reproject.own_crs import PolygonLookup
from .maps import Layer, Map
from .target import Target


class PolygonLayer(Layer):
    """Polygons with their classes. `nodata` lists values that are empty, by number or name."""

    source: Polygons
    scheme: FeatureScheme

    def __init__(self, source: Polygons, nodata: str = "") -> None:
        self.source, self.crs = source, as_wkt(source.crs)
        has_field = source.values is not None
        self.scheme = FeatureScheme(
            source.name,
            LayerKind.POLYGONS if has_field or source.classes else LayerKind.OUTLINES,
            source.class_styles,
            source.values or (1,),
            index=source.value_index,
            fields=source.fields,
            table=source.classes,
            empty=0 if source.empty is None and not has_field else source.empty,
            nodata=nodata,
        )

    def on(self, target: Target, majority: bool = False) -> PolygonMap:
        return PolygonMap(self, target)

    def entries_at(self, x: np.ndarray, y: np.ndarray, project: Projection) -> list[Entry]:
        """What the layer shows at points. `project` leads from their CRS to this layer's."""
        features = PolygonLookup(self.source.rings, project).features_at(x, y)
        palette = (*self.scheme.entries, self.scheme.empty)
        return [palette[code] for code in self.scheme.codes[features].tolist()]


class PolygonMap(Map):
    """Polygons, rasterized onto a target grid as they are read. Of two, the later one wins."""

    scheme: FeatureScheme

    def __init__(self, layer: PolygonLayer, target: Target) -> None:
        self.scheme, self.feature_count = layer.scheme, layer.source.count
        self._polygons = target.place(layer.source)
        self.reaches_grid = bool(self._polygons.reach.cells)

    def read(self, window: Window) -> Categorical:
        overlay, scheme = self._polygons.overlay(window), self.scheme
        codes = scheme.codes.take(overlay.top, mode="wrap")
        disputed = codes[overlay.shared] != scheme.codes[overlay.sharers]
        rivals = np.append(overlay.sharers[disputed], overlay.top[overlay.shared[disputed]])
        palette = (*scheme.entries, scheme.empty)
        return Categorical(overlay.paint(codes, window.shape), palette, (overlay.owners, rivals))

    def count_features(self, wanted: np.ndarray) -> int:
        return self._polygons.count_on_grid(wanted)
