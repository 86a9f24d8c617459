"""Ranking and intercomparison against plain counting."""

import itertools
from collections import Counter

import numpy as np
import pytest
from osgeo import gdal

from map_agreement.algorithms import (
    AmbiguousEmpty,
    InvalidSetting,
    LimitExceeded,
    MapSettings,
    NothingToScore,
    Pair,
    Polygons,
    RankMetric,
    Raster,
    Runner,
    UnrelatedLegends,
    balanced_match,
    rank_maps,
)
from support.cases import HOLE
from support.files import UTM, box, cells_of, named, patchy, raster, read, wkb

PRESENT = [2, 3]


def plain_scores(true, mapped, weights):
    def share(mask):
        return weights[mask].sum() / weights.sum()

    classes = np.union1d(true, mapped)
    t, m = (np.array([share(each == cls) for cls in classes]) for each in (true, mapped))
    is_true, is_mapped = np.isin(true, PRESENT), np.isin(mapped, PRESENT)
    match, both = share(true == mapped), share(is_true & is_mapped)
    return {
        "match": match,
        "iou": both / share(is_true | is_mapped),
        "f1": 2 * both / (share(is_true) + share(is_mapped)),
        "ncbm": np.mean([share((true == c) & (mapped == c)) / share(true == c) for c in set(true)]),
        "kappa": (match - t @ m) / (1 - t @ m),
        "mcc": (match - t @ m) / np.sqrt((1 - t @ t) * (1 - m @ m)),
    }


def random_maps(rng, geographic):
    """A reference and its noisy copies, all with holes; their files; and each cell's weight."""
    shape, classes = tuple(rng.integers(20, 45, 2)), [0, 1, 2, 3, int(rng.choice([7, 90, 700]))]
    truth = patchy(rng, shape, classes, 3)
    maps = [truth] + [
        np.where(rng.random(shape) < rng.uniform(0.1, 0.5), patchy(rng, shape, classes, 2), truth)
        for _ in range(rng.integers(2, 8))
    ]
    maps = np.where(rng.random((len(maps), *shape)) < 0.03, HOLE, maps)
    placing = {"crs": "+proj=longlat +R=6371000", "transform": (0, 1, 0, 80, 0, -1)}
    files = [
        Raster(raster(f"{index}.tif", each, "uint16", HOLE, **(placing if geographic else {})))
        for index, each in enumerate(maps)
    ]
    zones = -np.diff(np.sin(np.radians(80 - np.arange(shape[0] + 1))))[:, None]
    return maps, files, np.broadcast_to(zones if geographic else 1.0, shape)


def plain_consensus(maps, common, tie, nodata):
    classes, votes = np.full(common.shape, nodata), np.full(common.shape, 255)
    for cell in zip(*np.nonzero(common)):
        (first, most), *others = Counter(each[cell] for each in maps).most_common(2)
        classes[cell], votes[cell] = tie if others and others[0][1] == most else first, most
    return classes, votes


def any_runner(rng):
    return Runner(threads=int(rng.integers(1, 4)), block=tuple(rng.integers(9, 50, 2).tolist()))


def top_of(maps):
    return 65535 if maps.max() > 255 else 255


@pytest.mark.parametrize("seed", range(18))
def test_random_maps_rank_as_plain_counting_does(seed):
    rng, metric = np.random.default_rng(seed), RankMetric(1 + seed % 6)
    maps, files, weights = random_maps(rng, geographic=seed % 4 == 1)
    options = {"present": PRESENT, "metric": metric}
    paths = {"output": "right.tif", "output_consensus": "consensus.tif", "report": "report.html"}
    result = rank_maps(files[1:], files[0], **options, **paths, runner=any_runner(rng))

    (truth, *candidates), common = maps, (maps != HOLE).all(axis=0)
    rows = {row["name"]: row for row in result.table("ranking").records()}
    whole = weights[truth != HOLE].sum()
    for index, each in enumerate(candidates, 1):
        expected = {
            **plain_scores(truth[common], each[common], weights[common]),
            "coverage": weights[(truth != HOLE) & (each != HOLE)].sum() / whole,
            "match_corrected": weights[(truth != HOLE) & (each == truth)].sum() / whole,
        }
        row = rows[f"{index}.tif"]
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    in_order = [row[metric.key] for row in rows.values()]
    assert in_order == sorted(in_order, reverse=True)
    assert result.scores["best"] == next(iter(rows))
    assert result.scores["difference"] == pytest.approx(in_order[0] - in_order[1])
    assert result.scores["cells_common"] == common.sum()
    assert result.scores["share_common"] == pytest.approx(weights[common].sum() / whole, abs=1e-5)
    for row in result.table("classes").records():
        true, mapped = (each[common] == row["class"] for each in (truth, maps[int(row["name"][0])]))
        assert row["recall"] == pytest.approx(
            np.average(mapped[true], weights=weights[common][true]), abs=1e-5
        )

    judged = np.isin(maps, PRESENT) if metric.is_of_presence else maps
    assert (read("right.tif") == np.where(common, (judged[1:] == judged[0]).sum(0), 255)).all()
    top = top_of(maps)
    assert (read("consensus.tif") == plain_consensus(candidates, common, top - 1, top)[0]).all()
    whole_map = rank_maps(files[1:], files[0], **options).table("pairs")
    for row, other in zip(result.table("pairs").rows, whole_map.rows):
        assert row == pytest.approx(other)


@pytest.mark.parametrize("seed", range(8))
def test_random_maps_are_compared_with_each_other_as_plain_counting_does(seed):
    rng = np.random.default_rng(seed)
    maps, files, weights = random_maps(rng, geographic=seed % 2)
    paths = {"output": "agree.tif", "output_consensus": "consensus.tif", "report": "report.html"}
    result = rank_maps(files, present=PRESENT, **paths, runner=any_runner(rng))

    common, top = (maps != HOLE).all(axis=0), top_of(maps)
    consensus, votes = plain_consensus(maps, common, top - 1, top)
    assert (read("consensus.tif") == consensus).all() and (read("agree.tif") == votes).all()
    assert (result.scores["best"], result.scores["cells_common"]) == (None, common.sum())
    unanimous = np.average(votes[common] == len(maps), weights=weights[common])
    assert result.scores["share_unanimous"] == pytest.approx(unanimous, abs=1e-5)
    pairs = result.table("pairs").records()
    assert len(pairs) == len([*itertools.combinations(maps, 2)])
    for row in pairs:
        first, second = (maps[int(row[side][0])][common] for side in ("first", "second"))
        expected = plain_scores(first, second, weights[common])
        assert (row["match"], row["iou"]) == pytest.approx(
            (expected["match"], expected["iou"]), abs=1e-5
        )
    for row in result.table("ranking").records():
        own = maps[int(row["name"][0])]
        assert (row["match_consensus"], row["coverage"]) == pytest.approx(
            (
                np.average((own == consensus)[common], weights=weights[common]),
                weights[own != HOLE].sum() / weights[(maps != HOLE).any(axis=0)].sum(),
            ),
            abs=1e-5,
        )


@pytest.mark.parametrize("geographic", [False, True])
def test_maps_of_large_patches_are_counted_by_runs_to_the_same_result(geographic):
    maps, _, _ = random_maps(np.random.default_rng(0), geographic)
    placing = {"crs": "EPSG:4326"} if geographic else {}

    def ranking(times):
        cells = (0, 1 / times, 0, 80, 0, -1) if geographic else cells_of(10)
        truth, *others = (
            Raster(raster(f"{n}.tif", each.repeat(times, 1), "uint16", HOLE, cells, **placing))
            for n, each in enumerate(maps)
        )
        rows = rank_maps(others, truth).table("ranking").records()
        return [row[name] for row in rows for name in ("match", "kappa", "coverage")]

    assert ranking(16) == pytest.approx(ranking(1), abs=1e-5)


def test_maps_of_very_many_classes():
    truth = np.arange(900).reshape(30, 30)
    files = [Raster(raster(f"{n}.tif", truth.clip(n, None))) for n in (0, 90, 450)]
    ranking = rank_maps(files[1:], files[0], output_consensus="c.tif").table("ranking")
    assert [row[2] for row in ranking.rows] == [0.9, 0.5]
    assert (read("c.tif") == np.where(truth < 450, 65534, truth)).all()


def row_map(name, values, **options):
    return Raster(raster(f"{name}.tif", np.atleast_2d(values), "uint8", HOLE, **options), name=name)


def test_a_map_cannot_win_by_leaving_out_the_hard_places():
    truth = row_map("truth", [1, 2] * 5)
    timid = row_map("timid", [1, 2, 1, 2, 2] + [HOLE] * 5)
    bold = row_map("bold", [1, 2, 1, 2, 1, 1, 2, 1, 1, 2])
    assert (
        balanced_match(Pair(truth, timid)).scores["ncbm"]
        > balanced_match(Pair(truth, bold)).scores["ncbm"]
    )
    result = rank_maps([timid, bold], truth)
    assert (result.scores["best"], result.scores["difference"]) == ("bold", pytest.approx(0.2))
    assert result.warnings[0].startswith("The gaps of “timid” shrink")
    assert "from 100.0% to 50.0%" in result.warnings[0]


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("cells", [2, 16])
def test_a_small_candidate_is_named_for_shrinking_the_area(cells, order, has_reference):
    maps = [row_map("whole", [1, 2] * 20), row_map("corner", [1, 2] * (cells // 2))][::order]
    (warning,) = rank_maps(maps, row_map("truth", [1, 2] * 20) if has_reference else None).warnings
    assert "of “corner”" in warning and f" {cells / 40:.1%}" in warning


def test_candidates_that_are_all_small_are_not_blamed():
    maps = [row_map(name, [1, 2]) for name in "ab"]
    assert rank_maps(maps, row_map("truth", [1, 2] * 20)).warnings == []


def test_gaps_that_several_maps_share_are_named_too():
    maps = [row_map(name, [1, 2, HOLE, HOLE]) for name in "ab"] + [row_map("c", [1, 2, 1, 2])]
    for result in (rank_maps(maps, row_map("truth", [1, 2, 1, 2])), rank_maps(maps)):
        assert "“a” 50.0%, “b” 50.0%, “c” 100.0%" in result.warnings[0]


def test_candidates_with_their_own_grids_and_legends():
    truth = Raster(named("truth.tif", [[1, 1, 2, 2]] * 2, ["", "Wood", "Water"]))
    coarse = Raster(named("coarse.tif", [[2, 1]], ["", "Water", "Wood"], transform=cells_of(20)))
    shapes = [wkb(box(0, 0, 3, 2)), wkb(box(3, 0, 4, 2))]
    drawn = Polygons.from_wkb(shapes, ["wood", "water"], crs=UTM, name="drawn")
    result = rank_maps([drawn, coarse], truth)
    assert [row[:3] for row in result.table("ranking").rows] == [
        (1, "coarse.tif", 1),
        (2, "drawn", 0.75),
    ]


def test_present_classes_rank_by_iou_where_the_absent_ones_differ():
    truth = row_map("truth", [2, 2, 0, 0, 0, 0])
    maps = [row_map("a", [2, 1, 1, 1, 1, 1]), row_map("b", [2, 2, 2, 0, 0, 0])]
    ranking = rank_maps(maps, truth, present=[2], output="right.tif").table("ranking")
    assert [row[1:3] for row in ranking.rows] == [("b", 2 / 3), ("a", 0.5)]
    assert read("right.tif").tolist() == [[2, 1, 1, 2, 2, 2]]


def test_equal_scores_share_a_rank_and_undefined_ones_come_last():
    values = {"flat": [1, 1, 1, 1], "a": [1, 2, 2, 2], "b": [1, 1, 1, 2]}
    maps = [row_map(*each) for each in values.items()]
    result = rank_maps(maps, row_map("truth", [1, 1, 2, 2]), metric=RankMetric.MCC, report="r.html")
    assert [row[:2] for row in result.table("ranking").rows] == [(1, "a"), (1, "b"), (3, "flat")]
    assert (result.scores["difference"], result.scores["difference_ci"]) == (0, None)


@pytest.mark.parametrize("bands", [2, 3, 4, 5])
def test_each_band_of_a_stack(bands):
    """GeoTIFF calls three byte bands RGB, and a fourth alpha."""
    planes = [[[0, 1, 1, 0, 0, 0][: 6 - band] + [1] * band] for band in range(bands)]
    stack = Raster(
        raster("runs.tif", planes, "uint8", edit=lambda band: band.SetDescription("calm"))
    )
    result = rank_maps([stack], row_map("truth", planes[0]), each_band=True)
    assert (result.scores["best"], result.scores["runner_up"]) == (
        "runs.tif: calm",
        "runs.tif: band 2",
    )
    assert (len(result.table("ranking").rows), result.scores["cells_common"]) == (bands, 6)


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    maps = []
    for run in ("wet", "dry"):
        (tmp_path / run / "out").mkdir(parents=True)
        maps.append(Raster(raster(f"{run}/out/map.tif", [[1, 2]])))
    assert rank_maps(maps).table("pairs").rows[0][:2] == ("map.tif (wet)", "map.tif (dry)")
    assert rank_maps(maps[:1] * 2).table("pairs").rows[0][:2] == ("map.tif (1)", "map.tif (2)")


def test_a_consensus_of_text_classes_has_them_as_labels():
    shapes = [wkb(box(col, 0, col + 1, 1)) for col in range(3)]
    labels = ["Bog", "Fen", "Fen"], ["bog", "Fen", "Dry"], ["Fen", "Fen", "Bog"]
    maps = [Polygons.from_wkb(shapes, each, crs=UTM) for each in labels]
    result = rank_maps(maps, settings=MapSettings(cell_size=10), output_consensus="c.tif")
    names = {each.value: each.label for each in result.styles["output_consensus"].swatches}
    assert [names[value] for value in read("c.tif")[0]] == ["Bog", "Fen", "Tie"]


@pytest.mark.parametrize("classes", [[254, 255], [-5, 70_000], [3, 2**40]])
def test_a_consensus_keeps_classes_that_a_byte_does_not_hold(classes):
    maps = [Raster(raster(f"{name}.tif", [classes], "float64")) for name in "ab"]
    result = rank_maps(maps, settings=MapSettings(nodata="none"), output_consensus="c.tif")
    names = {each.value: each.label for each in result.styles["output_consensus"].swatches}
    assert [int(names[value]) for value in read("c.tif")[0]] == classes


def test_a_single_candidate_is_refused():
    with pytest.raises(InvalidSetting, match="two candidates or more, and has only “a”"):
        rank_maps([row_map("a", [1, 2])], row_map("truth", [1, 2]))


def test_too_many_candidates_or_classes_are_refused():
    with pytest.raises(LimitExceeded, match="251 candidates"):
        rank_maps([row_map("a", [1, 2])] * 251)
    many = Raster(raster("many.tif", [np.arange(1000)]))
    with pytest.raises(LimitExceeded, match="6 candidates with 1,000 classes"):
        rank_maps([many] * 6, many)


@pytest.mark.parametrize("has_reference", [True, False])
def test_candidates_that_share_no_cell_are_refused(has_reference):
    whole = row_map("whole", [1, 2, 1, 2])
    halves = [row_map("west", [1, 2, HOLE, HOLE]), row_map("east", [HOLE, HOLE, 1, 2])]
    with pytest.raises(NothingToScore, match=r"share no cell.*“west” 50.0%, “east” 50.0%"):
        rank_maps([whole, *halves], whole if has_reference else None, output="right.tif")


def test_a_reference_without_present_and_absent_is_refused():
    maps = [row_map(name, [0, 1]) for name in "ab"]
    with pytest.raises(NothingToScore, match="“truth” has nothing present"):
        rank_maps(maps, row_map("truth", [0, 0]), present=[1])
    with pytest.raises(NothingToScore, match="“truth” has just one class"):
        rank_maps(maps, row_map("truth", [0, 0]), metric=RankMetric.KAPPA)


def test_the_checks_on_legends_name_the_candidate():
    truth, good = row_map("truth", [1, 2, 3, 3]), row_map("good", [1, 2, 3, 1])
    with pytest.raises(UnrelatedLegends, match="“other” has the classes 10, 20, 30"):
        rank_maps([good, row_map("other", [10, 20, 30, 30])], truth)
    warnings = rank_maps([good, row_map("shuffled", [3, 3, 1, 2])], truth).warnings
    assert [each.partition(" ")[0] for each in warnings] == ["“shuffled”"]


def test_without_a_reference_questions_are_about_the_candidates():
    with pytest.raises(AmbiguousEmpty) as asked:
        rank_maps([row_map("a", [1, 1, HOLE]), row_map("b", [1, HOLE, 1])])
    assert asked.value.answers[0].parameters == {"PREDICTED_EMPTY": "0"}


def test_progress_rises_to_the_end():
    heard, files = [], random_maps(np.random.default_rng(0), False)[1]
    rank_maps(files[1:], files[0], runner=Runner(progress=heard.append, block=(8, 8)))
    assert heard == sorted(heard) and heard[-1] == 1


def test_a_stack_is_opened_as_often_whatever_its_bands(monkeypatch):
    """Else each band would decode, and cache, all the others."""
    opened, open_file = [], gdal.OpenEx
    monkeypatch.setattr(gdal, "OpenEx", lambda *a, **k: opened.append(a[0]) or open_file(*a, **k))
    for bands in (5, 20):
        stack = Raster(raster(f"{bands}.tif", [[[1, 2]]] * bands))
        rank_maps([stack], each_band=True, runner=Runner(threads=1))
    few, many = Counter(opened).values()
    assert few == many
