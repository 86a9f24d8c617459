"""Supercell diagnostics."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, diagnose_supercells
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class SupercellDiagnostics(Tool):
    ID = "supercelldiagnostics"
    GROUP = "unreferenced"
    SCORES = ("step", "compactness", "count", "spatial", "value", "combined", "balance")

    def about(self) -> About:
        return About(
            tr("Supercell diagnostics"),
            tr("slic,superpixel,segmentation,compactness,homogeneity,quality"),
            tr(
                "Measures how compact and how uniform segments are, for each cell, for each "
                "segment and overall. The segments may come from any program; give the step and "
                "compactness that made them.\n\n"
                "Run it in batch mode to compare settings. The raster has a band for each of "
                "the four measures, and opens on the balance."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.raster("INPUT", tr("Raster"))
        yield declare.map_layer("SEGMENTS", tr("Segments"), tr("Polygons, or a raster of ids."))
        yield from declare.slic()
        yield declare.switch("SCALED", tr("Scale distances by step and compactness"), default=True)
        yield declare.raster_output("OUTPUT", tr("Balance by cell"))
        yield declare.table("SEGMENT_METRICS", tr("Balance by segment"), declare.POLYGONS)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        segments, outputs.bases["SEGMENT_METRICS"] = inputs.regions("SEGMENTS")
        return diagnose_supercells(
            inputs.raster("INPUT"),
            segments,
            inputs.slic(),
            scaled=inputs["SCALED"],
            operations=inputs.operations,
            output=outputs["OUTPUT"],
            outlines="SEGMENT_METRICS" in outputs,
            runner=runner,
        )
