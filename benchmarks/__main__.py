"""`make bench`, or `make bench ARGS="peers flood"` for one suite and the rows with that word."""

from __future__ import annotations

import os
import sys

from osgeo import gdal

from . import panel, peers, scale, tools, wide
from .data import FOLDER

SUITES = {
    "peers": peers.run,
    "wide": wide.run,
    "tools": tools.run,
    "scale": scale.run,
    "panel": panel.run,
}

gdal.UseExceptions()
FOLDER.mkdir(parents=True, exist_ok=True)
os.chdir(FOLDER)
print(f"{os.cpu_count()} cores, GDAL {gdal.__version__}")
agreed = [
    run(" ".join(sys.argv[2:])) for name, run in SUITES.items() if sys.argv[1:2] in ([], [name])
]
sys.exit(0 if all(agreed) else "Some answers differ.")
