"""The drop-downs in the real Processing dialogs, and the Help pages."""

import re
import time
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.gui import QgsProcessingModelerParameterWidget
from qgis.PyQt.QtCore import QCoreApplication, QUrl
from qgis.PyQt.QtWidgets import QCheckBox

from map_agreement.plugin.provider import TOOLS
from support.files import box, named, raster, vector


def algorithm(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"mapagreement:{name}")


@pytest.fixture
def layers(run, monkeypatch):
    from processing.gui import AlgorithmDialog, BatchPanel, ParametersPanel
    from processing.tools import dataobjects

    for module in (AlgorithmDialog, BatchPanel, ParametersPanel, dataobjects):
        monkeypatch.setattr(module, "iface", None)
    shapes = [box(0, 0, 1, 1), box(1, 0, 3, 1)]
    sources = {
        "cover": QgsRasterLayer(named("r.tif", [1, 2, 2], ["", "Bog, raised", "Fen & marsh"])),
        "years": QgsRasterLayer(raster("s.tif", [[[7, 7, 8]], [[1, 2, 5]]])),
        "survey": QgsVectorLayer(vector("p.gpkg", shapes, code=[1, 2], kind_of=["a", "b"])),
    }
    for name, layer in sources.items():
        layer.setName(name)
        QgsProject.instance().addMapLayer(layer)
    return {name: layer.id() for name, layer in sources.items()}


@pytest.fixture
def opened(layers):
    from processing.gui.AlgorithmDialog import AlgorithmDialog

    dialogs = []

    def open_dialog(name, **parameters):
        dialogs.append(dialog := AlgorithmDialog(algorithm(name)))
        dialog.show()
        dialog.setParameters(parameters)
        return dialog, dialog.mainWidget().wrappers

    yield open_dialog
    for dialog in dialogs:
        dialog.close()


def captions(wrapper):
    widget = wrapper.wrappedWidget()
    return [widget.itemText(index) for index in range(widget.count())]


def test_a_band_stays_inside_the_folded_advanced_parameters(layers, opened):
    dialog, wrappers = opened("matchscore")
    bands = [wrappers[f"{side}_BAND"].wrappedWidget() for side in ("REFERENCE", "PREDICTED")]
    group = bands[0].parent()
    group.setProperty("collapsed", True)
    dialog.setParameters({"REFERENCE": layers["survey"], "PREDICTED": layers["years"]})
    assert [band.isVisible() for band in bands] == [False, False]
    group.setProperty("collapsed", False)
    assert [band.isVisible() and band.isEnabled() for band in bands] == [False, True]


def test_fields_and_bands_are_picked_and_stored_as_before(run, layers, opened):
    dialog, wrappers = opened("matchscore", REFERENCE=layers["survey"], PREDICTED=layers["years"])
    assert captions(wrappers["REFERENCE_FIELD"]) == ["", "fid", "code", "kind_of"]
    assert wrappers["PREDICTED_FIELD"].wrappedWidget().isHidden()
    assert wrappers["PREDICTED_FIELD"].wrappedLabel().isHidden()
    wrappers["REFERENCE_FIELD"].wrappedWidget().setCurrentIndex(2)
    wrappers["PREDICTED_BAND"].wrappedWidget().setCurrentIndex(2)
    values = dialog.createProcessingParameters()
    names = "REFERENCE_FIELD", "PREDICTED_BAND", "REFERENCE_BAND"
    assert [values[name] for name in names] == ["code", 2, None]
    assert run("matchscore", **values)["MATCH"] == pytest.approx(2 / 3)
    again = opened("matchscore", **values)[0].createProcessingParameters()
    assert [again[name] for name in names] == ["code", 2, None]


def test_a_field_does_not_linger_when_its_layer_is_changed(layers, opened):
    dialog, _ = opened("matchscore", REFERENCE=layers["survey"], REFERENCE_FIELD="code")
    dialog.setParameters({"REFERENCE": layers["cover"]})
    assert dialog.createProcessingParameters()["REFERENCE_FIELD"] is None


def test_present_classes_are_ticked(run, layers, opened):
    maps = {"REFERENCE": layers["cover"], "PREDICTED": layers["years"], "PREDICTED_BAND": 2}
    dialog, wrappers = opened("compare", **maps, PRESENT="5")
    menu = wrappers["PRESENT"].menu
    menu.aboutToShow.emit()
    for _ in range(2000):
        QCoreApplication.processEvents()
        if boxes := menu.findChildren(QCheckBox):
            break
        time.sleep(0.01)
    shown = {each.text(): each.isChecked() for each in boxes}
    assert shown == {"Bog, raised (1)": False, "Fen && marsh (2)": False, "5": True}
    boxes[0].click()
    boxes[2].click()
    present = dialog.createProcessingParameters()["PRESENT"]
    assert (present, run("compare", **maps, PRESENT=present)["TP"]) == ("Bog, raised", 1)


def test_each_row_of_a_batch_has_its_own_choices(layers):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    dialog = BatchAlgorithmDialog(algorithm("compare"))
    panel = dialog.mainWidget()
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    panel.addRow()
    first, second = (
        {w.parameterDefinition().name(): w for w in row if w} for row in panel.wrappers
    )
    first["REFERENCE"].setParameterValue(layers["survey"], context)
    second["REFERENCE"].setParameterValue(layers["cover"], context)
    first["REFERENCE_FIELD"].setParameterValue("code", context)
    assert [len(captions(row["REFERENCE_FIELD"])) for row in (first, second)] == [4, 1]
    assert [row["REFERENCE_FIELD"].parameterValue() for row in (first, second)] == ["code", None]
    dialog.close()


def test_the_model_builder_keeps_its_own_widgets(layers):
    from processing.modeler.ModelerParametersDialog import ModelerParametersDialog

    model = QgsProcessingModelAlgorithm()
    dialog = ModelerParametersDialog(algorithm("compare"), model)
    wrappers = dialog.widget.widget.wrappers
    for name in ("REFERENCE_FIELD", "REFERENCE_BAND", "PRESENT"):
        assert isinstance(wrappers[name], QgsProcessingModelerParameterWidget)
    dialog.close()


def test_the_models_are_in_the_toolbox_with_their_drop_downs(plugin, layers, opened):
    models = [each for each in plugin.provider.algorithms() if each.group() == "Models"]
    assert [each.canExecute()[0] for each in models] == [True, True]
    assert all(len(each.destinationParameterDefinitions()) > 5 for each in models)
    _, wrappers = opened("Compare two wetland maps across scales", REFERENCE=layers["survey"])
    assert "code" in captions(wrappers["REFERENCE_FIELD"])


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.ID)
def test_help_opens_the_tools_own_page(plugin, tool):
    tool = algorithm(tool.ID)
    path = Path(QUrl(tool.helpUrl()).toLocalFile())
    page = path.read_text(encoding="utf-8")
    assert tool.displayName() in re.search(r"<h1.*?</h1>", page)[0]
    assert all(f"<code>{each.name()}</code>" in page for each in tool.outputDefinitions())
    assert all((path.parent / link).exists() for link in re.findall(r'href="([^"#]+)', page))
    assert len(tool.shortHelpString()) < 900
