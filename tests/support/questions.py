"""Runs that stop with a question."""

import pytest
from qgis.core import QgsProcessingException

from map_agreement.plugin.tool import QUESTION

from .running import Log, run_tool


def asked(tool, match, **parameters):
    """The parameters of each answer to the question with which the tool stops."""
    feedback = Log()
    with pytest.raises(QgsProcessingException, match=match):
        run_tool(tool, feedback=feedback, **parameters)
    return [answer["parameters"] for answer in feedback.property(QUESTION)["answers"]]
