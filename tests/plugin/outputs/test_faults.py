"""Whatever fails, a run gives either all its outputs whole, or an error and the earlier files."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from map_agreement.algorithms import UnwritableOutput
from map_agreement.plugin.outputs import geopackage
from support.faults import failing, files_limited_to, snapshot
from support.files import box, named, text_file, vector
from support.running import Log

RASTERS = ["tif", "img", "nc", "asc", "png"]
TABLES = ["gpkg", "csv", "xlsx", "ods", "geojson"]
FORMATS = [
    *(("matchscore", "OUTPUT", ending) for ending in RASTERS),
    *(("balancedmatch", "MATRIX", ending) for ending in TABLES),
    *(("sampledesign", "OUTPUT", ending) for ending in ("gpkg", "shp", "fgb", "gml", "kml", "gpx")),
    ("compare", "REPORT", "html"),
    ("compare", "JSON", "json"),
]


@pytest.fixture
def maps():
    """The inputs of an earlier run, and those of a later one."""
    rng = np.random.default_rng(0)
    one, two, three = (
        named(f"{name}.tif", rng.integers(0, 4, (40, 60)), list("abcd")) for name in "rpq"
    )
    return [
        {"REFERENCE": one, "PREDICTED": each, "SIZE": 12, "MINIMUM": 2} for each in (two, three)
    ]


def content(folder):
    """What the files hold, without the dates and paths that some formats record."""
    found = {}
    for path in filter(Path.exists, sorted(Path(folder).iterdir())):
        if path.suffix == ".gpkg":
            with closing(sqlite3.connect(path)) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if path.suffix in (".gpkg", ".xlsx", ".ods", ".dbf"):
            dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR)
            found[path.name] = {
                layer.GetName(): len(layer)
                if layer.GetName() == "layer_styles"
                else [row.ExportToJson() for row in layer]
                for layer in map(dataset.GetLayer, range(dataset.GetLayerCount()))
            }
        elif path.suffix == ".nc":
            found[path.name] = gdal.Open(str(path)).ReadAsArray().tolist()
        else:
            found[path.name] = len(re.sub(rb"\d\d:\d\d", b"", path.read_bytes()))
    return found


def attempt(run, tool, **parameters):
    """The message with which the run fails, or else nothing."""
    try:
        run(tool, **parameters)
    except QgsProcessingException as error:
        message = str(error)
        assert "cannot be written" in message and "Traceback" not in message, message
        return message
    return ""


@pytest.mark.parametrize(("tool", "output", "ending"), FORMATS)
def test_a_disk_that_fills_up_at_any_point(run, maps, tool, output, ending):
    earlier, later = maps
    run(tool, **later, **{output: f"whole/out.{ending}"})
    run(tool, **earlier, **{output: f"files/out.{ending}"})
    # The limit also stops SQLite from rolling back, which it then does on the next opening.
    state = content if ending == "gpkg" else snapshot
    before = state("files")
    sizes = {path.stat().st_size for path in Path("whole").iterdir()}
    limits = {
        0,
        *(size - 2 for size in sizes),
        *np.geomspace(100, 4 * max(sizes), 5).astype(int),
        2**21,
    }
    for limit in sorted(limits):
        with files_limited_to(int(limit)):
            message = attempt(run, tool, **later, **{output: f"files/out.{ending}"})
        if not message:
            break
        assert "“out." in message and state("files") == before, limit
    assert limit >= max(sizes) and not message
    assert content("files") == content("whole")


EVERYTHING = {
    "OUTPUT": "files/match.png",
    "REPORT": "files/more/report.html",
    "JSON": "files/report.json",
    "MATRIX": "files/matrix.csv",
    "CLASSES": "files/new.gpkg",
    "SUMMARY": "files/project.gpkg|layername=scores",
}


@pytest.mark.parametrize(
    ("call", "tool", "output", "ending"),
    [
        *(("replace", *each) for each in FORMATS),
        *((call, "matchscore", "OUTPUT", "png") for call in ("fsync", "mkdir")),
    ],
)
def test_each_move_that_fails(run, maps, tool, output, ending, call):
    earlier, later = maps
    outputs = {output: f"files/out.{ending}", "SUMMARY": "files/a.csv"}
    run(tool, **earlier, **outputs)
    before = snapshot("files")
    for number in range(99):
        with failing(os, call, {number}) as made:
            message = attempt(run, tool, **later, **outputs)
        if len(made) <= number:
            break
        if message:
            assert snapshot("files") == before, made[number]
        else:  # The folder that it failed to make was there already.
            assert call == "mkdir" and made[number][0].is_dir()
            before = snapshot("files")
    assert (number > 0 or ending == "gpkg") and not message


def test_a_first_run_that_fails_leaves_no_file_or_folder(run, maps):
    before = snapshot()
    with failing(os, "replace", {5}):
        assert attempt(run, "compare", **maps[0], **EVERYTHING)
    assert snapshot() == before


def test_earlier_files_that_cannot_be_put_back_are_kept(run, maps):
    run("matchscore", **maps[0], OUTPUT="files/out.tif")
    earlier = Path("files/out.tif").read_bytes()
    with failing(os, "replace", range(4, 99)):
        message = attempt(run, "matchscore", **maps[1], OUTPUT="files/out.tif")
    run("matchscore", **maps[1], OUTPUT="files/out.tif")
    (kept,) = Path(re.search("kept in “(.*)”", message)[1]).glob("earlier-*/out.tif")
    assert kept.read_bytes() == earlier


@pytest.mark.parametrize("last", range(3))
def test_a_geopackage_that_fails_takes_back_those_before_it(run, maps, last):
    outputs = {**EVERYTHING, "MATRIX": "files/matrix.gpkg", "REPORT": "files/report.html"}
    run("compare", **maps[0], **outputs)
    vector("files/project.gpkg", [box(0, 0, 1, 1)], layer="districts")
    before = content("files")
    with (
        failing(geopackage, "merge", {last}, UnwritableOutput()),
        pytest.raises(QgsProcessingException),
    ):
        run("compare", **maps[1], **outputs)
    assert content("files") == before


@pytest.mark.parametrize("lock", ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM scores"])
def test_a_geopackage_that_is_locked_in_mid_run(run, maps, monkeypatch, lock):
    monkeypatch.setattr("map_agreement.plugin.outputs.geopackage._PATIENCE_SECONDS", 0.01)
    outputs = {**EVERYTHING, "REPORT": "files/report.html"}
    run("compare", **maps[0], **outputs)
    before, log = content("files"), Log()
    with closing(sqlite3.connect("files/project.gpkg")) as other:
        log.progressChanged.connect(lambda: other.in_transaction or other.executescript(lock))
        with pytest.raises(QgsProcessingException, match=r"project\.gpkg"):
            run("compare", feedback=log, **maps[1], **outputs)
    assert content("files") == before


def test_a_merge_that_runs_out_of_room_leaves_the_geopackage_as_it_was(run, maps):
    project = vector("project.gpkg", [box(0, 0, n + 1, 1) for n in range(3000)], layer="districts")
    outputs = {"OUTPUT": f"{project}|layername=go", "STRATA": f"{project}|layername=strata"}
    before, size, failures = snapshot(), Path(project).stat().st_size, 0
    for room in range(0, 2**20, 2**13):
        with files_limited_to(size + room):
            if not attempt(run, "sampledesign", **maps[0], **outputs):
                break
        failures += 1
        assert snapshot() == before, room
    assert failures > 2
    assert set(content(".")["project.gpkg"]) == {"districts", "go", "strata", "layer_styles"}


def test_a_merge_that_runs_out_of_room_half_way_through_a_large_table(run, maps):
    def zones(name, count):
        return vector(name, [box(0, 0, count, 1)] * count, note=["x" * 2**20] * count)

    output = zones("project.gpkg", 9) + "|layername=scores"
    run("zones", **maps[0], ZONES=zones("few.gpkg", 1), OUTPUT=output)
    many = zones("many.gpkg", 8)
    before = snapshot()
    with files_limited_to(Path("project.gpkg").stat().st_size + 2**20):
        assert attempt(run, "zones", **maps[0], ZONES=many, OUTPUT=output)
    assert snapshot() == before


def refused_before_the_work(run, maps, message, **outputs):
    log, before = Log(), snapshot()
    with pytest.raises(QgsProcessingException, match=message):
        run("compare", feedback=log, **maps[0], **outputs)
    assert log.progress() == 0 and snapshot() == before


@pytest.mark.parametrize(
    ("output", "name"),
    [("OUTPUT", "a.tif"), ("MATRIX", "a.csv"), ("MATRIX", "a.gpkg"), ("REPORT", "a.html")],
)
def test_a_read_only_file(run, maps, output, name):
    run("compare", **maps[0], **{output: name})
    Path(name).chmod(0o444)
    refused_before_the_work(run, maps, f"“{name}” is read-only", **{output: name})


def test_a_file_that_another_program_holds(run, maps):
    with open(text_file("matrix.csv", "earlier")):
        refused_before_the_work(run, maps, "“matrix.csv” is open in another", MATRIX="matrix.csv")


def test_a_geopackage_that_another_program_is_writing(run, maps, monkeypatch):
    monkeypatch.setattr("map_agreement.plugin.outputs.geopackage._PATIENCE_SECONDS", 0.01)
    with closing(sqlite3.connect(vector("a.gpkg", [box(0, 0, 1, 1)]))) as other:
        other.execute("BEGIN IMMEDIATE")
        refused_before_the_work(run, maps, "“a.gpkg” is open in another", MATRIX="a.gpkg")


def test_a_file_that_is_no_geopackage(run, maps):
    refused_before_the_work(run, maps, "not a database", MATRIX=text_file("a.gpkg", "notes " * 99))


def test_paths_that_differ_only_in_case(run, maps):
    refused_before_the_work(run, maps, "Two outputs", MATRIX="a.csv", CLASSES="A.CSV")


def test_running_out_of_memory(run, maps, monkeypatch):
    monkeypatch.setattr(
        "map_agreement.algorithms.jobs.compare.match_legend", lambda _: np.empty(2**60, np.uint8)
    )
    before = snapshot()
    with pytest.raises(QgsProcessingException, match=r"^There is not enough memory"):
        run("compare", **maps[0], **EVERYTHING)
    assert snapshot() == before
