"""The fields of a designed sample, in version 1 of its format. Each name fits a shapefile."""

ID = "id"
REFERENCE = "reference"
STRATUM = "stratum"
STRATUM_NAME = "str_name"
STRATUM_CELLS = "str_cells"
STRATUM_HECTARES = "str_ha"
STRATUM_SHARE = "str_share"
LONGITUDE = "lon"
LATITUDE = "lat"
CELL_WIDTH = "cell_w"
CELL_HEIGHT = "cell_h"

# The one stratum of a simple random sample.
WHOLE_MAP = "all"
# The fields that labelling does not need, and of which some could sway a label.
HIDDEN = (
    STRATUM,
    STRATUM_NAME,
    STRATUM_CELLS,
    STRATUM_HECTARES,
    STRATUM_SHARE,
    CELL_WIDTH,
    CELL_HEIGHT,
)
