import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.labels import Part
from mtvton_core.lace import see_through, slits

FOUND = np.zeros((256, 192), np.float32)
FOUND[30:230, 40:150] = 1


def dark_top(seed, rows, radii, shade=246):
    """With pale spots in those rows, and their mask."""
    rng, spots = np.random.default_rng(seed), np.zeros((1024, 768), np.uint8)
    for y in range(*rows, 14):
        for x in range(176, 590, 14):
            cv2.circle(spots, (x, y), int(rng.choice(radii)), 1, -1)
    photo = np.where(FOUND.repeat(4, 0).repeat(4, 1) > 0, np.where(spots, shade, 30), 246)
    return np.dstack([photo.astype(np.uint8)] * 3), spots > 0


@given(st.integers(0, 99))
def test_a_lace_yoke_lets_the_skin_through_and_keeps_its_threads(seed):
    photo, holes = dark_top(seed, (130, 260), (1, 1, 2, 5), shade=235)
    gaps = see_through(photo, FOUND)
    assert gaps[holes].mean() > 0.9
    assert gaps[photo[..., 0] == 30].max() == 0


@given(st.integers(0, 99), st.sampled_from([((130, 900), (1, 1, 2, 5)), ((130, 160), (3,))]))
def test_a_print_all_over_or_an_even_row_of_dots_is_no_lace(seed, spots):
    assert see_through(dark_top(seed, *spots, shade=235)[0], FOUND) is None


def test_a_thin_slit_beside_a_sleeve_is_backdrop_and_a_white_print_is_not():
    parts = (FOUND * Part.TORSO).astype(np.uint8)
    parts[30:230, 125:150] = Part.LEFT_SLEEVE
    photo = np.dstack([np.where(parts, 30, 246).astype(np.uint8)] * 3)
    photo[100:230, 124:126] = photo[100:120, 70:90] = 246
    found = slits(photo, parts)
    assert found[100:230, 124:126].all()
    assert not found[40:220, :120].any()
