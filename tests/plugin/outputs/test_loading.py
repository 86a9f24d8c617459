"""What a run adds to the project, and what the dialogs offer."""

import re
import sys
from pathlib import Path

import pytest
from processing.core.ProcessingResults import resultsList
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtTest import QTest

from support.files import raster
from support.running import MEMORY, load_results, rows


@pytest.fixture
def maps(run):
    return {
        "REFERENCE": QgsRasterLayer(raster("r.tif", [[1, 1, 2]]), "survey"),
        "PREDICTED": QgsRasterLayer(raster("p.tif", [[1, 2, 2]]), "model"),
    }


def tool(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"mapagreement:{name}")


def test_layers_are_named_after_their_maps_unless_the_user_names_them(maps):
    own = QgsProcessingOutputLayerDefinition(MEMORY)
    own.destinationName = "mine"
    layers = load_results("compare", **maps, OUTPUT=MEMORY, MATRIX=MEMORY, CLASSES=own)
    titles = {"Match map: model vs survey", "Confusion matrix: model vs survey"}
    assert set(layers) == {*titles, "mine"}
    assert "Class table: survey" in load_results(
        "classtable", INPUT=maps["REFERENCE"], OUTPUT=MEMORY
    )


@pytest.mark.skipif(Qgis.QGIS_VERSION_INT < 33200, reason="Processing has no groups yet")
def test_each_run_of_several_new_layers_has_a_group(maps):
    files = {"OUTPUT": str(Path.cwd() / "out.tif"), "MATRIX": str(Path.cwd() / "matrix.csv")}
    for outputs in ({"OUTPUT": MEMORY, "MATRIX": MEMORY}, files, files, {"OUTPUT": MEMORY}):
        load_results("compare", **maps, **outputs)
    tree = {
        node.name(): [type(child.layer()) for child in node.children()]
        for node in QgsProject.instance().layerTreeRoot().children()
    }
    assert tree == {
        "Compare two maps: model vs survey": [QgsVectorLayer, QgsRasterLayer],
        "Compare two maps: model vs survey (2)": [QgsVectorLayer, QgsRasterLayer],
        "Match map: model vs survey": [],
    }


def test_a_dialog_makes_only_what_a_person_looks_at(plugin):
    algorithm = tool("compare")
    outputs = algorithm.destinationParameterDefinitions()
    assert [each.name() for each in outputs if each.createByDefault()] == ["REPORT", "OUTPUT"]


@pytest.mark.parametrize(
    ("name", "output", "offered"),
    [
        ("compare", "OUTPUT", "tif tiff img nc asc png"),
        ("compare", "MATRIX", "gpkg csv xlsx ods geojson"),
        ("hotspots", "OUTPUT", "gpkg csv xlsx ods geojson shp fgb gml kml"),
        ("hotspots", "POINTS", "gpkg csv xlsx ods geojson shp fgb gml kml gpx"),
    ],
)
def test_dialogs_offer_the_formats_that_work(plugin, name, output, offered):
    algorithm = tool(name)
    file_filter = algorithm.parameterDefinition(output).createFileFilter()
    assert re.findall(r"\*\.(\w+)", file_filter) == offered.split()


def test_a_batch_with_reports_ends_well_and_its_summaries_name_their_maps(maps, monkeypatch):
    batch = [
        {**maps, "PREDICTED": each, "REPORT": f"{n}.html", "SUMMARY": f"{n}.csv"}
        for n, each in enumerate(maps.values())
    ]
    errors, dialog = [], BatchAlgorithmDialog(tool("compare"))
    monkeypatch.setattr(dialog.mainWidget(), "batchRowCount", lambda: 2)
    monkeypatch.setattr(
        dialog.mainWidget(), "parametersForRow", lambda row, **_: (batch[row], True)
    )
    monkeypatch.setattr(resultsList, "results", [])
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error))
    dialog.show()
    dialog.runAlgorithm()
    while dialog.cancelButton().isEnabled() or QgsApplication.taskManager().countActiveTasks():
        QTest.qWait(10)
    sip.delete(dialog)
    assert not errors
    assert [each.name for each in resultsList.results] == ["compare [summary]"]
    assert Path("0.html").exists() and Path("1.html").exists()
    assert [{(row["predicted"], row["reference"]) for row in rows(f"{n}.csv")} for n in "01"] == [
        {("survey", "survey")},
        {("model", "survey")},
    ]
