"""Runs one tool in a new QGIS, and prints its time, memory and results as JSON."""

from __future__ import annotations

import json
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer
from qgis.PyQt.QtCore import Qt

from scripts.headless import processing_with_plugin


def megabytes(name: str) -> float:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def run_once(
    processing: Any, tool: str, parameters: dict[str, Any], cancel_at: float
) -> tuple[float, dict[str, Any], float]:
    """The seconds, the results, and the longest wait for progress or, if asked, for Cancel."""
    feedback, moments, results = QgsProcessingFeedback(), [time.perf_counter()], {}
    feedback.progressChanged.connect(
        lambda _: moments.append(time.perf_counter()), Qt.ConnectionType.DirectConnection
    )
    if cancel_at:
        threading.Timer(cancel_at, feedback.cancel).start()
    with suppress(*[QgsProcessingException] * bool(cancel_at)):
        results = processing.run(f"mapagreement:{tool}", parameters, feedback=feedback)
    end = time.perf_counter()
    pause = max(later - earlier for earlier, later in zip(moments, [*moments[1:], end]))
    plain = {
        name: value for name, value in results.items() if not isinstance(value, QgsVectorLayer)
    }
    return end - moments[0], plain, end - moments[0] - cancel_at if cancel_at else pause


def main(tool: str, parameters: dict[str, Any], repeats: int, cancel_at: float) -> None:
    with processing_with_plugin() as processing:
        idle = megabytes("VmRSS")
        runs = [run_once(processing, tool, parameters, cancel_at) for _ in range(repeats)]
        seconds, results, wait = min(runs, key=lambda run: run[0])
        details = {"first": runs[0][0], "above_idle": megabytes("VmHWM") - idle, "wait": wait}
        print(json.dumps([seconds, megabytes("VmHWM"), results, details]), flush=True)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
