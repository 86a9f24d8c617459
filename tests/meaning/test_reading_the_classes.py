"""Ordinary inputs get the right number under default settings, or a question."""

from pathlib import Path

import numpy as np
import pytest

from support.files import box, named, patchy, raster, text_file, vector
from support.questions import asked
from support.running import MEMORY, rows

# Each tool that scores a pair, with what it needs beside the pair.
SCORING = {
    "compare": {},
    "matchscore": {},
    "balancedmatch": {},
    "confusionsurface": {},
    "focalpyramid": {},
    "hotspots": {},
}
OUTCOMES = ("TP", "FP", "FN", "TN")


@pytest.fixture
def cover():
    return patchy(np.random.default_rng(0), (30, 30), [1, 2, 3])


def outcomes(results):
    return [results[name] for name in OUTCOMES]


def labels(results):
    return {row["class"]: row["label"] for row in rows(results["CLASSES"])}


def test_names_beat_codes(run, cover):
    maps = {
        "REFERENCE": named("r.tif", cover, ["", "Forest", "Water", "Urban"]),
        "PREDICTED": named("p.tif", cover % 3 + 1, ["", "URBAN", "forest", "Water"]),
    }
    results = run("compare", **maps, REPORT="report.html")
    assert results["MATCH"] == 1
    assert "2 “forest” → 1" in results["log"]
    assert "2 “forest” → 1" in Path("report.html").read_text(encoding="utf-8")
    as_codes = run("compare", **maps, LEGENDS=1)
    assert as_codes["MATCH"] == 0
    assert "no better than chance" in as_codes["log"].splitlines()[0]


def test_a_code_that_a_name_took_is_not_paired(run):
    maps = {
        "REFERENCE": named("r.tif", [1, 1, 1, 2, 3], ["", "Forest", "Water", "Town"]),
        "PREDICTED": named("p.tif", [2, 2, 1, 1, 3], ["", "Crops", "Forest", "Built"]),
    }
    assert run("matchscore", **maps)["MATCH"] == pytest.approx(3 / 5)


def test_a_class_table_beats_names(run):
    maps = {
        "REFERENCE": named("r.tif", [1, 2], ["", "Forest", "Water"]),
        "PREDICTED": named("p.tif", [1, 2], ["", "Water", "Forest"]),
    }
    table = text_file("t.csv", "value,class\n1,1\n2,2\n")
    assert run("matchscore", **maps, PREDICTED_CLASSES=table)["MATCH"] == 1


@pytest.mark.parametrize("tool", SCORING)
def test_unrelated_legends_are_asked_about(run, cover, tool):
    maps = {"REFERENCE": raster("r.tif", cover), "PREDICTED": raster("p.tif", cover * 10)}
    assert asked(tool, "Match legends", **maps) == [{"LEGENDS": 1}]


def test_unrelated_legends_with_present_classes_are_reduced(run):
    maps = {
        "REFERENCE": raster("r.tif", [[0, 0, 0, 0, 0, 2]]),
        "PREDICTED": raster("p.tif", [[1, 1, 1, 1, 2, 2]]),
    }
    assert {"PRESENT": "2"} in asked("compare", "unrelated", **maps)
    results = run("compare", **maps, PRESENT="2")
    assert (results["MATCH"], outcomes(results)) == (pytest.approx(5 / 6), [1, 1, 0, 4])


@pytest.mark.parametrize("tool", SCORING)
def test_two_floods_saved_as_1_and_nodata(run, tool):
    maps = {
        "REFERENCE": raster("r.tif", [[1, 1, 1, 1, 0, 0, 0, 0]] * 3, nodata=0),
        "PREDICTED": raster("p.tif", [[0, 0, 0, 1, 1, 1, 1, 0]] * 3, nodata=0),
    }
    absent, unknown = asked(tool, "absent or unknown", **maps)
    assert run("compare", **maps, **absent)["IOU"] == pytest.approx(1 / 7)
    assert run("compare", **maps, **unknown)["MATCH"] == 1


@pytest.mark.parametrize("tool", ["compare", "confusionsurface"])
def test_a_class_0_among_many_is_no_presence_question(run, tool):
    first, second = np.random.default_rng(0).integers(0, 9, (2, 40, 40))
    assert (
        run(tool, REFERENCE=raster("r.tif", first), PREDICTED=raster("p.tif", second))["F1"] is None
    )


def padded(fill):
    """Two maps that match in half of their cells, in a frame of `fill`."""
    inner = np.tile([[1, 1, 2, 2]], (20, 5)), np.tile([[1, 2, 1, 2]], (20, 5))
    return [np.pad(each, 4, constant_values=fill) for each in inner]


@pytest.mark.parametrize("fill", [0, 255, -9999, "Unclassified"])
def test_undeclared_fill(run, fill):
    if isinstance(fill, str):
        files = [named(f"{n}.tif", m, ["", "A", "B", fill]) for n, m in zip("rp", padded(3))]
    else:
        files = [raster(f"{n}.tif", m, "int16") for n, m in zip("rp", padded(fill))]
    maps = dict(zip(("REFERENCE", "PREDICTED"), files))
    for tool in SCORING:
        left_out, kept = asked(tool, "nodata values", **maps)
    assert run("compare", **maps, **left_out)["MATCH"] == 0.5
    assert run("compare", **maps, NODATA=str(fill))["MATCH"] == 0.5
    assert run("compare", **maps, **kept)["MATCH"] == pytest.approx(1 - 200 / 28**2)
    assert kept == {"NODATA": "none"}


def test_each_map_may_have_its_own_fill(run):
    maps = {
        "REFERENCE": raster("r.tif", padded(0)[0]),
        "PREDICTED": raster("p.tif", padded(255)[1]),
    }
    assert run("matchscore", **maps, **asked("matchscore", "nodata", **maps)[0])["MATCH"] == 0.5


def test_a_class_0_that_the_maps_dispute_is_no_fill(run):
    first, second = padded(0)
    second[4:6] = 0
    results = run("matchscore", REFERENCE=raster("r.tif", first), PREDICTED=raster("p.tif", second))
    assert results["MATCH"] == pytest.approx((first == second).mean())


def test_fill_that_hardly_moves_the_match_is_not_asked_about(run):
    first, second = (each[4:-4, 4:-4] for each in padded(0))
    first[0, :4] = second[0, :4] = 0
    results = run("matchscore", REFERENCE=raster("r.tif", first), PREDICTED=raster("p.tif", second))
    assert results["MATCH"] == pytest.approx(202 / 400)


def test_a_present_name_selects_its_class_in_both_maps(run, cover):
    maps = {
        "REFERENCE": named("r.tif", cover, ["", "Water", "Forest", "Urban"]),
        "PREDICTED": named("p.tif", cover, ["", "Open water", "Forest", "Urban"]),
    }
    for name in ("Water", "open water"):
        assert run("confusionsurface", **maps, PRESENT=name)["F1"] == 1


def test_validation_plots(run, cover):
    corners, classes = [(0, 0), (10, 3), (20, 20), (5, 24)], [1, 2, 3, 1]
    plots = vector("r.gpkg", [box(x, y, x + 4, y + 4) for x, y in corners], cover=classes)
    inputs = {"REFERENCE": plots, "REFERENCE_FIELD": "cover"}
    assert (
        run("confusionsurface", **inputs, PREDICTED=raster("p.tif", cover))["CELLS_PREDICTED"] == 64
    )
    cover[15, 15] = 0
    inputs["PREDICTED"] = raster("q.tif", cover)
    _, unknown = asked("confusionsurface", "validation plots", **inputs)
    assert run("confusionsurface", **inputs, **unknown)["CELLS_PREDICTED"] == 64


@pytest.mark.parametrize("tool", ["compare", "confusionsurface"])
def test_an_inventory_counts_false_positives_on_upland(run, tool):
    inventory = vector("r.gpkg", [box(0, 0, 2, 1), box(2, 0, 3, 1)], kind_of=[1, 2])
    model = raster("p.tif", [[1, 1, 2, 0, 0, 0, 1, 0]])
    results = run(
        tool, REFERENCE=inventory, REFERENCE_FIELD="kind_of", PREDICTED=model, PRESENT="1"
    )
    assert outcomes(results) == [2, 1, 0, 5]


def test_a_global_map_is_weighed_by_area(run):
    reference = np.tile([[1, 2]], (180, 180))
    predicted = np.where(abs(np.arange(89.5, -90, -1))[:, None] > 60, 3 - reference, reference)
    placing = {"transform": (-180, 1, 0, 90, 0, -1), "crs": "EPSG:4326"}
    maps = {
        "REFERENCE": raster("r.tif", reference, **placing),
        "PREDICTED": raster("p.tif", predicted, **placing),
    }
    results = run("compare", **maps, PRESENT="1")
    # The ellipsoid between 60° north and south holds this share of its area.
    assert [results[name] for name in ("MATCH", "NCBM", "F1")] == pytest.approx(
        [0.865] * 3, abs=5e-4
    )
    assert (results["TP"], "by its area" in results["log"]) == (120 * 180, True)
    assert run("compare", **maps, WEIGHT=1)["MATCH"] == pytest.approx(2 / 3)
    north = vector("z.gpkg", ["POLYGON((-180 0,180 0,180 90,-180 90,-180 0))"], "EPSG:4326")
    (zone,) = rows(run("zones", **maps, ZONES=north, OUTPUT=MEMORY)["OUTPUT"])
    assert (zone["match"], zone["cells_predicted"]) == (pytest.approx(0.865, abs=5e-4), 90 * 360)


@pytest.mark.parametrize(
    ("cls", "others", "label"),
    [
        ("Forest", ["", "", "", ""], "Forest"),
        ("4", ["", "Water", "", "", "Trees"], "Trees"),
        ("4", [], "Deciduous Forest + Evergreen Forest"),
    ],
)
def test_a_merged_class_never_takes_the_name_of_one_part(run, cls, others, label):
    nlcd = named("r.tif", [1, 2, 3], ["", "Water", "Deciduous Forest", "Evergreen Forest"])
    table = text_file(
        "t.csv",
        f"value,class,label\n1,1,Water\n2,{cls},Deciduous Forest\n3,{cls},Evergreen Forest\n",
    )
    other = (
        {"PREDICTED": nlcd, "PREDICTED_CLASSES": table}
        if cls == "Forest"
        else {"PREDICTED": named("p.tif", [1, 4, 4], others)}
    )
    results = run("balancedmatch", REFERENCE=nlcd, REFERENCE_CLASSES=table, **other, CLASSES=MEMORY)
    assert list(labels(results).values()) == ["Water", label]
    assert results["NCBM"] == 1


@pytest.mark.parametrize("tool", ["compare", "confusionsurface"])
@pytest.mark.parametrize(
    ("folder", "reference", "predicted", "present"),
    [
        ("tutorial", "reference", "predicted_coarse", ""),
        ("wetlands", "nwi_presence", "hgm_presence", ""),
        ("wetlands", "nwi_presence_200", "hgm_presence_200", ""),
        ("flood", "benchmark", "candidate", "2"),
        ("landcover", "plum_island_1985", "plum_island_1991", ""),
        ("landcover", "new_guinea_2001", "new_guinea_2015", ""),
        ("landcover", "augusta_nlcd", "augusta_nlcd", ""),
    ],
)
def test_no_public_pair_is_asked_a_needless_question(
    run, data, tool, folder, reference, predicted, present
):
    maps = {
        "REFERENCE": data / folder / f"{reference}.tif",
        "PREDICTED": data / folder / f"{predicted}.tif",
    }
    assert run(tool, **maps, PRESENT=present)["CELLS_PREDICTED"] > 0


def test_a_present_text_may_hold_a_comma(run):
    bogs = vector("r.gpkg", [box(0, 0, 2, 1), box(2, 0, 4, 1)], cover=["Bog, raised", "Dry"])
    table = text_file("t.csv", 'value,class\n1,"Bog, raised"\n2,Dry\n')
    maps = {
        "REFERENCE": bogs,
        "REFERENCE_FIELD": "cover",
        "PREDICTED": raster("p.tif", [[1, 2, 2, 2]]),
    }
    results = run("compare", **maps, PREDICTED_CLASSES=table, PRESENT="Bog, raised")
    assert outcomes(results) == [1, 0, 1, 2]
