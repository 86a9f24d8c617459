"""Polygons and maps anywhere on Earth, against transforming each cell centre with PROJ."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsApplication

from map_agreement.algorithms import (
    Extent,
    GridChoice,
    Pair,
    Polygons,
    Raster,
    balanced_match,
    confusion_surface,
    match_score,
    zone_scores,
)
from map_agreement.algorithms.align.frame import Frame
from map_agreement.algorithms.align.target import Target
from map_agreement.algorithms.core.grid import Grid
from map_agreement.algorithms.io.crs import as_wkt
from support.files import UTM, raster, srs
from support.places import holds, moved, polygons_of, rectangle, star

LON_LAT = "EPSG:4326"
SINUSOIDAL = "+proj=sinu +R=6371007.181"
# Each is a CRS, the middle of a grid, and its width.
GRIDS = [
    (LON_LAT, 0, 0, 360),
    (LON_LAT, 180, 0, 360),
    (LON_LAT, 179, -17, 12),
    (LON_LAT, 20, 80, 38),
    ("EPSG:3413", 0, 0, 7e6),
    ("EPSG:3031", 2e5, -1e5, 4e6),
    ("EPSG:3857", 2e7, 1e6, 9e6),
    ("EPSG:5070", 0, 1.7e6, 5e6),
    ("EPSG:3035", 4.3e6, 3.2e6, 2e4),
    ("EPSG:32760", 8.2e5, 8.1e6, 4e5),
    ("EPSG:8859", 0, 0, 3.6e7),
    ("ESRI:54030", 0, 0, 3.5e7),
    ("ESRI:54009", 1.5e7, 2e6, 8e6),
    (SINUSOIDAL, 0, 0, 4e7),
    ("+proj=igh +datum=WGS84", 0, 0, 4e7),
    ("+proj=ortho +lat_0=50 +lon_0=-170 +R=6371000", 0, 0, 1.4e7),
]
# Each is a CRS, the middle of the place where polygons are drawn in it, and its radius.
LAYERS = [
    (LON_LAT, 0, 0, 200),
    (LON_LAT, 180, 0, 200),
    ("EPSG:3413", 0, 0, 5e6),
    ("EPSG:3031", 0, 0, 5e6),
    ("EPSG:3857", 0, 0, 1.9e7),
    ("EPSG:8859", 0, 0, 1.5e7),
    ("EPSG:3035", 4.3e6, 3.2e6, 6e6),
    ("EPSG:32601", 5e5, 0, 3e6),
]


def centres(grid, across=0.0, down=0.0):
    rows, cols = np.indices(grid.window.shape) + 0.5
    return grid.to_world(cols + across, rows + down)


def on_globe(grid):
    x, y = centres(grid)
    if srs(grid.crs).IsGeographic() or "Pseudo-Mercator" in grid.crs:
        return np.isfinite(x)
    back = moved(LON_LAT, grid.crs, *moved(grid.crs, LON_LAT, x, y))
    return np.hypot(back[0] - x, back[1] - y) < 250


def held(feature, crs, grid, *nudge):
    x, y = moved(grid.crs, crs, *centres(grid, *nudge))
    turn = {LON_LAT: 360, "EPSG:3857": 2 * np.pi * 6378137}.get(crs, 0)
    return np.any([holds(feature, x + shift, y) for shift in {-turn, 0, turn}], axis=0)


def grid_of(crs, x, y, width, shape=(90, 180)):
    size = width / shape[1]
    return Grid((x - width / 2, size, 0, y + size * shape[0] / 2, 0, -size), *shape, as_wkt(crs))


def saved(name, values, grid, **options):
    values = np.broadcast_to(values, grid.window.shape).astype(np.uint8)
    return Raster(raster(name, values, transform=grid.transform, crs=grid.crs, **options))


def random_features(rng, crs, x, y, radius, grid):
    """Large shapes anywhere, and smaller ones around some of the grid's own cells."""
    features = []
    for _ in range(3):
        middle = rng.uniform(-0.5, 0.5, 2) * radius * [1, 0.5 if crs == LON_LAT else 1] + (x, y)
        rings = [star(rng, *middle, radius / 2, rng.choice([4, 9, 150]))]
        features.append([[*rings, star(rng, *middle, radius / 20, 5)]])
    own = moved(grid.crs, crs, *centres(grid))
    for row, col in rng.integers(0, 80, (3, 2)):
        middle, reach = (
            own[:, row, 2 * col],
            np.hypot(*own[:, row + 9, 2 * col] - own[:, row, 2 * col]),
        )
        if reach < radius / 4 and np.hypot(*middle - (x, y)) < 2 * radius:
            features.append([[star(rng, *middle, 2 * reach, rng.choice([5, 200]))]])
    if crs == LON_LAT:
        features += [[[rectangle(-180, 66.5, 180, 90)]], [[rectangle(-180, -90, 180, -72.3)]]]
    return features


@pytest.mark.parametrize(
    ("place", "layer"),
    [(p, n) for p in range(len(GRIDS)) for n in range(len(LAYERS)) if n == 0 or (p + n) % 3 == 0],
)
def test_a_cell_is_in_a_polygon_when_its_centre_is(place, layer):
    rng = np.random.default_rng([place, layer])
    grid, crs = grid_of(*GRIDS[place]), LAYERS[layer][0]
    features = random_features(rng, *LAYERS[layer], grid)
    placed = Target(grid, "").place(polygons_of(features, crs))

    def cover(block):
        cells = np.zeros((len(features), *grid.window.shape), bool)
        for window in grid.window.blocks(*block):
            flat = np.zeros((len(features), window.cells), bool)
            for start, stop, feature in zip(*placed.spans(window)):
                flat[feature, start:stop] = True
            cells[(slice(None), *window.slices)] = flat.reshape(-1, *window.shape)
        return cells

    found, real = cover((90, 180)), on_globe(grid)
    assert (found == cover(rng.integers(20, 100, 2).tolist())).all()
    for cells, feature in zip(found, features):
        wrong = (cells != held(feature, crs, grid)) & real
        for nudge in ((0.02, 0.02), (0.02, -0.02), (-0.02, 0.02), (-0.02, -0.02)):
            if wrong.any():
                wrong &= cells != held(feature, crs, grid, *nudge)
        assert not wrong.any()


@pytest.mark.parametrize("seed", range(2 * len(GRIDS)))
def test_areas_exclusions_zones_and_maps_agree_with_the_centres(seed):
    rng = np.random.default_rng(seed)
    grid, layer = grid_of(*GRIDS[seed % len(GRIDS)]), LAYERS[seed // len(GRIDS) and seed % 7]
    features = random_features(rng, *layer, grid)
    polygons, real = polygons_of(features, layer[0]), on_globe(grid)
    each = [held(feature, layer[0], grid) & real for feature in features]
    inside, both = np.any(each, axis=0).sum(), saved("both.tif", 1, grid)
    pair, near = Pair(both, both), {"abs": 3}
    zones = zone_scores(pair, polygons).table("output").records()
    assert [row["cells_predicted"] for row in zones] == pytest.approx(np.sum(each, (1, 2)), **near)
    if inside:
        within = match_score(replace(pair, area=polygons)).scores
        assert within["cells_predicted"] == pytest.approx(inside, **near)
        as_map = replace(polygons, empty="unknown")
        for maps in ((as_map, both), (both, as_map)):
            scores = match_score(Pair(*maps, nodata="none", extent=Extent.OVERLAP)).scores
            assert scores["cells_predicted"] == pytest.approx(inside, **near)
    if inside < real.sum():
        without = match_score(replace(pair, exclude=polygons)).scores
        assert without["cells_predicted"] == pytest.approx(real.sum() - inside, **near)


@pytest.mark.parametrize("place", range(len(GRIDS)))
def test_cells_off_the_globe_are_outside(place):
    grid = grid_of(*GRIDS[place], shape=(201, 333) if GRIDS[place][0] != LON_LAT else (90, 180))
    frame, outside = Frame(Target(grid, "")), np.zeros(grid.window.shape, bool)
    for window in grid.window.blocks(70, 150):
        outside[window.slices] = frame.outside(window) if frame.globe.has_edge else False
    assert (outside != on_globe(grid)).all()


def test_a_lon_lat_box_holds_a_map_between_its_corners():
    both = saved("r.tif", 1, Grid((-5e5, 1e3, 0, 7e5, 0, -1e3), 400, 400, "EPSG:5070"))
    area = polygons_of([[[rectangle(-125, 25, -66, 49)]]], LON_LAT)
    assert match_score(Pair(both, both, area)).scores["cells_predicted"] == 160_000


def test_an_outline_around_the_pole_equals_its_own_lon_lat_raster():
    feature = [[star(np.random.default_rng(0), 1e5, -2e5, 2e6, 40)]]
    grid = Grid((-180, 0.5, 0, 90, 0, -0.25), 160, 720, as_wkt(LON_LAT))
    ice, outline = (
        saved("ice.tif", held(feature, "EPSG:3413", grid), grid),
        polygons_of([feature], "EPSG:3413"),
    )
    for pair in (Pair(outline, ice), Pair(ice, outline)):
        assert confusion_surface(pair).scores["f1"] == pytest.approx(1, abs=2e-4)


def test_all_north_of_the_arctic_circle_is_a_study_area():
    grid = grid_of("EPSG:3413", 0, 0, 7e6, (280, 280))
    both, area = saved("r.tif", 1, grid), polygons_of([[[rectangle(-180, 66.5, 180, 90)]]], LON_LAT)
    north = moved(grid.crs, LON_LAT, *centres(grid))[1] > 66.5
    assert match_score(Pair(both, both, area)).scores["cells_predicted"] == north.sum()


@pytest.fixture(scope="module")
def countries(qgis_app):
    path = Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")
    names = Polygons.read(path, "NAME", layer="countries")
    return Polygons.read(path, layer="countries"), [names.values[at] for at in names.value_index]


def test_greenland_keeps_its_area_on_a_pacific_centred_map(countries):
    grid = grid_of("EPSG:8859", 0, 0, 3.5e7, (350, 700))
    both = saved("r.tif", 1, grid)
    rows = zone_scores(Pair(both, both), countries[0]).table("output").records()
    cells = rows[countries[1].index("Greenland")]["cells_predicted"]
    assert cells * 50**2 == pytest.approx(2.166e6, rel=0.03)


def test_the_worlds_countries_serve_on_a_utm_map(countries):
    world, names = countries
    grid = grid_of(UTM, 4e5, 5e6, 3e5)
    both = saved("r.tif", 1, grid)
    pair = Pair(both, both)
    rows = zone_scores(pair, world).table("output").records()
    found = {
        name: row["cells_predicted"] for name, row in zip(names, rows) if row["cells_predicted"]
    }
    assert (
        {"Italy", "Slovenia", "Croatia"}
        <= set(found)
        <= {"Italy", "Slovenia", "Croatia", "Bosnia and Herz."}
    )
    land = sum(found.values())
    assert match_score(replace(pair, area=world)).scores["cells_predicted"] == land
    assert match_score(replace(pair, exclude=world)).scores["cells_predicted"] == 90 * 180 - land


@pytest.mark.parametrize("majority", [False, True])
def test_a_global_map_equals_its_copy_on_the_sinusoidal_grid(countries, majority):
    globe = grid_of(LON_LAT, 0, 0, 360, (180, 360))
    land = ~Target(globe, "").place(countries[0]).uncovered(globe.window)
    modis = grid_of(SINUSOIDAL, 0, 0, 40030218.7, (600, 1200))
    lon, lat = moved(modis.crs, LON_LAT, *centres(modis))
    copy = np.where(on_globe(modis), land[(90 - lat).astype(int), (lon + 180).astype(int)], 255)
    pair = Pair(
        saved("r.tif", land, globe), saved("p.tif", copy, modis, nodata=255), majority=majority
    )
    result = balanced_match(pair)
    assert result.grid.window.shape == (600, 1200)
    assert match_score(pair).scores["match_corrected"] == pytest.approx(1, abs=1e-4)
    hectares = sum(
        row["hectares"] for row in result.table("matrix").records() if row["reference"] == 1
    )
    assert hectares / 1e8 == pytest.approx(147, rel=0.01)


def test_cells_off_the_globe_have_no_vote():
    globe, modis = grid_of(LON_LAT, 0, 0, 360, (18, 36)), grid_of(SINUSOIDAL, 0, 0, 4e7, (300, 600))
    pair = Pair(
        saved("r.tif", 1, globe),
        saved("p.tif", on_globe(modis), modis),
        grid=GridChoice.REFERENCE,
        majority=True,
    )
    assert match_score(pair).scores["match"] == 1


def test_a_wrong_crs_is_warned_of_and_no_cell_is_lost():
    values = np.random.default_rng(0).integers(1, 4, (2, 5, 100))
    pair = Pair(*(Raster(raster(f"{n}.tif", values[n], crs=LON_LAT)) for n in (0, 1)))
    result = match_score(pair)
    assert result.scores["match"] == pytest.approx((values[0] == values[1]).mean())
    assert result.scores["cells_predicted"] == 500
    area = polygons_of([[[rectangle(500_000, 4_999_950, 500_200, 5_000_000)]]], LON_LAT)
    assert match_score(replace(pair, area=area)).scores["cells_predicted"] == 100
    assert "lies off the globe" in result.warnings[-1]


@pytest.mark.parametrize(
    ("place", "lattice"),
    [(place, lattice) for place in (0, 2, 3, 4, 5, 6, 7, 9, 12, 13) for lattice in (0, 1, 10, 13)]
    + [(place, 15) for place in (0, 3, 4, 6, 7, 13)],
)
def test_the_extent_holds_every_cell_of_a_reference_in_another_crs(place, lattice):
    own, world = grid_of(*GRIDS[place]), grid_of(*GRIDS[lattice], shape=(120, 240))
    if lattice == 15:
        world = grid_of(*GRIDS[lattice], shape=(170, 170))
    x, y = moved(world.crs, own.crs, *centres(world))
    turn = {0: 360, 2: 360, 3: 360, 6: 2 * np.pi * 6378137}.get(place, 0)
    cols, rows = own.to_cell(np.array([x - turn, x, x + turn]), y)
    inside = ((cols >= 0) & (cols < 180) & (rows >= 0) & (rows < 90)).any(axis=0) & on_globe(world)
    pair = Pair(saved("r.tif", 1, own), saved("p.tif", 1, world), grid=2, extent=Extent.REFERENCE)
    assert match_score(pair).scores["cells_predicted"] == pytest.approx(inside.sum(), abs=2)
