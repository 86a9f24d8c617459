"""Class tables and legends as they are saved and published, and texts that look like numbers."""

from pathlib import Path

import pytest

from map_agreement.algorithms import read_class_table
from map_agreement.algorithms.classes.values import Text
from support.files import box, named, raster, text_file, vector
from support.running import MEMORY, pairs, rows

HEADER = "# QGIS Generated Color Map Export File\nINTERPOLATION:"
LEGENDS = {
    "plain.csv": "value,label,color\n11,Water,#0000ff\n42,Forêt,#00ff00\n",
    "titled.csv": "Land cover 2020\n\nCode;Class name;RGB\n11;Water;0-0-255\n42;Forêt;0-255-0\n",
    "parts.csv": "Value,Red,Green,Blue,Description\n11,0,0,255,Water\n42,0,255,0,Forêt\n",
    "qgis.clr": "11 0 0 255 255 Water\n42 0 255 0 255 Forêt\n",
    "arc.clr": "# Cover\n11  0 0 255 Water\n42 0 255 0 Forêt\nnv 0 0 0\n",
    "bare.txt": "11,0,0,255,255,Water\n42,0,255,0,255,Forêt\n",
    "exact.txt": HEADER + "EXACT\n11,0,0,255,255,Water\n42,0,255,0,255,Forêt\n",
    "discrete.txt": HEADER + "DISCRETE\n11,0,0,255,255,Water\ninf,0,255,0,255,Forêt\n",
}


@pytest.mark.parametrize("name", LEGENDS)
def test_a_published_legend_names_the_values_and_pairs_by_name_or_code(run, name):
    legend = text_file(name, LEGENDS[name])
    styles = read_class_table(legend).class_styles.values()
    assert [*map(tuple, styles)] == [("Water", "#0000ff"), ("Forêt", "#00ff00")]
    reference = {"REFERENCE": raster("r.tif", [[11, 42, 42]]), "REFERENCE_CLASSES": legend}
    for predicted in (named("p.tif", [2, 1, 1], ["", "forêt", "Water"]), reference["REFERENCE"]):
        results = run("balancedmatch", **reference, PREDICTED=predicted, CLASSES=MEMORY)
        found = [(row["class"], row["label"], row["recall"]) for row in rows(results["CLASSES"])]
        assert found == [(11, "Water", 1), (42, "Forêt", 1)]


def test_a_discrete_colour_map_classifies_measurements(run):
    ramp = HEADER + "DISCRETE\n0.1,9,9,9,255,Dry\n2,0,0,99,255,Shallow, wet\ninf,0,0,255,255,Deep\n"
    results = run(
        "matchscore",
        REFERENCE=named("r.tif", [0, 0, 1, 2], ["Dry", "Shallow, wet", "Deep"]),
        PREDICTED=raster("p.tif", [[0, 0.1, 2, 2.5]], "float32"),
        PREDICTED_CLASSES=text_file("depth.txt", ramp),
    )
    assert results["MATCH"] == 1


def test_a_misnamed_class_column_does_not_make_a_legend():
    with pytest.raises(Exception, match="no header with the columns"):
        read_class_table(text_file("t.csv", "value,new class,label\n1,2,Bog\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["Forêt", "Ñandú", "€", "Gewässer \N{EN DASH} 5 °C"])
def test_excels_encodings(encoding, label):
    Path("t.csv").write_bytes(f"value;class;label\r\n1;7;{label}\r\n".encode(encoding))
    assert read_class_table("t.csv").class_styles[7].label == label


@pytest.mark.parametrize("label", ["≥5", "Лес", "森林", "Łąka"])
def test_utf_8_is_never_taken_for_the_code_page(label):
    table = read_class_table(text_file("t.csv", f"value,class,label\n1,7,{label}\n"))
    assert table.class_styles[7].label == label


def strips(name, codes):
    return vector(name, [box(k, 0, k + 1, 1) for k in range(len(codes))], code=codes)


def polygon_pair(reference, predicted):
    return {
        "REFERENCE": strips("r.gpkg", reference),
        "PREDICTED": strips("p.gpkg", predicted),
        "REFERENCE_FIELD": "code",
        "PREDICTED_FIELD": "code",
        "CELL_SIZE": 10,
    }


@pytest.mark.parametrize("output", [None, "classes.csv", "classes.xlsx", "classes.gpkg"])
def test_texts_that_look_like_one_number_are_distinct(run, output):
    texts = ["1", "01", "001", "1,0", "1E+03", "1000"]
    maps = polygon_pair(texts, texts)
    if output:
        table = run("classtable", INPUT=maps["REFERENCE"], FIELD="code", OUTPUT=output)["OUTPUT"]
        maps["REFERENCE_CLASSES"] = table
    matrix = run("balancedmatch", **maps, MATRIX=MEMORY)["MATRIX"]
    assert pairs(matrix) == {(text, text): 1 for text in texts}
    for present in ("1", "01", "001", "1E+03", "1000"):
        results = run("confusionsurface", **maps, PRESENT=present)
        assert (results["TP"], results["TN"]) == (1, 5)
    assert run("matchscore", **maps, NODATA="01")["CELLS_PREDICTED"] == 5


@pytest.mark.parametrize("swapped", [False, True])
def test_a_text_pairs_with_its_own_spelling_where_only_one_layer_has_two(run, swapped):
    codes = [["1", "01", "01", "2"], ["01", "01", "01", "2"]]
    assert run("matchscore", **polygon_pair(*codes[:: -1 if swapped else 1]))["MATCH"] == 3 / 4


def test_leading_zeros_that_tell_nothing_apart_leave_numbers(run):
    maps = {"REFERENCE": strips("r.gpkg", ["01", "02", "10"]), "REFERENCE_FIELD": "code"}
    maps["PREDICTED"] = raster("p.tif", [[1, 2, 10]])
    assert run("matchscore", **maps)["MATCH"] == 1
    for present in ("1", "01"):
        assert run("confusionsurface", **maps, PRESENT=present)["TP"] == 1


def test_a_table_can_lead_to_and_from_texts_with_leading_zeros(run):
    maps = {"REFERENCE": strips("r.gpkg", ["1", "01", "001"]), "REFERENCE_FIELD": "code"}
    maps["PREDICTED"] = raster("p.tif", [[7, 8, 9]])
    onto = text_file("onto.csv", "value,class\n7,1\n8,01\n9,001\n")
    back = text_file("back.csv", "value,class\n1,7\n01,8\n001,9\n")
    assert run("matchscore", **maps, PREDICTED_CLASSES=onto)["MATCH"] == 1
    assert run("matchscore", **maps, REFERENCE_CLASSES=back)["MATCH"] == 1


def test_a_table_with_one_row_for_all_spellings_still_covers_them(run):
    """As version 0.1.0 wrote it."""
    maps = {"REFERENCE": strips("r.gpkg", ["1", "01", "02"]), "REFERENCE_FIELD": "code"}
    table = text_file("t.csv", "value,class,label,color,count\n1,1,,#3f73a6,2\n2,2,,#72ca7a,1\n")
    predicted = raster("p.tif", [[1, 1, 2]])
    assert run("matchscore", **maps, REFERENCE_CLASSES=table, PREDICTED=predicted)["MATCH"] == 1


def test_a_field_of_floats_with_rounding_errors(run):
    assert run("matchscore", **polygon_pair([1.000000000000002, 2.0], [1, 2]))["MATCH"] == 1


def test_rows_that_match_no_text_class_are_named(run):
    table = text_file("t.csv", "value,class\nBog,Bog\nFenn,Bog\nMarsh,Marsh\n")
    maps = polygon_pair(["Bog", "Fen", "Marsh"], ["Bog", "Bog", "Marsh"])
    log = run("matchscore", **maps, REFERENCE_CLASSES=table)["log"]
    assert "match nothing: Fenn. Check their spelling" in log


def test_texts_that_are_equal_have_one_hash():
    texts = [Text("Bog"), Text("BOG"), "Bog", "bog"]
    assert texts[0] == texts[1]
    for first in texts:
        for second in texts:
            assert (first != second) != (first == second)
            assert first != second or hash(first) == hash(second)
