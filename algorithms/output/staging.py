"""Outputs are written beside their destination, and then delivered: all of them, or none."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ..core.errors import MapAgreementError, UnwritableOutput
from ..core.language import tr
from ..io.paths import FilePath
from .drafts import Draft, Undo
from .failures import also_an_input, unwritable, used_twice, writing
from .related_files import files_behind, full_path, same_file, same_name
from .scratch import RunFolder

_WITH_PROJECTION_FILE = {".shp", ".asc", ".sdat", ".bil", ".bip", ".bsq", ".flt"}


class Staging:
    """A context in which files are drafted. It leaves no trace but what `deliver` puts in place.

    `inputs` are the files that are read, and so must not be replaced.
    """

    def __init__(self, inputs: Iterable[FilePath] = ()) -> None:
        self._inputs = files_behind(inputs)
        self.drafts: list[Draft] = []
        self._folders: dict[Path, RunFolder] = {}
        self._new_folders: list[Path] = []
        self._count = 0

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, *_: object) -> None:
        for folder in self._folders.values():
            folder.remove()
        for path in sorted(self._new_folders, reverse=True):
            with suppress(OSError):  # It stays if anything was delivered into it.
                path.rmdir()

    def draft(self, destination: FilePath) -> Draft:
        """Where to write the file that `deliver` moves to `destination`."""
        if self._is_claimed(destination):
            raise used_twice(destination)
        draft = self.spare_draft(destination)
        for path in draft.replaces():
            self.check_not_read(path)
        self.drafts.append(draft)
        return draft

    def spare_draft(self, destination: FilePath) -> Draft:
        """A draft that the caller delivers, in a step of its own."""
        with writing(destination):
            target = full_path(destination)
            if target.is_dir():
                raise unwritable(destination, tr("it is a folder"))
            if target.parts[1].startswith("vsi") and not Path(*target.parts[:2]).exists():
                raise unwritable(destination, tr("it is not on a disk"))
            if target.parent not in self._folders:
                self._new_folders += takewhile(lambda path: not path.exists(), target.parents)
                self._folders[target.parent] = RunFolder(target.parent)
            self._count += 1
            folder = self._folders[target.parent].path / str(self._count)
            folder.mkdir()
        return Draft(folder / target.name, target)

    def check_not_read(self, path: Path) -> None:
        if path.is_file() and any(same_file(path, each) for each in self._inputs):
            raise also_an_input(path)

    def check_projection_files(self) -> None:
        """Once all is claimed: a .prj that an output replaces must be no other dataset's."""
        for target in (draft.target for draft in self.drafts):
            kind = target.suffix.lower()
            if kind in _WITH_PROJECTION_FILE and target.with_suffix(".prj").exists():
                for other in map(target.with_suffix, sorted(_WITH_PROJECTION_FILE)):
                    if other.exists() and not self._is_claimed(other):
                        raise UnwritableOutput(
                            tr(
                                "“{name}” would replace the projection file of “{other}”. Choose "
                                "another name.",
                                name=target.name,
                                other=other.name,
                            )
                        )

    def check_replaceable(self) -> None:
        """Refuse, before the work, a file that is read-only or that a program holds open."""
        for draft in self.drafts:
            draft.check_replaceable()

    def deliver(self, *steps: Callable[[Undo], None]) -> None:
        """Move the drafts into place, then take the `steps`. If any fails, all is taken back."""
        for folder in self._folders.values():
            folder.keep()  # Should this run be killed now, the earlier files are only there.
        undo: Undo = []
        try:
            for step in (*(draft.move_into_place for draft in self.drafts), *steps):
                step(undo)
        except BaseException as error:
            if not _take_back(undo):
                folders, self._folders = self._folders.values(), {}
                raise UnwritableOutput(
                    tr(
                        "{error} Not all earlier files could be put back. They are kept in "
                        "“{folders}”.",
                        error=error,
                        folders="”, “".join(os.fspath(folder.path) for folder in folders),
                    )
                ) from error
            raise

    def _is_claimed(self, path: FilePath) -> bool:
        return any(same_name(path, draft.target) for draft in self.drafts)


def _take_back(undo: Undo) -> bool:
    """Whether every change was taken back."""
    whole = True
    for step in reversed(undo):
        try:
            step()
        except (OSError, MapAgreementError):
            whole = False
    return whole
