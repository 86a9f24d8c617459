"""What users stored or wrote with 0.1.0 still works. `version_1` was made by that release."""

import inspect
import json
from pathlib import Path

import pytest
from qgis.core import QgsApplication

from map_agreement import algorithms
from support.files import raster

FOLDER = Path(__file__).with_name("version_1")
TOOLS, API = (json.loads((FOLDER / f"{name}.json").read_text()) for name in ("tools", "api"))


@pytest.mark.parametrize("name", TOOLS)
def test_tools_keep_their_names_and_the_order_of_their_options(plugin, name):
    tool, stored = (
        QgsApplication.processingRegistry().algorithmById(f"mapagreement:{name}"),
        TOOLS[name],
    )
    given = stored["parameters"].split()
    assert all(map(tool.parameterDefinition, given))
    assert all(map(tool.outputDefinition, stored["outputs"].split()))
    for parameter, options in stored["options"].items():
        now = tool.parameterDefinition(parameter).options()
        assert [
            old for index, old in enumerate(options) if old.lower() not in now[index].lower()
        ] == []
    for added in (each for each in tool.parameterDefinitions() if each.name() not in given):
        assert added.flags() & added.Flag.FlagOptional or added.defaultValue() is not None


@pytest.mark.parametrize("name", API)
def test_the_api_keeps_its_names_and_the_order_of_its_arguments(name):
    public = getattr(algorithms, name)
    for index, argument in enumerate(API[name].split()):
        now = inspect.signature(public).parameters
        assert now[argument].kind is inspect.Parameter.KEYWORD_ONLY or list(now)[index] == argument


def facts(value, path=()):
    """Each number, flag and null by its path, and the path of each text."""
    if isinstance(value, (dict, list)):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from facts(each, (*path, key))
    elif path[0] not in ("notes", "warnings"):
        yield path, str if isinstance(value, str) else value


def test_the_json_keeps_its_keys_and_their_values(run):
    maps = {
        "REFERENCE": raster("r.tif", [[1, 1, 2, 2, 3, 3]]),
        "PREDICTED": raster("p.tif", [[1, 2, 2, 2, 3, 0]], nodata=0),
    }
    written = Path(run("compare", **maps, PRESENT="2", JSON="now.json")["JSON"])
    now, stored = (
        dict(facts(json.loads(each.read_bytes()))) for each in (written, FOLDER / "compare.json")
    )
    assert {path: now.get(path, "lost") for path in stored} == pytest.approx(stored)
