"""Make a class table."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, list_classes
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class MakeClassTable(Tool):
    ID = "classtable"
    GROUP = "prepare"

    def about(self) -> About:
        return About(
            tr("Make a class table"),
            tr("legend,reclassify,crosswalk,lookup,unique values,threshold"),
            tr(
                "Lists a layer's values with their counts, labels and colours, as a table to "
                "edit. Change the class column to align two legends or to merge classes, and "
                "give the table to any tool that compares maps.\n\n"
                "A value may be a number, a range such as 1..5 or >0.1, a text, a prefix such "
                "as PFO*, or * for all else. A blank class makes the value empty."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.map_layer("INPUT", tr("Map"))
        yield declare.class_field("FIELD", tr("Class field"), "INPUT")
        yield declare.band("BAND", tr("Band"), "INPUT")
        yield declare.table("OUTPUT", tr("Class table"))

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return list_classes(inputs.source("INPUT", inputs["FIELD"], inputs["BAND"]), runner=runner)
