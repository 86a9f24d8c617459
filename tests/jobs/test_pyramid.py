import re
from pathlib import Path

import numpy as np
import pytest

from map_agreement.algorithms import (
    InvalidSetting,
    MapAgreementError,
    Pair,
    PyramidSettings,
    Raster,
    focal_pyramid,
    pyramid_slice,
)
from map_agreement.algorithms.focal.metrics import METRICS
from support import brute
from support.cases import HOLE, random_pair, random_runner
from support.files import patchy, raster, read
from support.running import rows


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
    found = (
        focal_pyramid(pair, PyramidSettings(f"3,{size}", "3", ["recall"])).table("levels").records()
    )
    assert found[1]["mean"] == pytest.approx(0.5, abs=1e-4)
    assert found[2]["mean"] == 300 * 145 / (300 * 290 - 1)


def test_a_stream_one_cell_off_has_no_f1_but_gains_skill():
    stream = np.zeros((21, 21))
    stream[:, 10] = 1
    pair = Pair(Raster(raster("r.tif", stream)), Raster(raster("p.tif", np.roll(stream, 1, 1))))
    found = (
        focal_pyramid(pair, PyramidSettings("1,9", metrics=["f1", "fss"])).table("levels").records()
    )
    assert [row["mean"] for row in found] == pytest.approx([0, 0, 0, 0, 8 / 9, 1])


@pytest.mark.parametrize("clip", [False, True])
@pytest.mark.parametrize("holes", [False, True])
def test_a_large_map_is_right_to_six_decimals(holes, clip):
    """It is scored in 32-bit floats, and its largest windows hardly differ from each other."""
    rng, shape = np.random.default_rng(5), (1030, 1100)
    reference = patchy(rng, shape, [0, 1, 1, HOLE if holes else 0], 6)
    predicted = np.roll(reference, 2, 1)
    maps = [
        Raster(raster(name, values, "uint8", HOLE))
        for name, values in (("r.tif", reference), ("p.tif", predicted))
    ]
    result = focal_pyramid(Pair(*maps), PyramidSettings([3, 255, 257, 1001], clip_edges=clip))
    levels = {(row["metric"], row["window"]): row for row in result.table("levels").records()}
    first, second = (reference == 1) & (predicted != HOLE), (predicted == 1) & (reference != HOLE)
    for size in (3, 255, 257, 1001):
        half = size // 2
        kept = np.pad(np.ones(np.subtract(shape, 2 * half), bool), half, constant_values=clip)
        both, r, p = (
            box_sums(plane, size)[kept & (reference != HOLE)]
            for plane in (first & second, first, second)
        )
        f1, row = 2 * both[r + p > 0] / (r + p)[r + p > 0], levels["f1", size]
        assert row["defined"] == f1.size
        assert (row["mean"], row["sd"]) == pytest.approx((f1.mean(), f1.std()), abs=5e-7)
        skill = 1 - ((r - p) ** 2).sum() / (r**2 + p**2).sum()
        assert levels["fss", size]["mean"] == pytest.approx(skill, abs=5e-7)


def box_sums(plane, size):
    padded = np.pad(plane, (size // 2 + 1, size // 2)).cumsum(0, float).cumsum(1)
    down = padded[size:] - padded[:-size]
    return down[:, size:] - down[:, :-size]


@pytest.mark.parametrize(("crop", "largest"), [("_200", 199), ("", 517)])
def test_the_default_reaches_the_whole_map_and_finds_the_equilibrium(run, data, crop, largest):
    """On both pairs, the means are calm only over a stretch between two rungs of the ladder."""
    maps = {
        "REFERENCE": data / "wetlands" / f"nwi_presence{crop}.tif",
        "PREDICTED": data / "wetlands" / f"hgm_presence{crop}.tif",
    }
    results = run("focalpyramid", **maps, LEVELS="levels.gpkg")
    levels = rows(results["LEVELS"])
    assert {row["metric"] for row in levels} == {"precision", "recall", "f1", "fss"}
    *sizes, whole = [row["window"] for row in levels if row["metric"] == "f1"]
    assert (sizes, whole) == (sorted(sizes), None)
    assert {3, 7, 17, 27, 37, largest} < set(sizes)
    assert len(sizes) <= 30
    exact = run("focalpyramid", **maps, WINDOWS="all")["EQUILIBRIUM"]
    assert results["EQUILIBRIUM"] == pytest.approx(exact, rel=0.15)


def test_the_report_counts_the_windows_behind_each_mean():
    reference = np.zeros((12, 12))
    reference[5, 5] = 1
    predicted = np.roll(reference, 1, 1) + np.roll(reference, 2, 1)
    pair = Pair(Raster(raster("r.tif", reference)), Raster(raster("p.tif", predicted)))
    focal_pyramid(pair, PyramidSettings([3], [3]), report="report.html", title="<b>Fen</b>")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "<h1>&lt;b&gt;Fen&lt;/b&gt;</h1>" in page
    # Of 100 windows, 12 hold a predicted cell, 9 the reference's cell, and 15 either.
    assert re.findall(r'<td class="soft">(\d+)</td>', page)[:4] == ["12", "9", "15", "15"]
    assert page.count('download="f1-3-cells-30-m.svg"') == 1


@pytest.mark.parametrize(("classes", "maps"), [(1, 12), (2, 8), (5, 15), (20, 16)])
def test_a_report_has_few_enough_maps_to_print_each(classes, maps):
    values = np.arange(1600).reshape(40, 40) % classes + 1
    pair = Pair(Raster(raster("r.tif", values)), Raster(raster("p.tif", values)))
    settings = PyramidSettings([3], per_class=True)
    focal_pyramid(pair, settings, present="1-99", report="report.html")
    assert Path("report.html").read_text(encoding="utf-8").count("<image") == maps


@pytest.mark.parametrize(
    ("settings", "rasters"),
    [
        ({"metrics": []}, {}),
        ({"metrics": ["iou"]}, {}),
        ({"tolerance": -1}, {}),
        ({}, {"fss": "f"}),
    ],
)
def test_settings_that_no_map_could_satisfy(settings, rasters):
    pair = Pair(Raster("missing.tif"), Raster("missing.tif"))
    with pytest.raises(InvalidSetting):
        focal_pyramid(pair, PyramidSettings(**settings), rasters=rasters)


@pytest.mark.parametrize(
    ("name", "cls", "present"),
    [("presence", None, [1, 2]), ("classes", "2", [2]), ("classes", "Bog", [1])],
)
def test_a_pyramid_from_the_first_release_still_opens(run, name, cls, present):
    """Version 0.1.0 wrote these F1 pyramids, with slices of 3 and 5, from the two maps below."""
    row, col = np.indices((8, 9))
    reference, predicted = (row // 2 + col // 3) % 3, (row // 3 + col // 2) % 3
    stored = Path(__file__).with_name("version_0_1_0") / f"f1_{name}.tif"
    for size in (3, 5):
        output = run("pyramidslice", INPUT=stored, WINDOW=size, CLASS=cls, OUTPUT=f"{size}.tif")
        expected = level_by_hand(reference, predicted, present, size, PyramidSettings())[0]["f1"]
        assert read(output["OUTPUT"]) == pytest.approx(expected, nan_ok=True)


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
