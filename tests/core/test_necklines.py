import numpy as np
import pytest

from mtvton_core.labels import Part
from mtvton_core.necklines import without_back_collar, without_nibbles
from tests.core.test_cuts import flat_top


def chances(parts):
    return np.eye(len(Part), dtype=np.float32)[parts]


def test_a_hood_is_no_part_of_the_garments_outline():
    parts = flat_top(40)
    parts[35:80, 80:112] = Part.TORSO
    kept = without_back_collar(chances(parts), "outer").argmax(2)
    assert not kept[:68].any() and (kept[84:] == parts[84:]).all()


def test_the_edges_of_a_keyhole_in_the_back_are_not_worn_in_front():
    parts = flat_top(40)
    parts[80:100, 78:114] = Part.INSIDE
    parts[90:100, 93:99], parts[84:96, 95:97] = Part.TORSO, Part.BACKGROUND
    kept = without_back_collar(chances(parts), "inner").argmax(2)
    assert (kept[82:98, 80:112] != Part.TORSO).all() and (kept[102:] == parts[102:]).all()


@pytest.mark.parametrize(("depth", "colour", "stays"), [(2, 40, 0), (2, 220, 1), (12, 40, 1)])
def test_a_thin_inside_counts_only_if_it_has_another_colour(depth, colour, stays):
    parts = flat_top(40)
    parts[80 : 80 + depth, 85:107] = Part.INSIDE
    view = np.dstack([np.uint8([246, *[40] * 7, colour])[parts]] * 3)
    assert (without_nibbles(chances(parts), view, "inner").argmax(2) == Part.INSIDE).any() == stays


def test_a_gilets_narrow_shoulders_are_no_hood():
    parts = flat_top(0)
    parts[52:80, 76:116] = Part.TORSO
    assert (without_back_collar(chances(parts), "outer").argmax(2) == parts).all()
