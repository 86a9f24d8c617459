"""The files that a job writes. They appear together when it ends well, or not at all."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..classes.styles import Legend, Style
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..io.paths import FilePath
from ..io.point_source import Points
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from ..io.source import Source
from .raster_writer import RasterWriter, driver_for, estimated_size
from .staging import Staging, require_space, unwritable


class Outputs(ExitStack):
    """`rasters` and `texts` give a path, or `None`, for each output name."""

    def __init__(
        self,
        inputs: Iterable[Source | Points | None],
        runner: Runner,
        rasters: Mapping[str, FilePath | None] | None = None,
        texts: Mapping[str, FilePath | None] | None = None,
    ) -> None:
        super().__init__()
        self._runner = runner
        self._writers: dict[str, RasterWriter] = {}
        wanted = {name: path for name, path in {**(rasters or {}), **(texts or {})}.items() if path}
        self._rasters = [name for name in rasters or () if name in wanted]
        for name in self._rasters:
            driver_for(Path(wanted[name]))
        with ExitStack() as opening:
            staging = opening.enter_context(Staging(files_read(inputs) if wanted else ()))
            self._drafts = {name: staging.draft(path) for name, path in wanted.items()}
            staging.check_companions()
            self.enter_context(opening.pop_all())

    def __contains__(self, name: str) -> bool:
        return name in self._drafts

    def require_space(self, grid: Grid, dtype: Any, bands: int) -> None:
        """Refuse at once rasters of this size that would not fit together."""
        if self._rasters:
            size = estimated_size(grid, dtype, bands * len(self._rasters))
            require_space(self._drafts[self._rasters[0]].parent, size, tr("The rasters"))

    def raster(
        self,
        name: str,
        grid: Grid,
        block: tuple[int, int],
        dtype: Any,
        nodata: float | None,
        bands: Sequence[str] = ("",),
    ) -> RasterWriter:
        """A writer for the raster `name`. Asking again starts the raster anew."""
        if name in self._writers:
            self._writers.pop(name).__exit__()
        writer = RasterWriter(
            self._drafts[name],
            grid,
            dtype,
            nodata,
            block=block,
            threads=self._runner.workers,
            bands=bands,
        )
        self._writers[name] = self.enter_context(writer)
        return writer

    def text(self, name: str, render: Callable[[], str]) -> None:
        if name in self:
            try:
                self._drafts[name].write_text(render(), encoding="utf-8")
            except OSError as error:
                raise unwritable(self._drafts[name], error.strerror or str(error)) from error

    def finish(self, styles: Mapping[str, Style]) -> None:
        for name, writer in self._writers.items():
            style = styles.get(name)
            writer.finish(style if isinstance(style, Legend) else None)
        self._runner.check()


def files_read(inputs: Iterable[Source | Points | None]) -> list[str]:
    files = []
    for source in filter(None, inputs):
        if isinstance(source, Raster):
            with RasterFile(source) as file:
                files += file.files()
        files += [os.fspath(source.path), source.classes.path if source.classes else ""]
    return files
