"""What a front end needs beside the scripting API: wording, styles, options and safe files.

The plugin imports from here and from `algorithms` alone. Unlike the scripting API, these names may
change from release to release.
"""

from .classes.class_table_reader import read_rows
from .classes.legends import discrete_ranges
from .classes.styles import Legend, Marks, Patches, Ramp, Swatch
from .classes.values import ClassStyle, as_value, field_values, in_order
from .classes.vector_styles import Categories, Form
from .core.colors import class_color
from .core.language import tr, use_translator
from .core.table import to_spreadsheet_text
from .core.text import as_list_text, comma_list, figure, percent
from .core.version import version
from .focal.metrics import MAPPED_METRICS, METRICS
from .focal.slices import Slice
from .focal.window_sizes import DEFAULT_SLICES, DEFAULT_WINDOWS
from .geometry.wkb import not_a_map
from .io.crs import Operations, as_wkt
from .io.gdal_calls import checked, watched
from .io.paths import find_field, shareable, unreadable
from .io.reader import class_fields
from .io.source import Source
from .io.vector_file import Batch, VectorFile, all_folders
from .jobs.error_sources import HALVING, MOST_RADIUS, RADIUS
from .measures.agreement import BALANCED, COUNTS, MATCH
from .measures.catalogue import measures
from .measures.legends import ASSOCIATION
from .measures.presence import PRESENCE
from .output.drafts import Draft, Undo, check_writable
from .output.failures import also_an_input, in_use, unwritable, used_twice, writing, wrong_ending
from .output.outputs import files_read
from .output.raster_writer import FORMATS, driver_for
from .output.related_files import files_behind, same_file, same_name
from .output.scratch import scratch_folder
from .output.staging import Staging
from .ranking.standings import RANKING_SCORES
from .sampling import sample_fields
from .sampling.point_files import NoPositions, points_from_rows
from .segmentation.distances import DISTANCES
from .thresholds.curve import SCORES_AT_THRESHOLD

__all__ = [
    "ASSOCIATION",
    "BALANCED",
    "COUNTS",
    "DEFAULT_SLICES",
    "DEFAULT_WINDOWS",
    "DISTANCES",
    "FORMATS",
    "HALVING",
    "MAPPED_METRICS",
    "MATCH",
    "METRICS",
    "MOST_RADIUS",
    "PRESENCE",
    "RADIUS",
    "RANKING_SCORES",
    "SCORES_AT_THRESHOLD",
    "Batch",
    "Categories",
    "ClassStyle",
    "Draft",
    "Form",
    "Legend",
    "Marks",
    "NoPositions",
    "Operations",
    "Patches",
    "Ramp",
    "Slice",
    "Source",
    "Staging",
    "Swatch",
    "Undo",
    "VectorFile",
    "all_folders",
    "also_an_input",
    "as_list_text",
    "as_value",
    "as_wkt",
    "check_writable",
    "checked",
    "class_color",
    "class_fields",
    "comma_list",
    "discrete_ranges",
    "driver_for",
    "field_values",
    "figure",
    "files_behind",
    "files_read",
    "find_field",
    "in_order",
    "in_use",
    "measures",
    "not_a_map",
    "percent",
    "points_from_rows",
    "read_rows",
    "same_file",
    "same_name",
    "sample_fields",
    "scratch_folder",
    "shareable",
    "to_spreadsheet_text",
    "tr",
    "unreadable",
    "unwritable",
    "use_translator",
    "used_twice",
    "version",
    "watched",
    "writing",
    "wrong_ending",
]
