"""The scripting API. It needs numpy, GDAL and Jinja2, and no QGIS.

>>> result = compare(Pair(Raster("reference.tif"), Raster("predicted.tif")), report="report.html")
>>> result.scores["match"]
"""

from .agreement import balanced_match, match_score, status_map
from .class_listing import list_classes
from .confusion import confusion_surface
from .core.class_table import ClassTable
from .core.class_table_rows import class_table_from_rows, read_class_table
from .core.distances import SlicSettings
from .core.errors import Cancelled, MapAgreementError
from .core.patterns import Range
from .core.result import Result
from .core.table import Table
from .diagnostics import diagnose_supercells
from .disaggregation import disaggregate
from .hotspots import find_hotspots
from .overview import compare
from .pyramid import PyramidSettings, focal_pyramid
from .raster.runner import Runner
from .raster.sources import GridChoice, Pair, Points, Polygons, Raster
from .sampling import point_accuracy
from .slicing import pyramid_slice
from .supercells import make_supercells
from .uncertainty import measure_uncertainty
from .zonal import zone_scores

__all__ = [
    "Cancelled",
    "ClassTable",
    "GridChoice",
    "MapAgreementError",
    "Pair",
    "Points",
    "Polygons",
    "PyramidSettings",
    "Range",
    "Raster",
    "Result",
    "Runner",
    "SlicSettings",
    "Table",
    "balanced_match",
    "class_table_from_rows",
    "compare",
    "confusion_surface",
    "diagnose_supercells",
    "disaggregate",
    "find_hotspots",
    "focal_pyramid",
    "list_classes",
    "make_supercells",
    "match_score",
    "measure_uncertainty",
    "point_accuracy",
    "pyramid_slice",
    "read_class_table",
    "status_map",
    "zone_scores",
]
