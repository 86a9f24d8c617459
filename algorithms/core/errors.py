"""The ways in which a job ends early."""


class MapAgreementError(Exception):
    """An input or output that cannot be used. The message names the layer, cause and remedy."""


class NotWhole(MapAgreementError):
    """A map holds fractions where classes are needed."""


class Cancelled(MapAgreementError):
    """The caller asked the job to stop."""
