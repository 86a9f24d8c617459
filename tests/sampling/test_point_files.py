"""Samples as people save them give the same result as a clean one, or name the cause."""

import math
from pathlib import Path

import pytest
from osgeo import ogr
from qgis.core import QgsProcessingException, QgsVectorLayer

from map_agreement.algorithms import UnreadableInput, read_points
from map_agreement.algorithms.sampling.coordinates import coordinate_columns, parse_coordinate
from support.files import CORNER, box, named, raster, text_file, vector
from support.running import MEMORY, pairs

VISITS = [
    (-3.5, 40.25, "Forêt"),
    (-3.25, 40.75, "Forêt"),
    (-2.5, 40.5, "Eau"),
    (-2.25, 40.5, "Forêt"),
]
EXPECTED = {(1, 1): 2, (2, 2): 1, (1, 2): 1}


def sheet(header="lon,lat,cover", row="{0},{1},{2}", end="\n"):
    return end.join([header, *(row.format(*visit) for visit in VISITS)]) + end


GERMAN = sheet("Länge;Breite;cover", "{0};{1};{2}", "\r\n").replace(".", ",")
FILES = {
    "plain.csv": sheet().encode(),
    "byte order mark.csv": sheet().encode("utf-8-sig"),
    "latitude first.CSV": sheet("COVER,Latitude (°N),Longitude (°E)", "{2},{1},{0}").encode(),
    "semicolons.csv": GERMAN.encode(),
    "code page.csv": GERMAN.encode("cp1252"),
    "unicode.txt": sheet().replace(",", "\t").encode("utf-16"),
    "unicode.csv": sheet().encode("utf-16"),
    "title.csv": ("Plots of 2024, with lat/lon\n\n" + sheet() + ",,\n\n").encode(),
    "hint.csv": ("sep=;\n" + GERMAN).encode(),
    "spaces.csv": sheet("x, y, cover,,", ' {0} , {1}, "{2}",,', "\r").encode(),
    "quoted commas.csv": sheet(row='"{0}","{1}",{2}').replace(".", ",").encode(),
    "joined.csv": (sheet() + sheet()).encode(),
    "darwin core.tsv": sheet("decimalLongitude\tdecimalLatitude\tcover", "{0}\t{1}\t{2}").encode(),
    "both.csv": sheet("x,y,center_lon,center_lat,cover", "1,1,{0},{1},{2}").encode(),
    "earth engine.csv": sheet(
        "cover,.geo", '{2},"{{""type"":""Point"",""coordinates"":[{0},{1}]}}"'
    ).encode(),
    "minutes.csv": (
        "lon;lat;cover\n3°30'W;40°15'N;Forêt\nW 3 15;N 40 45;Forêt\n"
        "2°30'00\"W;40.5° N;Eau\n\u22122.25;40:30:00;Forêt\n"
    ).encode(),
}


@pytest.fixture
def the_map():
    return named(
        "map.tif", [1, 2], ["", "Forêt", "Eau"], transform=(-4, 1, 0, 41, 0, -1), crs="EPSG:4326"
    )


def matrix(run, the_map, points):
    results = run("pointaccuracy", PREDICTED=the_map, POINTS=points, FIELD="cover", MATRIX=MEMORY)
    return pairs(results["MATRIX"])


@pytest.mark.parametrize("name", FILES)
def test_delimited_files_by_path(run, the_map, name):
    Path(name).write_bytes(FILES[name])
    assert matrix(run, the_map, Path(name).resolve()) == EXPECTED


@pytest.mark.parametrize("name", ["plain.csv", "semicolons.csv", "title.csv"])
def test_delimited_files_that_are_loaded_as_tables(run, the_map, name):
    Path(name).write_bytes(FILES[name])
    layer = QgsVectorLayer(Path(name).resolve().as_uri() + "?geomType=none", name, "delimitedtext")
    assert matrix(run, the_map, layer) == EXPECTED


def test_the_filter_of_a_loaded_table_counts(run, the_map):
    layer = QgsVectorLayer(text_file("t.csv", sheet()))
    assert layer.setSubsetString("cover <> 'Eau'")
    assert matrix(run, the_map, layer) == {(1, 1): 2, (1, 2): 1}


def test_a_workbook_with_a_title(run, the_map):
    path = str(Path("visits.xlsx").resolve())
    book = ogr.GetDriverByName("XLSX").CreateDataSource(path)
    table = book.CreateLayer("visits")
    for name in ("Field1", "Field2", "Field3"):
        table.CreateField(ogr.FieldDefn(name))
    for row in [("Visits",), ("Long", "Lat", "Cover"), *VISITS]:
        feature = ogr.Feature(table.GetLayerDefn())
        for index, cell in enumerate(row):
            feature.SetField(index, str(cell))
        table.CreateFeature(feature)
    del table, book
    assert matrix(run, the_map, path) == EXPECTED
    assert read_points(path, "cover").x == [x for x, _, _ in VISITS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plot,cover\n1,Eau\n", "t.csv.*neither geometries nor coordinates.*plot, cover"),
        ("", "t.csv” has no points"),
        ("lon,lat,cover\n", "t.csv” has no points"),
        (sheet("lon,lat,class"), "no field “cover”.*lon, lat, class"),
        (sheet() + "1.234.567,40,Eau\n", "“1.234.567” is no coordinate"),
        (sheet() + "-3,5,40,25,Eau\n", r"more cells than the header.*-3 \| 5"),
        (sheet() + "40,120,Eau\n", "swapped, or are not in degrees"),
        (sheet("lat,lon,cover"), "4 are off the map"),
        (sheet() + '-3,40,"Eau\n-3,40.1,Eau\n', "t.csv.*cannot be read"),
        (sheet("a_lon,a_lat,b_lon,b_lat,cover", "{0},{1},0,0,{2}"), "several pairs"),
        ("x,y,cover\n500000,4500000,Eau\n", "t.csv” has no CRS"),
        ("wkt,cover\nPOINT(,Eau\n", "geometry is not valid"),
        ('wkt,cover\n"LINESTRING(0 0,1 1)",Eau\n', "holds lines"),
    ],
)
def test_what_cannot_be_read_names_its_cause(run, the_map, content, message):
    with pytest.raises(QgsProcessingException, match=message):
        matrix(run, the_map, text_file("t.csv", content))


@pytest.mark.parametrize("name", ["missing.csv", "missing.gpkg"])
def test_a_missing_file(name):
    with pytest.raises(UnreadableInput, match=name):
        read_points(name)


def test_plots_are_read_at_their_centre(run):
    def at(*cells):
        return ",".join(f"{CORNER[0] + 10 * col} {CORNER[3] - 10 * row}" for col, row in cells)

    the_map = raster("map.tif", [[1, 1, 1, 2, 2, 2], [1, 3, 1, 2, 3, 2], [1, 1, 1, 2, 2, 2]])
    # The centroid of a ring lies in its hole, which is no part of the plot.
    ring = f"{box(3, 0, 6, 3)[:-1]},({at((4, 1), (5, 1), (5, 2), (4, 2), (4, 1))}))"
    plots = vector("plots.gpkg", [box(0, 0, 3, 3), ring], cover=[3, 2])
    assert matrix(run, the_map, plots) == {(3, 3): 1, (2, 2): 1}
    assert read_points(plots, "cover").x[0] == CORNER[0] + 15


def test_eastings_and_northings_take_a_crs_from_the_script():
    points = read_points(text_file("t.csv", "Easting,Northing,reference\n5,7,a"), crs="EPSG:27700")
    assert (points.x, points.y, points.crs) == ([5], [7], "EPSG:27700")


def test_only_matching_names_are_coordinates():
    assert coordinate_columns(["long_name", "lat", "plateau", "along"]) == []
    assert coordinate_columns(["POINT_X", "POINT_Y"]) == [("POINT_X", "POINT_Y", False)]
    assert coordinate_columns(["gps_lon", "gps_lat", "LON", "LAT"]) == [("LON", "LAT", True)]


def test_coordinates():
    assert [*map(parse_coordinate, ["-0 30", "1e-3", ".5S", "12 E", 7])] == [
        -0.5,
        0.001,
        -0.5,
        12,
        7,
    ]
    assert math.isnan(parse_coordinate("NA"))
    with pytest.raises(ValueError, match="no coordinate"):
        parse_coordinate("500 000 100")
