import pytest

from map_agreement.algorithms.io.paths import shareable


@pytest.mark.parametrize(
    ("source", "shared"),
    [
        ("/home/someone/client x/map.tif", "map.tif"),
        ("C:\\Users\\someone\\map.tif", "map.tif"),
        ('NETCDF:"/home/someone/map.nc":cover', 'NETCDF:"map.nc":cover'),
        ("GPKG:C:/Users/someone/map.gpkg:cover", "GPKG:map.gpkg:cover"),
        ("/vsicurl/https://name:secret@example.org/maps/a.tif?signature=secret", "a.tif"),
        ("/vsicurl?header.key=secret&url=https%3A%2F%2Fexample.org%2Fa.tif", "vsicurl"),
        ("PG:dbname='maps' password='a secret' table=cover", "PG:"),
    ],
)
def test_a_report_tells_neither_folders_nor_credentials(source, shared):
    assert shareable(source) == shared
