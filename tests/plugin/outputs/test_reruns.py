"""Running a tool again while the project shows its last outputs."""

import threading
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerCache,
)
from qgis.gui import QgsAttributeTableModel, QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEventLoop, Qt
from qgis.PyQt.QtTest import QTest

from map_agreement.plugin.outputs.geopackage import GeoPackage
from support.faults import failing, snapshot
from support.files import box, raster, vector
from support.running import Log, legend, load_results, rows

SECOND_LEGEND = ["Same class · 25.0%", "Differs · 75.0%"]


@pytest.fixture
def first(run):
    reference = raster("r.tif", [[1, 1, 2, 2]] * 2)
    return {"REFERENCE": reference, "PREDICTED": raster("p.tif", [[1, 1, 2, 1]] * 2)}


@pytest.fixture
def second(first):
    return {**first, "PREDICTED": raster("q.tif", [[1, 2, 1, 1]] * 2)}


def full(name):
    return str(Path.cwd() / name)


def values(layer):
    block = layer.dataProvider().block(1, layer.extent(), 4, 2)
    return [block.value(0, col) for col in range(4)]


@pytest.mark.parametrize("ending", ["tif", "img", "nc", "asc", "png"])
def test_a_raster_is_reloaded_with_its_new_legend(first, second, ending):
    (layer,) = load_results("matchscore", **first, OUTPUT=full(f"out.{ending}")).values()
    assert values(layer) == [1, 1, 1, 0]
    assert [*load_results("matchscore", **second, OUTPUT=full(f"out.{ending}")).values()] == [layer]
    assert (values(layer), list(legend(layer))) == ([1, 0, 0, 0], SECOND_LEGEND)
    layer.styleManager().setCurrentStyle("Before the last run")
    assert "Same class · 75.0%" in legend(layer)


@pytest.mark.parametrize(
    "name",
    [
        *(f"out.{ending}" for ending in ("gpkg", "csv", "xlsx", "ods", "geojson")),
        *(f"out.{ending}" for ending in ("shp", "fgb", "gml", "kml")),
        "z.gpkg|layername=scores",
    ],
)
def test_a_table_is_reloaded(first, second, name):
    zones = QgsVectorLayer(vector("z.gpkg", [box(0, 0, 4, 2)]) + "|layername=shapes")
    (layer,) = load_results("zones", **first, ZONES=zones, OUTPUT=full(name)).values()
    assert float(rows(layer)[0]["match"]) == 0.75
    assert [*load_results("zones", **second, ZONES=zones, OUTPUT=full(name)).values()] == [layer]
    assert [float(row["match"]) for row in rows(layer)] == [0.25]


def test_a_layer_stays_on_its_table_when_a_geopackage_is_reordered(run, first, second):
    (layer,) = load_results("balancedmatch", **first, MATRIX=full("out.gpkg")).values()
    run("balancedmatch", **first, CLASSES="out.gpkg|layername=classes")
    run("balancedmatch", **second, MATRIX="out.gpkg")
    assert [row["cells"] for row in rows(layer)] == [2, 2, 4]


def test_a_background_run_reloads_layers_on_the_main_thread(first, second):
    (layer,) = load_results("matchscore", **first, OUTPUT=full("out.tif")).values()
    context, log, loop, outcome, threads = QgsProcessingContext(), Log(), QEventLoop(), [], set()
    layer.dataSourceChanged.connect(lambda: threads.add(threading.get_ident()))
    tool = QgsApplication.processingRegistry().algorithmById("mapagreement:matchscore")
    task = QgsProcessingAlgRunnerTask(tool, {**second, "OUTPUT": "out.tif"}, context, log)
    task.executed.connect(lambda ok, _: (outcome.append(ok), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert (outcome, threads) == ([True], {threading.get_ident()})
    assert layer.dataProvider().thread() == layer.thread()
    assert (values(layer), list(legend(layer))) == ([1, 0, 0, 0], SECOND_LEGEND)


def test_a_rerun_with_the_map_drawn_and_the_attribute_table_open(first, second):
    zones = vector("z.gpkg", [box(0, 0, 4, 2)])
    load_results("matchscore", **first, OUTPUT=full("out.tif"))
    load_results("zones", **first, ZONES=zones, OUTPUT=full("zones.shp"))
    table, match = sorted(QgsProject.instance().mapLayers().values(), key=lambda each: each.type())
    canvas, cache = QgsMapCanvas(), QgsVectorLayerCache(table, 9)
    model = QgsAttributeTableModel(cache)
    model.loadLayer()
    canvas.setLayers([table, match])
    canvas.setExtent(match.extent())
    drawn = QEventLoop()
    canvas.mapCanvasRefreshed.connect(drawn.quit)
    canvas.show()
    drawn.exec()
    load_results("matchscore", **second, OUTPUT=full("out.tif"))
    load_results("zones", **second, ZONES=zones, OUTPUT=full("zones.shp"))
    QTest.qWait(1)
    cell = model.index(0, table.fields().indexOf("match"))
    assert (values(match), model.data(cell, Qt.ItemDataRole.EditRole)) == ([1, 0, 0, 0], 0.25)
    for each in (model, cache, canvas):
        sip.delete(each)


def test_after_a_failure_the_layer_is_as_the_user_had_it(run, first, second):
    (layer,) = load_results("matchscore", **first, OUTPUT=full("out.tif")).values()
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32634"))
    layer.setOpacity(0.5)
    with failing(GeoPackage, "deliver", {0}), pytest.raises(QgsProcessingException):
        run("matchscore", **second, OUTPUT="out.tif", SUMMARY="out.gpkg")
    assert (values(layer), layer.opacity()) == ([1, 1, 1, 0], 0.5)
    assert layer.crs().authid() == "EPSG:32634" and "Same class · 75.0%" in legend(layer)


def test_a_layer_may_be_removed_in_mid_run(run, first, second):
    load_results("matchscore", **first, OUTPUT=full("out.tif"))
    log = Log()
    log.progressChanged.connect(QgsProject.instance().clear)
    output = run("matchscore", feedback=log, **second, OUTPUT="out.tif")["OUTPUT"]
    assert list(legend(output)) == SECOND_LEGEND


@pytest.mark.parametrize("name", ["out.csv", "out.gpkg"])
def test_unsaved_edits_are_not_lost(run, first, second, name):
    (layer,) = load_results("balancedmatch", **first, MATRIX=full(name)).values()
    assert layer.startEditing() and layer.deleteFeature(1)
    before = snapshot()
    with pytest.raises(QgsProcessingException, match="is being edited"):
        run("balancedmatch", **second, MATRIX=name)
    assert layer.isModified() and snapshot() == before


def test_another_layer_of_the_geopackage_may_be_edited_meanwhile(run, first):
    layer = QgsVectorLayer(vector("all.gpkg", [box(0, 0, 1, 1), box(1, 0, 2, 1)]))
    QgsProject.instance().addMapLayer(layer)
    assert layer.startEditing() and layer.deleteFeature(1)
    assert len(rows(run("balancedmatch", **first, MATRIX="all.gpkg")["MATRIX"])) == 3
    assert layer.commitChanges() and len(rows(layer)) == 1
