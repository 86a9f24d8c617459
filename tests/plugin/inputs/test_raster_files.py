"""Ordinary raster files: stacks, netCDF, masks, rounding, and the names that files carry."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from qgis.core import (
    QgsColorRampShader,
    QgsProcessingException,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandGrayRenderer,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

from map_agreement.algorithms import Raster, Runner, UnsuitableInput, list_classes
from map_agreement.plugin.inputs.rasters import raster_class_fields
from support.files import named, raster, text_file
from support.running import MEMORY, rows

YEARS = [[[1, 1, 2]], [[3, 4, 4]], [[5, 5, 5]]]


@pytest.fixture
def listed(run):
    """One column of a layer's class table, by value."""

    def of(layer, column="count", **more):
        table = rows(run("classtable", INPUT=layer, OUTPUT=MEMORY, **more)["OUTPUT"])
        return {row["value"]: row[column] for row in table}

    return of


def on_band(path, band):
    layer = QgsRasterLayer(path)
    layer.setRenderer(QgsSingleBandGrayRenderer(layer.dataProvider(), band))
    return layer


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_a_stack_is_read_on_the_band_that_its_style_shows(run, listed, dtype):
    path = raster("years.tif", YEARS, dtype)
    layer = on_band(path, 2)
    results = run("compare", REFERENCE=raster("r.tif", YEARS[1]), PREDICTED=layer)
    assert results["MATCH"] == 1
    assert "Band 2 of" in results["log"]
    assert listed(layer, BAND=3) == {"5": 3}
    layer.saveNamedStyle(str(Path("years.qml").resolve()))
    assert listed(path) == {"3": 1, "4": 2}


def test_a_band_that_is_named_or_shown_is_not_refused_as_rgb(listed):
    path = raster("years.tif", YEARS, "uint8")
    assert listed(path, BAND=1) == listed(on_band(path, 1)) == {"1": 2, "2": 1}
    assert len(list_classes(Raster(path, 1)).table("output").rows) == 2
    with pytest.raises(UnsuitableInput, match=r"RGB image.*choose one"):
        list_classes(Raster(path))


def test_a_fourth_year_is_no_mask_and_a_real_alpha_band_masks_every_year(listed):
    four = raster("four.tif", [*YEARS, [[0, 0, 7]]], "uint8")
    assert listed(four, BAND=1) == {"1": 2, "2": 1}
    masked = raster("masked.tif", [*YEARS, [[0, 255, 255]]], "uint8")
    assert listed(masked, BAND=1) == {"1": 1, "2": 1}
    assert listed(masked, BAND=2) == {"4": 2}


def test_an_alpha_mask_is_found_in_a_raster_that_is_nearly_all_masked(listed):
    values = np.zeros((4, 3000, 1000), "uint8")
    values[:, 1700, 500] = 1, 2, 3, 255
    assert listed(raster("sparse.tif", values, options=["COMPRESS=LZW"]), BAND=1) == {"1": 1}


def test_a_nodata_values_mask(listed):
    path = raster("m.tif", [[[1, 0, 0]], [[2, 0, 3]]], "uint8")
    gdal.Open(path, gdal.GA_Update).SetMetadataItem("NODATA_VALUES", "0 0")
    assert listed(path) == {"0": 1, "1": 1}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("table", ["", "1,1\n2..3,3\n*,0\n", "1,1\n>2.5,3\n0,0\n"])
def test_whole_numbers_with_rounding_errors_are_classes(run, dtype, table):
    exact = np.array([[1, 3, 3, 0]], dtype)
    noisy = np.nextafter(exact, np.array([[9, 9, 0, 9]], dtype))
    classes = table and text_file("t.csv", f"value,class\n{table}")
    maps = {"REFERENCE": raster("r.tif", exact), "PREDICTED": raster("p.tif", noisy)}
    assert run("matchscore", **maps, PREDICTED_CLASSES=classes or None)["MATCH"] == 1


def test_thresholds_see_the_value_as_it_is_and_fractions_are_refused(run, listed):
    assert listed(raster("n.tif", [[1.000000000000002]], "float64")) == {"1": 1}
    almost = raster("p.tif", [[1 - 6e-8, 1]], "float32")
    table = text_file("t.csv", "value,class\n>=1,1\n*,0\n")
    reference = raster("r.tif", [[0, 1]])
    results = run("matchscore", REFERENCE=reference, PREDICTED=almost, PREDICTED_CLASSES=table)
    assert results["MATCH"] == 1
    with pytest.raises(QgsProcessingException, match=r"1\.001.*“Best threshold”"):
        run("matchscore", REFERENCE=reference, PREDICTED=raster("f.tif", [[1, 1.001]], "float32"))


def netcdf_stack(**metadata):
    """One variable with a time dimension."""
    source = gdal.Open(raster("years.tif", YEARS), gdal.GA_Update)
    time = {"EXTRA": "{time}", "time_DEF": "{3,4}", "time_VALUES": "{1,2,3}"}
    source.SetMetadata({"time#axis": "T", **{f"NETCDF_DIM_{k}": v for k, v in time.items()}})
    for band in (1, 2, 3):
        source.GetRasterBand(band).SetMetadata({"NETCDF_VARNAME": "cover", **metadata})
    gdal.Translate("stack.nc", source, format="netCDF")
    return Path("stack.nc").resolve()


@pytest.mark.parametrize("source", ["{}", 'NETCDF:"{}":cover', "NETCDF:{}:cover"])
def test_a_netcdf_stack_by_path_or_subdataset(run, source):
    stack = source.format(netcdf_stack())
    results = run("compare", REFERENCE=raster("r.tif", YEARS[1]), PREDICTED=stack, PREDICTED_BAND=2)
    assert results["MATCH"] == 1


@pytest.mark.parametrize("source", ["{}", 'NETCDF:"{}":cover'])
def test_a_netcdf_stack_of_candidates(run, source):
    stack = source.format(netcdf_stack())
    ranked = run("rankmaps", CANDIDATES=[stack], EACH_BAND=True, RANKING=MEMORY, LEGENDS=1)
    assert len(rows(ranked["RANKING"])) == 3


def test_a_netcdf_file_of_several_variables_names_them(listed):
    gdal.Translate("three.nc", raster("years.tif", YEARS), format="netCDF")
    path = Path("three.nc").resolve()
    with pytest.raises(QgsProcessingException, match=r'several rasters.*"three.nc":Band2'):
        listed(path)
    assert listed(f'NETCDF:"{path}":Band2') == {"3": 1, "4": 2}


def test_netcdf_flag_meanings_name_the_classes(run, listed):
    stack = netcdf_stack(flag_values="{1,2}", flag_meanings="open_water tree_cover")
    assert listed(stack, "label") == {"1": "open water", "2": "tree cover"}
    maps = {"REFERENCE": named("r.tif", [2, 2, 1], ["", "Tree cover", "Open water"])}
    assert run("confusionsurface", **maps, PREDICTED=stack, PRESENT="open_water")["TP"] == 2


def test_flag_values_of_unsigned_bytes_may_be_listed_as_signed(listed):
    flags = {"flag_values": "{10,-126}", "flag_meanings": "cropland grassland"}
    path = raster("cci.tif", [[10, 130]], "uint8", edit=lambda band: band.SetMetadata(flags))
    assert listed(path, "label") == {"10": "cropland", "130": "grassland"}


CORINE = {
    "Value": [1, 2, 23, 44],
    "Count": [9, 9, 9, 9],
    "CODE_18": ["111", "112", "311", "523"],
    "LABEL3": ["Dense town", "Loose town", "ForXt", "Sea"],
    "LEVEL1": [1, 1, 3, 5],
    "Red": [1.0, 0.0, 0.0, 0.0],
    "Green": [0.0, 0.0, 1.0, 0.0],
    "Blue": [0.0, 0.0, 0.0, 1.0],
}


def in_code_page():
    """Turn ForXt into Forêt in Windows-1252, in every file."""
    for path in Path().iterdir():
        path.write_bytes(path.read_bytes().replace(b"ForXt", "Forêt".encode("cp1252")))


def with_attribute_table(band):
    table = gdal.RasterAttributeTable()
    table.SetRowCount(4)
    for col, (name, cells) in enumerate(CORINE.items()):
        kind = {int: gdal.GFT_Integer, float: gdal.GFT_Real, str: gdal.GFT_String}[type(cells[0])]
        table.CreateColumn(name, kind, gdal.GFU_MinMax if name == "Value" else gdal.GFU_Generic)
        for row, cell in enumerate(cells):
            table.SetValueAsString(row, col, str(cell))
    band.SetDefaultRAT(table)


def write_vat(path):
    file = ogr.GetDriverByName("ESRI Shapefile").CreateDataSource(f"{path}.vat.dbf")
    table = file.CreateLayer("table", None, ogr.wkbNone, ["ENCODING="])
    for name, cells in CORINE.items():
        kind = {int: ogr.OFTInteger, float: ogr.OFTReal, str: ogr.OFTString}[type(cells[0])]
        table.CreateField(ogr.FieldDefn(name, kind))
    for cells in zip(*CORINE.values()):
        row = ogr.Feature(table.GetLayerDefn())
        for name, cell in zip(CORINE, cells):
            row[name] = cell
        table.CreateFeature(row)


@pytest.fixture(params=["GDAL's table", "vat.dbf"])
def corine(request):
    edit = None if request.param == "vat.dbf" else with_attribute_table
    path = raster("clc.tif", [[1, 2, 2, 23, 44, 99]], "uint8", 99, edit=edit)
    if not edit:
        write_vat(path)
    in_code_page()
    return path


def test_an_attribute_table_names_and_colours_the_classes(listed, corine):
    labels = listed(corine, "label")
    assert labels == {"1": "Dense town", "2": "Loose town", "23": "Forêt", "44": "Sea"}
    assert list_classes(Raster(corine)).table("output").records()[2]["color"] == "#00ff00"


def test_a_column_of_the_attribute_table_is_the_class_field(run, listed, corine):
    assert raster_class_fields(QgsRasterLayer(corine)) == ["CODE_18", "LABEL3", "LEVEL1"]
    assert listed(corine, FIELD="code_18") == {"111": 1, "112": 2, "311": 1, "523": 1}
    assert listed(corine, "label", FIELD="CODE_18")["311"] == "Forêt"
    assert listed(corine, "label", FIELD="LEVEL1") == {"1": "", "3": "", "5": ""}
    assert listed(corine, FIELD="LABEL3")["Loose town"] == 2

    maps = {"REFERENCE": corine, "REFERENCE_FIELD": "CODE_18"}
    predicted = raster("p.tif", [[111, 111, 112, 311, 523, 523]])
    assert run("matchscore", **maps, PREDICTED=predicted)["MATCH"] == 4 / 5
    assert run("matchscore", **maps, PREDICTED=predicted, NODATA="523")["MATCH"] == 3 / 4
    level = text_file("t.csv", "value,class\n1*,1\n3*,3\n5*,5\n")
    coarse = raster("c.tif", [[1, 1, 1, 3, 5, 5]])
    assert run("matchscore", **maps, REFERENCE_CLASSES=level, PREDICTED=coarse)["MATCH"] == 1
    with pytest.raises(QgsProcessingException, match=r"no field “CODE_12”.*CODE_18"):
        listed(corine, FIELD="CODE_12")


def test_a_value_without_a_row_has_no_class_field(run):
    path = raster("clc.tif", [[1, 2, 7]], edit=with_attribute_table)
    maps = {"REFERENCE": path, "REFERENCE_FIELD": "CODE_18"}
    maps["PREDICTED"] = raster("p.tif", [[111, 112, 112]])
    with pytest.raises(QgsProcessingException, match="value 7, which has no row"):
        run("matchscore", **maps)
    assert run("matchscore", **maps, NODATA="7")["MATCH"] == 1


def test_a_raster_without_an_attribute_table_has_no_use_for_a_field(listed):
    path = raster("r.tif", [[4]])
    assert raster_class_fields(QgsRasterLayer(path)) == []
    assert listed(path, FIELD="class") == {"4": 1}


@pytest.mark.parametrize(
    ("name", "driver"), [("m.tif", "GTiff"), ("m.dat", "ENVI"), ("m.img", "HFA")]
)
def test_class_names_that_are_not_utf_8(run, listed, name, driver):
    def describe(band):
        band.SetDescription("ForXt")
        if driver != "HFA":
            return band.SetCategoryNames(["Eau", "ForXt"])
        table = gdal.RasterAttributeTable()
        table.CreateColumn("Class_Names", gdal.GFT_String, gdal.GFU_Name)
        table.SetValueAsString(0, 0, "Eau")
        table.SetValueAsString(1, 0, "ForXt")
        return band.SetDefaultRAT(table)

    gdal.Translate(name, raster("source.tif", [[0, 1]], "uint8", edit=describe), format=driver)
    in_code_page()
    path = Path(name).resolve()
    assert listed(path, "label") == {"0": "Eau", "1": "Forêt"}
    run("compare", REFERENCE=path, PREDICTED=path, REPORT="report.html")
    assert "Forêt" in Path("report.html").read_text(encoding="utf-8")


def discrete(values, bounds, labels, dtype="int16"):
    layer = QgsRasterLayer(raster("d.tif", [values], dtype))
    ramp, shader = QgsColorRampShader(), QgsRasterShader()
    ramp.setColorRampType(QgsColorRampShader.Discrete)
    item = QgsColorRampShader.ColorRampItem
    ramp.setColorRampItemList([item(b, QColor("red"), label) for b, label in zip(bounds, labels)])
    shader.setRasterShaderFunction(ramp)
    layer.setRenderer(QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader))
    return layer


@pytest.mark.parametrize(
    ("values", "bounds"),
    [
        ([1, 2, 3], [1, 2, 3]),
        ([1, 2, 3], [1.5, 2.5, np.inf]),
        ([11, 21, 42], [11, 21, np.inf]),
        ([10, 20, 30], [15, 25, 35]),
    ],
)
def test_a_discrete_style_names_the_classes(run, values, bounds):
    layer = discrete(values, bounds, ["Water", "Town", "Forest"])
    reference = named("r.tif", [3, 1, 2], ["", "Town", "Forest", "Water"])
    assert run("matchscore", REFERENCE=reference, PREDICTED=layer)["MATCH"] == 1


def test_a_discrete_style_of_ranges_names_nothing(listed):
    assert set(listed(discrete([1, 2, 3], [2, 3], ["Low", "High"]), "label").values()) == {""}
    assert set(listed(discrete([1, 2], [1, np.inf], ["<= 1", "> 1"]), "label").values()) == {""}


def test_nodata_is_held_in_one_form_however_it_is_given():
    path = raster("r.tif", [[1, 2, 255]])
    forms = [Raster(path, nodata=[255]), Raster(path, nodata={1: [255]})]
    assert forms[0].nodata_of(1) == forms[1].nodata_of(1)
    for source in forms:
        assert isinstance(source.nodata, dict) and isinstance(source.use_nodata, dict)
        table = list_classes(source, runner=Runner(threads=1)).table("output")
        assert [row[0] for row in table.rows] == ["1", "2"]
