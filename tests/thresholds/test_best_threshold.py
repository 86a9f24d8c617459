"""The job against plain counting at every threshold."""

from dataclasses import replace

import numpy as np
import pytest

from map_agreement.algorithms import (
    AmbiguousEmpty,
    AmbiguousPresence,
    InvalidSetting,
    NothingToScore,
    Pair,
    Polygons,
    Raster,
    Runner,
    UndeclaredFill,
    UnsuitableInput,
    best_threshold,
    class_table_from_rows,
)
from support.cases import random_runner
from support.files import UTM, box, cells_of, named, raster, wkb


def counted(present, values, weights=None):
    """By threshold, from the highest down: its scores. Also the AUC and average precision."""
    weights = np.ones(values.shape) if weights is None else weights
    rows, found, average_precision = {}, 0, 0
    for threshold in np.unique(values)[::-1]:
        called = values >= threshold
        tp, fp, fn, tn = (
            weights[a & b].sum() for a in (called, ~called) for b in (present, ~present)
        )
        average_precision += (tp - found) / (tp + fn) * tp / (tp + fp)
        found = tp
        match = (tp + tn) / weights.sum()
        rows[threshold] = tp / (tp + fp + fn), tp / (tp + fn) - fp / (fp + tn), match
    ahead, behind = values[present][:, None], values[~present]
    wins = (ahead > behind) + 0.5 * (ahead == behind)
    auc = np.average(wins, weights=np.outer(weights[present], weights[~present]))
    return rows, auc, average_precision


def best_of(rows, metric):
    finite = {t: round(scores[metric], 11) for t, scores in rows.items() if np.isfinite(t)}
    return max(finite.items(), key=lambda item: item[1])


def pair_of(reference, values, dtype="float32", nodata=None, empty=None, **settings):
    return Pair(
        Raster(raster("r.tif", np.atleast_2d(reference), "uint8")),
        Raster(raster("v.tif", np.atleast_2d(values), dtype, nodata), empty=empty),
        **settings,
    )


@pytest.mark.parametrize("seed", range(24))
def test_random_maps_score_as_plain_counting_does(seed):
    rng = np.random.default_rng(seed)
    shape, metric, lower = tuple(rng.integers(8, 22, 2)), seed % 3, bool(rng.integers(2))
    dtype, empty = (
        rng.choice(["uint8", "int16", "float32", "float64"]),
        rng.choice(["0", "unknown"]),
    )
    reference = rng.choice([0, 1, 2, 3, 9], shape)
    present, sign = np.isin(reference, [2, 3]), -1 if lower else 1
    values = 40 + rng.normal(sign * 5 * present, 5).round(rng.integers(3)).clip(-30, 30)
    values = np.where(rng.random(shape) < 0.1, 99, values).astype(dtype)
    # Rows of 3°, whose areas differ.
    placing = {"crs": "EPSG:4326", "transform": (0, 3, 0, 75, 0, -3)} if seed % 2 else {}
    pair = Pair(
        Raster(raster("r.tif", reference, "uint8", 9, **placing)),
        Raster(raster("v.tif", values, dtype, 99, **placing), empty=str(empty)),
    )
    result = best_threshold(
        pair, present=[2, 3], lower_is_present=lower, metric=metric, runner=random_runner(rng)
    )

    sines = np.sin(np.radians(75 - 3 * np.arange(shape[0] + 1)))
    e = 0.0818191908426  # The area of a zone on WGS 84.
    zones = -np.diff(sines / (1 - (e * sines) ** 2) + np.arctanh(e * sines) / e)
    weights = np.broadcast_to(zones[:, None] if placing else 1.0, shape)
    scored = (reference != 9) & ((values != 99) | (empty == "0"))
    ranks = np.where(values == 99, -np.inf, sign * values.astype(float))
    rows, auc, average_precision = counted(present[scored], ranks[scored], weights[scored])
    threshold, score = best_of(rows, metric)
    scores = result.scores
    assert scores["threshold"] == sign * threshold
    found = scores["auc"], scores["average_precision"], scores[("iou", "youden_j", "match")[metric]]
    assert found == pytest.approx((auc, average_precision, score), abs=1e-4 if placing else 1e-9)
    assert scores["tp"] == np.count_nonzero(scored & present & (ranks >= threshold))
    assert scores["tn"] == np.count_nonzero(scored & ~present & (ranks < threshold))
    assert scores["cells_unpredicted"] == np.count_nonzero((reference != 9) & ~scored)
    for row in result.table("curve").records():
        assert row["iou"] == pytest.approx(rows[sign * row["threshold"]][0], abs=1e-4)


@pytest.mark.parametrize("spread", ["even", "skewed", "outliers"])
def test_too_many_values_to_try_all(spread):
    rng = np.random.default_rng(0)
    present = rng.random((800, 800)) < 0.4
    values = rng.normal(present, 1)
    values = np.exp(20 * values) if spread == "skewed" else values
    if spread == "outliers":
        values[0, :4] = 1e300, -1e300, np.inf, -np.inf
    pair = pair_of(present, values, "float64")
    result = best_threshold(pair, runner=Runner(block=(96, 300)), report="report.html")

    in_order = present.ravel()[np.argsort(-values, axis=None)]
    tp, fp = in_order.cumsum(), (~in_order).cumsum()
    scores, called = result.scores, values >= result.scores["threshold"]
    assert scores["auc"] == pytest.approx(tp[~in_order].mean() / tp[-1], abs=1e-6)
    assert scores["average_precision"] == pytest.approx((tp / (tp + fp))[in_order].mean(), abs=1e-4)
    assert scores["iou"] == (called & present).sum() / (called | present).sum()
    assert scores["iou"] == pytest.approx((tp / (tp[-1] + fp)).max(), abs=1e-4)
    assert len(result.table("curve").rows) <= 1000
    again = best_threshold(pair, runner=Runner(threads=1))
    assert (again.scores, again.tables) == (scores, result.tables)


def test_a_perfect_map_with_very_many_values_scores_1():
    values = np.random.default_rng(0).random((700, 700))
    scores = best_threshold(pair_of(values > 0.3, values, "float64")).scores
    assert (scores["iou"], scores["threshold"]) == (1, values[values > 0.3].min())


def test_the_highest_of_equally_good_thresholds_wins():
    pair = pair_of([1, 0, 1, 0], [4, 3, 2, 1])
    assert best_threshold(pair, metric=1).scores["threshold"] == 4


def test_a_coarser_map_that_covers_a_part():
    reference = Raster(raster("r.tif", [[1, 1, 1, 0, 0, 0, 1, 1]] * 2, "uint8"))
    values = Raster(raster("v.tif", [[0.9, 0.5, 0.1]], "float32", transform=cells_of(20)), empty=0)
    scores = best_threshold(Pair(reference, values), runner=Runner(block=(1, 3))).scores
    expected = {"threshold": 0.5, "tp": 6, "fp": 2, "fn": 0, "tn": 4, "cells_unpredicted": 4}
    assert expected.items() <= scores.items()


@pytest.mark.parametrize(("empty", "tn"), [(0, 3), ("unknown", 1)])
def test_polygons_with_a_number_field(empty, tn):
    shapes = [wkb(box(col, 0, col + 1, 1)) for col in range(4)]
    values = Polygons.from_wkb(shapes, [2.5, "0,75", 0.25, None], crs=UTM, empty=empty)
    reference = Raster(raster("r.tif", [[1, 1, 0, 0, 0]], "uint8"))
    scores = best_threshold(Pair(reference, values)).scores
    assert (scores["threshold"], scores["tp"], scores["tn"]) == (0.75, 2, tn)


def test_more_polygons_than_there_may_be_classes():
    shapes = [wkb(box(col, 0, col + 1, 1)) for col in range(1500)]
    values = Polygons.from_wkb(shapes, np.arange(1500) / 4, crs=UTM)
    reference = Raster(raster("r.tif", [np.arange(1500) >= 1201], "uint8"))
    assert best_threshold(Pair(reference, values)).scores["threshold"] == 300.25


def test_outlines_as_the_reference():
    flood = Polygons.from_wkb([wkb(box(0, 0, 2, 1))], crs=UTM)
    depth = Raster(raster("v.tif", [[2, 0.5, 0.25, 0]], "float32"))
    result = best_threshold(Pair(flood, depth))
    assert [row[:2] for row in result.table("output_classes").rows] == [
        (">=0.5", "1"),
        ("<0.5", "0"),
    ]
    assert result.scores["tn"] == 2


def test_present_classes_by_name():
    reference = Raster(named("r.tif", [1, 2, 2, 1], ["", "Dry", "Wet"]))
    values = Raster(raster("v.tif", [[1, 7, 9, 3]], "float32"))
    result = best_threshold(Pair(reference, values), present="wet")
    assert [row[:3] for row in result.table("output_classes").rows] == [
        (">=7", "2", "Wet"),
        ("<7", "1", "Dry"),
    ]


@pytest.mark.parametrize(
    ("reference", "present", "message"),
    [
        ([0, 0, 0], "", "nothing present"),
        ([1, 1, 1], "", "nothing absent"),
        ([1, 2, 2], "1,2", "nothing absent"),
    ],
)
def test_the_reference_needs_present_and_absent(reference, present, message):
    with pytest.raises(NothingToScore, match=f"“r.tif” has {message}"):
        best_threshold(pair_of(reference, [1, 2, 3]), present=present)


def test_it_asks_which_class_is_present():
    with pytest.raises(AmbiguousPresence) as asked:
        best_threshold(pair_of([1, 2, 2], [1, 2, 3]))
    assert [each.parameters for each in asked.value.answers] == [{"PRESENT": "1"}, {"PRESENT": "2"}]


def test_it_asks_about_empty_cells_that_lie_as_dry_land_does():
    depths = [2, 1, 0.5, -1, -1, -1]
    with pytest.raises(AmbiguousEmpty, match="is empty in 50"):
        best_threshold(pair_of([1, 1, 0, 0, 0, 0], depths, nodata=-1))
    clouds = best_threshold(pair_of([1, 1, 0, 1, 1, 0], depths, nodata=-1))
    assert clouds.scores["cells_unpredicted"] == 3


@pytest.mark.parametrize("fill", [-9999, 255, np.finfo("float32").min])
def test_it_asks_about_undeclared_fill_among_the_values(fill):
    pair = pair_of([1, 1, 0, 0, 1], [0.9, 0.8, 0.2, 0.1, fill])
    with pytest.raises(UndeclaredFill) as asked:
        best_threshold(pair)
    results = [
        best_threshold(replace(pair, nodata=each.parameters["NODATA"]))
        for each in asked.value.answers
    ]
    assert [each.scores["cells_predicted"] for each in results] == [4, 5]


def test_it_asks_about_undeclared_fill_in_the_reference():
    pair = pair_of([1, 1, 0, 255], [0.9, 0.8, 0.2, 0.95])
    with pytest.raises(UndeclaredFill, match="holds 255"):
        best_threshold(pair, present=[1])
    assert best_threshold(replace(pair, nodata="255"), present=[1]).scores["auc"] == 1
    assert best_threshold(pair_of([1, 255], [2, 1]), present=[1]).scores["auc"] == 1


def test_what_cannot_be_swept_is_refused():
    pair = pair_of([1, 0, 0], [3, 2, 9], nodata=9, empty=1)
    with pytest.raises(InvalidSetting, match="only be absent or unknown"):
        best_threshold(pair)
    table = class_table_from_rows([["value", "class"], [">2", 1]], "t")
    for recoded in (Raster("v.tif", classes=table), Raster("v.tif", field="depth")):
        with pytest.raises(InvalidSetting, match="Leave out its class table"):
            best_threshold(Pair(pair.reference, recoded))
    words = Polygons.from_wkb([wkb(box(0, 0, 3, 1))], ["deep"], crs=UTM)
    with pytest.raises(UnsuitableInput, match="field of numbers"):
        best_threshold(Pair(pair.reference, words))
    with pytest.raises(NothingToScore):
        best_threshold(pair_of([1, 0], [np.nan, np.nan]))


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ([5, 5, 5, 5], "just one value"),
        ([1, 2, 3, 4], "Lower values mean present"),
        ([9, 1, 1, 1], "nearly all cells the same"),
    ],
)
def test_useless_thresholds_are_called_so(values, warning):
    (given,) = best_threshold(pair_of([1, 1, 1, 0], values), report="report.html").warnings
    assert warning in given
