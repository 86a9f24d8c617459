"""Scratch folders go where they are told, and none outlives its run for long."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from map_agreement.algorithms import UnwritableOutput
from map_agreement.algorithms.output.scratch import scratch_folder

WAITING = """
from map_agreement.algorithms.output.scratch import scratch_folder
with scratch_folder("temp") as folder:
    (folder / "sums").write_bytes(b"1")
    print(folder, flush=True)
    input()
"""


def test_it_lies_in_the_given_folder_and_is_removed():
    with scratch_folder("temp") as first, scratch_folder("temp") as second:
        (first / "sums").write_bytes(b"1")
        assert set(Path("temp").absolute().iterdir()) == {first, second}
    assert os.listdir("temp") == []


def test_a_full_disk_names_the_folder():
    message = r"temp” cannot be written \(No space"
    with pytest.raises(UnwritableOutput, match=message), scratch_folder("temp"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert os.listdir("temp") == []


def test_the_folder_of_another_process_is_cleared_only_once_that_is_killed(importable):
    path = os.pathsep.join([str(importable), *sys.path])
    with subprocess.Popen(
        [sys.executable, "-c", WAITING],
        env={**os.environ, "PYTHONPATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as other:
        theirs = Path(other.stdout.readline().strip())
        with scratch_folder("temp"):
            assert (theirs / "sums").exists()
        other.kill()
        other.wait()
    Path("temp/mine").mkdir()
    with scratch_folder("temp"):
        assert not theirs.exists()
    assert os.listdir("temp") == ["mine"]
