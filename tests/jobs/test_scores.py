import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from map_agreement.algorithms import (
    MapAgreementError,
    Pair,
    Points,
    Polygons,
    Raster,
    compare,
    confusion_surface,
)
from support import brute
from support.cases import random_pair, random_runner
from support.files import CORNER, UTM, box, cells_of, patchy, raster, read, wkb


@pytest.mark.parametrize("seed", range(12))
def test_scores_equal_scikit_learn_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng)
    result = compare(pair, present="1,3", runner=random_runner(rng))
    both = brute.known(reference) & brute.known(predicted)
    true, guess = reference[both].astype(int), predicted[both].astype(int)
    wet = np.isin(true, [1, 3]), np.isin(guess, [1, 3])
    expected = {
        **brute.five_scores(brute.crosstab(reference, predicted)),
        "kappa": metrics.cohen_kappa_score(true, guess),
        "mcc": metrics.matthews_corrcoef(true, guess),
        "precision": metrics.precision_score(*wet),
        "recall": metrics.recall_score(*wet),
        "f1": metrics.f1_score(*wet),
        "iou": metrics.jaccard_score(*wet),
        "specificity": metrics.recall_score(*wet, pos_label=False),
        "false_alarm_ratio": (wet[1] & ~wet[0]).sum() / wet[1].sum(),
        "frequency_bias": wet[1].sum() / wet[0].sum(),
        "quantity": sum(abs((true == k).mean() - (guess == k).mean()) for k in range(4)) / 2,
        "exchange": sum(
            2 * min(((true == a) & (guess == b)).mean(), ((true == b) & (guess == a)).mean())
            for a in range(4)
            for b in range(a)
        ),
    }
    assert {name: result.scores[name] for name in expected} == pytest.approx(expected)
    assert result.scores["match"] == pytest.approx(metrics.accuracy_score(true, guess))
    assert result.scores["ncbm"] == pytest.approx(metrics.balanced_accuracy_score(true, guess))
    assert sum(
        result.scores[name] for name in ("match", "quantity", "exchange", "shift")
    ) == pytest.approx(1)
    by_class = [
        [row[name] for row in result.table("classes").records()]
        for name in ("precision", "recall", "f1")
    ]
    assert np.array(by_class) == pytest.approx(
        np.array(metrics.precision_recall_fscore_support(true, guess)[:3])
    )


def test_a_perfect_map_scores_1_and_an_undefined_score_is_null():
    same = Raster(raster("map.tif", [[1, 2, 3, 4, 5]]))
    assert compare(Pair(same, same)).scores["cbm2"] == 1
    flat = Raster(raster("flat.tif", [[1, 1]]))
    result = compare(Pair(flat, flat), json="out.json", report="out.html")
    assert result.scores["kappa"] is result.scores["mcc"] is result.scores["match_ceiling"] is None
    assert json.loads(Path("out.json").read_text())["scores"] == result.scores


@pytest.mark.parametrize("seed", range(16))
def test_the_ceiling_gives_each_coarse_cell_its_commonest_class(seed):
    rng = np.random.default_rng(seed)
    fine, coarse = (
        patchy(rng, (24, 31), [1, 2, 3, 9], 1 + seed % 4),
        rng.choice([1, 2, 3, 9], (14, 17)),
    )
    coarse[:2, :2] = 1
    transform = cells_of(rng.choice([15, 20, 30, 70, 200]), *rng.integers(-9, 9, 2))
    pair = Pair(
        Raster(raster("r.tif", fine, "uint8", 9)),
        Raster(raster("p.tif", coarse, "uint8", 9, transform)),
    )
    groups = {}
    for (row, col), cls in np.ndenumerate(fine):
        under = brute.cell_under(transform, *brute.centre(CORNER, row, col))
        if cls != 9 and 0 <= under[0] < 14 and 0 <= under[1] < 17 and coarse[under] != 9:
            groups.setdefault(under, Counter())[cls] += 1
    expected = sum(max(group.values()) for group in groups.values()) / sum(
        sum(group.values()) for group in groups.values()
    )
    assert compare(pair, runner=random_runner(rng)).scores["match_ceiling"] == pytest.approx(
        expected
    )


@pytest.mark.parametrize("seed", range(8))
def test_both_surfaces_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng, classes=range(7))
    present = [[2, 3, 6], [1, 2, 3, 4, 5, 6], [0, 1]][seed % 3]
    result = confusion_surface(
        pair,
        present=["2-3,6", present, "0,1"][seed % 3],
        output="a.tif",
        output_classes="b.tif",
        runner=random_runner(rng),
    )
    first, second = np.isin(reference, present), np.isin(predicted, present)
    expected = np.select(
        [~brute.known(reference), ~brute.known(predicted)], [255, 4], first + 2 * second
    )
    assert (read("a.tif") == expected).all()
    assert [result.scores[name] for name in ("tn", "fn", "fp", "tp")] == [
        (expected == code).sum() for code in range(4)
    ]

    def merged(cls):
        return (
            None
            if cls is None
            else str(cls)
            if cls in present
            else "absent"
            if 0 in present
            else "0"
        )

    codes = {
        (
            str(row["reference"]),
            row["predicted"] if row["predicted"] is None else str(row["predicted"]),
        ): row["code"]
        for row in result.table("matrix").records()
    }
    assert len(set(codes.values())) == len(codes)
    expected = [
        255 if r is None else codes[merged(r), merged(p)]
        for r, p in zip(reference.ravel(), predicted.ravel())
    ]
    assert read("b.tif").ravel().tolist() == expected


@pytest.mark.parametrize(("cell", "ceiling"), [(5, None), (10, None), (20, 0.5)])
def test_a_finer_cell_size_does_not_make_the_prediction_coarse(cell, ceiling):
    reference = raster("r.tif", [[1, 2]] * 2)
    predicted = raster("p.tif", np.ones((20 // cell,) * 2), transform=cells_of(cell))
    pair = Pair(Raster(reference), Raster(predicted), cell_size=2.5)
    assert compare(pair).scores["match_ceiling"] == ceiling


def test_scripts_may_pass_numpy_values_and_plain_numbers():
    squares = Polygons.from_wkb(
        [wkb(box(k, 0, k + 1, 1)) for k in (0, 1)], np.arange(2) > 0, crs=UTM
    )
    cells = Raster(raster("p.tif", [[0, 1]]), empty=np.int64(0))
    assert compare(Pair(squares, cells, grid=2), json="out.json").scores["match"] == 1
    assert json.loads(Path("out.json").read_text())["settings"]["grid"] == "predicted"
    with pytest.raises(MapAgreementError, match="one value for each point"):
        Points([0, 1], [0, 1], [5])


@pytest.mark.parametrize("job", [compare, confusion_surface])
def test_presence_scores_are_null_without_a_presence_question(job):
    result = job(Pair(Raster(raster("r.tif", [[1, 2]])), Raster(raster("p.tif", [[2, 2]]))))
    assert result.scores["f1"] is result.scores["tp"] is None
    assert not [line for line in result.lines() if "nothing is present" in line]
