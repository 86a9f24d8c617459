"""Set up: choose the two maps, and pair their legends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.gui import QgsCollapsibleGroupBoxBasic
from qgis.PyQt.QtWidgets import QCheckBox, QWidget

from ...algorithms.frontend import tr
from ..dialogs.choices import band_choices, field_choices
from .legend_table import LegendTable
from .pairing import PREDICTED, REFERENCE, SIDES, Pairing, other_side
from .results import temporary_results
from .session import MATCHING, Session
from .setup import has_setup
from .tool_menu import ToolMenu
from .widgets import Button, DropDown, LayerBox, Note, column, form, row, section


def _is_polygons(layer: Any) -> bool:
    polygons = QgsWkbTypes.GeometryType.PolygonGeometry
    return isinstance(layer, QgsVectorLayer) and layer.geometryType() == polygons


def _is_map(layer: Any) -> bool:
    is_raster = isinstance(layer, QgsRasterLayer) and layer.providerType() != "wms"
    return (is_raster or _is_polygons(layer)) and layer not in temporary_results()


def _is_table(layer: Any) -> bool:
    return isinstance(layer, QgsVectorLayer) and not layer.isSpatial()


def map_inputs(side: str, layer: Any) -> dict[str, Any]:
    """The parameters for a newly chosen map, with the field or band that its style shows."""
    renderer, field, band = layer.renderer() if layer is not None else None, "", 0
    if isinstance(renderer, QgsCategorizedSymbolRenderer):
        field = field_choices(layer).get(renderer.classAttribute().strip('"'), "")
    elif renderer and band_choices(layer) and len(renderer.usesBands()) == 1:
        band = renderer.usesBands()[0]
    layer_id = "" if layer is None else layer.id()
    return {side: layer_id, f"{side}_FIELD": field, f"{side}_BAND": band, f"{side}_CLASSES": ""}


class SetupPage(QWidget):
    def __init__(self, session: Session, compare: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        # The drop-downs, by the tool parameter that each sets.
        self.boxes: dict[str, Any] = {}
        maps = form(
            {tr("Reference"): self._chooser(REFERENCE), tr("Prediction"): self._chooser(PREDICTED)}
        )
        more = self._more_options()
        self.legends, self.hint, self.answers = LegendTable(), Note(), Note()
        self.legends.edited.connect(lambda pairing: session.update(pairing=pairing))
        self.swap = Button(
            tr("Swap"), self._swap, tr("Make the reference the prediction, and the other way.")
        )
        self.suggest = Button(
            tr("Pair again"),
            self._suggest,
            tr("Read the legends again, and drop your corrections, ticks and answers."),
        )
        self.open_report = QCheckBox(tr("Open the report"))
        self.open_report.clicked.connect(lambda ticked: session.update(open_report=ticked))
        self.compare = Button(tr("Compare"), compare, tr("Score the maps as they are paired here."))
        self.tools = Button(tr("Other tools"), help=tr("Open a tool with this set-up filled in."))
        self.tools.setMenu(ToolMenu(session, self))
        legends = self.hint, self.legends, self.answers, row(self.swap, self.suggest)
        self.setLayout(column(maps, more, section(tr("Legends"), *legends)))
        # Kept in view below the page, however long the legends are.
        self.footer = QWidget()
        self.footer.setLayout(column(self.open_report, row(self.compare, self.tools)))
        session.changed.connect(self._refresh)
        session.runs.changed.connect(self._enable)

    def guess_maps(self, selected: list[Any]) -> None:
        """Start a project's set-up from two selected maps, or its only two. The upper is judged."""
        maps = self.boxes[REFERENCE].layers()
        for pair in ([layer for layer in maps if layer in selected], maps):
            if len(pair) == 2 and not has_setup(QgsProject.instance()):
                self.choose_maps(*reversed(pair))

    def choose_maps(self, reference: Any, predicted: Any) -> None:
        self._set(**map_inputs(REFERENCE, reference), **map_inputs(PREDICTED, predicted), AREA="")

    def _chooser(self, side: str) -> QWidget:
        title = tr("Reference map") if side == REFERENCE else tr("Predicted map")
        self.boxes[side] = LayerBox(_is_map, tr("Choose a map…"), title)
        self.boxes[side].chosen.connect(partial(self._choose_map, side))
        field = self._box(f"{side}_FIELD", DropDown(tr("{map}: class field", map=title)))
        band = self._box(f"{side}_BAND", DropDown(tr("{map}: band", map=title)))
        chooser = QWidget()
        chooser.setLayout(column(self.boxes[side], field, band))
        chooser.layout().setContentsMargins(0, 0, 0, 0)
        return chooser

    def _more_options(self) -> QWidget:
        rows = {
            tr("Study area"): self._box("AREA", LayerBox(_is_polygons, tr("Everywhere"))),
            tr("Reference's class table"): self._box(
                "REFERENCE_CLASSES", LayerBox(_is_table, tr("None"))
            ),
            tr("Prediction's class table"): self._box(
                "PREDICTED_CLASSES", LayerBox(_is_table, tr("None"))
            ),
        }
        self.more = QgsCollapsibleGroupBoxBasic(tr("More options"))
        self.more.setLayout(form(rows))
        self.more.setCollapsed(True)
        return self.more

    def _box(self, name: str, box: DropDown) -> DropDown:
        self.boxes[name] = box
        box.chosen.connect(lambda value: self._set(**{name: value}))
        return box

    def _choose_map(self, side: str, layer_id: str) -> None:
        if layer_id != self._session.setup.inputs.get(side):
            self._set(**map_inputs(side, QgsProject.instance().mapLayer(layer_id)))

    def _set(self, **inputs: Any) -> None:
        setup = self._session.setup.with_inputs(**inputs)
        if setup != self._session.setup:
            self._session.reread(setup)

    def _swap(self) -> None:
        self._session.reread(self._session.setup.swapped())

    def _suggest(self) -> None:
        self._session.reread(replace(self._session.setup, pairing=Pairing(), answers={}))

    def _refresh(self) -> None:
        setup = self._session.setup
        for name, box in self.boxes.items():
            if isinstance(box, LayerBox):
                box.show_layer(setup.inputs.get(name, ""))
        for side in SIDES:
            layer = setup.layer(side)
            no_field = tr("No class field") if _is_polygons(layer) else tr("The cell values")
            for name, blank, choices in (
                (f"{side}_FIELD", no_field, field_choices(layer)),
                (f"{side}_BAND", tr("Choose a band…"), band_choices(layer)),
            ):
                self.boxes[name].offer({blank: "", **choices}, setup.inputs.get(name))
                self.boxes[name].setVisible(bool(choices))
        if setup.layer("AREA") is not None:
            self.more.setCollapsed(False)
        shown = [entry for entry in setup.pairing.entries if entry.side in setup.classed_sides()]
        self.legends.show_pairing(replace(setup.pairing, entries=tuple(shown)))
        answers = "; ".join(setup.answers)
        self.answers.say(answers and tr("Your answers: {answers}.", answers=answers))
        self.open_report.setChecked(setup.open_report)
        self._enable()

    def _hint(self) -> str:
        setup = self._session.setup
        sides = setup.classed_sides()
        if MATCHING in self._session.runs.active:
            return tr("Reading the legends…")
        if not setup.has_maps:
            return tr("Choose the map to judge, and the reference to judge it by.")
        if not self._session.is_ready:
            return tr("The legends have not been read. “Pair again” tries anew.")
        if not sides:
            return tr("Polygons without a class field show only where something is present.")
        if len(sides) == 1:
            return tr(
                "“{layer}” has no class field, so it shows only where something is present. Tick "
                "the classes of the other map that mean present.",
                layer=setup.layer(other_side(sides[0])).name(),
            )
        if any(entry.is_doubtful for entry in setup.pairing.entries):
            return tr("Shaded pairings are a guess: click to change. Tick what is present.")
        return tr("Click a class to change its pairing. Tick what is present.")

    def _enable(self) -> None:
        setup = self._session.setup
        self.hint.say(self._hint())
        self.compare.setEnabled(self._session.is_ready)
        self.swap.setEnabled(setup.has_maps)
        self.suggest.setEnabled(bool(setup.classed_sides()))
