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
