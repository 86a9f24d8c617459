"""The plugin in the real QGIS desktop, which is started once and driven by in_desktop.py."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from scripts.demo import sample_maps
from scripts.example import write_example
from scripts.headless import ROOT
from scripts.package import install
from support.files import cells_of, named, read

# QGIS 3.22 crashes as it starts off screen, so it gets an X server of its own.
DESKTOP = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24", "timeout", "300", "qgis"]
# Without the news feed and fonts to download, QGIS stays off the network.
SETTINGS = r"""[core]
NewsFeed\httpsfeedqgisorg\disabled=true
httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    if not (shutil.which("qgis") and shutil.which("xvfb-run")):
        pytest.skip("needs the QGIS desktop and xvfb-run")
    folder = tmp_path_factory.mktemp("desktop")
    profile = folder / "profiles" / "default"
    install(profile)
    (profile / "QGIS").mkdir()
    (profile / "QGIS" / "QGIS3.ini").write_text(SETTINGS)
    national = np.repeat([[1, 1, 2, 2, 2, 2, 3, 3, 4, 4]], 2, axis=0).repeat(2, axis=1)
    named(folder / "national.tif", national, ["", "Oak", "Pine", "Wheat", "Lake"])
    for name in ("global.tif", "another.tif"):
        values, names = [2, 2, 2, 2, 2, 3, 3, 3, 1, 1], ["", "Water", "Trees", "Crops"]
        named(folder / name, values, names, transform=cells_of(20))
    script = Path(__file__).with_name("in_desktop.py")
    subprocess.run(
        [*DESKTOP, "--nologo", "--noversioncheck", "--profiles-path", folder, "--code", script],
        cwd=folder,
        env={**os.environ, "QT_QPA_PLATFORM": "xcb", "TESTS": ROOT / "tests"},
        check=True,
    )
    seen = json.loads((folder / "seen.json").read_text())
    assert not seen["errors"], seen["errors"][0]
    return seen


def test_two_legends_get_to_a_right_report_in_six_clicks(seen):
    (report,) = seen["reports"]
    assert "90.0%" in report and "Trees" in report


@pytest.mark.parametrize("moment", ["after a run", "after labelling"])
def test_unloading_leaves_no_trace(seen, moment):
    assert seen[moment] == seen["before"]
    assert "Model" in seen["shown"]


def test_the_example_gives_the_scores_of_the_demo(seen):
    survey, model = sample_maps()
    model = model.repeat(3, axis=0).repeat(3, axis=1)
    assert seen["menu"] == ["Map Agreement panel", "Open the example", "Tutorial"]
    assert [seen["example"][name] for name in ("match", "match_corrected")] == pytest.approx(
        [np.mean((survey == model)[model > 0]), np.mean(survey == model)], abs=5e-4
    )


@pytest.mark.parametrize("name", ["survey.tif", "model.tif"])
def test_the_shipped_example_is_current(plugin, tmp_path, name):
    write_example(tmp_path)
    assert np.mean(read(tmp_path / name) == read(ROOT / "examples" / "maps" / name)) > 0.9999
