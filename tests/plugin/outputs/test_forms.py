"""Categories and forms reach the layer, whether it is saved or temporary."""

import pytest
from qgis.core import QgsRenderContext
from qgis.gui import QgsAttributeForm, QgsGui
from qgis.PyQt.QtWidgets import QComboBox, QLabel

from map_agreement.algorithms import Result, Table
from map_agreement.algorithms.classes.vector_styles import Categories, Category, Form
from map_agreement.algorithms.core.table import Geometries
from map_agreement.plugin.tools.hotspots import Hotspots
from support.files import raster, srs, wkb
from support.running import MEMORY, as_layer

CLASSES = {1: "Forest & <scrub>", 2: "Água"}
STYLE = Categories(
    "reference",
    (Category(1, "One", "#ff0000"), Category(None, "Others", "#0000ff")),
    form=Form({"reference": CLASSES}, hidden=("stratum",), read_only=("id",)),
)


@pytest.mark.parametrize("output", [MEMORY, "sample.gpkg", "sample.shp", "sample.geojson"])
def test_points_open_ready_to_label(run, monkeypatch, output):
    points = Geometries([wkb("POINT(1 2)")] * 3, srs("EPSG:4326").ExportToWkt(), points=True)
    columns = {"id": (int, [1, 2, 3]), "stratum": (int, [7] * 3), "reference": (int, [None, 1, 2])}
    result = Result(tables={"points": Table.of(columns, points)}, styles={"points": STYLE})
    monkeypatch.setattr(Hotspots, "job", lambda *_: result)
    both = dict.fromkeys(("REFERENCE", "PREDICTED"), raster("r.tif", [[1]]))
    layer = as_layer(run("hotspots", **both, POINTS=output)["POINTS"])

    renderer, context = layer.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    colors = [renderer.symbolForFeature(f, context).color().name() for f in layer.getFeatures()]
    renderer.stopRender(context)
    assert colors == ["#0000ff", "#ff0000", "#0000ff"]

    if not QgsGui.editorWidgetRegistry().factories():
        QgsGui.editorWidgetRegistry().initEditors()
    form = QgsAttributeForm(layer, next(layer.getFeatures()))
    assert {"id", "reference", "stratum"} & {each.text() for each in form.findChildren(QLabel)} == {
        "id",
        "reference",
    }
    box = form.findChild(QComboBox, "reference")
    assert [box.itemText(index) for index in range(box.count())] == ["", *CLASSES.values()]
    assert box.currentIndex() == 0
    table = layer.attributeTableConfig().columns()
    assert [c.name for c in table if c.name and c.hidden] == ["stratum"]
    assert layer.editFormConfig().readOnly(layer.fields().indexOf("id"))
