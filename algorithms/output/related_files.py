"""Which paths are one file, which files a dataset reads, and which describe it."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from osgeo import gdal

from ..io.gdal_calls import checked
from ..io.paths import FilePath, unreadable

# Sidecars, by what follows the name of their dataset, or its stem.
_AFTER_NAME = (".aux.xml", ".ovr", ".msk", ".vat.dbf", ".vat.cpg", "-wal", "-shm", "-journal")
_AFTER_STEM = {
    ".shp": (".shx", ".dbf", ".cpg", ".prj", ".qpj", ".qix", ".sbn", ".sbx"),
    ".asc": (".prj",),
    ".csv": (".csvt",),
    ".gml": (".gfs", ".xsd"),
    ".img": (".ige", ".igw"),
    ".png": (".pgw", ".pngw"),
    ".tif": (".tfw", ".tifw"),
    ".tiff": (".tiffw",),
}
_VRT_SOURCES = {"SourceFilename", "SourceDataset", "SrcDataSource"}
# The file within a name such as NETCDF:"cover.nc":Band1.
_SUBDATASET = re.compile(r'\w\w+:"?([^"]+)"?:')


def full_path(path: FilePath) -> Path:
    # On Windows, Python 3.9 leaves a new file's bare name relative when it resolves it.
    return Path(os.path.abspath(path)).resolve()


def same_name(first: FilePath, second: FilePath) -> bool:
    """Whether they are one path on a drive that ignores case, as Windows's and macOS's do."""
    return _folded(full_path(first)) == _folded(full_path(second))


def same_file(first: FilePath, second: FilePath) -> bool:
    """Whether both exist and are one file."""
    try:
        one, other = os.stat(first), os.stat(second)
    except (OSError, ValueError):
        return False
    # On WebDAV and some other drives, every file has the number 0.
    return os.path.samestat(one, other) if one.st_ino else same_name(first, second)


def _folded(path: FilePath) -> str:
    return unicodedata.normalize("NFC", os.fspath(path)).casefold()


def sidecars(dataset: Path) -> list[Path]:
    """The files that belong to a dataset at this path, whether it still exists or not."""
    names = [(dataset.name, ending) for ending in _AFTER_NAME]
    names += [(dataset.stem, ending) for ending in _AFTER_STEM.get(dataset.suffix.lower(), ())]
    found: list[Path] = []
    for start, ending in names:
        for path in (dataset.with_name(start + ending), dataset.with_name(start + ending.upper())):
            if path.is_file() and not any(same_file(path, other) for other in found):
                found.append(path)
    return found


def files_behind(paths: Iterable[FilePath]) -> set[str]:
    """The paths that are files and, to any depth, the files that the VRTs among them read."""
    found: set[str] = set()
    waiting = [os.fspath(path) for path in paths]
    for path in waiting:
        if path not in found and os.path.isfile(path):
            found.add(path)
            if path.lower().endswith(".vrt"):
                # GDAL's own list stops at the first VRT, and leaves out subdatasets.
                waiting += _vrt_sources(Path(path))
    return found


def _vrt_sources(vrt: Path) -> Iterator[str]:
    text = vrt.read_text(encoding="utf-8-sig", errors="replace")
    # GDAL's parser, which takes all that GDAL opens. A node is [kind, name, *children].
    nodes: list[Any] = [checked(partial(unreadable, vrt.name), gdal.ParseXMLString, text)]
    for _, tag, *children in nodes:
        nodes += children
        for kind, name, *_ in children if tag in _VRT_SOURCES else ():
            if kind == gdal.CXT_Text:
                file = part[1] if (part := _SUBDATASET.match(name)) else name
                yield from (os.path.normpath(vrt.parent / file), os.path.abspath(file))
