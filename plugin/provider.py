"""The Processing provider, and the list of its tools."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..algorithms.frontend import FORMATS, version
from .models import shipped_models
from .outputs.formats import extensions
from .parameters import POINTS, ROWS
from .tool import ICONS
from .tools.balancedmatch import BalancedMatch
from .tools.classtable import MakeClassTable
from .tools.compare import Compare
from .tools.confusionsurface import ConfusionSurface
from .tools.disaggregate import Disaggregate
from .tools.errorsources import ErrorSources
from .tools.focalpyramid import FocalPyramid
from .tools.hotspots import Hotspots
from .tools.matchlegends import MatchLegends
from .tools.matchscore import MatchScore
from .tools.pointaccuracy import PointAccuracy
from .tools.pyramidslice import PyramidSlice
from .tools.rankmaps import RankMaps
from .tools.sampledesign import SampleDesign
from .tools.statusmap import StatusMap
from .tools.supercelldiagnostics import SupercellDiagnostics
from .tools.supercells import Supercells
from .tools.thresholds import BestThreshold
from .tools.uncertainty import Uncertainty
from .tools.zones import Zones

TOOLS = (
    Compare,
    MatchScore,
    BalancedMatch,
    StatusMap,
    ConfusionSurface,
    PointAccuracy,
    RankMaps,
    BestThreshold,
    ErrorSources,
    FocalPyramid,
    PyramidSlice,
    Zones,
    Hotspots,
    SampleDesign,
    MatchLegends,
    MakeClassTable,
    Disaggregate,
    Uncertainty,
    Supercells,
    SupercellDiagnostics,
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "mapagreement"

    def name(self) -> str:
        return "Map Agreement"

    def versionInfo(self) -> str:
        return version()

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / "plugin.svg")

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return [ending for _, ending in self.supportedOutputRasterLayerFormatAndExtensions()]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """QGIS 4 asks this in place of the above."""
        return [(driver, ending.lstrip(".")) for ending, driver in FORMATS.items()]

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return extensions(POINTS)

    def supportedOutputTableExtensions(self) -> list[str]:
        return extensions(ROWS)

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())
        # A model finds its steps in the registry, so it can only be loaded once we are in it.
        if QgsApplication.processingRegistry().providerById(self.id()):
            for model in shipped_models():
                self.addAlgorithm(model)

    def register(self) -> None:
        QgsApplication.processingRegistry().addProvider(self)
        self.refreshAlgorithms()
