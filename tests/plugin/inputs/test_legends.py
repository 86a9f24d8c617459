"""Class tables, class names, and the classes that mean present or empty."""

import pytest
from qgis.core import (
    QgsPalettedRasterRenderer,
    QgsProcessingException,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from map_agreement.plugin.compat import new_field
from support.files import box, raster, text_file, vector
from support.running import MEMORY, legend, pairs, rows


def named(name, values, *names, **options):
    return raster(name, values, "uint8", edit=lambda band: band.SetCategoryNames(names), **options)


@pytest.mark.parametrize("output", ["classes.csv", "classes.xlsx", "classes.gpkg", MEMORY])
def test_a_made_class_table_changes_nothing_until_it_is_edited(run, output):
    both = raster("r.tif", [[-3, 0, 0, 302011022, 9]], "int32", 9)
    table = run("classtable", INPUT=both, OUTPUT=output)["OUTPUT"]
    assert [int(row["count"]) for row in rows(table)] == [1, 2, 1]
    results = run("matchscore", REFERENCE=both, PREDICTED=both, REFERENCE_CLASSES=table)
    assert (results["MATCH"], results["CELLS_PREDICTED"]) == (1, 4)


def test_the_class_table_of_measurements_starts_with_ranges(run):
    table = rows(
        run("classtable", INPUT=raster("depth.tif", [[0, 0.2, 1.5]], "float32"), OUTPUT=MEMORY)[
            "OUTPUT"
        ]
    )
    assert [(row["value"], row["class"], row["count"]) for row in table] == [
        ("<=0", "0", 1),
        (">0", "1", 2),
    ]


def test_a_class_takes_its_look_from_the_table_then_the_style_then_the_file(run):
    layer = QgsRasterLayer(
        raster(
            "r.tif",
            [[1, 2, 3]],
            "uint8",
            edit=lambda band: band.SetCategoryNames(["", "a", "b", "In file"]),
        )
    )
    entry = QgsPalettedRasterRenderer.Class
    layer.setRenderer(
        QgsPalettedRasterRenderer(
            layer.dataProvider(),
            1,
            [
                entry(1, QColor("red"), "x"),
                entry(2, QColor("blue"), "In style"),
                entry(3, QColor("lime"), "3"),
            ],
        )
    )
    table = text_file("t.csv", "value,class,label\n1,1,In table\n")
    results = run(
        "balancedmatch", REFERENCE=layer, PREDICTED=layer, REFERENCE_CLASSES=table, CLASSES=MEMORY
    )
    assert [row["label"] for row in rows(results["CLASSES"])] == ["In table", "In style", "In file"]
    assert "2 (count: 1), 3 (count: 1)" in results["log"]
    fine = run("disaggregate", PREDICTED=layer, FACTOR=2, OUTPUT="fine.tif")["OUTPUT"]
    assert {label: color.name() for label, color in legend(fine).items()} == {
        "x": "#ff0000",
        "In style": "#0000ff",
        "In file": "#00ff00",
    }


def test_present_names_are_looked_up_in_each_maps_own_legend(run):
    def named(name, values, names):
        return raster(name, [values], "uint8", edit=lambda band: band.SetCategoryNames(names))

    inputs = {
        "REFERENCE": named("r.tif", [1, 1, 2], ["", "Water, open", "Land"]),
        "PREDICTED": named("p.tif", [2, 1, 1], ["", "Land", "Water, open"]),
    }
    results = run("confusionsurface", **inputs, PRESENT="water,open")
    assert [results[name] for name in ("TP", "FP", "FN", "TN")] == [1, 0, 1, 1]
    assert "paired by name" in results["log"]


@pytest.mark.parametrize("output", ["classes.csv", "classes.gpkg"])
def test_a_made_class_table_keeps_texts_that_look_like_something_else(run, output):
    texts = ["1.1", "1.10", "NA", "#A", "1,2", "2020-01-05", "1-5", "3-8", "4", "P*", "PFO"]
    layer = vector("map.gpkg", [box(k, 0, k + 1, 1) for k in range(len(texts))], code=texts)
    table = run("classtable", INPUT=layer, FIELD="code", OUTPUT=output)["OUTPUT"]
    both = {
        "REFERENCE": layer,
        "PREDICTED": layer,
        "REFERENCE_FIELD": "code",
        "PREDICTED_FIELD": "code",
    }
    results = run("balancedmatch", **both, REFERENCE_CLASSES=table, CELL_SIZE=10, MATRIX=MEMORY)
    assert pairs(results["MATRIX"]) == {(text, text): 1 for text in texts}
    assert run("confusionsurface", **both, PRESENT="1.1", CELL_SIZE=10)["TP"] == 1


def test_a_present_range_that_is_also_a_label_is_refused(run):
    both = dict.fromkeys(
        ("REFERENCE", "PREDICTED"), named("r.tif", [[1, 2, 3, 3, 3]], "", "dry", "0-1", "1-2")
    )
    with pytest.raises(QgsProcessingException, match="range of values or the name of class 3"):
        run("confusionsurface", **both, PRESENT="1-2")
    assert run("confusionsurface", **both, PRESENT="1,2")["TP"] == 2


def test_a_virtual_field_of_a_csv_layer_counts(run):
    table = QgsVectorLayer(text_file("t.csv", "value,note\n1,a\n2,b\n"))
    table.addExpressionField("to_int(value) * 10", new_field("class", int))
    maps = {"REFERENCE": raster("r.tif", [[1, 2]]), "PREDICTED": raster("p.tif", [[10, 20]])}
    assert run("matchscore", **maps, REFERENCE_CLASSES=table)["MATCH"] == 1


def test_a_mistyped_range_is_pointed_out(run):
    both, table = raster("r.tif", [[0, 7]]), text_file("t.csv", "value,class\n=>5,1\n*,0\n")
    log = run("matchscore", REFERENCE=both, PREDICTED=both, REFERENCE_CLASSES=table)["log"]
    assert "Warning: These rows" in log and "match nothing: =>5." in log


@pytest.mark.parametrize("names", [("Dry", "Wet"), ("", "")])
def test_the_empty_class_may_be_a_name_in_either_map(run, names):
    results = run(
        "balancedmatch",
        REFERENCE=named("r.tif", [[0, 1, 9]], *names, nodata=9),
        PREDICTED=named("p.tif", [[0, 1, 0]], "Dry", "Wet"),
        REFERENCE_EMPTY="dry",
        MATRIX=MEMORY,
    )
    assert pairs(results["MATRIX"]) == {(0, 0): 2, (1, 1): 1}


def test_an_uncovered_value_does_not_merge_through_the_other_maps_names(run):
    with pytest.raises(QgsProcessingException, match=r"value 2.*would merge.*Bog"):
        run(
            "matchscore",
            REFERENCE=raster("r.tif", [[1, 2]]),
            PREDICTED=named("p.tif", [[2, 2]], "", "", "Bog"),
            REFERENCE_CLASSES=text_file("t.csv", "value,class\n1,Bog\n"),
        )


def test_the_name_of_the_empty_class_goes_through_the_class_table(run):
    results = run(
        "matchscore",
        REFERENCE=raster("r.tif", [[10, 20]]),
        PREDICTED=named("p.tif", [[9, 1]], "Dry", "Wet", nodata=9),
        PREDICTED_CLASSES=text_file("t.csv", "value,class\nDry,10\nWet,20\n"),
        PREDICTED_EMPTY="Dry",
    )
    assert results["MATCH_CORRECTED"] == 1


@pytest.mark.parametrize("tool", ["compare", "confusionsurface"])
def test_an_unknown_word_for_empty_cells_never_counts_as_present(run, tool):
    maps = {
        "REFERENCE": raster("r.tif", [[0, 1, 0]]),
        "PREDICTED": raster("p.tif", [[0, 1, 9]], nodata=9),
    }
    with pytest.raises(QgsProcessingException, match="“absent”, which neither map has"):
        run(tool, **maps, PREDICTED_EMPTY="absent")
    assert run(tool, **maps, PREDICTED_EMPTY="absent", PRESENT="1")["TN"] == 2


def test_prefixes_see_the_leading_zeros_of_a_text_field(run):
    results = run(
        "matchscore",
        REFERENCE=vector("r.gpkg", [box(0, 0, 1, 1), box(1, 0, 2, 1)], code=["0110", "1100"]),
        REFERENCE_FIELD="code",
        REFERENCE_CLASSES=text_file("t.csv", "value,class\n01*,1\n11*,2\n"),
        PREDICTED=raster("p.tif", [[1, 2]]),
    )
    assert results["MATCH"] == 1
