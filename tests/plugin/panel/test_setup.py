"""The panel's Set up page."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsProject,
    QgsSingleBandGrayRenderer,
)
from qgis.gui import QgsGui
from qgis.PyQt.QtWidgets import QApplication

from map_agreement.plugin.panel.setup import profile_folder
from support.clicking import (
    Key,
    add,
    answer,
    choose_maps,
    click,
    compare,
    correct,
    open_tab,
    pick,
    pick_entry,
    press,
    scores,
    settle,
    texts,
    tick_present,
)
from support.files import box, named, patchy, raster, text_file, vector

REFERENCE, PREDICTION = 0, 1


def near(value):
    return pytest.approx(value, abs=6e-4)


def test_the_legends_stand_side_by_side(paired):
    assert [row[:2] for row in texts(paired.setup.legends)] == [
        ["Forest\n50.0%", "Oak\n25.0%"],
        [None, "Pine\n16.7%"],
        [None, "Cloud\n8.3%"],
        ["Water\n25.0%", "Water\n25.0%"],
        ["Town\n25.0%", "Built\n25.0%"],
    ]
    assert "guess" in paired.setup.hint.text()
    assert compare(paired)["match"] == near(9 / 12)


def test_corrections_and_ticks_reach_the_scores_and_the_report(paired, browser):
    correct(paired, PREDICTION, "Cloud", "No data")
    correct(paired, PREDICTION, "Pine", "Pair with Town")
    tick_present(paired, REFERENCE, "Town")
    found = compare(paired)
    assert [found[name] for name in ("match", "match_corrected", "precision", "recall")] == near(
        [6 / 11, 6 / 12, 2 / 5, 2 / 3]
    )
    (report,) = browser.pages
    assert "54.5%" in report


def test_classes_can_be_parted_and_merged_on_either_side(paired):
    correct(paired, REFERENCE, "Water", "Pair with nothing")
    assert compare(paired)["match"] == near(7 / 12)
    open_tab(paired, "Set up")
    correct(paired, REFERENCE, "Water", "Pair with Built")
    assert compare(paired)["match"] == near(8 / 12)
    open_tab(paired, "Set up")
    click(paired.setup.suggest)
    assert compare(paired)["match"] == near(9 / 12)


@pytest.mark.parametrize("seed", range(4))
def test_the_match_is_that_of_the_pairing_on_the_screen(panel, seed):
    rng = np.random.default_rng(seed)
    maps = [patchy(rng, (12, 12), rng.choice(range(1, 8), 4, False), 2) for _ in "rp"]
    for name, values in zip("rp", maps):
        add(raster(f"{name}.tif", values), name)
    choose_maps(panel, "r", "p")
    for _ in range(5):
        side = rng.integers(2)
        partner = f"Pair with {rng.choice(maps[1 - side].ravel())}"
        choice = rng.choice([partner, partner, "Pair with nothing"])
        correct(panel, side, str(rng.choice(maps[side].ravel())), choice)
    groups, table = np.zeros((2, 8)), panel.setup.legends
    for row, cells in enumerate(texts(table)):
        for side in (0, 1):
            if cells[side]:
                group = sum(start <= row for start in table.group_starts)
                groups[side, int(cells[side].split()[0])] = group
    assert compare(panel)["match"] == near(np.mean(groups[0][maps[0]] == groups[1][maps[1]]))


def test_a_badly_mapped_class_of_a_shared_legend_is_not_merged_away(panel):
    add(raster("r.tif", [[1, 1, 1, 1, 1, 2]]), "r")
    add(raster("p.tif", [[1, 1, 1, 2, 2, 2]]), "p")
    choose_maps(panel, "r", "p")
    assert compare(panel)["match"] == near(4 / 6)


def test_swapping_keeps_the_corrections(paired):
    correct(paired, PREDICTION, "Cloud", "No data")
    tick_present(paired, REFERENCE, "Forest")
    click(paired.setup.swap)
    assert paired.setup.boxes["REFERENCE"].currentText() == "model"
    found = compare(paired)
    assert [found["match_corrected"], found["precision"]] == near([8 / 11, 4 / 5])


def test_a_study_area_keeps_the_corrections(paired):
    correct(paired, PREDICTION, "Pine", "Pair with Town")
    add(vector("area.gpkg", [box(0, 0, 4, 1)]), "west")
    paired.setup.more.setCollapsed(False)
    pick(paired.setup.boxes["AREA"], "west")
    assert compare(paired)["match"] == 0.5


def test_fields_and_bands_start_as_the_style_shows_them(panel):
    shapes = [box(0, 0, 1, 1), box(1, 0, 3, 1)]
    polygons = add(vector("r.gpkg", shapes, old=[2, 1], new=[1, 2]), "plots")
    polygons.setRenderer(QgsCategorizedSymbolRenderer("new", []))
    years = add(raster("p.tif", [[[1, 1, 2]], [[1, 2, 2]]]), "years")
    years.setRenderer(QgsSingleBandGrayRenderer(years.dataProvider(), 2))
    choose_maps(panel, "plots", "years")
    boxes = panel.setup.boxes
    assert [name for name, each in boxes.items() if each.isVisible()] == [
        *("REFERENCE", "REFERENCE_FIELD", "PREDICTED", "PREDICTED_BAND")
    ]
    assert compare(panel)["match"] == 1
    open_tab(panel, "Set up")
    pick(boxes["PREDICTED_BAND"], years.bandName(1))
    assert compare(panel)["match"] == near(2 / 3)


@pytest.mark.parametrize("name", ["Bog, raised", "=1+1 & <b>fen</b>", "1-2", 'a;b "c"', "Топь"])
def test_any_text_can_be_a_present_class(panel, name):
    shapes = [box(column, 0, column + 1, 1) for column in range(4)]
    add(vector("r.gpkg", shapes, cover=[name, name, "dry", "dry"]), "r")
    add(vector("p.gpkg", shapes, cover=[name, "dry", "dry", "dry"]), "p")
    choose_maps(panel, "r", "p")
    pick(panel.setup.boxes["REFERENCE_FIELD"], "cover")
    add(raster("p.tif", [[7, 8, 8, 9]]), "raster")
    pick(panel.setup.boxes["PREDICTED"], "raster")
    correct(panel, PREDICTION, "8", "Pair with dry")
    tick_present(panel, REFERENCE, name)
    found = compare(panel)
    assert [found["precision"], found["recall"]] == [1, 0.5]


def test_outlines_are_compared_with_the_ticked_classes(panel):
    add(vector("r.gpkg", [box(0, 0, 2, 1), box(5, 0, 6, 1)], site=["a", "b"]), "wetlands")
    add(named("p.tif", [2, 3, 3, 1, 1, 1], ["", "Field", "Bog", "Fen"]), "cover")
    choose_maps(panel, "wetlands", "cover")
    assert panel.setup.legends.isColumnHidden(REFERENCE)
    click(panel.setup.compare)
    assert "no class field" in panel.status.message.text()
    answer(panel, "2 “Bog” is present")
    assert scores(panel)["recall"] == near(1 / 3)
    open_tab(panel, "Set up")
    tick_present(panel, PREDICTION, "Fen")
    found = compare(panel)
    assert [found["precision"], found["recall"]] == near([2 / 3, 2 / 3])


def test_a_class_table_makes_classes_of_measurements(panel):
    add(raster("r.tif", [[0, 0, 1, 1]]), "flood")
    add(raster("p.tif", [[0.05, 0.3, 0.4, 2.5]], "float32"), "depth")
    add(text_file("t.csv", "value,class\n<=0.1,0\n>0.1,1\n"), "ranges")
    choose_maps(panel, "flood", "depth")
    assert "class table" in panel.status.message.text()
    assert not panel.setup.compare.isEnabled()
    panel.setup.more.setCollapsed(False)
    pick(panel.setup.boxes["PREDICTED_CLASSES"], "ranges")
    assert compare(panel)["precision"] == near(2 / 3)


@pytest.mark.parametrize("ticked", [False, True])
def test_an_answer_is_kept_and_the_run_goes_on(panel, ticked):
    # Within the flood most of the model is dry, so at first both of its classes join the flood.
    add(raster("r.tif", [[1, 1, 1, 9, 9, 9]], nodata=9), "flood")
    add(raster("p.tif", [[1, 0, 0, 0, 0, 1]]), "model")
    choose_maps(panel, "flood", "model")
    if ticked:
        tick_present(panel, REFERENCE, "1")
    click(panel.setup.compare)
    assert "absent or unknown" in panel.status.message.text()
    answer(panel, "They are absent")
    found = scores(panel)
    assert [found["match"], found["precision"], found["recall"]] == near([3 / 6, 1 / 2, 1 / 3])
    assert "They are absent" in panel.setup.answers.text()
    assert not panel.status.isVisible()


def test_a_question_on_fill_comes_with_the_legends(panel):
    add(raster("r.tif", [[0, 0, 0, 0, 1, 1, 1, 2]]), "r")
    add(raster("p.tif", [[0, 0, 0, 0, 1, 1, 2, 2]]), "p")
    choose_maps(panel, "r", "p")
    answer(panel, "0 means no data")
    assert compare(panel)["match"] == 0.75


def test_another_tool_opens_filled_in(paired, run):
    correct(paired, PREDICTION, "Cloud", "No data")
    tick_present(paired, REFERENCE, "Water")
    menu = paired.setup.tools.menu()
    menu.popup(paired.pos())
    pick_entry(menu, "Confusion surface…")
    (dialog,) = menu.dialogs
    results = run("confusionsurface", **dialog.createProcessingParameters())
    assert [results[name] for name in ("TP", "FP", "FN", "TN")] == [2, 1, 1, 7]


def test_runs_are_in_the_history_and_can_be_repeated(paired):
    import processing

    correct(paired, PREDICTION, "Cloud", "No data")
    compare(paired)
    if Qgis.QGIS_VERSION_INT < 32400:
        from processing.core.ProcessingLog import ProcessingLog

        command = ProcessingLog.getLogEntries()[-1].text
    else:
        command = QgsGui.historyProviderRegistry().queryEntries()[-1].entry["python_command"]
    assert eval(command, {"processing": processing})["MATCH"] == pytest.approx(8 / 11)


@pytest.mark.parametrize("ending", ["qgs", "qgz"])
def test_the_set_up_opens_on_another_machine(paired, tmp_path, ending):
    correct(paired, PREDICTION, "Cloud", "No data")
    tick_present(paired, REFERENCE, "Water")
    before, legends = compare(paired), texts(paired.setup.legends)
    click(paired.explore.hotspots.find)
    project = QgsProject.instance()
    assert project.write(str(tmp_path / f"work.{ending}"))
    project.clear()
    assert not texts(paired.setup.legends) and not scores(paired) and not project.isDirty()
    Path("moved").mkdir()
    for path in list(Path().glob("*.*")):
        shutil.move(path, "moved")
    shutil.rmtree(profile_folder())
    assert project.read(str(tmp_path / "moved" / f"work.{ending}"))
    for layers in (project.mapLayers().values(), project.layerTreeRoot().children()):
        assert sorted(each.name() for each in layers) == ["model", "survey"]
    assert texts(paired.setup.legends) == legends
    assert compare(paired) == before


def reopen_with(text):
    project, path = QgsProject.instance(), str(Path("work.qgs").resolve())
    project.writeEntry("map_agreement", "setup", text)
    assert project.write(path) and project.read(path)
    return project


def test_format_1_opens(panel):
    reference = add(raster("r.tif", [[1, 1, 2, 9]], nodata=9), "r")
    predicted = add(raster("p.tif", [[5, 6, 6, 7]]), "p")
    rows = [("REFERENCE", "1", "1"), ("REFERENCE", "2", "2"), ("PREDICTED", "5", "1")]
    rows += [("PREDICTED", "6", "2"), ("PREDICTED", "7", "2")]
    facts = {
        "label": "",
        "color": "#102030",
        "percent": 20.0,
        "paired_by": "",
        "overlap": None,
        "nodata": False,
    }
    entries = [{"side": side, "value": value, "cls": cls, **facts} for side, value, cls in rows]
    saved = {
        "format": 1,
        "inputs": {"REFERENCE": reference.id(), "PREDICTED": predicted.id()},
        "answers": {"They are class 2": {"REFERENCE_EMPTY": "2"}},
        "pairing": {"entries": entries, "present": ["2"], "is_edited": True},
        "open_report": False,
        "sample": "",
    }
    reopen_with(json.dumps(saved))
    assert compare(panel)["precision"] == near(2 / 3)


@pytest.mark.parametrize(
    "text, cause",
    [('{"format": 2, "maps": []}', "newer"), ('{"format": 1, "inp', "damaged"), ("[]", "damaged")],
)
def test_a_set_up_that_cannot_be_read_is_left_alone(panel, text, cause):
    add(raster("r.tif", [[1, 2]]), "r")
    add(raster("p.tif", [[1, 2]]), "p")
    project = reopen_with(text)
    panel.setup.guess_maps([])
    assert cause in panel.status.message.text()
    assert project.readEntry("map_agreement", "setup")[0] == text


def test_a_removed_map_is_not_replaced_by_its_neighbour(paired):
    project = QgsProject.instance()
    project.removeMapLayer(project.mapLayersByName("model")[0])
    assert paired.setup.boxes["PREDICTED"].currentText() == "Choose a map…"
    assert not paired.setup.compare.isEnabled()


def test_two_selected_maps_fill_an_empty_set_up(panel):
    top, _, bottom = (add(raster(f"{name}.tif", [[1, 2]]), name) for name in "abc")
    root = QgsProject.instance().layerTreeRoot()
    order = [node.name() for node in root.findLayers() if node.name() != "b"]
    panel.setup.guess_maps([])
    assert not panel.session.setup.inputs
    panel.setup.guess_maps([top, bottom])
    settle()
    assert [panel.setup.boxes[side].currentText() for side in ("PREDICTED", "REFERENCE")] == order


def test_the_keyboard_alone_gets_to_the_scores(panel):
    add(named("r.tif", [1, 1, 2, 2], ["", "Bog", "Fen"]), "survey")
    add(named("p.tif", [1, 2, 2, 2], ["", "Bog", "Fen"]), "model")

    def tab_to(widget):
        for _ in range(20):
            if QApplication.focusWidget() is not widget:
                press(Key.Key_Tab)
        assert QApplication.focusWidget() is widget

    panel.setFocus()
    for side, initial in (("REFERENCE", Key.Key_S), ("PREDICTED", Key.Key_M)):
        tab_to(panel.setup.boxes[side])
        press(initial)
    tab_to(panel.setup.legends)
    press(Key.Key_End, Key.Key_Space)  # Bog is present.
    press(Key.Key_Down, Key.Key_Left, Key.Key_Space, Key.Key_Down, Key.Key_Return)  # No data.
    tab_to(panel.setup.compare)
    press(Key.Key_Space)
    assert scores(panel)["match_corrected"] == 0.25
    tab_to(panel.explore.matrix)
    press(Key.Key_Down, Key.Key_Up)
    assert panel.explore.caption.text().startswith("Bog in the reference, Bog in")
