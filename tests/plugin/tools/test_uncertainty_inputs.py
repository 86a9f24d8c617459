"""Probabilities as classifiers save them give the right score by default, or a question."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from support.files import box, named, raster, read, vector
from support.questions import asked
from support.running import MEMORY, rows


def shares(classes, seed=0, sharpness=0.3):
    return np.random.default_rng(seed).dirichlet([sharpness] * classes, (30, 30)).transpose(2, 0, 1)


def mqs(stored):
    """By the definition, for bands on the first axis."""
    scaled = stored / stored.sum(axis=0, dtype=float)
    return pytest.approx(1 - (scaled**2).sum(axis=0).mean(), abs=1e-6)


def against_rest(values, certain):
    return mqs(np.stack([values.astype(float), certain - values.astype(float)]))


def described(path, *names):
    dataset = gdal.Open(path, gdal.GA_Update)
    for number, name in enumerate(names, 1):
        dataset.GetRasterBand(number).SetDescription(name)
    return path


def accuracies(run, **parameters):
    return [
        row["accuracy"] for row in rows(run("uncertainty", CLASSES=MEMORY, **parameters)["CLASSES"])
    ]


@pytest.mark.parametrize(
    ("certain", "dtype", "flags"),
    [
        (100, "uint8", [254]),
        (100, "uint8", [101, 200, 255] * 200),
        (1, "float32", [9999]),
        (10_000, "uint16", [65_535]),
    ],
)
def test_the_typical_cell_sets_the_scale_of_a_single_band(run, certain, dtype, flags):
    values = (shares(2)[0] * certain).astype(dtype).ravel()
    path = raster("p.tif", np.append(values, flags)[None], dtype)
    results = run("uncertainty", INPUT=path, OUTPUT="q.tif")
    assert results["MQS"] == against_rest(values, certain)
    assert f"{len(flags)} cells hold more than certainty" in results["log"]
    assert np.isnan(read("q.tif")).sum() == len(flags)


@pytest.mark.parametrize(("certain", "dtype"), [(255, "uint8"), (100, "uint8"), (1000, "int16")])
def test_the_long_tail_of_a_rare_class_is_no_flag(run, certain, dtype):
    values = np.append(np.arange(5000) % 2, np.linspace(0, certain, 40)).astype(dtype)
    assert run("uncertainty", INPUT=raster("p.tif", values[None]))["MQS"] == against_rest(
        values, certain
    )


def test_overshoot_from_resampling_is_certainty(run):
    values = np.linspace(0, 1.05, 200, dtype="float32")
    assert run("uncertainty", INPUT=raster("p.tif", values[None]))["MQS"] == against_rest(
        values.clip(0, 1), 1
    )


def test_few_values_that_fit_two_scales_are_asked_about(run):
    votes = np.array([51, 51, 51, 51, 102, 204, 255], "uint8")
    path = raster("p.tif", votes[None])
    narrow, wide = asked("uncertainty", "could be probabilities on a wider scale", INPUT=path)
    assert run("uncertainty", INPUT=path, **narrow)["MQS"] == against_rest(votes[:4], 100)
    assert run("uncertainty", INPUT=path, **wide)["MQS"] == against_rest(votes, 255)
    with pytest.raises(QgsProcessingException, match="above certainty"):
        run("uncertainty", INPUT=path, CERTAIN=1)


@pytest.mark.parametrize("told", ["in the file", "as NODATA", "nowhere"])
@pytest.mark.parametrize("certain", [255, 100])
def test_255_is_nodata_only_where_the_bands_do_not_add_up(run, certain, told):
    stored = np.rint(shares(3, sharpness=0.05) * certain).astype("uint8")
    assert (stored == certain).any()
    padded = np.pad(stored, ((0, 0), (0, 40), (0, 0)), constant_values=255)
    path = raster("p.tif", padded, nodata=255 if told == "in the file" else None)
    results = run("uncertainty", INPUT=path, NODATA="255" if told == "as NODATA" else "")
    assert results["MQS"] == mqs(stored)
    assert ("Warning" in results["log"]) == (told == "nowhere")


def test_cells_that_are_all_certain_at_the_nodata_value(run):
    path = raster("p.tif", [[[255, 0, 255]], [[0, 255, 255]]], "uint8", 255)
    table = rows(run("uncertainty", INPUT=path, CLASSES=MEMORY)["CLASSES"])
    assert [(row["cells"], row["mqs"]) for row in table] == [(1, 0), (1, 0)]


@pytest.mark.parametrize(("certain", "dtype"), [(255, "uint8"), (1, "float32"), (10_000, "uint16")])
@pytest.mark.parametrize("classes", [2, 4, 5])
def test_a_last_class_that_is_tagged_alpha(run, classes, certain, dtype):
    probabilities = shares(classes, sharpness=0.05)
    probabilities[:, :24] = np.sort(probabilities[:, :24], axis=0)  # The last class prevails.
    stored = np.round(probabilities * certain, 0 if certain > 1 else 7).astype(dtype)
    path = raster("p.tif", stored)
    dataset = gdal.Open(path, gdal.GA_Update)
    dataset.GetRasterBand(classes).SetColorInterpretation(gdal.GCI_AlphaBand)
    del dataset
    assert run("uncertainty", INPUT=path)["MQS"] == mqs(stored)


@pytest.mark.parametrize(("certain", "dtype"), [(100, "uint8"), (1, "float32"), (10_000, "int16")])
@pytest.mark.parametrize("extra", ["label last", "label first", "label from 0", "and confidence"])
def test_a_band_of_labels_is_left_out(run, extra, certain, dtype):
    stored = (shares(3) * certain).astype(dtype)
    label = stored.argmax(axis=0) + 1
    stack = {
        "label last": [*stored, label],
        "label first": [label, *stored],
        "label from 0": [*stored, label - 1],
        "and confidence": [label, stored.max(axis=0), *stored],
    }[extra]
    results = run("uncertainty", INPUT=raster("p.tif", stack, dtype), OUTPUT_CLASS="c.tif")
    assert results["MQS"] == mqs(stored)
    assert (read("c.tif") == label).all()
    assert "add up to certainty without them" in results["log"]


@pytest.mark.parametrize("seed", range(12))
def test_no_real_class_is_left_out_however_rare(run, seed):
    rng = np.random.default_rng(seed)
    weights = 10 ** rng.uniform(-2, 1, rng.integers(2, 12))
    certain, make_whole = rng.choice([100, 255, 10_000]), (np.rint, np.floor)[seed % 2]
    stored = make_whole(rng.dirichlet(weights, (20, 20)).transpose(2, 0, 1) * certain)
    results = run("uncertainty", INPUT=raster("p.tif", stored, "uint16"), CLASSES=MEMORY)
    assert (results["MQS"], len(rows(results["CLASSES"]))) == (mqs(stored), len(weights))


def test_labels_beside_scores_that_do_not_add_up_are_asked_about(run):
    scores = np.random.default_rng(0).random((3, 20, 20)).astype("float32")
    stack = np.array([*scores, scores.argmax(axis=0) + 1], "float32")
    path = raster("p.tif", stack)
    without, every = asked("uncertainty", "Band 4.*looks like classes", INPUT=path)
    assert run("uncertainty", INPUT=path, **without)["MQS"] == mqs(scores)
    assert run("uncertainty", INPUT=path, **every)["MQS"] == mqs(stack)
    assert run("uncertainty", INPUT=raster("s.tif", scores))["MQS"] == mqs(scores)
    with pytest.raises(QgsProcessingException, match="List bands from 1 to 4"):
        run("uncertainty", INPUT=path, BANDS="1,5")


@pytest.fixture
def three():
    """Cells whose most likely bands are 1, 2, 3 and 3."""
    return raster("p.tif", [[[80, 10, 3, 10]], [[10, 80, 17, 10]], [[10, 10, 80, 80]]], "int16")


def test_names_beat_band_numbers_unless_codes_are_to_be_taken_as_they_are(run, three):
    maps = {"INPUT": described(three, "Water", "Forest", "Town")}
    maps["REFERENCE"] = named("r.tif", [2, 1, 3, 3], ["", "forest", "water", "Snow"])
    assert accuracies(run, **maps) == [1, 1, 0]
    assert accuracies(run, **maps, LEGENDS=1) == [0, 0, 1]


@pytest.mark.parametrize("fill", [0, 255, -9999, "No data"])
def test_undeclared_fill_in_the_reference_is_asked_about(run, three, fill):
    is_name = isinstance(fill, str)
    reference = (
        named("r.tif", [1, 2, 3, 4], [""] * 4 + [fill])
        if is_name
        else raster("r.tif", [[1, 2, 3, fill]])
    )
    maps = {"INPUT": three, "REFERENCE": reference}
    nodata, real = asked("uncertainty", "for which there is no band", **maps)
    assert accuracies(run, **maps, **nodata) == [1, 1, 1]
    assert accuracies(run, **maps, **real) == [1, 1, 0.5]


def test_a_class_that_is_listed_as_nodata_does_not_empty_probabilities(run, three):
    results = run("uncertainty", INPUT=three, REFERENCE=raster("r.tif", [[1, 2, 3, 3]]), NODATA="3")
    assert results["MQS"] == mqs(read(three))


@pytest.mark.parametrize("codes", [[0, 1, 2, 2], [10, 20, 30, 30]])
def test_other_codes_are_asked_about(run, three, codes):
    maps = {"INPUT": three, "REFERENCE": raster("r.tif", [codes])}
    in_order, *_ = asked("uncertainty", "List the class of each band", **maps)
    assert accuracies(run, **maps, **in_order) == [1, 1, 1]


def test_a_single_band_is_marked_as_one_class_against_all_others(run):
    maps = {"INPUT": raster("p.tif", [[0.1, 0.2, 0.9, 0.8]], "float32")}
    assert accuracies(run, **maps, REFERENCE=raster("b.tif", [[0, 0, 2, 0]])) == [1, 0.5]
    outline = vector("wet.gpkg", [box(2, 0, 3, 1)])
    assert accuracies(run, **maps, REFERENCE=outline) == [1, 0.5]
    maps["REFERENCE"] = named("r.tif", [1, 2, 3, 1], ["", "Town", "Forest", "Water"])
    assert {"BAND_ORDER": "3"} in asked("uncertainty", "List the class of each band", **maps)
    assert accuracies(run, **maps, BAND_ORDER="3") == [1, 0.5]
    described(maps["INPUT"], "water")
    assert accuracies(run, **maps) == [1, 0.5]


def test_a_reference_of_one_class_and_nodata_is_asked_about(run):
    maps = {"INPUT": raster("p.tif", [[0.1, 0.9, 0.8]], "float32")}
    maps["REFERENCE"] = raster("r.tif", [[9, 1, 9]], nodata=9)
    absent, unknown = asked("uncertainty", "absent or unknown", **maps)
    assert accuracies(run, **maps, **absent) == [1, 0.5]
    assert accuracies(run, **maps, **unknown) == [None, 1]
