import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.cuffs import with_its_cuff
from mtvton_core.labels import Part
from mtvton_core.masks import grow

ROWS, COLUMNS = np.indices((64, 48), np.float32) + 0.5
STILL = np.dstack([COLUMNS / 24 - 1, ROWS / 32 - 1])


def shirt(length, rounding=0):
    """Its one sleeve hangs from row 40, and its end is rounded by that radius."""
    parts = np.zeros((256, 192), np.uint8)
    parts[40:200, 50:120] = Part.TORSO
    sleeve = cv2.rectangle(np.zeros_like(parts), (124, 0), (153, 39 + length), 1, -1) > 0
    sleeve = grow(grow(sleeve, -rounding), rounding) if rounding else sleeve
    sleeve[:40] = False
    parts[sleeve] = parts[40:55, 120:124] = Part.LEFT_SLEEVE
    return parts


@given(st.integers(40, 60), st.integers(9, 13))
def test_a_short_sleeve_gets_back_the_corners_that_the_layout_rounded(length, rounding):
    worn, corners = shirt(length, rounding), np.s_[38 + length, [125, 152]]
    parts, _ = with_its_cuff(worn, Part.LEFT_SLEEVE, STILL, shirt(length))
    assert not worn[corners].any() and (parts[corners] == Part.LEFT_SLEEVE).all()
    assert not parts[43 + length :, 121:].any()
    assert np.array_equal(parts == Part.TORSO, worn == Part.TORSO)


def test_a_long_sleeve_is_left_as_it_is():
    worn = shirt(150, 10)
    parts, flow = with_its_cuff(worn, Part.LEFT_SLEEVE, STILL, shirt(150))
    assert np.array_equal(parts, worn) and np.array_equal(flow, STILL)
