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
from .drafts import Draft
from .failures import require_space, writing
from .raster_writer import RasterWriter, driver_for, estimated_size
from .staging import Staging


class Outputs(ExitStack):
    """A job's files. Leaving the context without an error delivers them.

    `rasters` and `texts` give a path, or `None`, for each output name. A path that is a `Draft`
    has been staged by the caller, who also delivers it.
    """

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
        own = {name: path for name, path in wanted.items() if not isinstance(path, Draft)}
        with ExitStack() as opening:
            staging = opening.enter_context(Staging(files_read(inputs) if own else ()))
            wanted |= {name: staging.draft(path) for name, path in own.items()}
            staging.check_projection_files()
            staging.check_replaceable()
            self.enter_context(opening.pop_all())
        self._temporary = {
            name for name, path in wanted.items() if isinstance(path, Draft) and path.is_temporary
        }
        self._drafts = {name: Path(path) for name, path in wanted.items()}
        self.push(lambda failure, *_: None if failure else staging.deliver())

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
            self._writers.pop(name).abandon()
        writer = RasterWriter(
            self._drafts[name],
            grid,
            dtype,
            nodata,
            block=block,
            threads=self._runner.workers,
            bands=bands,
            is_temporary=name in self._temporary,
        )
        self._writers[name] = writer
        self.callback(writer.abandon)
        return writer

    def text(self, name: str, render: Callable[[], str | Iterable[str]]) -> None:
        """Write the text file `name`, if it was asked for. `render` may give it in pieces."""
        if name in self:
            path, content = self._drafts[name], render()
            with writing(path), path.open("w", encoding="utf-8", errors="replace") as file:
                for piece in [content] if isinstance(content, str) else content:
                    self._runner.check()
                    file.write(piece)

    def finish(self, styles: Mapping[str, Style]) -> None:
        """Complete the rasters, each with the legend that `styles` has under its name."""
        for name, writer in self._writers.items():
            style = styles.get(name)
            writer.finish(style if isinstance(style, Legend) else None)
        self._runner.check()


def files_read(inputs: Iterable[Source | Points | None]) -> list[str]:
    """The files of these sources and of their class tables."""
    files = []
    for source in filter(None, inputs):
        if isinstance(source, Raster):
            with RasterFile(source) as file:
                files += file.files()
        files += [os.fspath(source.path), source.classes.path if source.classes else ""]
    return files
