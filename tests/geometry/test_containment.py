import numpy as np
import pytest

from map_agreement.algorithms import Polygons
from map_agreement.algorithms.align.polygon_map import PolygonLayer
from map_agreement.algorithms.classes.values import is_class
from map_agreement.algorithms.io.crs import Projection, as_wkt
from map_agreement.algorithms.reproject.own_crs import PolygonLookup
from support.files import UTM, wkb
from support.places import holds, polygons_of, star

AS_THEY_ARE = Projection("", "", ("", ""))


@pytest.mark.parametrize("seed", range(12))
def test_points_are_in_the_polygons_that_ray_casting_finds(seed):
    rng = np.random.default_rng(seed)
    features = [
        [
            [star(rng, *centre, size, rng.choice([3, 9, 300])) for size in (3, 1)]
            for centre in rng.uniform(0, 10, (2, 2))
        ]
        for _ in range(5)
    ]
    x, y = rng.uniform(-1, 11, (2, rng.choice([1, 30, 3000])))
    expected = np.full(x.size, -1)
    for number, parts in enumerate(features):
        expected[holds(parts, x, y)] = number
    lookup = PolygonLookup(polygons_of(features).rings, AS_THEY_ARE)
    assert (lookup.features_at(x, y) == expected).all()


def test_a_point_on_an_edge_goes_east_and_south():
    squares = [
        [[np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + corner]]
        for corner in np.array([(1, 0), (0, 0), (1, 1), (0, 1)])
    ]
    x, y = np.array([(1, 1), (1, 1.5), (0.5, 1), (0, 2), (2, 1), (1, 0), (np.nan, 1)]).T
    found = PolygonLookup(polygons_of(squares).rings, AS_THEY_ARE).features_at(x, y)
    assert found.tolist() == [0, 2, 1, 3, -1, -1, -1]


def test_points_in_another_crs_meet_longitudes_past_180():
    shape = wkb("POLYGON((370 40,380 40,380 50,370 50,370 40))")
    layer = PolygonLayer(Polygons.from_wkb([shape], [7], crs="EPSG:4326"))
    project = Projection(as_wkt(UTM), layer.crs, ("", ""))
    inside, outside = layer.entries_at(np.array([5e5, 5e5]), np.array([5e6, 6e6]), project)
    assert inside == 7
    assert not is_class(outside)
