"""Match legends."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import homogeneity_completeness_v_measure

from support.files import box, cells_of, named, patchy, raster, text_file, vector
from support.running import MEMORY, pairs, rows

SCORES = ("HOMOGENEITY", "COMPLETENESS", "V_MEASURE")


@pytest.fixture
def matched(run):
    """The results, with each table as {value: class}. The tables must give the same match."""

    def match(ending="csv", **inputs):
        tables = {f"OUTPUT_{side}": f"{side}.{ending}" for side in ("REFERENCE", "PREDICTED")}
        results = run("matchlegends", **inputs, **tables, MATRIX=MEMORY)
        given = {f"{name[7:]}_CLASSES": results[name] for name in tables}
        assert run("matchscore", **{**inputs, **given})["MATCH"] == pytest.approx(results["MATCH"])
        classes = [
            {str(r["value"]): str(r["class"]) for r in rows(results[name])} for name in tables
        ]
        return {**results, "classes": classes}

    return match


@pytest.mark.parametrize("ending", ["csv", "gpkg", "xlsx"])
def test_the_partitions_of_the_r_package_sabre(matched, ending):
    counts = np.array([[13, 3, 4], [0, 16, 4], [4, 0, 16], [0, 4, 16]])
    reference, predicted = (
        np.repeat(axis.ravel() + 1, counts.ravel()) for axis in np.indices((4, 3))
    )
    results = matched(
        ending, REFERENCE=raster("r.tif", [reference]), PREDICTED=raster("p.tif", [predicted])
    )
    assert [results[name] for name in (*SCORES, "MATCH")] == pytest.approx(
        [0.315342, 0.422752, 0.361231, 0.7625], abs=1e-6
    )
    assert results["classes"] == [dict(zip("1234", "1233")), dict(zip("123", "123"))]
    shares = [float(row["overlap"]) for row in rows(results["OUTPUT_REFERENCE"])]
    assert shares == pytest.approx([0.65, 0.8, 0.8, 0.8])
    assert pairs(results["MATRIX"]) == {
        (r + 1, p + 1): n for (r, p), n in np.ndenumerate(counts) if n
    }
    assert "flatters" in results["log"]


def test_plum_island(matched, data):
    first, second = (data / "landcover" / f"plum_island_{year}.tif" for year in (1985, 1991))
    assert matched(REFERENCE=first, PREDICTED=second)["V_MEASURE"] == pytest.approx(
        0.851609, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_legends(matched, seed):
    rng = np.random.default_rng(seed)
    maps = [
        patchy(rng, (18, 18), rng.choice(np.arange(1, 9), rng.integers(2, 7), False)) for _ in "rp"
    ]
    results = matched(REFERENCE=raster("r.tif", maps[0]), PREDICTED=raster("p.tif", maps[1]))
    cells = [each.ravel() for each in maps]
    assert [results[name] for name in SCORES] == pytest.approx(
        homogeneity_completeness_v_measure(*cells)
    )
    coarse, fine = sorted(cells, key=lambda each: len(set(each)))
    best = sum(np.bincount(coarse[fine == value]).max() for value in set(fine))
    assert results["MATCH"] == pytest.approx(best / fine.size)


def test_equal_names_beat_the_overlap_and_weak_pairings_are_named(matched):
    results = matched(
        REFERENCE=named(
            "r.tif", [1, 1, 1, 2, 2, 3, 1, 2, 3, 1, 2], ["", "Forest", "Water", "Town"]
        ),
        PREDICTED=named(
            "p.tif", [1, 2, 2, 1, 3, 3, 4, 4, 4, 4, 4], ["", "WATER", "Pine", "town", "Mix"]
        ),
    )
    assert results["classes"][1] == {"1": "2", "2": "1", "3": "3", "4": "1"}
    assert "4 → 1 (40.0%)" in results["log"]


def test_text_polygons_against_codes(matched):
    shapes = [box(column, 0, column + 1, 1) for column in range(4)]
    polygons = vector("r.gpkg", shapes, cover=["Oak", "Pine", "Lake", "Oak"])
    results = matched(
        REFERENCE=polygons, REFERENCE_FIELD="cover", PREDICTED=raster("p.tif", [[10, 10, 80, 10]])
    )
    assert results["classes"][0] == {"Lake": "80", "Oak": "10", "Pine": "10"}


def test_a_given_class_table_is_carried_over(matched):
    results = matched(
        REFERENCE=raster("r.tif", [[0.0, 0.05, 0.7, 3.5, 99]], "float32"),
        REFERENCE_CLASSES=text_file("depth.csv", "value,class\n<0.1,0\n0.1..1,1\n>1 <50,1\n99,\n"),
        PREDICTED=raster("p.tif", [[1, 1, 2, 3, 3]]),
    )
    assert results["MATCH"] == 1
    assert results["classes"][1] == {"1": "0", "2": "1", "3": "1"}


@pytest.mark.parametrize("hidden_by", ["exclusion", "coarser grid"])
def test_a_value_that_was_never_counted_does_not_break_the_tables(matched, hidden_by):
    reference = raster("r.tif", [[1, 11, 12, 12, 13, 13], [11, 11, 12, 12, 13, 13]])
    inputs = {
        "REFERENCE": reference,
        "PREDICTED": raster("p.tif", [[1, 2, 2]], transform=cells_of(20)),
    }
    hiding = (
        {"EXCLUDE": vector("x.gpkg", [box(0, 0, 1, 1)])}
        if hidden_by == "exclusion"
        else {"GRID": 2}
    )
    assert matched(**inputs, **hiding)["MATCH"] == 1


def test_shared_codes_can_be_kept(matched):
    reference = raster("r.tif", [[1, 1, 1, 1, 1, 2]])
    shared = {"REFERENCE": reference, "PREDICTED": raster("p.tif", [[1, 1, 1, 2, 2, 2]])}
    assert matched(**shared)["classes"][1] == {"1": "1", "2": "1"}
    assert matched(**shared, KEEP_CODES=True)["classes"][1] == {"1": "1", "2": "2"}
    swapped = {"REFERENCE": reference, "PREDICTED": raster("q.tif", [[2, 2, 2, 2, 2, 1]])}
    assert matched(**swapped, KEEP_CODES=True)["MATCH"] == 1


def test_the_report_puts_the_weak_pairings_first(run):
    reference = named(
        "r.tif", [1] * 4 + [2] * 5 + [3, 4], ["", "Oak", "<b>Scrub</b>", "Mere", "Ley"]
    )
    predicted = raster("p.tif", [[7, 7, 7, 7, 7, 8, 8, 9, 9, 8, 8]])
    results = run(
        "matchlegends", REFERENCE=reference, PREDICTED=predicted, REPORT="r.html", TITLE="A & B"
    )
    page = Path(results["REPORT"]).read_text(encoding="utf-8")
    first = page.partition("weakest first")[2].split("<tr>")[2]
    assert all(part in first for part in ("2 &lt;b&gt;Scrub", "0.400", "Weak"))
    assert page.count("<strong>Weak") == 1
    assert all(part in page for part in ("<h1>A &amp; B", "72.7%", "flatters", "Cross-tabulation"))


def test_codes_that_agree_by_chance_are_not_kept_against_their_names(matched):
    results = matched(
        REFERENCE=named("r.tif", [1, 2, 2, 2, 3, 3, 4], ["", "Oak", "Pine", "Wheat", "Lake"]),
        PREDICTED=named("p.tif", [2, 2, 2, 2, 3, 3, 1], ["", "Water", "Trees", "Crops"]),
        KEEP_CODES=True,
    )
    assert results["classes"][0] == {"1": "2", "2": "2", "3": "3", "4": "1"}


def test_one_legend_in_two_languages_keeps_its_codes(matched):
    results = matched(
        REFERENCE=named("r.tif", [1, 1, 1, 1, 1, 2], ["", "Forest", "Bog"]),
        PREDICTED=named("p.tif", [1, 1, 1, 2, 2, 2], ["", "Wald", "Moor"]),
        KEEP_CODES=True,
    )
    assert results["classes"][1] == {"1": "1", "2": "2"}


@pytest.mark.parametrize("wet, joins", [([1, 1], "2"), ([0, 0], "1")])
def test_kept_codes_leave_overlap_the_classes_without_a_partner(matched, wet, joins):
    results = matched(
        REFERENCE=raster("r.tif", [[0, 0, 0, 0, 2, 2]]),
        PREDICTED=raster("p.tif", [[0, 0, 0, 1, *wet]]),
        KEEP_CODES=True,
    )
    assert results["classes"][1] == {"0": "0", "1": joins}
