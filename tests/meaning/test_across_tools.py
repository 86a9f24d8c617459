"""Classes are read alike by every tool, and whatever the order of the maps."""

import numpy as np
import pytest

from support.files import box, named, patchy, raster, text_file, vector
from support.questions import asked
from support.running import MEMORY, rows

SHAPE = (30, 30)


@pytest.fixture
def covers():
    """A true map of the classes 1 to 3, and two with errors."""
    rng = np.random.default_rng(1)
    truth, *others = (patchy(rng, SHAPE, [1, 2, 3]) for _ in range(3))
    return truth, *(np.where(rng.random(SHAPE) < 0.3, other, truth) for other in others)


def iou(first, second):
    return pytest.approx((first & second).sum() / (first | second).sum())


def drawn(cover, types):
    """The patches of the classes 1 and 2, as polygons."""
    corners = [(r, c) for r in range(0, 30, 3) for c in range(0, 30, 3) if cover[r, c] < 3]
    shapes = [box(c, r, c + 3, r + 3) for r, c in corners]
    path = vector("drawn.gpkg", shapes, type=[types[cover[at] - 1] for at in corners])
    return {"REFERENCE": path, "REFERENCE_FIELD": "type", "PRESENT": str(types[0])}


def ranked(run, score, candidates, **parameters):
    results = run("rankmaps", CANDIDATES=candidates, RANKING=MEMORY, **parameters)
    return {row["name"]: row[score] for row in rows(results["RANKING"])}


@pytest.mark.parametrize("step", [1, -1])
def test_any_candidate_shows_that_polygons_are_an_inventory(run, covers, step):
    truth, first, second = covers
    candidates = [raster("upland.tif", first % 3), raster("types.tif", 2 - (second == 1))]
    assert ranked(run, "iou", candidates[::step], **drawn(truth, [1, 2])) == {
        "upland.tif": iou(truth == 1, first == 1),
        "types.tif": iou(truth == 1, second == 1),
    }


@pytest.mark.parametrize("step", [1, -1])
def test_a_reference_without_names_follows_the_codes_that_fit(run, covers, step):
    truth, first, second = covers
    candidates = [
        named("same.tif", first, ["", "Forest", "Water", "Urban"]),
        named("moved.tif", second % 3 + 1, ["", "Urban", "Forest", "Water"]),
    ]
    assert ranked(run, "match", candidates[::step], REFERENCE=raster("r.tif", truth)) == {
        "same.tif": pytest.approx((truth == first).mean()),
        "moved.tif": pytest.approx((truth == second).mean()),
    }


def test_a_threshold_asks_about_the_gaps_of_an_inventory(run, covers):
    truth, model, _ = covers
    maps = {**drawn(truth, ["Bog", "Fen"]), "PREDICTED": raster("p.tif", (model == 1) * 0.8)}
    absent, unknown = asked("thresholds", "gaps between the polygons", **maps)
    assert run("thresholds", **maps, **absent)["IOU"] == iou(truth == 1, model == 1)
    assert run("thresholds", **maps, **unknown)["CELLS_PREDICTED"] == (truth < 3).sum()


@pytest.mark.parametrize("types", [[1, 0], ["Flooded", "Dry"], ["Bog", "Not bog"]])
def test_a_threshold_takes_plots_as_they_are(run, covers, types):
    truth, model, _ = covers
    results = run("thresholds", **drawn(truth, types), PREDICTED=raster("p.tif", model * -0.1))
    assert results["CELLS_PREDICTED"] == (truth < 3).sum()


@pytest.mark.parametrize("step", [1, -1])
def test_a_mask_is_not_blamed_for_classes_that_it_cannot_name(run, covers, step):
    truth, model, _ = covers
    first, second = [raster("types.tif", truth % 3), raster("mask.tif", (model < 3) * 1)][::step]
    results = run("compare", REFERENCE=first, PREDICTED=second, PRESENT="1,2")
    assert results["MATCH"] == pytest.approx(((truth < 3) == (model < 3)).mean())


@pytest.mark.parametrize("present", [[1], [1, 3]])
def test_the_table_of_a_threshold_gives_its_match_on_a_land_cover(run, covers, present):
    truth, model, _ = covers
    called = np.isin(model, present)
    maps = {"REFERENCE": raster("r.tif", truth), "PREDICTED": raster("p.tif", called * 0.8)}
    maps["PRESENT"] = ",".join(map(str, present))
    table = run("thresholds", **maps, OUTPUT_CLASSES="cut.csv")["OUTPUT_CLASSES"]
    results = run("compare", **maps, PREDICTED_CLASSES=table)
    assert results["MATCH"] == pytest.approx((np.isin(truth, present) == called).mean())


def test_hotspots_of_one_class_are_found_against_a_mask(run):
    types = np.repeat([0, 1, 2], 10) * np.ones((30, 1), int)
    maps = {"REFERENCE": raster("types.tif", types), "PREDICTED": raster("mask.tif", types % 2)}
    assert run("hotspots", **maps, PRESENT="1,2", IN_REFERENCE="2", WINDOW=3)["COUNT"] == 1


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("classes", [2, 3])
def test_classes_that_are_counted_from_0_and_from_1_are_asked_about(run, covers, first, classes):
    truth, model = (np.minimum(each, classes) - 1 for each in covers[:2])
    maps = {
        "REFERENCE": raster("r.tif", truth + first),
        "PREDICTED": raster("p.tif", model + 1 - first),
    }
    assert asked("compare", "from 0 and the other from 1|unrelated", **maps)[-1] == {"LEGENDS": 1}
    run("matchlegends", **maps, OUTPUT_REFERENCE="r.csv", OUTPUT_PREDICTED="p.csv")
    results = run("compare", **maps, REFERENCE_CLASSES="r.csv", PREDICTED_CLASSES="p.csv")
    assert results["MATCH"] == pytest.approx((truth == model).mean())


def test_a_map_that_only_lacks_class_0_is_not_asked_about(run, covers):
    truth, model = covers[0] - 1, np.maximum(covers[1] - 1, 1)
    results = run("compare", REFERENCE=raster("r.tif", truth), PREDICTED=raster("p.tif", model))
    assert results["MATCH"] == pytest.approx((truth == model).mean())


def test_dry_land_without_a_depth_is_asked_about_under_a_class_table(run, covers):
    truth, model, shallow = (each == 1 for each in covers)
    depth = np.select([model, shallow], [1.5, 0.05], -9999)
    maps = {
        "REFERENCE": raster("r.tif", truth * 1),
        "PREDICTED": raster("depth.tif", depth, nodata=-9999),
        "PREDICTED_CLASSES": text_file("wet.csv", "value,class\n>0.1,1\n*,0\n"),
    }
    absent, unknown = asked("confusionsurface", "dry land", **maps)
    assert run("confusionsurface", **maps, **absent)["IOU"] == iou(truth, model)
    assert run("compare", **maps, **unknown)["CELLS_PREDICTED"] == (model | shallow).sum()


def test_ties_of_a_consensus_can_be_left_out(run, covers):
    truth, first, second = covers
    run(
        "rankmaps",
        CANDIDATES=[raster("a.tif", first), raster("b.tif", second)],
        OUTPUT_CONSENSUS="c.tif",
    )
    results = run("compare", REFERENCE=raster("r.tif", truth), PREDICTED="c.tif", NODATA="Tie")
    assert results["MATCH"] == pytest.approx((truth == first)[first == second].mean())


def test_a_threshold_asks_about_named_fill_in_the_reference(run, covers):
    truth, model, _ = covers
    maps = {
        "REFERENCE": named("r.tif", truth, ["", "Water", "Land", "Unclassified"]),
        "PREDICTED": raster("p.tif", (model == 1) * 0.8),
        "PRESENT": "Water",
    }
    fill, real = asked("thresholds", "may fill what is not mapped", **maps)
    assert run("thresholds", **maps, **fill)["CELLS_PREDICTED"] == (truth < 3).sum()
    assert run("thresholds", **maps, **real)["CELLS_PREDICTED"] == truth.size


def test_every_class_that_was_paired_by_name_is_listed(run):
    codes, names = np.arange(1, 31), [f"Type {number}" for number in range(30)]
    reference = named("r.tif", codes, ["", *names])
    predicted = named("p.tif", codes[::-1], ["", *names[::-1]])
    assert run("compare", REFERENCE=reference, PREDICTED=predicted)["log"].count("→") == 30
