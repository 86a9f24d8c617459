"""The scripting API. It needs numpy, GDAL and Jinja2, and no QGIS.

>>> result = compare(Pair(Raster("reference.tif"), Raster("predicted.tif")), report="report.html")
>>> result.scores["match"]
"""

from .align.pair import Extent, GridChoice, Legends, MapSettings, Pair, Weight
from .classes.class_table import ClassTable
from .classes.class_table_reader import class_table_from_rows, read_class_table
from .classes.patterns import Range
from .core.errors import (
    AmbiguousEmpty,
    AmbiguousPresence,
    Answer,
    Cancelled,
    CrsError,
    InvalidClassTable,
    InvalidSetting,
    LimitExceeded,
    MapAgreementError,
    NoOverlap,
    NothingToScore,
    NotWhole,
    Question,
    UndeclaredFill,
    UnreadableInput,
    UnrelatedLegends,
    UnsuitableInput,
    UnwritableOutput,
)
from .core.runner import Runner
from .core.table import Table
from .focal.disagreement import HotspotKind
from .focal.pyramid import PyramidSettings
from .io.point_source import Points
from .io.polygon_source import Polygons
from .io.raster_source import Raster
from .jobs.balanced_match import balanced_match
from .jobs.best_threshold import best_threshold
from .jobs.compare import compare
from .jobs.confusion_surface import confusion_surface
from .jobs.design_sample import design_sample
from .jobs.diagnose_supercells import diagnose_supercells
from .jobs.disaggregate import disaggregate
from .jobs.error_sources import error_sources
from .jobs.find_hotspots import find_hotspots
from .jobs.focal_pyramid import focal_pyramid
from .jobs.list_classes import list_classes
from .jobs.make_supercells import make_supercells
from .jobs.match_legends import match_legends
from .jobs.match_score import match_score
from .jobs.measure_uncertainty import measure_uncertainty
from .jobs.point_accuracy import point_accuracy
from .jobs.pyramid_slice import pyramid_slice
from .jobs.rank_maps import rank_maps
from .jobs.status_map import status_map
from .jobs.zone_scores import zone_scores
from .offsets.similarity import SimilarityTable
from .pipeline.result import Result
from .ranking.metric import RankMetric
from .sampling.allocation import Allocation, Design, SampleSettings
from .sampling.point_files import read_points
from .segmentation.distances import SlicSettings
from .thresholds.curve import ThresholdMetric

__all__ = [
    "Allocation",
    "AmbiguousEmpty",
    "AmbiguousPresence",
    "Answer",
    "Cancelled",
    "ClassTable",
    "CrsError",
    "Design",
    "Extent",
    "GridChoice",
    "HotspotKind",
    "InvalidClassTable",
    "InvalidSetting",
    "Legends",
    "LimitExceeded",
    "MapAgreementError",
    "MapSettings",
    "NoOverlap",
    "NotWhole",
    "NothingToScore",
    "Pair",
    "Points",
    "Polygons",
    "PyramidSettings",
    "Question",
    "Range",
    "RankMetric",
    "Raster",
    "Result",
    "Runner",
    "SampleSettings",
    "SimilarityTable",
    "SlicSettings",
    "Table",
    "ThresholdMetric",
    "UndeclaredFill",
    "UnreadableInput",
    "UnrelatedLegends",
    "UnsuitableInput",
    "UnwritableOutput",
    "Weight",
    "balanced_match",
    "best_threshold",
    "class_table_from_rows",
    "compare",
    "confusion_surface",
    "design_sample",
    "diagnose_supercells",
    "disaggregate",
    "error_sources",
    "find_hotspots",
    "focal_pyramid",
    "list_classes",
    "make_supercells",
    "match_legends",
    "match_score",
    "measure_uncertainty",
    "point_accuracy",
    "pyramid_slice",
    "rank_maps",
    "read_class_table",
    "read_points",
    "status_map",
    "zone_scores",
]
