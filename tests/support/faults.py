"""Disks that fill up, calls that fail, and Windows's rule for open files."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

OPEN_FILES = Path("/proc/self/fd")


def snapshot(folder="."):
    """Every file with its bytes, and every folder."""
    return {
        path: path.is_file() and path.read_bytes()
        for path in Path(folder).rglob("*")
        if not path.name.endswith(("-wal", "-shm"))
    }


@contextmanager
def files_limited_to(size):
    """The system refuses any write beyond `size` bytes of a file, whichever library makes it."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def failing(owner, name, calls, error=None):
    """A function fails at the `calls` of these numbers, from 0. Gives all calls that are made."""
    real, made = getattr(owner, name), []

    def call(*args, **options):
        made.append(args)
        if len(made) - 1 in calls:
            raise error or OSError(5, "Input/output error")
        return real(*args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, call)
        yield made


def open_files():
    found = set()
    for handle in os.listdir(OPEN_FILES):
        with suppress(OSError):
            found.add(os.readlink(f"{OPEN_FILES}/{handle}"))
    return found


@pytest.fixture
def windows(monkeypatch):
    """As on Windows, a file that this process holds open cannot be moved, replaced or deleted."""
    if not OPEN_FILES.is_dir():
        pytest.skip("this system does not list a process's open files")

    def guarded(real):
        def call(*paths, dir_fd=None):
            folder = Path.cwd() if dir_fd is None else OPEN_FILES / str(dir_fd)
            wanted = tuple(os.path.realpath(folder / each) + "/" for each in paths)
            if any(f"{held}/".startswith(wanted) for held in open_files()):
                raise PermissionError(13, "The file is being used by another process")
            return real(*paths) if dir_fd is None else real(*paths, dir_fd=dir_fd)

        return call

    for name in ("replace", "rename", "remove", "unlink"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    monkeypatch.setattr("map_agreement.algorithms.output.drafts._PAUSE_SECONDS", 0)
