"""QGIS without a window, with this checkout loaded as the plugin."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


def import_checkout() -> Any:
    """Import the checkout as `map_agreement`, whatever its folder is called."""
    spec = importlib.util.spec_from_file_location("map_agreement", ROOT / "__init__.py")
    assert spec and spec.loader
    module = sys.modules["map_agreement"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find_processing() -> None:
    """Processing is one of QGIS's own plugins, which only the desktop puts on the path."""
    from qgis.core import QgsApplication

    sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))


@contextmanager
def processing_with_plugin() -> Iterator[Any]:
    """QGIS's `processing` module, with the tools registered."""
    from qgis.core import QgsApplication

    application = QgsApplication([], False)
    application.initQgis()
    find_processing()
    import processing
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = import_checkout().classFactory(None)
    plugin.initProcessing()
    try:
        yield processing
    finally:
        plugin.unload()
        application.exitQgis()
