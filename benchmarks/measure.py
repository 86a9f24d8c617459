"""Timing a job in a process of its own."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from scripts.headless import ROOT

REPEATS = 3
TEMPORARY = "TEMPORARY_OUTPUT"
PEER_PYTHON = Path(os.environ.get("PEER_PYTHON", ROOT / "build" / "peers" / "bin" / "python"))
# Peers must not see the libraries of QGIS's environment.
PEER_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": tempfile.gettempdir(),
    "PROJ_NETWORK": "OFF",
}


class Missing(Exception):
    """A peer that is not installed."""


class Timing(NamedTuple):
    """The best of a few runs. `details` has what only our own runs report."""

    seconds: float
    megabytes: float
    answer: Any
    details: Any = None


def answered(timing: Timing, answer: Any) -> Timing:
    return timing._replace(answer=answer)


def in_turn(*timings: Timing) -> Timing:
    """Several steps as one, with the answer of the last."""
    return Timing(
        sum(t.seconds for t in timings), max(t.megabytes for t in timings), timings[-1].answer
    )


def ours(tool: str, *, repeats: int = REPEATS, cancel_at: float = 0, **parameters: Any) -> Timing:
    """Through `processing.run`, in a QGIS that has started."""
    request = json.dumps([tool, parameters, repeats, cancel_at])
    output = subprocess.run(
        [sys.executable, "-m", "benchmarks.in_qgis", request],
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")]),
        },
        capture_output=True,
        text=True,
    )
    if not output.stdout:
        raise RuntimeError(output.stderr)
    return Timing(*json.loads(output.stdout))


def command(line: str, repeats: int = REPEATS, environment: Any = PEER_ENVIRONMENT) -> Timing:
    """A shell command, with what it prints as the answer."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as peak:
            start = time.perf_counter()
            timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, "sh", "-ec", line]
            done = subprocess.run(timed, env=environment, capture_output=True, text=True)
            seconds = time.perf_counter() - start
            if done.returncode:
                raise (Missing if done.returncode == 127 else RuntimeError)(
                    done.stderr or done.stdout
                )
            runs.append(Timing(seconds, int(peak.read()) / 1024, done.stdout))
    return min(runs)


def python_peer(name: str, *arguments: str) -> Timing:
    """A function of `python_peers.py`, without the time that Python and its imports take."""
    script = Path(__file__).with_name("python_peers.py")
    whole = command(f"'{PEER_PYTHON}' '{script}' {name} {' '.join(arguments)}", repeats=1)
    seconds, answer = json.loads(whole.answer)
    return Timing(seconds, whole.megabytes, answer)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, *cells: str) -> None:
    print(f"\n{title}\n")
    print_row(*cells)
    print_row(*["---"] * len(cells))
