"""The plugin as QGIS holds it: loading, dialogs, background tasks, models and translation."""

import threading
from pathlib import Path

import numpy as np
import processing
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.core import QgsProcessingModelChildParameterSource as Wire
from qgis.PyQt.QtCore import QCoreApplication, QEventLoop, Qt, QTranslator

from examples.uncertainty_experiment import experiment, fit
from map_agreement.plugin.provider import TOOLS
from scripts.headless import ROOT
from scripts.models import add_step, new_model
from scripts.translations import texts
from support.files import box, cells_of, patchy, raster, vector
from support.running import MEMORY, Log, legend, load_results, rows

IDS = [tool.ID for tool in TOOLS]


def algorithm(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"mapagreement:{name}")


@pytest.fixture
def maps(run):
    rng = np.random.default_rng(0)
    fine = patchy(rng, (40, 40), [0, 1, 2], 5)
    return {
        "REFERENCE": raster("r.tif", fine, "uint8"),
        "PREDICTED": raster("p.tif", fine[1:30:2, 1::2], "uint8", transform=cells_of(20)),
    }


def test_the_plugin_unloads_and_loads_again(plugin):
    plugin.unload()
    assert algorithm("compare") is None
    plugin.initProcessing()
    plugin.initProcessing()
    assert {each.name() for each in plugin.provider.algorithms()} >= set(IDS)


@pytest.mark.parametrize("name", IDS)
def test_each_tool_explains_itself(plugin, name):
    tool = algorithm(name)
    assert tool.group() and len(tool.tags()) > 2 and len(tool.shortHelpString()) > 100
    assert Path(tool.svgIconPath()).is_file()
    assert all(
        each.flags() & each.Flag.FlagOptional for each in tool.destinationParameterDefinitions()
    )


def test_two_layers_and_run_are_enough(plugin):
    tool = algorithm("compare")
    inputs = [each for each in tool.parameterDefinitions() if not each.isDestination()]
    plain = {each.name() for each in inputs if not each.flags() & each.Flag.FlagAdvanced}
    assert plain == {
        "REFERENCE",
        "PREDICTED",
        "REFERENCE_FIELD",
        "PREDICTED_FIELD",
        "AREA",
        "PRESENT",
    }


@pytest.mark.parametrize("first", ["raster", "polygons"])
@pytest.mark.parametrize("name", IDS)
def test_every_dialog_opens_without_a_warning(run, name, first, monkeypatch):
    from processing.gui import AlgorithmDialog, ParametersPanel
    from processing.tools import dataobjects

    for module in (AlgorithmDialog, ParametersPanel, dataobjects):
        monkeypatch.setattr(module, "iface", None)
    layers = {
        "raster": QgsRasterLayer(raster("r.tif", [[1]])),
        "polygons": QgsVectorLayer(vector("p.gpkg", [box(0, 0, 1, 1)], code=[1])),
    }
    for kind, layer in layers.items():
        layer.setName("a" if kind == first else "b")
        QgsProject.instance().addMapLayer(layer)
    messages = []
    QgsApplication.messageLog().messageReceived.connect(
        listen := lambda text, *_: messages.append(text)
    )
    dialog = AlgorithmDialog.AlgorithmDialog(algorithm(name))
    dialog.show()
    QCoreApplication.processEvents()
    QgsApplication.messageLog().messageReceived.disconnect(listen)
    assert (messages, dialog.messageBar().items()) == ([], [])
    assert set(dialog.mainWidget().wrappers) == {
        each.name() for each in dialog.algorithm().parameterDefinitions()
    }
    dialog.close()


def test_a_tool_runs_as_a_background_task(maps):
    context, log, loop, outcome, threads = QgsProcessingContext(), Log(), QEventLoop(), {}, set()
    log.progressChanged.connect(
        lambda _: threads.add(threading.get_ident()), Qt.ConnectionType.DirectConnection
    )
    zones = QgsVectorLayer(vector("z.gpkg", [box(0, 0, 40, 20)]))
    task = QgsProcessingAlgRunnerTask(
        algorithm("zones"), {**maps, "ZONES": zones, "OUTPUT": MEMORY}, context, log
    )
    task.executed.connect(lambda ok, results: (outcome.update(results, ok=ok), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert outcome["ok"]
    assert threads - {threading.get_ident()}
    assert rows(context.takeResultLayer(outcome["OUTPUT"]))[0]["cells_predicted"] == 800


def test_the_thread_limit_of_qgis_is_kept(run, maps, monkeypatch):
    from map_agreement.plugin.tools import matchscore

    seen, job = [], matchscore.match_score
    monkeypatch.setattr(
        matchscore,
        "match_score",
        lambda pair, **options: seen.append(options["runner"].workers) or job(pair, **options),
    )
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    QgsApplication.setMaxThreads(2)
    try:
        run("matchscore", **maps)
    finally:
        QgsApplication.setMaxThreads(-1)
    assert seen == [2]


@pytest.fixture(params=["models", "tests/stored/version_1"])
def run_model(request):
    """Runs a shipped model, of today or of 0.1.0, and gives the layers that it loads by name."""

    def run_file(name, **inputs):
        model = QgsProcessingModelAlgorithm()
        assert model.fromFile(str(ROOT / request.param / f"{name}.model3"))
        assert model.validate() == (True, [])
        outputs = {each.name(): MEMORY for each in model.destinationParameterDefinitions()}
        return load_results(model, **inputs, **outputs)

    return run_file


def test_the_resolution_model(run, run_model, maps):
    log = Log()
    layers = run_model("resolution", **maps, feedback=log)
    expected = run("compare", **maps)
    for title, measure in (("Match scores", "match"), ("Balanced scores", "cbm2")):
        assert {row["measure"]: row["value"] for row in rows(layers[title])}[measure] == expected[
            measure.upper()
        ]
    assert "Unpredicted · 25.0%" in set(legend(layers["Status map"])) & set(
        legend(layers["Match map"])
    )
    assert any(line.endswith("read the corrected scores.") for line in log.lines)


def test_the_wetlands_model(run, run_model):
    inventory = vector(
        "inventory.gpkg", [box(0, 0, 20, 20), box(25, 5, 30, 30)], code=["PFO1A", "PEM1C"]
    )
    modelled = np.zeros((40, 40), int)
    modelled[4:24, :18], modelled[5:20, 25:32] = 1, 2
    table = Path("t.csv").resolve()
    table.write_text("value,class\nPFO*,1\nPEM*,2\n")
    inputs = {
        "REFERENCE": inventory,
        "REFERENCE_FIELD": "code",
        "REFERENCE_CLASSES": str(table),
        "PREDICTED": raster("modelled.tif", modelled, "uint8"),
        "PRESENT": "1,2",
    }
    layers = run_model("wetlands", **inputs, WINDOW=5)
    assert [row["value"] for row in rows(layers["Reference class table"])] == ["PEM1C", "PFO1A"]
    assert {row["measure"]: row["value"] for row in rows(layers["Scores"])}["f1"] == run(
        "confusionsurface", **inputs
    )["F1"]
    assert next(iter(legend(layers["Presence surface"]))).startswith("Agree: both present")
    assert layers["F1 slice"].renderer().type() == "singlebandpseudocolor"
    assert layers["Places to visit"].labelsEnabled()
    assert layers["Hotspots"].featureCount() > 0


def test_a_score_feeds_a_later_step(run, maps):
    model, _ = new_model("test", "", [])
    add_step(model, "match", "matchscore", (0, 0), maps)
    add_step(
        model,
        "hot",
        "hotspots",
        (0, 0),
        {**maps, "WINDOW": 3, "THRESHOLD": Wire.fromChildOutput("match", "MATCH")},
    )
    steps = processing.run(model, {})["CHILD_RESULTS"]
    counts = [
        run("hotspots", **maps, WINDOW=3, THRESHOLD=value)["COUNT"]
        for value in (steps["match"]["MATCH"], 0.5)
    ]
    assert steps["hot"]["COUNT"] == counts[0] != counts[1]


def test_text_can_be_translated(run, maps):
    class Marking(QTranslator):
        def isEmpty(self):
            return False

        def translate(self, context, text, *_, **__):
            asked.add(text)
            return f"»{text}" if context == "MapAgreement" else None

    asked, translator = set(), Marking()
    QCoreApplication.installTranslator(translator)
    try:
        title, results = algorithm("compare").displayName(), run("compare", **maps, REPORT=MEMORY)
    finally:
        QCoreApplication.removeTranslator(translator)
    assert title == "»Compare two maps"
    assert "»The grid is that of “r.tif”" in results["log"]
    assert "<h2>»Maps</h2>" in Path(results["REPORT"]).read_text(encoding="utf-8")
    assert len(asked & set(texts())) > 100


def test_accuracy_falls_in_a_line_as_uncertainty_rises(plugin, tmp_path):
    mqs, *scores = experiment(processing, tmp_path, side=96).T
    for score in scores:
        slope, r2 = fit(mqs, score)
        assert slope < 0 and r2 >= 0.95
