"""The files of a job that a script runs."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from map_agreement.algorithms import Pair, Raster, Runner, UnwritableOutput, compare
from map_agreement.algorithms.output.related_files import files_behind, same_file
from map_agreement.algorithms.output.staging import Staging
from support.faults import failing, files_limited_to, snapshot, windows  # noqa: F401
from support.files import raster, read

pytestmark = pytest.mark.usefixtures("windows")
FILES = {"output": "out.png", "report": "out.html", "json": "more/out.json"}
KILLED = """
import os
from map_agreement.algorithms.output.staging import Staging
Staging().draft("out.tif").path.write_text("half")
os._exit(0)
"""


@pytest.fixture
def pair():
    return Pair(Raster(raster("r.tif", [[1, 2]])), Raster(raster("p.tif", [[1, 1]])))


def test_each_move_that_fails_changes_nothing(pair):
    compare(Pair(pair.reference, pair.reference), **FILES)
    before = snapshot()
    for number in range(15):  # Five files are checked, moved aside and replaced.
        with failing(os, "replace", {number}), pytest.raises(UnwritableOutput):
            compare(pair, **FILES)
        assert snapshot() == before
    with failing(os, "replace", {15}):
        compare(pair, **FILES)
    assert read("out.png").tolist() == [[1, 0]]


def test_a_file_that_is_held_for_a_moment_is_waited_for(pair):
    with failing(os, "replace", {0, 1}, PermissionError(13, "In use")):
        compare(pair, output="out.tif")
    assert read("out.tif").tolist() == [[1, 0]]


def test_a_conversion_that_fails_leaves_no_draft(pair):
    before = snapshot()
    with files_limited_to(3000), pytest.raises(UnwritableOutput, match=r"“out\.img”"):
        compare(pair, output="out.img")
    assert snapshot() == before


def test_the_next_run_clears_the_draft_of_a_killed_one(pair, importable):
    environment = {**os.environ, "PYTHONPATH": str(importable)}
    subprocess.run([sys.executable, "-c", KILLED], env=environment, check=True)
    assert len(list(Path().glob(".*/*/out.tif"))) == 1
    compare(pair, output="out.tif")
    assert list(Path().glob(".*")) == []


def test_the_next_run_clears_what_could_not_be_deleted(pair):
    with failing(shutil, "rmtree", {0}):
        compare(pair, output="out.tif")
    assert len(list(Path().glob(".*"))) == 1
    compare(pair, output="out.tif")
    assert list(Path().glob(".*")) == []


def test_a_draft_of_the_caller_is_written_in_place_and_left_to_it(pair):
    seen = []
    with Staging() as staging:
        draft = staging.draft("out.tif")
        compare(
            pair, output=draft, runner=Runner(progress=lambda _: seen.append(draft.path.exists()))
        )
        assert all(seen) and not Path("out.tif").exists()
        staging.deliver()
    assert read("out.tif").tolist() == [[1, 0]]


def test_a_private_file_stays_private(pair):
    Path("out.html").touch(0o600)
    compare(pair, report="out.html")
    assert stat.S_IMODE(Path("out.html").stat().st_mode) == 0o600


def test_a_bare_name_that_python_leaves_relative(pair, monkeypatch):
    # As Python 3.9.7 does on Windows, for a file that does not exist.
    monkeypatch.setattr(Path, "resolve", lambda path: path)
    compare(pair, report="new.html")
    assert Path("new.html").stat().st_size > 0


def test_a_drive_on_which_all_files_have_the_number_zero(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda *_, **__: os.stat_result([0] * 10))
        assert (same_file("a.tif", "b.tif"), same_file("a.tif", "A.TIF")) == (False, True)


def test_a_vrt_that_is_not_utf8():
    tile = raster("tile.tif", [[1]])
    source = f"<SimpleSource><SourceFilename>{tile}</SourceFilename></SimpleSource>"
    Path("a.vrt").write_bytes(f"<VRTDataset><!-- é -->{source}</VRTDataset>".encode("cp1252"))
    assert files_behind(["a.vrt"]) == {"a.vrt", tile}
