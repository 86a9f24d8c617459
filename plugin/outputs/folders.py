"""Where Processing keeps temporary files."""

from __future__ import annotations

from pathlib import Path

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingUtils


def temp_folder(context: QgsProcessingContext) -> Path:
    """The folder of the context, or else that of Processing's options."""
    given = context.temporaryFolder() if Qgis.QGIS_VERSION_INT >= 33200 else ""
    # Above the folder of this QGIS process, where the next one finds what a crash has left.
    return Path(given) if given else Path(QgsProcessingUtils.tempFolder()).parent
