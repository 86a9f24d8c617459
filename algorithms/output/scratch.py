"""Folders that last as long as a run. Those that a killed run left are cleared by the next."""

from __future__ import annotations

import os
import platform
import shutil
import sqlite3
import tempfile
import threading
import uuid
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..core.errors import UnwritableOutput
from ..core.language import tr
from ..io.paths import FilePath

# Named for this computer, since a lock does not reach the others that share a synced folder.
_PREFIX = f".map-agreement-{zlib.crc32(ascii(platform.node()).encode()):08x}-"
_LOCK = "lock"
_PATIENCE_SECONDS = 0.3


class RunFolder:
    """A new folder in `parent`, locked until it is removed or its process ends.

    The lock is SQLite's, which works alike on every system and between threads.
    """

    def __init__(self, parent: Path, mode: int = 0o777) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        for folder in filter(_is_abandoned, list(parent.glob(_PREFIX + "*"))):
            _remove(folder)
        self.path = parent / (_PREFIX + uuid.uuid4().hex[:8])
        self.path.mkdir(mode)
        self._lock: sqlite3.Connection | None = None
        with suppress(sqlite3.Error):  # On a drive without locks, nothing counts as abandoned.
            self._lock = sqlite3.connect(self.path / _LOCK, check_same_thread=False)
            self._lock.executescript(
                "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; "
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA user_version=1"
            )

    def keep(self) -> None:
        """No later run clears it, unless `remove` is called."""
        self._mark(clearable=False)

    def remove(self) -> None:
        self._mark(clearable=True)
        if self._lock:
            self._lock.close()
        _remove(self.path)

    def _mark(self, clearable: bool) -> None:
        if self._lock:
            with suppress(sqlite3.Error):
                self._lock.execute(f"PRAGMA user_version={clearable:d}")


def _is_abandoned(folder: Path) -> bool:
    """Whether it was locked, and is so no longer."""
    with suppress(OSError, sqlite3.Error):
        if (folder / _LOCK).is_file():
            with closing(sqlite3.connect(folder / _LOCK, timeout=0)) as lock:
                return bool(lock.execute("PRAGMA user_version").fetchone()[0])
    return False


def _remove(folder: Path) -> None:
    """The lock goes last, so that a later run clears what cannot be deleted now."""
    with suppress(OSError):
        for path in list(folder.iterdir()):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != _LOCK:
                path.unlink()
        shutil.rmtree(folder)


@contextmanager
def scratch_folder(parent: FilePath | None = None) -> Iterator[Path]:
    """A private folder in `parent`, or else in the system's temporary folder.

    It is removed on leaving. An `OSError` from within becomes a message that names `parent`.
    """
    parent = Path(parent or tempfile.gettempdir()).absolute()
    folder = None
    try:
        folder = RunFolder(parent, 0o700)
        yield folder.path
    except OSError as error:
        raise UnwritableOutput(
            tr(
                "The temporary folder “{folder}” cannot be written ({cause}). Make room on its "
                "disk, or choose another under Settings > Options > Processing > General.",
                folder=os.fspath(parent),
                cause=error.strerror or str(error),
            )
        ) from error
    finally:
        if folder:
            # Deleting gigabytes takes seconds, for which neither a result nor Cancel should wait.
            cleaning = threading.Thread(target=folder.remove)
            cleaning.start()
            cleaning.join(_PATIENCE_SECONDS)
