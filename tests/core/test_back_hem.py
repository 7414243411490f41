import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.back_hem import without_back_hem
from mtvton_core.labels import Part

ROWS, COLUMNS = np.indices((384, 288))
BOW = 1 - ((COLUMNS - 144) / 80) ** 2


def inside_of(back, shades):
    """For a top whose hem hangs that much lower in the middle."""
    torso = (BOW > 0) & (ROWS > 40) & (310 + back * BOW > ROWS)
    view = np.dstack([np.where(torso, shades, 246).astype(np.uint8)] * 3)
    chances = np.eye(len(Part), dtype=np.float32)[torso * Part.TORSO]
    return without_back_hem(chances, view)[..., Part.INSIDE] > 0.5, torso


@given(st.integers(-8, 20), st.integers(20, 28), st.integers(60, 240))
def test_the_shaded_lens_below_the_front_hem_is_inside(rise, back, shade):
    below = 310 - rise * BOW < ROWS
    inside, torso = inside_of(back, shade * (1 - 0.3 * below))
    assert inside[below & torso].mean() > 0.85
    assert not inside[305 - rise * BOW > ROWS].any()


@pytest.mark.parametrize(
    "dark",
    [ROWS < 0, ROWS > 285 + 20 * BOW, ROWS % 20 < 10],
    ids=["plain", "a border", "stripes"],
)
def test_a_curved_hem_stays_whole(dark):
    assert not inside_of(20, 200 - 90 * dark)[0].any()
