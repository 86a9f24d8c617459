"""A QGIS raster layer as a plain `Raster`, with all that the user has set on it."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsColorRampShader,
    QgsCoordinateTransformContext,
    QgsPalettedRasterRenderer,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsRasterBlockFeedback,
    QgsRasterFileWriter,
    QgsRasterLayer,
    QgsRasterPipe,
    QgsRasterRange,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtCore import Qt

from ...algorithms import MapAgreementError, Range, Raster, UnsuitableInput
from ...algorithms.frontend import (
    ClassStyle,
    as_value,
    class_fields,
    discrete_ranges,
    tr,
    unreadable,
)
from ..compat import set_creation_options, wkt_of
from .origins import origins


class RasterSnapshot:
    """Taken on the layer's thread, and usable on any."""

    def __init__(self, layer: QgsRasterLayer, name: str) -> None:
        provider = layer.dataProvider()
        self.name, self.crs = name, layer.crs()
        self._is_picture = provider.dataType(1) in (
            Qgis.DataType.ARGB32,
            Qgis.DataType.ARGB32_Premultiplied,
        )
        self.origins = [*origins(layer)]
        shown = layer.renderer().usesBands() if layer.renderer() else []
        self._shown_band = shown[0] if len(shown) == 1 and shown[0] > 0 else None
        self._class_styles = _renderer_styles(layer.renderer())
        bands = range(1, layer.bandCount() + 1)
        self._nodata = {band: [*map(_range, provider.userNoDataValues(band))] for band in bands}
        self._use_nodata = {
            band: provider.useSourceNoDataValue(band) or not provider.sourceHasNoDataValue(band)
            for band in bands
        }
        self.path, self._options = "", ()
        self._provider: Any = None
        if layer.providerType() == "gdal":
            registry = QgsProviderRegistry.instance()
            parts = registry.decodeUri("gdal", provider.dataSourceUri(True))
            self._options = tuple(parts.pop("openOptions", None) or ())
            parts.pop("credentialOptions", None)
            self.path = registry.encodeUri("gdal", parts)
        elif not self._is_picture:
            self._provider = provider.clone()

    def raster(
        self, band: int, folder: Path, feedback: QgsProcessingFeedback, **options: Any
    ) -> Raster:
        """With `band` 0, the band that the style shows, if it shows just one.

        A layer that is not GDAL's, such as a virtual raster, is first computed into `folder`.
        """
        if self._is_picture:
            raise UnsuitableInput(
                tr(
                    "“{layer}” is a web map or a picture, and has no values. Download the data "
                    "behind it.",
                    layer=self.name,
                )
            )
        if self._provider:
            self.path = self._compute(folder / f"{id(self)}.tif", feedback)
        chosen: Any = band or self._shown_band
        class_styles = self._class_styles if chosen == self._shown_band else {}
        return Raster(
            self.path,
            chosen,
            name=self.name,
            crs=wkt_of(self.crs),
            class_styles=class_styles,
            open_options=self._options,
            nodata=self._nodata,
            use_nodata=self._use_nodata,
            **options,
        )

    def _compute(self, path: Path, feedback: QgsProcessingFeedback) -> str:
        path.parent.mkdir(exist_ok=True)
        provider, self._provider = self._provider, None
        size = provider.xSize(), provider.ySize(), provider.extent(), provider.crs()
        pipe, writer, progress = (
            QgsRasterPipe(),
            QgsRasterFileWriter(str(path)),
            QgsRasterBlockFeedback(),
        )
        pipe.set(provider)
        set_creation_options(
            writer, ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER"]
        )
        feedback.canceled.connect(progress.cancel, Qt.ConnectionType.DirectConnection)
        outcome = writer.writeRaster(pipe, *size, QgsCoordinateTransformContext(), progress)
        if outcome != QgsRasterFileWriter.WriterError.NoError:
            raise unreadable(
                self.name,
                tr("Cancelled.") if feedback.isCanceled() else "; ".join(progress.errors()),
            )
        return str(path)


def raster_class_fields(layer: QgsRasterLayer, band: int = 0) -> list[str]:
    """The columns of the layer's attribute table that can be its class field."""
    if layer.providerType() != "gdal" or not layer.isValid():
        return []
    try:
        raster = RasterSnapshot(layer, layer.name()).raster(band, Path(), QgsProcessingFeedback())
        return class_fields(raster)
    except MapAgreementError:  # A run would say what is wrong.
        return []


def _range(span: QgsRasterRange) -> Range:
    bounds = QgsRasterRange.BoundsType
    return Range(
        -math.inf if math.isnan(span.min()) else span.min(),
        math.inf if math.isnan(span.max()) else span.max(),
        span.bounds() in (bounds.IncludeMax, bounds.Exclusive),
        span.bounds() in (bounds.IncludeMin, bounds.Exclusive),
    )


def _renderer_styles(renderer: Any) -> dict[Any, ClassStyle]:
    """The style's label and colour for each value or, in a discrete ramp, each range."""
    items, is_discrete = [], False
    if isinstance(renderer, QgsPalettedRasterRenderer):
        items = renderer.classes()
    elif isinstance(renderer, QgsSingleBandPseudoColorRenderer) and renderer.shader():
        shader = renderer.shader().rasterShaderFunction()
        if isinstance(shader, QgsColorRampShader):
            items = shader.colorRampItemList()
            is_discrete = shader.colorRampTypeAsQString() == "DISCRETE"
    values = [item.value for item in items]
    keys: Any = discrete_ranges(values) if is_discrete else map(as_value, values)
    # QGIS spoils a file's name that is not UTF-8, and the file still has it whole.
    labels = ("" if "\N{REPLACEMENT CHARACTER}" in item.label else item.label for item in items)
    return dict(zip(keys, map(ClassStyle, labels, (item.color.name() for item in items))))
