import numpy as np
import pytest

from map_agreement.algorithms import InvalidSetting
from map_agreement.algorithms.focal.window_sizes import DEFAULT_SLICES, parse_windows


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("3-99", [3, 5, 7, 9]),
        ("3-999999999999", [3, 5, 7, 9]),
        ("", [3, 5, 7, 9]),
        ("ALL", [3, 5, 7, 9]),
        ("7, 3", [3, 7]),
        ("2 - 6;9", [3, 5, 9]),
        ("5-10", [5, 7, 9]),
        ("1, auto", [1, 3, 5, 7, 9]),
        ("doubling", [3, 7]),
        ([5, 3], [3, 5]),
        (range(3, 8, 2), [3, 5, 7]),
        (np.array([1, 9]), [1, 9]),
        (7, [7]),
    ],
)
def test_window_lists(given, expected):
    assert parse_windows(given, "auto", 10) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("4", "size is 3 or 5"),
        ([3, 4], "size is 3 or 5"),
        ("11", "size is 9"),
        ("10-99", "size is 9"),
        ("0", "size is 1"),
        ("big", "not a window"),
        (",", "not a window"),
    ],
)
def test_a_bad_window_names_the_nearest_valid_size(given, message):
    with pytest.raises(InvalidSetting, match=message):
        parse_windows(given, "auto", 10)


def test_the_default_slices_are_cut_to_the_map():
    assert parse_windows([7, 17, 27, 37], DEFAULT_SLICES, 20) == [7, 17]
    assert parse_windows("", DEFAULT_SLICES, 4) == [3]


@pytest.mark.parametrize("side", [60, 200, 517, 2000, 4001, 30_000, 1_000_000])
def test_the_ladder_climbs_to_the_whole_map_in_about_25_sizes(side):
    sizes = np.array(parse_windows("auto", "auto", side))
    assert 20 <= sizes.size <= 30
    assert {3, 7, 17, 27, 37} < set(sizes)
    assert sizes[-1] in (side - 1, side)
    assert (sizes % 2 == 1).all()
    assert (sizes[1:] <= 2 * sizes[:-1] + 1).all()
