"""What QGIS calls to load and unload the plugin, with or without a GUI."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from ..algorithms.frontend import use_translator
from .provider import Provider

TRANSLATIONS = Path(__file__).parents[1] / "i18n"


class MapAgreementPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self.desktop: Any = None
        self.provider: Provider | None = None
        self._translator = QTranslator()

    def initProcessing(self) -> None:
        if self.provider:
            return
        if self._translator.load(QLocale(QgsApplication.locale()), "", "", str(TRANSLATIONS)):
            QCoreApplication.installTranslator(self._translator)
        use_translator(lambda text: QCoreApplication.translate("MapAgreement", text))
        self.provider = Provider()
        self.provider.register()

    def initGui(self) -> None:
        # Not at the top: qgis_process and servers have no use for widgets.
        from .desktop import Desktop

        self.initProcessing()
        self.desktop = Desktop(self._iface)

    def unload(self) -> None:
        if self.desktop:
            self.desktop.remove()
        if self.provider:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.desktop = None
        QCoreApplication.removeTranslator(self._translator)
