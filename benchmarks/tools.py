"""Every tool on a small and a large map, and some through each interface that users call."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scripts.headless import ROOT, import_checkout

from . import data
from .measure import REPEATS, TEMPORARY, command, ours, print_header, print_row

SMALL, LARGE = 100, data.SIDE
# Images, stacks and continuous maps take several times the bytes for each cell.
LARGE_IMAGE = 4500


def every_tool(side: int) -> dict[str, dict[str, Any]]:
    """Each with the outputs that its dialog has on."""
    maps, lesser = data.land_cover(side), min(side, LARGE_IMAGE)
    image, zones = data.image(lesser), data.polygons(side // 3, side)
    tables = dict.fromkeys(("SUMMARY", "MATRIX", "CLASSES"), TEMPORARY)
    forest, raster = {**maps, "PRESENT": "41-43"}, {"OUTPUT": TEMPORARY}
    report, ids = {"REPORT": TEMPORARY}, f"ids{side}.tif"
    sample = {"PREDICTED": maps["PREDICTED"], "POINTS": data.points(side, side), "FIELD": "code"}
    ranked = {
        "REFERENCE": data.land_cover(lesser)["REFERENCE"],
        "CANDIDATES": data.candidates(lesser, 5),
    }
    legends = dict.fromkeys(("OUTPUT_REFERENCE", "OUTPUT_PREDICTED"), TEMPORARY)
    return {
        "compare": {**maps, **raster, **report, **tables},
        "matchscore": {**maps, **raster, "SUMMARY": TEMPORARY},
        "balancedmatch": {**maps, **tables},
        "statusmap": {**maps, **raster, "SUMMARY": TEMPORARY},
        "confusionsurface": {**forest, **raster, **tables},
        "errorsources": {**maps, **raster, **report},
        "sampledesign": {"PREDICTED": maps["PREDICTED"], **raster, "STRATA": TEMPORARY},
        "pointaccuracy": {**sample, **report, **tables},
        "focalpyramid": {**forest, "OUTPUT_F1": f"f1_{side}.tif", "LEVELS": TEMPORARY, **report},
        "pyramidslice": {"INPUT": f"f1_{side}.tif", "WINDOW": 7, **raster},
        "zones": {**maps, "ZONES": zones, **raster},
        "hotspots": {**maps, **raster, "POINTS": TEMPORARY},
        "matchlegends": {**maps, **legends, **report},
        "classtable": {"INPUT": maps["REFERENCE"], **raster},
        "disaggregate": {**maps, **raster},
        "rankmaps": {**ranked, "RANKING": TEMPORARY, **raster, **report},
        "thresholds": {**data.suitability(lesser), "OUTPUT_CLASSES": TEMPORARY, **report},
        "uncertainty": {"INPUT": data.probabilities(lesser), **raster, **report},
        "supercells": {"INPUT": image, "STEP": 20, "OUTPUT": ids, "POLYGONS": TEMPORARY},
        "supercelldiagnostics": {
            **{"INPUT": image, "SEGMENTS": ids, "STEP": 20},
            **{"SEGMENT_METRICS": TEMPORARY, **raster},
        },
    }


def api_calls(given: dict[str, dict[str, Any]]) -> dict[str, Callable[[], object]]:
    """Some of the same work as `every_tool`, without QGIS."""
    import_checkout()
    from map_agreement import algorithms as api

    def pair(tool: str) -> Any:
        return api.Pair(*(api.Raster(given[tool][side]) for side in ("REFERENCE", "PREDICTED")))

    ranked, files = given["rankmaps"], {"output": "api.tif", "report": "api.html"}
    return {
        "compare": lambda: api.compare(pair("compare"), **files),
        "errorsources": lambda: api.error_sources(pair("errorsources"), **files),
        "sampledesign": lambda: api.design_sample(pair("compare").predicted).table("output"),
        "matchlegends": lambda: api.match_legends(pair("matchlegends"), report="api.html"),
        "rankmaps": lambda: api.rank_maps(
            list(map(api.Raster, ranked["CANDIDATES"])), api.Raster(ranked["REFERENCE"]), **files
        ),
        "thresholds": lambda: api.best_threshold(pair("thresholds"), report="api.html"),
    }


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


@contextmanager
def qgis_process() -> Iterator[Callable[[str, dict[str, Any]], float]]:
    """A function that times a tool on the command line, in a profile of its own."""
    program = Path(sys.base_prefix, "bin", "qgis_process")
    with tempfile.TemporaryDirectory() as home:
        install = [sys.executable, "-m", "scripts.package", "install", f"{home}/profiles/default"]
        subprocess.run(install, cwd=ROOT, check=True, capture_output=True)
        environment = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": home}
        command(f"{program} plugins enable map_agreement", 1, environment)

        def timed(tool: str, parameters: dict[str, Any]) -> float:
            options = shlex.join(
                f"--{name}={each}"
                for name, value in parameters.items()
                for each in (value if isinstance(value, list) else [value])
            )
            return command(f"{program} run mapagreement:{tool} {options}", 2, environment).seconds

        yield timed


def run(only: str) -> bool:
    times = "Small (s)", "The first time (s)", "Large (s)"
    print_header("Every tool", "Tool", *times, "MB above idle", "Longest pause (s)")
    small, large = every_tool(SMALL), every_tool(LARGE)
    for tool in (tool for tool in small if only.lower() in tool):
        few, many = ours(tool, **small[tool]), ours(tool, repeats=1, **large[tool])
        figures = f"{few.seconds:.3f}", f"{few.details['first']:.3f}", f"{many.seconds:.2f}"
        details = f"{many.details['above_idle']:.0f}", f"{many.details['wait']:.2f}"
        print_row(f"`{tool}`", *figures, *details)

    times = "API, small (s)", "API, large (s)", "`qgis_process`, small (s)", "Large (s)"
    print_header("Other interfaces", "Tool", *times)
    with qgis_process() as timed:
        for tool in (tool for tool in api_calls(small) if only.lower() in tool):
            calls = (api_calls(given)[tool] for given in (small, large))
            api = [min(seconds_of(call) for _ in range(REPEATS)) for call in calls]
            lines = [timed(tool, given[tool]) for given in (small, large)]
            print_row(f"`{tool}`", f"{api[0]:.3f}", *(f"{each:.2f}" for each in (api[1], *lines)))
    return True
