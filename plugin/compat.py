"""What is spelled differently from QGIS 3.22 to 4."""

from __future__ import annotations

import datetime
from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsProcessingContext,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, QVariant

from ..algorithms.frontend import as_wkt

_WKT = (
    QgsCoordinateReferenceSystem.WKT_PREFERRED
    if Qgis.QGIS_VERSION_INT < 33600
    else Qgis.CrsWktVariant.Preferred
)


def new_field(name: str, kind: type) -> QgsField:
    if Qgis.QGIS_VERSION_INT < 33800:
        return QgsField(
            name, {int: QVariant.LongLong, float: QVariant.Double, str: QVariant.String}[kind]
        )
    types = QMetaType.Type
    return QgsField(name, {int: types.LongLong, float: types.Double, str: types.QString}[kind])


def wkt_of(crs: QgsCoordinateReferenceSystem) -> str:
    return as_wkt(crs.toWkt(_WKT)) if crs.isValid() else ""


def thread_limit(context: QgsProcessingContext) -> int | None:
    limit = context.maximumThreads() if Qgis.QGIS_VERSION_INT >= 33200 else -1
    return min((each for each in (limit, QgsApplication.maxThreads()) if each > 0), default=None)


def attribute_value(value: Any) -> int | float | str | datetime.date | None:
    """An attribute as a plain value. Qt 5 hands over nulls as objects of its own."""
    if value is None or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, (QVariant, QDate, QDateTime)) and value.isNull():
        return None
    if isinstance(value, QDateTime):
        value = value.date()
    return value.toPyDate() if isinstance(value, QDate) else str(value)


def set_creation_options(writer: Any, options: list[str]) -> None:
    (writer.setCreateOptions if Qgis.QGIS_VERSION_INT < 34400 else writer.setCreationOptions)(
        options
    )


def with_usable_default(parameter: Any) -> Any:
    """QGIS 3.22 calls a model invalid if a step omits a parameter, though that has a default.

    No stored model has the parameters that were added since, so there they are made optional.
    """
    if parameter.defaultValue() is not None and Qgis.QGIS_VERSION_INT < 34400:
        parameter.setFlags(parameter.flags() | parameter.Flag.FlagOptional)
    return parameter
