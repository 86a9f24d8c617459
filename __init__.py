"""Map Agreement: how well two categorical maps agree, where they disagree, and at what scale.

QGIS loads this package as a plugin. Scripts use `map_agreement.algorithms`, which needs no QGIS.
"""


def classFactory(iface: object) -> object:
    from .plugin.lifecycle import MapAgreementPlugin

    return MapAgreementPlugin(iface)
