"""A slider through the levels of a focal pyramid."""

from __future__ import annotations

import os
from typing import Any

from osgeo import gdal
from qgis.core import Qgis, QgsProject, QgsRasterLayer, QgsSingleBandPseudoColorRenderer
from qgis.PyQt.QtCore import Qt, pyqtSlot
from qgis.PyQt.QtWidgets import QSlider, QWidget

from ...algorithms.frontend import METRICS, Slice, tr
from .results import add_result, uncover
from .runs import Run
from .session import TEMPORARY, Session
from .widgets import Button, DropDown, LayerBox, Note, column


def slices_of(layer: Any) -> dict[int, tuple[Slice, str]]:
    """What each band of a pyramid shows, and its title. Nothing for any other layer."""
    is_ramp = isinstance(layer, QgsRasterLayer) and isinstance(
        layer.renderer(), QgsSingleBandPseudoColorRenderer
    )
    if not is_ramp or not os.path.isfile(layer.source()):
        return {}
    dataset = gdal.Open(layer.source())
    bands = {number: dataset.GetRasterBand(number) for number in range(1, layer.bandCount() + 1)}
    return {
        number: (found, band.GetDescription())
        for number, band in bands.items()
        if (found := Slice.from_metadata(band.GetMetadata()))
    }


class PyramidSlider(QWidget):
    """It works on any pyramid in the project, and can make one from the set-up."""

    def __init__(self, session: Session, canvas: Any) -> None:
        super().__init__()
        self._session, self._canvas = session, canvas
        self._may_be_stale = False
        canvas.mapCanvasRefreshed.connect(self._repaint)
        self._slices: dict[int, tuple[Slice, str]] = {}
        self.make = Button(
            tr("Map the agreement by scale"),
            self._make,
            tr("Run “Focal pyramid”, which scores the maps in moving windows of growing size."),
        )
        self.layers = LayerBox(lambda layer: bool(slices_of(layer)), tr("Choose a pyramid…"))
        self.layers.setAccessibleName(tr("Pyramid"))
        self.layers.chosen.connect(self._take)
        self.classes = DropDown(tr("Class"))
        self.classes.chosen.connect(self._slide)
        self.slider, self.caption = QSlider(Qt.Orientation.Horizontal), Note()
        self.slider.setAccessibleName(tr("Window size"))
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._slide)
        self.setLayout(column(self.make, self.layers, self.classes, self.slider, self.caption))
        self.layout().setContentsMargins(0, 0, 0, 0)
        self._take("")
        session.changed.connect(self._refresh)
        session.runs.changed.connect(self._refresh)

    def _make(self) -> None:
        setup = self._session.setup
        parameters = setup.pair_parameters()
        metric = "f1" if "PRESENT" in parameters else "match"
        output = f"OUTPUT_{metric.upper()}"

        def show(run: Run) -> None:
            layer = run.layer(output)
            add_result(layer, tr("Pyramid"), setup.title)
            self._take(layer.id())
            self._session.revealed.emit(self)

        parameters |= {"SLICES": "doubling", "WINDOWS": "doubling", "CLIP_EDGES": True}
        parameters |= {"METRICS": [METRICS.index(metric)], output: TEMPORARY}
        self._session.run("focalpyramid", parameters, show, again=self._make)

    def _refresh(self) -> None:
        self.make.setEnabled(self._session.is_ready)
        if self._slices and self.layers.layer() is None:
            self._take("")

    def _take(self, layer_id: str) -> None:
        layer = QgsProject.instance().mapLayer(layer_id)
        self.layers.show_layer(layer_id)
        self._slices = slices_of(layer)
        classes = {each.label or str(each.cls): each.cls or "" for each, _ in self._slices.values()}
        self.classes.offer(classes, None)
        self.classes.setVisible(len(classes) > 1)
        self.slider.setVisible(bool(self._slices))
        self.caption.say()
        if self._slices:
            self.slider.setMaximum(len(self._bands()) - 1)
            self._slide()

    def _bands(self) -> list[int]:
        cls = self.classes.currentData() or None
        return [band for band, (each, _) in self._slices.items() if each.cls == cls]

    def _slide(self) -> None:
        layer, bands = self.layers.layer(), self._bands()
        if bands and isinstance(layer.renderer(), QgsSingleBandPseudoColorRenderer):
            band = bands[min(self.slider.value(), len(bands) - 1)]
            renderer = layer.renderer().clone()
            (renderer.setBand if Qgis.QGIS_VERSION_INT < 33800 else renderer.setInputBand)(band)
            self._may_be_stale |= self._canvas.isDrawing()
            layer.setRenderer(renderer)
            layer.triggerRepaint()
            uncover(layer)
            self.caption.say(self._slices[band][1])

    @pyqtSlot()
    def _repaint(self) -> None:
        """A drawing that was under way when the band changed puts the old one into QGIS's cache."""
        layer = self.layers.layer() if self._may_be_stale else None
        self._may_be_stale = False
        if layer is not None:
            layer.triggerRepaint()
