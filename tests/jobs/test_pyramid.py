import numpy as np
import pytest

from map_agreement.algorithms import (
    MapAgreementError,
    Pair,
    PyramidSettings,
    Raster,
    focal_pyramid,
    pyramid_slice,
)
from map_agreement.algorithms.focal.metrics import METRICS
from map_agreement.algorithms.focal.window_sizes import parse_windows
from support import brute
from support.cases import random_pair, random_runner
from support.files import raster, read


def level_by_hand(reference, predicted, present, size, settings):
    """Each metric's value in each window, and the skill score."""
    inside = brute.known(reference)
    counted = inside & (brute.known(predicted) | settings.unpredicted_absent)
    first, second = np.isin(reference, present) & counted, np.isin(predicted, present) & counted
    equal = counted & np.where(brute.known(predicted), reference == predicted, reference == 0)
    if not settings.clip_edges:
        whole = brute.window_sums(np.ones(inside.shape), size) == size**2
        inside = inside & whole
    both, r, p, same, cells = (
        brute.window_sums(plane, size) * inside
        for plane in (first & second, first, second, equal, counted)
    )
    kept = both > 0 if settings.drop_no_agreement else True
    return {
        "precision": brute.divided(both, p * kept),
        "recall": brute.divided(both, r * kept),
        "f1": brute.divided(2 * both, (r + p) * kept),
        "match": brute.divided(same, cells),
    }, brute.divided(2 * (r * p).sum(), (r**2 + p**2).sum())


@pytest.mark.parametrize("seed", range(16))
def test_levels_and_slices_equal_a_window_loop(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng, classes=(0, 1, 2))
    largest = min(reference.shape) - 1 + min(reference.shape) % 2
    sizes = sorted({1, 3, 7, largest})
    settings = PyramidSettings(sizes, sizes, METRICS, *(bool(seed >> bit & 1) for bit in range(4)))
    rasters = {metric: f"{metric}.tif" for metric in METRICS[:4]}
    result = focal_pyramid(
        pair, settings, present=[1, 2], rasters=rasters, runner=random_runner(rng)
    )
    levels = {
        (row["class"], row["metric"], row["window"]): row
        for row in result.table("levels").records()
    }

    subjects = {1: [1], 2: [2]} if settings.per_class else {None: [1, 2]}
    for order, (cls, present) in enumerate(subjects.items()):
        for index, size in enumerate(sizes):
            surfaces, skill = level_by_hand(reference, predicted, present, size, settings)
            assert (levels[cls, "fss", size]["mean"] or 0) == pytest.approx(np.nan_to_num(skill))
            for metric, surface in surfaces.items():
                band = index + (metric != "match") * order * len(sizes)
                assert read(rasters[metric])[band] == pytest.approx(surface, nan_ok=True)
                row, values = (
                    levels[None if metric == "match" else cls, metric, size],
                    surface[~np.isnan(surface)],
                )
                expected = (values.mean(), values.std()) if values.size else (None, None)
                assert (row["defined"], row["mean"], row["sd"]) == pytest.approx(
                    (values.size, *expected), abs=1e-7
                )
                shrink = 0 if settings.clip_edges else size - 1
                assert row["windows"] == (reference.shape[0] - shrink) * (
                    reference.shape[1] - shrink
                )
                assert row["metres"] == 10 * size


@pytest.mark.parametrize("size", [11, 13, 181, 183, 257])
def test_sums_do_not_overflow_at_any_window(size):
    values = np.ones((300, 290))
    values[0, 0] = 0
    pair = Pair(
        Raster(raster("r.tif", values)), Raster(raster("p.tif", values * (np.arange(290) % 2)))
    )
    rows = (
        focal_pyramid(pair, PyramidSettings(f"3,{size}", "3", ["recall"])).table("levels").records()
    )
    assert rows[1]["mean"] == pytest.approx(0.5, abs=1e-4)
    assert rows[2]["mean"] == 300 * 145 / (300 * 290 - 1)


def test_a_stream_one_cell_off_has_no_f1_but_gains_skill():
    stream = np.zeros((21, 21))
    stream[:, 10] = 1
    pair = Pair(Raster(raster("r.tif", stream)), Raster(raster("p.tif", np.roll(stream, 1, 1))))
    rows = (
        focal_pyramid(pair, PyramidSettings("1,9", metrics=["f1", "fss"])).table("levels").records()
    )
    assert [row["mean"] for row in rows] == pytest.approx([0, 0, 0, 0, 8 / 9, 1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3-99", [3, 5, 7, 9]),
        ("", [3, 5, 7, 9]),
        ("ALL", [3, 5, 7, 9]),
        ("7, 3", [3, 7]),
        ("2 - 6;9", [3, 5, 9]),
        ("5-10", [5, 7, 9]),
    ],
)
def test_window_lists(text, expected):
    assert parse_windows(text, "3-99", 10) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4", "size is 3 or 5"),
        ("11", "size is 9"),
        ("3-999999999999", "size is 9"),
        ("0", "size is 1"),
        ("big", "not a window"),
    ],
)
def test_a_bad_window_names_the_nearest_valid_size(text, message):
    with pytest.raises(MapAgreementError, match=message):
        parse_windows(text, "3-99", 10)


def test_a_slice_is_the_band_of_its_window_and_class():
    pair = random_pair(np.random.default_rng(0), classes=(1, 2, 3))[0]
    result = focal_pyramid(pair, PyramidSettings(slices="3,5"), rasters={"f1": "f1.tif"})
    assert "class by class" in result.warnings[-1]
    pyramid = Raster("f1.tif")
    assert pyramid_slice(pyramid, 5, cls="2", output="slice.tif").notes == [
        "F1, 2, 5 × 5 cells (50 m)"
    ]
    assert read("slice.tif") == pytest.approx(read("f1.tif")[3], nan_ok=True)
    for source, window, cls, message in [
        (pyramid, 5, None, "classes 1, 2, 3"),
        (pyramid, 6, 1, "size is 5"),
        (pair.reference, 5, 1, "not a pyramid"),
    ]:
        with pytest.raises(MapAgreementError, match=message):
            pyramid_slice(source, window, cls=cls, output="slice.tif")
