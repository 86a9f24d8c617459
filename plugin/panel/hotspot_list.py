"""The hotspots in rank order. The canvas goes to the one that is selected."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtWidgets import QWidget

from ...algorithms.frontend import figure, tr
from .results import add_result
from .runs import Row, Run, rows_of
from .session import TEMPORARY, Session
from .widgets import Button, LayerBox, Note, Table, column

_FIELDS = {
    "rank",
    "reference_label",
    "predicted_label",
    "disagreeing_cells",
    "disagreeing_hectares",
}
# The view is this many times as wide as the hotspot.
_MARGIN = 2


def _has_hotspots(layer: Any) -> bool:
    is_spatial = isinstance(layer, QgsVectorLayer) and layer.isSpatial()
    return is_spatial and set(layer.fields().names()) >= _FIELDS


class HotspotList(QWidget):
    """It works on any layer of hotspots in the project, and can make one from the set-up."""

    def __init__(self, session: Session, canvas: Any) -> None:
        super().__init__()
        self._session, self._canvas = session, canvas
        self._features: list[int] = []
        self.find = Button(
            tr("Find the hotspots"),
            self._find,
            tr("Run “Disagreement hotspots”, which ranks the places that differ most."),
        )
        self.layers = LayerBox(_has_hotspots, tr("Choose a layer of hotspots…"), tr("Hotspots"))
        self.layers.chosen.connect(self._take)
        self.table, self.caption = Table(tr("Hotspots"), most_height=150), Note()
        self.table.itemSelectionChanged.connect(self._zoom)
        self.table.cellClicked.connect(self._zoom)
        self.setLayout(column(self.find, self.layers, self.table, self.caption))
        self.layout().setContentsMargins(0, 0, 0, 0)
        self._take("")
        session.changed.connect(self._refresh)
        session.runs.changed.connect(self._refresh)

    def _find(self) -> None:
        setup = self._session.setup

        def show(run: Run) -> None:
            layer = run.layer("OUTPUT")
            add_result(layer, tr("Hotspots"), setup.title)
            self._take(layer.id())
            self._session.revealed.emit(self)

        parameters = setup.pair_parameters() | {"OUTPUT": TEMPORARY}
        self._session.run("hotspots", parameters, show, again=self._find)

    def _refresh(self) -> None:
        self.find.setEnabled(self._session.is_ready)
        if self.layers.currentData() and self.layers.layer() is None:
            self._take("")

    def _take(self, layer_id: str) -> None:
        layer = QgsProject.instance().mapLayer(layer_id)
        self.layers.show_layer(layer_id)
        rows = {} if layer is None else rows_of(layer)
        self._features = sorted(rows, key=lambda feature: rows[feature]["rank"] or 0)
        self.table.show_rows(
            [tr("Mostly"), tr("Differs")],
            [_cells(rows[feature]) for feature in self._features],
        )
        is_empty = layer is not None and not rows
        self.caption.say(tr("There is no patch in which most cells differ.") * is_empty)

    def _zoom(self) -> None:
        layer, selected = self.layers.layer(), self.table.selectedIndexes()
        if layer is None or not selected:
            return
        geometry = layer.getFeature(self._features[selected[0].row()]).geometry()
        if geometry.isNull():
            return
        extent = self._canvas.mapSettings().layerExtentToOutputExtent(layer, geometry.boundingBox())
        extent.scale(_MARGIN)
        # For a point, this only moves the centre.
        self._canvas.setExtent(extent)
        self._canvas.refresh()
        self._canvas.flashGeometries([geometry], layer.crs(), flashes=1)


def _cells(hotspot: Row) -> tuple[str, str]:
    hectares = hotspot["disagreeing_hectares"]
    return (
        "#{rank}  {reference_label} → {predicted_label}".format(**hotspot),
        tr("{area} ha", area=figure(hectares, 1))
        if hectares
        else tr("{count} cells", count=figure(hotspot["disagreeing_cells"])),
    )
