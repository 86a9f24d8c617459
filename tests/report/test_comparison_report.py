"""The report and the JSON of a comparison, as a client would read them."""

import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal

from map_agreement.algorithms import Pair, Raster, compare, error_sources
from map_agreement.algorithms.core.colors import parse_color
from support.files import cells_of, named, patchy, raster
from support.pages import Page


def report(pair, job=compare, **options):
    result = job(pair, report="report.html", **options)
    return Page("report.html"), result


def pair_of(reference, predicted, settings=None, **placing):
    files = (raster(name, m, **placing) for name, m in (("r.tif", reference), ("p.tif", predicted)))
    return Pair(*map(Raster, files), **settings or {})


def noisy(classes, side=120, seed=0):
    rng = np.random.default_rng(seed)
    reference = rng.integers(1, classes + 1, (side, side))
    wrong = rng.random(reference.shape) < 0.5
    return reference, np.where(wrong, rng.permuted(reference), reference)


def counted(reference, predicted, classes):
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (predicted - 1, reference - 1), 1)
    return counts


@pytest.mark.parametrize("classes", [2, 15, 30])
def test_the_matrix_has_its_numbers_and_margins(classes):
    maps = noisy(classes)
    counts, rows = counted(*maps, classes), report(pair_of(*maps))[0].matrix()
    for index, own in enumerate(counts):
        numbers = [f"{count:,}" for count in (*own, own.sum())]
        assert rows[index] == [str(index + 1), *numbers, f"{own[index] / own.sum():.3f}"]
    producers = [f"{share:.3f}" for share in counts.diagonal() / counts.sum(0)]
    overall = f"{counts.trace() / counts.sum():.3f}"
    assert rows[-1] == ["Producer's accuracy", *producers, "Overall", overall]


def test_beyond_thirty_classes_the_whole_matrix_is_in_the_file():
    maps = noisy(45)
    page = report(pair_of(*maps))[0]
    assert page.matrix()[30][0] == "15 others"
    saved = [row[1:46] for row in page.saved_csv()[1:46]]
    assert np.array(saved, int).tolist() == counted(*maps, 45).tolist()


def test_by_area_the_matrix_is_in_percent_and_its_margins_are_the_scores():
    placing = {"transform": (0, 1, 0, 80, 0, -1), "crs": "EPSG:4326"}
    page, result = report(pair_of(*noisy(3, 60), **placing))
    assert "Confusion matrix, in percent of the area" in page.text
    assert "scores weighted by: area" in page.text
    cell = result.table("matrix").records()[0]
    assert page.matrix()[0][1] == f"{cell['percent']:.2f}"
    recalls = [f"{row['recall']:.3f}" for row in result.table("classes").records()]
    assert page.matrix()[-1][1:] == [*recalls, "Overall", f"{result.scores['match']:.3f}"]


def test_cards_lead_with_overall_accuracy_and_do_not_repeat():
    reference, predicted = noisy(4)
    lead = "Overall accuracy (match)"
    page = report(pair_of(reference, predicted))[0]
    assert page.cards() == [lead, "Balanced accuracy (NCBM)", "Kappa"]
    assert "scores weighted by: cells" in page.text
    assert "CBM1" not in page.text
    assert report(pair_of(reference, predicted), present=[1])[0].cards()[:2] == [lead, "F1"]
    predicted[:9] = 99
    assert report(pair_of(reference, predicted, nodata=99))[0].cards()[1] == "Corrected match"


@pytest.mark.parametrize("job", [compare, error_sources])
@pytest.mark.parametrize("crs", [None, "EPSG:32633"])
@pytest.mark.parametrize("values", [[[1]], [[1, 2, 3]]])
def test_a_report_has_no_words_of_programs(job, crs, values):
    page = report(pair_of(values, values, crs=crs), job)[0]
    assert not re.findall(r"\b(?:null|None|True|False|nan|inf|\w+_\w+)\b", page.text)


@pytest.mark.parametrize("job", [compare, error_sources])
def test_the_title_and_names_stay_text(job):
    name, title = '<b onclick="x">Bog & fen\x01', "<script>Wetlands</script> 2024"
    pair = Pair(*(Raster(named(f, [1, 2, 2], ["", name, "Dry"])) for f in ("r.tif", "p.tif")))
    page = report(pair, job, title=title)[0]
    assert page.texts("h1") == page.texts("title") == [title]
    assert not page.texts("script")
    assert "Bog & fen" in page.text and not any(
        "onclick" in each.attributes for each in page.elements
    )
    assert all(figure.texts for figure in page.saved_figures().values())


def test_each_map_is_saved_at_print_quality_with_a_true_scale_bar():
    cells = patchy(np.random.default_rng(0), (900, 1500), [1, 2, 3], 50)
    figures = report(pair_of(cells, cells, transform=cells_of(20)))[0].saved_figures()
    assert list(figures) == ["reference.svg", "prediction.svg", "match.svg"]
    for figure in figures.values():
        assert figure.picture().shape == (840, 1400, 3)
        assert 1400 / (figure.millimetres / 25.4) >= 300
        assert "5 km" in figure.texts
        assert figure.scale_bar() == pytest.approx(5 / 30, rel=1e-3)


def paletted(name, values, classes):
    def edit(band):
        table = gdal.ColorTable()
        for code, (_, color) in classes.items():
            table.SetColorEntry(code, color)
        band.SetColorTable(table)
        band.SetCategoryNames([classes.get(code, ("",))[0] for code in range(max(classes) + 1)])

    return Raster(raster(name, values, "uint8", edit=edit))


def test_each_map_is_drawn_in_its_own_colours_and_the_pairing_is_listed():
    first = {1: ("Forest", (0, 100, 0)), 2: ("Water", (0, 0, 200))}
    second = {10: ("Water", (90, 200, 250)), 20: ("Forest", (150, 220, 20))}
    pair = Pair(paletted("r.tif", [[1, 2, 2]], first), paletted("p.tif", [[20, 10, 20]], second))
    page, result = report(pair)
    assert result.scores["match"] == pytest.approx(2 / 3)
    figures = page.saved_figures()
    for name, classes, codes in (("reference", first, (1, 2)), ("prediction", second, (20, 10))):
        row = figures[f"{name}.svg"].picture()[0]
        assert [tuple(row[0]), tuple(row[len(row) // 2])] == [classes[code][1] for code in codes]
    assert "20 “Forest” → 1" in page.text and "10 “Water” → 2" in page.text


@pytest.mark.parametrize("text", ["#1b7f5c", "#1b7f5cff", "#1B7F5C80", "1b7f5c", "27,127,92,255"])
def test_a_colour_may_have_an_opacity(text):
    assert parse_color(text) == "#1b7f5c"


def test_the_json_is_ascii_and_keeps_the_keys_of_version_1():
    names = ["", "Forêt", "水"]
    pair = Pair(Raster(named("é.tif", [1, 2, 2], names)), Raster(named("p.tif", [1, 2, 1], names)))
    result = compare(pair, json="out.json")
    document = json.loads(Path("out.json").read_bytes().decode("ascii"))
    assert document["format_version"] == 1
    assert document["matrix"] == result.table("matrix").records()
    assert [row["label"] for row in document["classes"]] == names[1:]
    assert document["largest_confusions"][0]["cells"] == 1
    keys = "summary warnings scores notes version inputs settings grid outside"
    assert document.keys() >= set(keys.split())


def test_the_json_of_a_large_matrix_takes_little_more_memory_than_its_rows():
    pair = pair_of(*noisy(250, 500))
    tracemalloc.start()
    compare(pair, json="out.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    rows = json.loads(Path("out.json").read_text())["matrix"]
    assert sum(row["cells"] for row in rows) == 500**2
    assert peak < 700 * len(rows)
