"""Copying tables and their styles into an existing GeoPackage, in one SQLite transaction.

GDAL cannot do this safely. Its ogr2ogr may commit half-way, and after a full disk has ended a
transaction, it still writes the new table's count and extent over those of the old one.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any

STYLES = "layer_styles"
STYLE_NAME = "Map Agreement"

# Each has rows about a table, under its `table_name`.
_REGISTERS = ("gpkg_contents", "gpkg_geometry_columns", "gpkg_extensions", "gpkg_ogr_contents")
_ANNOTATIONS = ("gpkg_data_columns", "gpkg_metadata_reference")
_SYSTEMS = "gpkg_spatial_ref_sys"
_WKT2 = "definition_12_063"
_FIRST_CUSTOM_SRS = 100_000


def merge(draft: Path, database: Connection) -> None:
    """The tables of the draft replace any of the same name. Closing undoes a merge that fails."""
    database.row_factory = Row
    database.execute("ATTACH ? AS draft", [str(draft)])
    database.execute("BEGIN")
    names = [row["table_name"] for row in _rows(database, "draft", "gpkg_contents")]
    has_styles = bool(_definition(database, "main", STYLES))
    for name in names:
        if name != STYLES or not has_styles:
            _drop(database, name)
            _copy(database, name)
    if has_styles:
        _merge_styles(database, names)
    database.commit()


def _drop(database: Connection, name: str) -> None:
    for row in _rows(database, "main", "gpkg_geometry_columns", name):
        database.execute(f"DROP TABLE IF EXISTS main.{_quoted(_index_of(row))}")
    if definition := _definition(database, "main", name):
        database.execute(f"DROP {definition['type']} main.{_quoted(name)}")
    for register in (*_ANNOTATIONS, *reversed(_REGISTERS)):
        if _definition(database, "main", register):
            database.execute(
                f"DELETE FROM main.{register} WHERE table_name = ? COLLATE NOCASE", [name]
            )


def _copy(database: Connection, name: str) -> None:
    shapes = _rows(database, "draft", "gpkg_geometry_columns", name)
    for table in (name, *map(_index_of, shapes)):
        if definition := _definition(database, "draft", table):
            database.execute(definition["sql"])
            database.execute(
                f"INSERT INTO main.{_quoted(table)} SELECT * FROM draft.{_quoted(table)}"
            )
    changes = {}
    for row in shapes:
        srs_id = changes["srs_id"] = _srs_id(database, row["srs_id"])
        if srs_id != row["srs_id"]:
            _set_srs_id(database, name, row["column_name"], srs_id)
    for register in _REGISTERS:
        for row in _rows(database, "draft", register, name):
            _insert(database, register, {**row, **changes})
    # Last, since they call functions that only GDAL has.
    triggers = "SELECT sql FROM draft.sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    for row in database.execute(triggers, [name]).fetchall():
        database.execute(row["sql"])


def _merge_styles(database: Connection, tables: list[str]) -> None:
    """Our earlier style goes, and the user's stay as alternatives to the new default."""
    of_table = "f_table_name = ? COLLATE NOCASE"
    for name in tables:
        database.execute(
            f"DELETE FROM main.{STYLES} WHERE {of_table} AND styleName = ?", [name, STYLE_NAME]
        )
        database.execute(f"UPDATE main.{STYLES} SET useAsDefault = 0 WHERE {of_table}", [name])
    for row in _rows(database, "draft", STYLES):
        _insert(database, STYLES, {**row, "id": None})


def _srs_id(database: Connection, in_draft: int) -> int:
    """The id that this CRS has in the file, which gains it if need be."""
    wanted = next(row for row in _rows(database, "draft", _SYSTEMS) if row["srs_id"] == in_draft)
    known = {row["srs_id"]: _crs_key(row) for row in _rows(database, "main", _SYSTEMS)}
    for srs_id, key in known.items():
        if key == _crs_key(wanted):
            return srs_id
    srs_id = max(*known, _FIRST_CUSTOM_SRS) + 1 if in_draft in known else in_draft
    if _WKT2 in _columns(database, "draft", _SYSTEMS) - _columns(database, "main", _SYSTEMS):
        database.execute(
            f"ALTER TABLE main.{_SYSTEMS} ADD {_WKT2} TEXT NOT NULL DEFAULT 'undefined'"
        )
        for row in _rows(database, "draft", "gpkg_extensions", _SYSTEMS):
            _insert(database, "gpkg_extensions", dict(row))
    _insert(database, _SYSTEMS, {_WKT2: "undefined", **wanted, "srs_id": srs_id})
    return srs_id


def _crs_key(row: Row) -> tuple[Any, ...]:
    if row["organization"].upper() == "NONE" and row["srs_id"] > 0:
        return row["definition"], dict(row).get(_WKT2) if row["definition"] == "undefined" else None
    return row["organization"].upper(), row["organization_coordsys_id"]


def _set_srs_id(database: Connection, table: str, column: str, srs_id: int) -> None:
    """Each geometry has it in bytes 4 to 7, in the byte order that byte 3 gives."""

    def relabelled(blob: bytes | None) -> bytes | None:
        return blob and blob[:4] + struct.pack("<i" if blob[3] & 1 else ">i", srs_id) + blob[8:]

    database.create_function("relabelled", 1, relabelled)
    column = _quoted(column)
    database.execute(f"UPDATE main.{_quoted(table)} SET {column} = relabelled({column})")


def _insert(database: Connection, table: str, values: Mapping[str, Any]) -> None:
    """Values for which the table has no column are left out."""
    if not _definition(database, "main", table):
        database.execute(_definition(database, "draft", table)["sql"])
    names = list(_columns(database, "main", table).intersection(values))
    database.execute(
        f"INSERT INTO main.{table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})",
        [values[name] for name in names],
    )


def _rows(database: Connection, schema: str, table: str, about: str = "") -> list[Row]:
    """All rows, or those `about` a table. There are none if `table` does not exist."""
    if not _definition(database, schema, table):
        return []
    where = " WHERE table_name = :about COLLATE NOCASE" if about else ""
    return database.execute(f"SELECT * FROM {schema}.{table}{where}", {"about": about}).fetchall()


def _definition(database: Connection, schema: str, name: str) -> Any:
    """The `type` and the `sql` of a table or view, or `None`."""
    query = f"SELECT type, sql FROM {schema}.sqlite_master WHERE name = ? COLLATE NOCASE"
    return database.execute(query, [name]).fetchone()


def _columns(database: Connection, schema: str, table: str) -> set[str]:
    return {row["name"] for row in database.execute(f"PRAGMA {schema}.table_info({table})")}


def _index_of(geometry_column: Row) -> str:
    return f"rtree_{geometry_column['table_name']}_{geometry_column['column_name']}"


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
