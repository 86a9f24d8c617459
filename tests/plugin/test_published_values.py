"""Published answers, through `processing.run`."""

import numpy as np
import pytest
from osgeo import ogr

from support.files import CORNER, cells_of, raster, read, vector
from support.running import MEMORY, pairs, rows

# The arrays of Paul Faye's Python tutorial, with 0 for empty.
TUTORIAL_REFERENCE = (
    "000000550000 000003555500 000322552200 003322552210 042222554410 042222554410 023355445550 "
    "223355445500 112222444000 000000440000"
)
TUTORIAL_PREDICTED = "000550 035520 022511 234450 002400"
TUTORIAL_AREA = (
    "POLYGON((-116.8 41.3,-114.2 42.9,-112.9 42.4,-111.9 39.8,-114.2 37.9,-115.4 38.3,-117.7 "
    "38.6,-116.8 41.3))"
)
COUNTS = ("CELLS_OUTSIDE", "CELLS_PREDICTED", "CELLS_UNPREDICTED")
# By window: windows; recall, precision and F1 as mean and SD; FSS; the three again without TP = 0.
PYRAMID = {
    7: "37636 .5564 .3685 .5760 .3529 .4300 .3036 .6976 .6355 .3238 .6595 .2959 .5383 .2390",
    17: "33856 .5659 .2880 .5798 .2779 .4828 .2189 .7724 .5821 .2755 .5917 .2680 .5016 .2008",
    27: "30276 .5800 .2364 .5702 .2321 .5101 .1743 .8247 .5834 .2329 .5708 .2314 .5131 .1704",
    37: "26896 .5925 .1940 .5591 .1919 .5307 .1362 .8681 .5925 .1940 .5591 .1919 .5307 .1362",
}


def pick(results, *names):
    return [results[name] for name in names]


def pair_in(folder, reference, predicted):
    return {"REFERENCE": folder / f"{reference}.tif", "PREDICTED": folder / f"{predicted}.tif"}


def check_tutorial(run, inputs, counts, equal, balanced):
    status = run("statusmap", **inputs, OUTPUT=MEMORY)
    assert pick(status, *COUNTS) == counts == np.bincount(read(status["OUTPUT"]).ravel()).tolist()
    assert pick(status, "SHARE_PREDICTED", "SHARE_UNPREDICTED") == [
        counts[1] / sum(counts[1:]),
        counts[2] / sum(counts[1:]),
    ]
    match = run("matchscore", **inputs, CORRECTED=True, OUTPUT=MEMORY)
    assert pick(match, "MATCH", "MATCH_CORRECTED") == [equal / counts[1], equal / sum(counts[1:])]
    assert np.bincount(read(match["OUTPUT"]).ravel())[:3].tolist() == [
        sum(counts[1:]) - equal,
        equal,
        0,
    ]
    for tool in ("balancedmatch", "compare"):
        assert pick(run(tool, **inputs), "NCBM", "CBM1", "CBM2") == pytest.approx(
            balanced, abs=5e-5
        )


def test_the_python_tutorial(run):
    def grid(name, text, size):
        values = [[int(digit) for digit in row] for row in text.split()]
        return raster(name, values, "uint8", 0, (-117.7, size, 0, 42.9, 0, -size), "EPSG:4326")

    inputs = {
        "REFERENCE": grid("r.tif", TUTORIAL_REFERENCE, 0.5),
        "PREDICTED": grid("p.tif", TUTORIAL_PREDICTED, 1),
        "AREA": vector("area.gpkg", [TUTORIAL_AREA], "EPSG:4326"),
    }
    check_tutorial(run, inputs, [46, 64, 10], 52, [0.8589, 0.7428, 0.5550])


def test_the_r_notebook_directly_and_after_disaggregating(run, data):
    inputs = {
        **pair_in(data / "tutorial", "reference", "predicted_coarse"),
        "AREA": data / "tutorial/study_area.geojson",
    }
    fine = run("disaggregate", **inputs, OUTPUT=MEMORY)["OUTPUT"]
    for predicted in (inputs["PREDICTED"], fine):
        check_tutorial(
            run, {**inputs, "PREDICTED": predicted}, [45, 65, 10], 53, [0.8606, 0.7459, 0.5568]
        )


def test_plum_island(run, data):
    results = run(
        "balancedmatch",
        **pair_in(data / "landcover", "plum_island_1985", "plum_island_1991"),
        MATRIX=MEMORY,
    )
    cells = pairs(results["MATRIX"])
    assert [[cells.get((r, p), 0) for p in (1, 2, 3)] for r in (1, 2, 3)] == [
        [46672, 1926, 415],
        [0, 37085, 37],
        [359, 1339, 25730],
    ]


def test_the_flood_pair(run, data):
    flood, expected = (
        pair_in(data / "flood", "benchmark", "candidate"),
        [2_473_117, 512_598, 639_515, 10_345_011],
    )
    cells = pairs(run("balancedmatch", **flood, LEGENDS=1, MATRIX=MEMORY)["MATRIX"])
    assert [cells[pair] for pair in ((2, 2), (0, 2), (2, 1), (0, 1))] == pytest.approx(
        expected, abs=20
    )
    results = run("confusionsurface", **flood, PRESENT="2")
    assert pick(results, "TP", "FP", "FN", "TN") == pytest.approx(expected, abs=20)
    assert "Warning" not in results["log"]
    # Dry land is 0 in one map and 1 in the other.
    match = (expected[0] + expected[3]) / sum(expected)
    assert run("compare", **flood, PRESENT="2")["MATCH"] == pytest.approx(match, abs=1e-5)


def test_the_wetlands_counts(run, data):
    results = run(
        "confusionsurface",
        **pair_in(data / "wetlands", "nwi_presence", "hgm_presence"),
        OUTPUT=MEMORY,
        MATRIX=MEMORY,
    )
    assert (
        pick(results, "TN", "FN", "FP", "TP")
        == [226_448, 86_109, 17_398, 49_006]
        == np.bincount(read(results["OUTPUT"]).ravel()).tolist()
    )
    assert [row["percent"] for row in rows(results["MATRIX"])] == pytest.approx(
        [59.76, 4.59, 22.72, 12.93], abs=0.006
    )


def test_the_wetlands_pyramid(run, data):
    crop = pair_in(data / "wetlands", "nwi_presence_200", "hgm_presence_200")
    kept, dropped = (
        {
            (row["window"], row["metric"]): row
            for row in rows(
                run(
                    "focalpyramid",
                    **crop,
                    METRICS=[0, 1, 2, 4],
                    DROP_NO_AGREEMENT=drop,
                    LEVELS=MEMORY,
                )["LEVELS"]
            )
        }
        for drop in (False, True)
    )
    for window, expected in PYRAMID.items():
        first, second = (
            [
                levels[window, metric][column]
                for metric in ("recall", "precision", "f1")
                for column in ("mean", "sd")
            ]
            for levels in (kept, dropped)
        )
        found = [kept[window, "f1"]["windows"], *first, kept[window, "fss"]["mean"], *second]
        assert found == pytest.approx([*map(float, expected.split())], abs=5.1e-5)
    assert run("focalpyramid", **crop, WINDOWS="3-199")["EQUILIBRIUM"] == 67
    results = run("focalpyramid", **crop, WINDOWS="3-99")
    assert results["EQUILIBRIUM"] is None
    assert "still moving" in results["log"]


def test_the_example_of_olofsson(run):
    sample = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
    mapped = np.repeat([1, 2, 3, 4], [200, 150, 3200, 6450])
    the_map = raster(
        "map.tif", np.broadcast_to(mapped[:, None], (10_000, 1000)), "uint8", transform=cells_of(30)
    )
    visits = [
        (row, true + 1)
        for row, counts in zip((0, 200, 350, 3550), sample)
        for true, n in enumerate(counts)
        for _ in range(n)
    ]
    spots = [
        f"POINT({CORNER[0] + 15 + 30 * col} {CORNER[3] - 30 * row - 15})"
        for col, (row, _) in enumerate(visits)
    ]
    points = vector("points.gpkg", spots, kind=ogr.wkbPoint, truth=[true for _, true in visits])
    results = run(
        "pointaccuracy",
        PREDICTED=the_map,
        POINTS=points,
        FIELD="truth",
        CLASSES=MEMORY,
        MATRIX=MEMORY,
        REPORT=MEMORY,
    )
    assert pick(results, "ACCURACY", "ACCURACY_CI") == pytest.approx([0.9465, 0.0185], abs=5e-5)
    assert results["ACCURACY_UNWEIGHTED"] == 587 / 640
    assert pairs(results["MATRIX"])[3, 1] == 5
    classes = rows(results["CLASSES"])
    assert [(round(row["hectares"]), round(row["hectares_ci"])) for row in classes] == [
        (21_158, 6158),
        (11_686, 3756),
        (285_770, 15_510),
        (581_386, 16_282),
    ]
    assert [row["precision"] for row in classes] == pytest.approx(
        [66 / 75, 55 / 75, 153 / 165, 313 / 325]
    )


def test_sinop(run, data):
    assert run("uncertainty", INPUT=data / "probabilities/sinop.tif")["MQS"] == pytest.approx(
        0.251560, abs=5e-7
    )


@pytest.mark.parametrize(
    ("compactness", "expected"),
    [
        (7, [88, 0.4446127, 0.3701397, 0.6278255, -0.2767072]),
        (1, [90, 0.5247699, 2.1412253, 2.2878712, 1.2414152]),
    ],
)
def test_volcano_diagnostics(run, data, compactness, expected):
    folder = data / "supercells"
    results = run(
        "supercelldiagnostics",
        INPUT=folder / "volcano.tif",
        SEGMENTS=folder / f"volcano_ids_c{compactness}.tif",
        STEP=8,
        COMPACTNESS=compactness,
    )
    assert pick(results, "COUNT", "SPATIAL", "VALUE", "COMBINED", "BALANCE") == pytest.approx(
        expected, abs=1e-7
    )


def test_our_volcano_supercells_are_as_good_as_the_r_packages(run, data):
    settings = {"INPUT": data / "supercells/volcano.tif", "STEP": 8, "COMPACTNESS": 7}
    made = run("supercells", **settings, OUTPUT=MEMORY, POLYGONS=MEMORY)
    assert made["COUNT"] == pytest.approx(88, abs=9)
    for segments in (made["OUTPUT"], made["POLYGONS"]):
        assert (
            run("supercelldiagnostics", **settings, SEGMENTS=segments)["COMBINED"]
            <= 1.03 * 0.6278255
        )


@pytest.mark.parametrize(
    ("folder", "names", "present"),
    [
        ("flood", ("benchmark", "candidate"), "2"),
        ("landcover", ("new_guinea_2001", "new_guinea_2015"), ""),
    ],
)
def test_decision_tools_agree_with_each_other_on_real_maps(run, data, folder, names, present):
    inputs = {**pair_in(data / folder, *names), "PRESENT": present}
    whole = run("compare", **inputs, REPORT=MEMORY, JSON=MEMORY)
    by_class = rows(run("zones", **inputs, ZONE_IDS=inputs["REFERENCE"], OUTPUT=MEMORY)["OUTPUT"])
    assert sum(row["cells_predicted"] for row in by_class) == whole["CELLS_PREDICTED"]
    assert np.mean([row["match"] for row in by_class]) == pytest.approx(whole["NCBM"])
    hot = run("hotspots", **inputs, COUNT=10, POINTS=MEMORY)
    areas = [row["disagreeing_hectares"] for row in rows(hot["POINTS"])]
    assert areas == sorted(areas, reverse=True)
    if not present:
        points = {"POINTS": hot["POINTS"], "FIELD": "reference"}
        checked = run("pointaccuracy", PREDICTED=inputs["PREDICTED"], **points)
        assert pick(checked, "POINTS_USED", "ACCURACY_UNWEIGHTED") == [10, 0]
