"""The intervals of differences: wall to wall, and at sample points."""

import numpy as np
import pytest

from map_agreement.algorithms import NothingToScore, Points, RankMetric, Raster, rank_maps
from map_agreement.algorithms.core.grid import Window
from map_agreement.algorithms.ranking.jackknife import Jackknife, Tiles
from support.files import CORNER, UTM, raster, read

SIDE = 256


def field(rng, reach):
    """Noise that is smoothed by a Gaussian of `reach` cells, scaled to a variance of 1."""
    waves = np.fft.fftfreq(SIDE)[:, None] ** 2 + np.fft.rfftfreq(SIDE) ** 2
    gain = np.exp(-2 * (np.pi * reach) ** 2 * waves)
    noise = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) * gain)
    return noise * 2 * reach * np.sqrt(np.pi)


def called_clear(rng, bounds, metric=RankMetric.MATCH, within=True, reach=4):
    """For maps that err where a smooth field passes their bound: each pair, and if it is clear."""
    truth = field(rng, 10) > 0.3
    maps = [truth ^ (field(rng, reach) > bound) for bound in bounds]
    result = rank_maps(
        [Raster(raster("maps.tif", maps, "int16", options=["INTERLEAVE=BAND"]))],
        Raster(raster("truth.tif", np.where(within, truth, 9), "uint8", 9)),
        each_band=True,
        metric=metric,
    )
    return result.table("pairs").records()


# A standard normal is above these in 10% and 20% of the cells.
TENTH, FIFTH = 1.2816, 0.8416
STRIP = np.abs(np.subtract.outer(np.arange(SIDE), np.arange(SIDE))) < 50


@pytest.mark.parametrize(
    ("metric", "within"),
    [(RankMetric.MATCH, True), (RankMetric.IOU, True), (RankMetric.NCBM, STRIP)],
    ids=["match", "iou", "ncbm in a strip"],
)
def test_equally_good_maps_with_patchy_errors_are_seldom_called_different(metric, within):
    rng = np.random.default_rng(0)
    clear = [
        row["clear"] for _ in range(20) for row in called_clear(rng, [TENTH] * 10, metric, within)
    ]
    assert 0.01 < np.mean(clear) <= 0.10


def test_a_real_difference_is_found():
    rng = np.random.default_rng(0)
    pairs = [called_clear(rng, [TENTH, FIFTH])[0] for _ in range(40)]
    assert np.mean([row["clear"] and row["first"].endswith("1") for row in pairs]) >= 0.9


def test_the_interval_of_a_mean_over_equal_regions_is_students():
    """The jackknife of a mean is its usual standard error, and t is 1.998 for 63 degrees."""
    wrong = np.zeros((8, 32, 8, 32), bool)
    wrong[::2, :8], wrong[1::2, :24] = True, True
    truth = np.indices((SIDE, SIDE))[1] % 2
    maps = [truth, truth, truth ^ wrong.reshape(SIDE, SIDE)]
    reference, *candidates = (Raster(raster(f"{n}.tif", each)) for n, each in enumerate(maps))
    scores = rank_maps(candidates, reference).scores
    error = wrong.mean(axis=(1, 3)).std(ddof=1) / 8
    assert (scores["difference"], scores["difference_ci"]) == pytest.approx(
        (0.5, 1.998 * error), rel=1e-3
    )


def test_a_difference_in_one_region_alone_is_not_clear():
    jackknife, by_region = Jackknife(64), np.c_[np.arange(64) == 0, np.ones(64)]
    wrong, cells = jackknife.left_out(by_region).T
    assert jackknife.interval(wrong / cells) > 4 / 64


@pytest.mark.parametrize("shape", [(1, 1), (1, 50_000), (30, 30), (700, 300)])
def test_regions_share_out_the_tiles_that_have_weight(shape):
    tiles = Tiles.over(Window(0, 0, *shape))
    weights = np.random.default_rng(0).integers(0, 3, tiles.count) ** 4
    weights[0] = 10**6
    regions = tiles.regions(weights)
    assert sorted(np.concatenate(regions)) == np.flatnonzero(weights).tolist()
    assert len(regions) == min(64, np.count_nonzero(weights)) and all(map(len, regions))


@pytest.fixture
def sampled():
    """Two strata of 300 and 900 cells with 40 points each, and what three maps have there."""
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 4, (40, 30))
    maps = [
        np.where(rng.random(truth.shape) < s, rng.integers(1, 4, truth.shape), truth)
        for s in (0.2, 0.5, 0.7)
    ]
    cells = np.r_[rng.choice(300, 40, False), 300 + rng.choice(900, 40, False)]
    rows, cols = np.divmod(cells, 30)
    points = Points(
        CORNER[0] + 10 * cols + 5, CORNER[3] - 10 * rows - 5, truth[rows, cols].tolist(), UTM
    )
    strata = Raster(raster("strata.tif", 1 + (np.indices(truth.shape)[0] >= 10)))
    files = [Raster(raster(f"{n}.tif", each, "uint8", 9)) for n, each in enumerate(maps)]
    return files, points, strata, truth[rows, cols], [each[rows, cols] for each in maps]


def stratified(values):
    """The estimate of a mean, and its interval."""
    strata, shares = np.reshape(values, (2, 40)).astype(float), np.array([0.25, 0.75])
    return shares @ strata.mean(1), 1.96 * np.sqrt(shares**2 @ strata.var(1, ddof=1) / 40)


def test_at_points_the_interval_is_that_of_the_paired_difference(sampled):
    files, points, strata, true, mapped = sampled
    result = rank_maps(files, points, strata=strata, output="agree.tif", report="report.html")
    right = np.array(mapped) == true
    scores = result.scores
    assert (scores["best"], scores["runner_up"], scores["points_common"]) == ("0.tif", "1.tif", 80)
    assert (scores["difference"], scores["difference_ci"]) == pytest.approx(
        stratified(1 * right[0] - right[1])
    )
    assert result.table("ranking").rows[2][2:4] == pytest.approx(stratified(right[2]))
    assert [row["n_right"] for row in result.table("output_points").records()] == right.sum(
        0
    ).tolist()
    planes = np.array([read(each.path) for each in files])
    assert ((read("agree.tif") == 3) == (planes == planes[0]).all(axis=0)).all()


def test_at_points_a_difference_in_iou_is_linearized(sampled):
    files, points, strata, true, mapped = sampled
    scores = rank_maps(files[:2], points, strata=strata, present=[2, 3]).scores
    ious, residuals = [], []
    for each in mapped[:2]:
        both, either = (true > 1) & (each > 1), (true > 1) | (each > 1)
        ious.append(stratified(both)[0] / stratified(either)[0])
        residuals.append((both - ious[-1] * either) / stratified(either)[0])
    expected = ious[0] - ious[1], stratified(residuals[0] - residuals[1])[1]
    assert (scores["difference"], scores["difference_ci"]) == pytest.approx(expected)


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("columns", [2, 15])
def test_at_points_the_map_whose_gaps_cost_points_is_named(sampled, place, columns):
    files, points, strata, *_ = sampled
    files.insert(place, Raster(raster("west.tif", read(files[0].path)[:, :columns], "uint8")))
    result = rank_maps(files, points, strata=strata)
    assert result.scores["points_common"] == np.count_nonzero(points.x < CORNER[0] + 10 * columns)
    assert "“west.tif”" in result.warnings[0]


def test_a_stratum_without_points_leaves_nothing_to_rank_by(sampled):
    files, points, strata, *_ = sampled
    first = Points(points.x[:40], points.y[:40], points.values[:40], UTM)
    with pytest.raises(NothingToScore, match="strata without a point"):
        rank_maps(files, first, strata=strata)
