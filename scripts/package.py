"""Pack the plugin as a zip for plugins.qgis.org, or copy it into a QGIS profile."""

from __future__ import annotations

import configparser
import os
import shutil
import sys
import zipfile
from pathlib import Path

from .headless import ROOT

NAME = "map_agreement"
SHIPPED = (
    "__init__.py",
    "metadata.txt",
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "algorithms/**/*.py",
    "algorithms/report/templates/*",
    "plugin/**/*.py",
    "docs/*.md",
    "docs/images/*.png",
    "examples/maps/*",
    "icons/*.svg",
    "models/*.model3",
    "i18n/*.qm",
)


def shipped_files() -> dict[Path, Path]:
    """Each file, and its path under the plugins folder."""
    files = sorted(path for pattern in SHIPPED for path in ROOT.glob(pattern))
    return {path: NAME / path.relative_to(ROOT) for path in files}


def build_zip(folder: Path) -> Path:
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{NAME}-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, name in shipped_files().items():
            archive.write(path, name)
    return target


def default_profile() -> Path:
    """That of the newest QGIS that has been started."""
    data = (
        {
            "win32": os.environ.get("APPDATA", ""),
            "darwin": Path.home() / "Library" / "Application Support",
        }.get(sys.platform)
        or os.environ.get("XDG_DATA_HOME")
        or Path.home() / ".local" / "share"
    )
    newest = max(Path(data, "QGIS").glob("QGIS[34]"), default=Path(data, "QGIS", "QGIS3"))
    return newest / "profiles" / "default"


def install(profile: Path) -> Path:
    plugins = profile / "python" / "plugins"
    target = plugins / NAME
    if target.is_symlink() or (target / ".git").exists():
        sys.exit(f"{target} is a link or a clone, and was left as it is.")
    shutil.rmtree(target, ignore_errors=True)
    for path, name in shipped_files().items():
        (plugins / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, plugins / name)
    return target


if __name__ == "__main__":
    command, *folders = sys.argv[1:]
    if command == "zip":
        print(build_zip(Path(folders[0])))
    else:
        print(f"Installed in {install(Path(folders[0]) if folders else default_profile())}")
        print("Restart QGIS, and tick Map Agreement under Plugins > Manage and Install Plugins.")
