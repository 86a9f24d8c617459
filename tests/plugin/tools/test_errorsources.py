"""Why maps differ, run as QGIS runs it."""

import re
from pathlib import Path

import numpy as np
import processing
import pytest
from qgis.core import QgsFeature, QgsProcessingException, QgsVectorLayer

from scripts.headless import ROOT
from support.files import cells_of, patchy, raster, read, text_file
from support.running import MEMORY, legend, load_results, rows


@pytest.fixture
def maps(run):
    cells = patchy(np.random.default_rng(0), (60, 60), [1, 2, 3], 5)
    return {
        "REFERENCE": raster("r.tif", cells, "uint8"),
        "PREDICTED": raster("p.tif", cells, "uint8", transform=cells_of(10, 20, 10)),
    }


def test_both_tools_give_the_offset_and_warn_of_it(run, maps):
    for tool in ("compare", "errorsources"):
        results = run(tool, **maps)
        assert (results["OFFSET_X"], results["OFFSET_Y"]) == (-20, 10)
        assert "lies about 20 m east and 10 m south of its place" in results["log"]
    assert results["MATCH_AFTER_OFFSET"] == 1
    assert results["MATCH"] + results["SHARE_NEAR"] + results["SHARE_FAR"] == pytest.approx(1)


def test_its_maps_load_with_their_styles(maps):
    layers = load_results("errorsources", **maps, OUTPUT=MEMORY, OUTPUT_SIMILARITY=MEMORY)
    by_kind = {layer.renderer().type(): layer for layer in layers.values()}
    labels = [label.partition(" · ")[0] for label in legend(by_kind["paletted"])]
    assert labels == ["Agrees", "Near miss", "Unpredicted"]
    assert np.nanmax(read(by_kind["singlebandpseudocolor"].source())) == 1


def test_a_radius_of_0_gives_cohens_kappa(run, maps):
    results = run("errorsources", **maps, RADIUS=0, TOLERANCE=MEMORY, REPORT="report.html")
    assert results["FUZZY_KAPPA"] == pytest.approx(run("compare", **maps)["KAPPA"])
    assert (results["OFFSET_X"], results["SHARE_NEAR"]) == (0, 0)
    assert rows(results["TOLERANCE"])[0]["match"] == pytest.approx(results["MATCH"])


def as_memory_layer():
    fields = "field=reference:integer&field=predicted:integer&field=similarity:double"
    layer = QgsVectorLayer(f"None?{fields}", "alike", "memory")
    feature = QgsFeature(layer.fields())
    feature.setAttributes([1, 2, 0.5])
    assert layer.dataProvider().addFeature(feature)
    return layer


def as_file_layer():
    return QgsVectorLayer(text_file("alike.csv", "reference,predicted,similarity\n1,2,0.5\n"))


def as_file():
    return text_file("alike.csv", "Forests\nreference;predicted;similarity\n1;2;0,5\n")


@pytest.mark.parametrize("table", [as_memory_layer, as_file, as_file_layer])
def test_the_similarity_table_may_be_a_file_or_a_layer(run, table):
    maps = {
        "REFERENCE": raster("r.tif", [[1, 2, 3, 3]]),
        "PREDICTED": raster("p.tif", [[2, 1, 3, 3]]),
    }
    assert run("errorsources", **maps, RADIUS=0, SIMILARITY=table())["FUZZY_MATCH"] == 0.75


def test_the_similarity_table_is_not_overwritten(run, maps):
    path = as_file()
    before = Path(path).read_bytes()
    with pytest.raises(QgsProcessingException, match="input"):
        run("errorsources", **maps, SIMILARITY=path, TOLERANCE=path)
    assert Path(path).read_bytes() == before


def test_the_example_of_the_manual(run):
    page = (ROOT / "docs" / "differences.md").read_text(encoding="utf-8")
    script, table = re.findall(r"```(?:python|csv)\n(.*?)```", page, re.DOTALL)
    text_file("similar.csv", table)
    raster("reference.tif", [[41, 43, 42, 42]])
    raster("predicted.tif", [[41, 43, 42, 43]])
    names = {"processing": processing}
    exec(script, names)
    assert read("misses.tif").tolist() == [[0, 0, 0, 1]]
    assert names["results"]["FUZZY_MATCH"] == (3 + 0.5) / 4
