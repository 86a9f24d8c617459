"""Rasters as users have them, and as they have set them up in QGIS."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
)

from support.files import CORNER, cells_of, raster, read, text_file
from support.running import MEMORY, pairs, rows, times_ten


@pytest.fixture
def matrix(run):
    def of(reference, predicted=None, **more):
        return pairs(
            run(
                "balancedmatch",
                REFERENCE=reference,
                PREDICTED=predicted or reference,
                MATRIX=MEMORY,
                **more,
            )["MATRIX"]
        )

    return of


def test_a_binary_map_whose_nodata_is_0(run):
    inputs = {
        "REFERENCE": raster("r.tif", [[1, 1, 0, 0]], nodata=0),
        "PREDICTED": raster("p.tif", [[1, 0, 1, 0]], nodata=0),
    }
    for present in ("", "1"):
        with pytest.raises(QgsProcessingException, match=r"r.tif.*absent or unknown"):
            run("confusionsurface", **inputs, PRESENT=present)
    results = run("confusionsurface", **inputs, REFERENCE_EMPTY="0", PREDICTED_EMPTY="0")
    assert [results[name] for name in ("TP", "FP", "FN", "TN")] == [1, 1, 1, 1]
    results = run(
        "confusionsurface", **inputs, PRESENT="1", REFERENCE_EMPTY="Unknown", PREDICTED_EMPTY="0"
    )
    assert [results[name] for name in ("TP", "FP", "FN", "TN")] == [1, 0, 1, 0]
    layers = {name: QgsRasterLayer(path) for name, path in inputs.items()}
    for layer in layers.values():
        layer.dataProvider().setUseSourceNoDataValue(1, False)
    assert run("matchscore", **layers)["MATCH"] == 0.5


def test_the_empty_class_stops_at_the_rasters_edge_and_spares_blank_classes(matrix):
    cloud = text_file("t.csv", "value,class\n8,\n")
    found = matrix(
        raster("r.tif", [[1, 1, 1, 1]]),
        raster("p.tif", [[1, 9, 8]], nodata=9),
        PREDICTED_EMPTY="0",
        PREDICTED_CLASSES=cloud,
    )
    assert found == {(1, 1): 1, (1, 0): 1, (1, None): 2}


@pytest.mark.parametrize(
    ("stored", "declared"),
    [(-1e9, -1e9), (-3.4e38, -3.4e38), (-3.4028235e38, -3.40282e38), (np.nan, None)],
)
def test_float32_classes_with_odd_nodata(matrix, stored, declared):
    assert matrix(raster("r.tif", [[1, 3, stored]], "float32", declared)) == {(1, 1): 1, (3, 3): 1}


def test_codes_keep_their_numbers_and_a_class_may_be_in_one_map_alone(run):
    results = run(
        "balancedmatch",
        REFERENCE=raster("r.tif", [[1, 3, 3]]),
        PREDICTED=raster("p.tif", [[1, 3, 7]]),
        MATRIX=MEMORY,
        CLASSES=MEMORY,
    )
    assert pairs(results["MATRIX"]) == {(1, 1): 1, (3, 3): 1, (3, 7): 1}
    assert [
        (row["class"], row["precision"], row["recall"]) for row in rows(results["CLASSES"])
    ] == [(1, 1, 1), (3, 1, 0.5), (7, 0, None)]
    assert results["NCBM"] == 0.75
    assert results["log"].startswith("Warning: These classes of “p.tif” never occur in “r.tif”: 7")


def test_values_missing_from_the_attribute_table_still_count(run):
    def describe(band):
        table = gdal.RasterAttributeTable()
        table.CreateColumn("Value", gdal.GFT_Integer, gdal.GFU_MinMax)
        table.CreateColumn("Cover", gdal.GFT_String, gdal.GFU_Name)
        table.SetValueAsInt(0, 0, 11)
        table.SetValueAsString(0, 1, "Water")
        band.SetDefaultRAT(table)

    both = raster("r.tif", [[11, 11, 12]], edit=describe)
    classes = rows(run("balancedmatch", REFERENCE=both, PREDICTED=both, CLASSES=MEMORY)["CLASSES"])
    assert [(row["label"], row["reference_cells"]) for row in classes] == [("Water", 2), ("12", 1)]


def test_overviews_are_never_read(matrix):
    fine = raster("r.tif", np.indices((64, 64)).sum(axis=0) % 2 * 50)
    gdal.Open(fine, gdal.GA_Update).BuildOverviews("AVERAGE", [2, 4, 8])
    assert matrix(fine, raster("p.tif", np.zeros((8, 8)), transform=cells_of(80)), GRID=2) == {
        (0, 0): 64
    }


def test_majority_keeps_a_nine_digit_code_and_takes_the_lowest_of_a_tie(matrix):
    fine = raster("r.tif", [[302011022, 302011022, 7, 4], [302011022, 1, 4, 7]], "int32")
    assert matrix(
        fine, raster("p.tif", [[1, 1]], transform=cells_of(20)), GRID=2, RESAMPLING=1, LEGENDS=1
    ) == {(302011022, 1): 1, (4, 1): 1}


def test_a_slightly_rotated_grid(matrix):
    columns = np.tile(np.arange(4), (100, 1))
    # The columns drift by one cell over the hundred rows, and so pass a centre half way down.
    turned = raster("p.tif", columns, transform=(CORNER[0], 10, 0.1, CORNER[3], 0, -10))
    expected = {
        **{(k, k): 50 for k in range(4)},
        **{(k, k - 1 if k else None): 50 for k in range(4)},
    }
    assert matrix(raster("r.tif", columns), turned) == expected


def test_extra_nodata_ranges(matrix):
    layer = QgsRasterLayer(raster("r.tif", [[1, 2, 3, 4, 200]]))
    bounds = QgsRasterRange.BoundsType.IncludeMin
    layer.dataProvider().setUserNoDataValue(
        1, [QgsRasterRange(1.5, 4, bounds), QgsRasterRange(100, np.nan)]
    )
    assert matrix(layer) == {(1, 1): 1, (4, 4): 1}


@pytest.mark.parametrize("stored_crs", [None, "EPSG:32634"])
def test_a_crs_override(matrix, stored_crs):
    layer = QgsRasterLayer(raster("p.tif", [[1, 2]], crs=stored_crs))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32633"))
    assert matrix(raster("r.tif", [[1, 2]]), layer) == {(1, 1): 1, (2, 2): 1}


@pytest.mark.parametrize("swapped", [False, True])
def test_the_projects_datum_transform(matrix, swapped):
    columns, placing = np.arange(5)[None], {"transform": (10, 0.01, 0, 50, 0, -0.01)}
    maps = (
        raster("a.tif", columns, crs="EPSG:4326", **placing),
        raster("b.tif", columns, crs="EPSG:4258", **placing),
    )
    assert matrix(*maps) == {(k, k): 1 for k in range(5)}
    chosen, context = QgsCoordinateTransformContext(), QgsProcessingContext()
    chosen.addCoordinateOperation(
        *map(QgsCoordinateReferenceSystem, ("EPSG:4326", "EPSG:4258")),
        "+proj=pipeline +step +proj=affine +xoff=0.02",
    )
    context.setTransformContext(chosen)
    shift = -2 if swapped else 2
    assert matrix(*maps[:: -1 if swapped else 1], context=context) == {
        (k, k + shift if 0 <= k + shift < 5 else None): 1 for k in range(5)
    }


def test_band_scale_and_offset(matrix):
    def scaled(scale, offset):
        return lambda band: (band.SetScale(scale), band.SetOffset(offset))

    assert matrix(raster("r.tif", [[10, 20, -1]], nodata=-1, edit=scaled(0.1, 5))) == {
        (6, 6): 1,
        (7, 7): 1,
    }
    wet = text_file("t.csv", "value,class\n>0.3,1\n*,0\n")
    depth = raster("p.tif", [[3, 4]], edit=scaled(float(np.float32(0.1)), 0))
    assert matrix(raster("q.tif", [[0, 1]]), depth, PREDICTED_CLASSES=wet) == {(0, 0): 1, (1, 1): 1}


def test_mask_and_alpha_bands(matrix):
    def mask(band):
        band.CreateMaskBand(gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(np.array([[255, 0, 255]]))

    assert matrix(raster("m.tif", [[1, 2, 3]], nodata=3, edit=mask)) == {(1, 1): 1}
    assert matrix(raster("a.tif", [[[1, 2]], [[0, 255]]], "uint8", options=["ALPHA=YES"])) == {
        (2, 2): 1
    }


def test_bands(matrix):
    assert matrix(
        raster("r.tif", [[[1]], [[2]], [[3]]]), REFERENCE_BAND=3, PREDICTED_BAND=2, LEGENDS=1
    ) == {(3, 2): 1}


@pytest.mark.parametrize(
    ("name", "driver", "source", "options"),
    [
        ("map.vrt", "VRT", "{}", []),
        ("map.tif", "COG", "{}", []),
        ("map.asc", "AAIGrid", "{}", []),
        ("map.nc", "netCDF", 'NETCDF:"{}":Band1', []),
        ("map.gpkg", "GPKG", "GPKG:{}:cover", ["RASTER_TABLE=cover"]),
        ("map.tif", "GTiff", "{}|option:NUM_THREADS=1", []),
    ],
)
def test_formats_in_folders_with_spaces_and_accents(
    matrix, tmp_path, name, driver, source, options
):
    plain = raster("r.tif", [[1, 2], [3, -9]], nodata=-9)
    path = tmp_path / "données brutes" / name
    path.parent.mkdir()
    gdal.Translate(str(path), plain, format=driver, creationOptions=options)
    layer = QgsRasterLayer(source.format(path))
    assert matrix(layer, plain) == {(1, 1): 1, (2, 2): 1, (3, 3): 1}


def test_a_virtual_raster(matrix):
    stored = QgsRasterLayer(raster("r.tif", [[1, 2], [3, 4]]))
    virtual = times_ten(stored)
    assert matrix(stored, virtual, LEGENDS=1) == {(k, 10 * k): 1 for k in range(1, 5)}


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("uint8", [0, 255]), ("int32", [0, 302011022]), ("float32", [-1, 3]), ("int8", [-128, 127])],
)
def test_disaggregating_keeps_values_and_type_and_finds_a_free_nodata_value(run, dtype, values):
    grid = raster("r.tif", np.zeros((2, 5)))
    output = run(
        "disaggregate",
        PREDICTED=raster("p.tif", [values], dtype, transform=cells_of(20)),
        REFERENCE=grid,
        OUTPUT="fine.tif",
    )["OUTPUT"]
    written = gdal.Open(output)
    assert read(output).dtype == dtype
    assert read(output)[:, :4].tolist() == [np.repeat(values, 2).tolist()] * 2
    nodata = written.GetRasterBand(1).GetNoDataValue()
    assert nodata not in values
    assert read(output)[:, 4] == pytest.approx([nodata] * 2, nan_ok=True)


def test_the_exclusion_raster_leaves_out_its_non_zero_cells(run):
    both = raster("r.tif", [[1, 1, 1, 1, 9]], nodata=9)
    results = run(
        "statusmap",
        REFERENCE=both,
        PREDICTED=both,
        EXCLUDE=raster("x.tif", [[0, 0.4, -1]], "float32", -1),
        OUTPUT=MEMORY,
    )
    assert read(results["OUTPUT"]).tolist() == [[1, 0, 1, 1, 0]]
    assert "0 beyond the study area, 1 excluded and 1 without a reference class" in results["log"]


def test_a_count_above_two_to_the_31(run):
    gdal.GetDriverByName("VRT").Create("zeros.vrt", 46_400, 46_400).SetGeoTransform(CORNER)
    results = run(
        "balancedmatch",
        REFERENCE=Path("zeros.vrt").resolve(),
        PREDICTED=Path("zeros.vrt").resolve(),
        MATRIX="matrix.gpkg",
    )
    assert results["CELLS_PREDICTED"] == 46_400**2 == pairs(results["MATRIX"])[0, 0] > 2**31


def test_layers_of_the_project_by_name(matrix):
    QgsProject.instance().addMapLayer(QgsRasterLayer(raster("r.tif", [[5]]), "Cover"))
    assert matrix("Cover") == {(5, 5): 1}


def test_a_map_that_is_compared_with_itself_is_pointed_out(run):
    both = raster("r.tif", [[[1, 2]], [[1, 2]]])
    assert "compared with itself" in run("matchscore", REFERENCE=both, PREDICTED=both)["log"]
    assert (
        "itself" not in run("matchscore", REFERENCE=both, PREDICTED=both, PREDICTED_BAND=2)["log"]
    )


def test_extra_nodata_of_each_band_counts(run):
    layer = QgsRasterLayer(raster("p.tif", [[[50, 10]], [[50, 999]]]))
    layer.dataProvider().setUserNoDataValue(2, [QgsRasterRange(999, 999)])
    assert run("uncertainty", INPUT=layer)["MQS"] == 0.5
