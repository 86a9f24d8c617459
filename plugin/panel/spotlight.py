"""Lights up some values of a raster on the map canvas, and dims all else."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from qgis.core import QgsMapRendererParallelJob, QgsMapSettings, QgsPalettedRasterRenderer
from qgis.PyQt.QtCore import QObject, Qt, pyqtSlot
from qgis.PyQt.QtGui import QColor, QPixmap
from qgis.PyQt.QtWidgets import QGraphicsPixmapItem

LIGHT = QColor(90, 255, 255)
SHADE = QColor(0, 0, 0, 150)


class Spotlight(QObject):
    """It draws over the canvas, so the project and its layers stay as they are."""

    def __init__(self, canvas: Any, parent: QObject) -> None:
        super().__init__(parent)
        self._canvas = canvas
        self._layer: Any = None
        self._job: Any = None
        self._picture: Any = None
        canvas.extentsChanged.connect(self._draw)
        canvas.destinationCrsChanged.connect(self._draw)
        canvas.rotationChanged.connect(self._draw)

    def show(self, layer: Any, values: Collection[int]) -> None:
        self.hide()
        classes = [QgsPalettedRasterRenderer.Class(value, LIGHT) for value in values]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))
        self._layer = layer
        self._draw()

    def hide(self) -> None:
        self._erase()
        self._layer = None

    def _erase(self) -> None:
        if self._job:
            self._job.finished.disconnect(self._drawn)
            self._job.cancel()
        if self._picture:
            self._canvas.scene().removeItem(self._picture)
        self._job = self._picture = None

    @pyqtSlot()
    def _draw(self) -> None:
        self._erase()
        if self._layer is not None:
            settings = QgsMapSettings(self._canvas.mapSettings())
            settings.setLayers([self._layer])
            settings.setBackgroundColor(SHADE)
            self._job = QgsMapRendererParallelJob(settings)
            self._job.finished.connect(self._drawn)
            self._job.start()

    def _drawn(self) -> None:
        self._picture = QGraphicsPixmapItem(QPixmap.fromImage(self._job.renderedImage()))
        self._picture.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._canvas.scene().addItem(self._picture)
