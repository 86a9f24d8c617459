"""Styles as QML, which goes beside a file and onto the layer that Processing loads."""

from __future__ import annotations

import itertools
from typing import Union

import numpy as np
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFeatureRenderer,
    QgsFillSymbol,
    QgsGraduatedSymbolRenderer,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsPalettedRasterRenderer,
    QgsPalLayerSettings,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterRenderer,
    QgsRasterShader,
    QgsReadWriteContext,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSimpleLineSymbolLayer,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor, QFont
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from ...algorithms.frontend import (
    Categories,
    Legend,
    Marks,
    Patches,
    Ramp,
    class_color,
    measures,
    tr,
)
from .forms import write_form

RasterStyle = Union[Legend, Ramp, Patches]
VectorStyle = Union[Ramp, Marks, Categories]

GRADES = 10
MOST_PATCH_COLORS = 2048


def raster_qml(style: RasterStyle) -> str:
    document, root = _document("Symbology")
    pipe = root.appendChild(document.createElement("pipe")).toElement()
    _raster_renderer(style).writeXml(document, pipe)
    return document.toString()


def vector_qml(style: VectorStyle, points: bool) -> str:
    has_form = isinstance(style, Categories)
    document, root = _document("Symbology|Labeling" + "|Forms|AttributeTable" * has_form)
    root.appendChild(_vector_renderer(style, points).save(document, QgsReadWriteContext()))
    if not isinstance(style, Ramp) and style.label_field:
        root.setAttribute("labelsEnabled", "1")
        root.appendChild(_labels(style.label_field).save(document, QgsReadWriteContext()))
    if isinstance(style, Categories):
        write_form(style.form, document, root)
    return document.toString()


def _document(categories: str) -> tuple[QDomDocument, QDomElement]:
    document = QDomDocument("qgis")
    root = document.appendChild(document.createElement("qgis")).toElement()
    root.setAttribute("version", "3.22.0")
    root.setAttribute("styleCategories", categories)
    return document, root


def _color(color: str) -> QColor:
    return QColor(color) if color else QColor(255, 255, 255, 0)


def _raster_renderer(style: RasterStyle) -> QgsRasterRenderer:
    if isinstance(style, Ramp):
        return _shaded(
            style.band,
            [(stop, color, f"{stop:.2g}") for stop, color in zip(style.stops, style.colors)],
        )
    if isinstance(style, Patches):
        stops = np.unique(np.linspace(1, max(style.count, 2), MOST_PATCH_COLORS).round()).tolist()
        colors = itertools.cycle(class_color(7 * index % 97) for index in range(97))
        return _shaded(1, [(stop, color, "") for stop, color in zip(stops, colors)])
    if any(swatch.values > 1 for swatch in style.swatches):
        return _shaded(
            1, [(s.value + s.values - 1, s.color, s.label) for s in style.swatches], discrete=True
        )
    classes = [
        QgsPalettedRasterRenderer.Class(s.value, _color(s.color), s.label) for s in style.swatches
    ]
    return QgsPalettedRasterRenderer(None, 1, classes)


def _shaded(
    band: int, stops: list[tuple[float, str, str]], discrete: bool = False
) -> QgsRasterRenderer:
    low, high = 0 if discrete else stops[0][0], stops[-1][0]
    ramp = QgsColorRampShader(low, high)
    ramp.setColorRampType("DISCRETE" if discrete else "INTERPOLATED")
    ramp.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(value, _color(color), label)
            for value, color, label in stops
        ]
    )
    ramp.setSourceColorRamp(ramp.createColorRamp())
    shader = QgsRasterShader(low, high)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(None, band)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    renderer.setShader(shader)
    return renderer


def _graduated(ramp: Ramp) -> QgsGraduatedSymbolRenderer:
    edges = np.linspace(ramp.low, ramp.high, GRADES + 1).round(6)
    colors = ramp.colors_at((edges[:-1] + edges[1:]) / 2)
    grades = [
        [low, high, tr("{low:g} to {high:g}", low=low, high=high)]
        for low, high in zip(edges.tolist(), edges[1:].tolist())
    ]
    if ramp.low < 0:  # A diverging ramp has no natural ends.
        grades[0] = [-1e9, edges[1], tr("below {high:g}", high=edges[1])]
        grades[-1] = [edges[-2], 1e9, tr("above {low:g}", low=edges[-2])]
    title = measures()[ramp.field].title
    outline = {"outline_color": "#505050", "outline_width": "0.1"}
    ranges = [
        QgsRendererRange(
            low, high, QgsFillSymbol.createSimple({"color": color, **outline}), f"{title}: {label}"
        )
        for (low, high, label), color in zip(grades, colors)
    ]
    return QgsGraduatedSymbolRenderer(ramp.field, ranges)


def _vector_renderer(style: VectorStyle, points: bool) -> QgsFeatureRenderer:
    if isinstance(style, Ramp):
        return _graduated(style)
    if isinstance(style, Marks):
        return QgsSingleSymbolRenderer(_symbol(style, points))
    rows = [
        # QGIS's category for all other values is the blank one.
        QgsRendererCategory("" if value is None else value, _symbol(Marks(color, 1), points), label)
        for value, label, color in style.categories
    ]
    return QgsCategorizedSymbolRenderer(style.field, rows)


def _symbol(style: Marks, points: bool) -> QgsSymbol:
    if points:
        return QgsMarkerSymbol.createSimple(
            {"color": style.color, "outline_color": "white", "size": "2.6"}
        )
    wash = QColor(style.color)
    wash.setAlphaF(style.wash)
    symbol = QgsFillSymbol.createSimple({"outline_color": style.color, "outline_width": "0.3"})
    symbol.setColor(wash)
    if style.wash:  # A white casing keeps the outline apart from any colour beneath.
        for color, width in (("white", 1.1), (style.color, 0.5)):
            symbol.appendSymbolLayer(QgsSimpleLineSymbolLayer(QColor(color), width))
    return symbol


def _labels(field: str) -> QgsVectorLayerSimpleLabeling:
    settings = QgsPalLayerSettings()
    settings.fieldName, settings.dist = field, 1.5
    text = QgsTextFormat()
    text.setFont(QFont())  # QGIS would go and download its own default.
    text.buffer().setEnabled(True)
    settings.setFormat(text)
    return QgsVectorLayerSimpleLabeling(settings)


class Styler(QgsProcessingLayerPostProcessorInterface):
    """Processing ignores a style beside a file, and runs only post-processors that stay alive."""

    waiting: set[Styler] = set()  # noqa: RUF012

    def __init__(self, qml: str) -> None:
        super().__init__()
        self._qml = qml
        self.waiting.add(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        apply_style(layer, self._qml)
        self.waiting.discard(self)


def apply_style(layer: QgsMapLayer, qml: str) -> None:
    document = QDomDocument()
    document.setContent(qml)
    layer.importNamedStyle(document)
    layer.triggerRepaint()
