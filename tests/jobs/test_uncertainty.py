import numpy as np
import pytest
from osgeo import gdal

from map_agreement.algorithms import (
    MapAgreementError,
    Polygons,
    Raster,
    Runner,
    measure_uncertainty,
)
from support.cases import random_runner
from support.files import UTM, box, raster, read, wkb


@pytest.mark.parametrize(("scale", "dtype"), [(1, "float32"), (100, "uint8"), (10_000, "uint16")])
def test_maps_scores_and_the_fit_equal_the_definitions(scale, dtype):
    rng = np.random.default_rng(scale)
    stored = (rng.dirichlet([0.6] * 4, (40, 50)).transpose(2, 0, 1) * scale).astype(dtype)
    stored[:, :2] = 0
    shares = stored[:, 2:] / stored[:, 2:].sum(axis=0, dtype=float)
    truth = 1 + (rng.random((40, 50)) > np.cumsum(stored / scale, axis=0)[:-1]).sum(axis=0)
    result = measure_uncertainty(
        Raster(raster("p.tif", stored)),
        reference=Raster(raster("r.tif", truth, "uint8")),
        output="q.tif",
        output_entropy="e.tif",
        output_class="c.tif",
        runner=random_runner(rng),
    )
    scores, best = 1 - (shares**2).sum(axis=0), 1 + shares.argmax(axis=0)
    assert read("q.tif")[2:] == pytest.approx(scores, abs=1e-6)
    assert read("e.tif")[2:] == pytest.approx(
        -(shares * np.log(shares + 1e-300)).sum(axis=0) / np.log(4), abs=1e-6
    )
    assert (read("c.tif")[2:] == best).all()
    assert np.isnan(read("q.tif")[:2]).all() and (read("c.tif")[:2] == 255).all()
    assert [row["mqs"] for row in result.table("classes").records()] == pytest.approx(
        [scores[best == k].mean() for k in range(1, 5)]
    )

    bins = np.array_split(np.argsort(scores, axis=None), 20)
    x, y = np.array(
        [
            (scores.ravel()[cells].mean(), (best == truth[2:]).ravel()[cells].mean())
            for cells in bins
        ]
    ).T
    expected = [scores.mean(), *np.polyfit(x, y, 1), np.corrcoef(x, y)[0, 1] ** 2]
    assert list(result.scores.values()) == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize(
    ("values", "dtype"), [([0.2, 0.9], "float32"), ([20, 90], "uint8"), ([2000, 9000], "int16")]
)
def test_a_single_band_is_one_class_against_the_rest(values, dtype):
    result = measure_uncertainty(Raster(raster("p.tif", [values], dtype)), output_class="c.tif")
    assert result.scores["mqs"] == pytest.approx((2 * 0.2 * 0.8 + 2 * 0.9 * 0.1) / 2)
    assert read("c.tif").tolist() == [[0, 1]]


def test_nodata_of_0_does_not_drop_cells_with_an_impossible_class():
    probabilities = Raster(raster("p.tif", [[[100, 50, 0]], [[0, 50, 0]]], "uint8", nodata=0))
    assert measure_uncertainty(probabilities).scores["mqs"] == 0.25


def test_only_the_study_area_counts():
    first = np.full((6, 6), 0.5)
    first[2:4, 3:5] = 0.9
    area = Polygons.from_wkb([wkb(box(3, 2, 5, 4))], crs=UTM)
    assert measure_uncertainty(
        Raster(raster("p.tif", np.stack([first, 1 - first]))), area=area
    ).scores["mqs"] == pytest.approx(0.18)


def test_reference_classes_find_their_bands_by_list_or_name_and_are_never_guessed():
    probabilities = Raster(raster("p.tif", [[[9, 2]], [[1, 8]]], "uint8"))

    def accuracy(reference, **options):
        result = measure_uncertainty(probabilities, reference=reference, **options)
        return [row["accuracy"] for row in result.table("classes").records()]

    from_zero = Raster(raster("r.tif", [[0, 1]]))
    with pytest.raises(MapAgreementError, match="List the class of each band"):
        accuracy(from_zero)
    assert accuracy(from_zero, classes=[0, 1]) == [1, 1]
    dataset = gdal.Open(probabilities.path, gdal.GA_Update)
    for number, name in enumerate(("Water", "Forest"), 1):
        dataset.GetRasterBand(number).SetDescription(name)
    del dataset
    assert accuracy(
        Raster(
            raster(
                "n.tif", [[2, 1]], edit=lambda band: band.SetCategoryNames(["", "forest", "water"])
            )
        )
    ) == [1, 1]


def test_negative_values_are_refused():
    with pytest.raises(MapAgreementError, match=r"p.tif.*-0\.1.*negative"):
        measure_uncertainty(Raster(raster("p.tif", [[[-0.1]], [[1.1]]], "float32")))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("shares", [[25], [25, 75], [20, 30, 50], [10, 20, 30, 40]])
def test_an_alpha_band_is_a_mask_and_no_class(shares, dtype):
    stored = raster(
        "p.tif", np.reshape(shares, (-1, 1, 1)), dtype, options=["PHOTOMETRIC=MINISBLACK"]
    )
    gdal.Warp("warped.tif", stored, options="-dstalpha -te 500000 4999990 500020 5000000")
    result = measure_uncertainty(Raster("warped.tif"))
    expected = np.array([25, 75] if len(shares) == 1 else shares) / 100
    assert result.scores["mqs"] == pytest.approx(1 - (expected**2).sum())
    assert sum(row["cells"] for row in result.table("classes").records()) == 1


def test_a_fourth_class_that_geotiff_calls_alpha_is_a_class():
    stored = raster("p.tif", [[[0, 0, 100]], [[0, 0, 0]], [[0, 0, 100]], [[255, 255, 0]]], "uint8")
    result = measure_uncertainty(Raster(stored), classes=np.arange(4))
    assert result.scores["mqs"] == pytest.approx(0.5 / 3)


def test_nodata_of_255_does_not_look_like_an_alpha_band():
    stored = raster("p.tif", [[[share, 255, 255]] for share in (10, 10, 10, 70)], "uint8", 255)
    assert measure_uncertainty(Raster(stored)).scores["mqs"] == pytest.approx(0.48)


@pytest.mark.parametrize("with_reference", [False, True])
def test_blocks_and_processes_change_nothing(with_reference, dask):
    rng = np.random.default_rng(0)
    stored = rng.dirichlet([0.6] * 3, (20, 20)).transpose(2, 0, 1).astype("float32")
    corners = [wkb(box(2, 1, 7, 7)), wkb(box(14, 14, 19, 20))]
    inputs = {
        "probabilities": Raster(raster("p.tif", stored)),
        "reference": Raster(raster("r.tif", rng.integers(1, 4, (20, 20))))
        if with_reference
        else None,
        "area": Polygons.from_wkb(corners, crs=UTM),
    }

    def results(runner):
        paths = {name: f"{name}.tif" for name in ("output", "output_entropy", "output_class")}
        result = measure_uncertainty(**inputs, **paths, report="report.html", runner=runner)
        return np.array([read(path) for path in paths.values()]), result.scores

    maps, scores = results(Runner())
    inside = np.concatenate(
        [stored[:, 1:7, 2:7].reshape(3, -1), stored[:, 14:, 14:19].reshape(3, -1)], 1
    )
    assert scores["mqs"] == pytest.approx(1 - (inside**2).sum(axis=0).mean())
    assert np.isfinite(maps[0]).sum() == (maps[2] != 255).sum() == 60
    shared_maps, shared_scores = results(Runner(dask, block=(4, 4)))
    assert shared_maps == pytest.approx(maps, nan_ok=True, abs=1e-6)
    assert shared_scores == pytest.approx(scores)
