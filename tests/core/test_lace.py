import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.gaps import palest_cloth, slits
from mtvton_core.labels import Part
from mtvton_core.lace import see_through, sheer_panels, thread_colour

FOUND = np.zeros((256, 192), np.float32)
FOUND[30:230, 40:150] = 1
PARTS = (FOUND * Part.TORSO).astype(np.uint8)
YOKE = np.zeros((24, 18), np.float32)
YOKE[3:7, 4:14] = 0.5


def dark_top(seed, rows, radii, shade=(235,) * 3):
    """With pale spots in those rows, and their mask."""
    rng, spots = np.random.default_rng(seed), np.zeros((1024, 768), np.uint8)
    for y in range(*rows, 14):
        for x in range(190, 580, 14):
            cv2.circle(spots, (x, y), int(rng.choice(radii)), 1, -1)
    photo = np.full((1024, 768, 3), 246, np.uint8)
    photo[120:920, 160:600], photo[spots > 0] = 30, shade
    return photo, spots > 0


def gaps_in(photo, chances):
    cloth = cv2.resize(photo, (192, 256), interpolation=cv2.INTER_AREA)
    panels = sheer_panels(chances, cloth, PARTS)
    return see_through(photo, FOUND, panels, thread_colour(cloth, PARTS))


@given(st.integers(0, 99))
def test_a_lace_yoke_lets_the_skin_through_and_keeps_its_threads(seed):
    photo, holes = dark_top(seed, (140, 260), (3, 4, 5))
    gaps = gaps_in(photo, YOKE)
    assert gaps[holes].mean() > 0.7
    assert gaps[photo[..., 0] == 30].max() == 0


@pytest.mark.parametrize(
    ("rows", "shade", "chances"),
    [
        ((140, 260), (235,) * 3, 0.1 * YOKE),
        ((140, 260), (235,) * 3, YOKE * (np.arange(18) < 7)),
        ((140, 900), (235,) * 3, YOKE),
        ((140, 260), (255, 210, 0), YOKE),
    ],
    ids=["doubtful", "on one side", "all over", "coloured"],
)
def test_a_print_is_no_lace(rows, shade, chances):
    assert gaps_in(dark_top(0, rows, (5,), shade)[0], chances) is None


def test_mesh_is_half_clear_and_a_sheen_on_the_belly_is_not():
    photo = dark_top(0, (0, 0), ())[0]
    photo[130:250, 170:590] = photo[600:640, 330:430] = 130
    photo[500:740, 200:560] = cv2.GaussianBlur(photo[500:740, 200:560], (0, 0), 20)
    chances = YOKE.copy()
    chances[13:17, 6:12] = 0.2
    gaps = gaps_in(photo, chances)
    assert 0.4 < gaps[150:230, 200:560].min() < 0.7
    assert gaps[612:628, 350:410].max() < 0.15


def test_a_thin_slit_beside_a_sleeve_is_backdrop_and_a_white_print_is_not():
    parts = PARTS.copy()
    parts[30:230, 125:150] = Part.LEFT_SLEEVE
    photo = np.dstack([np.where(parts, 30, 246).astype(np.uint8)] * 3)
    photo[100:230, 124:126] = photo[100:120, 70:90] = 246
    found = slits(photo, parts)
    assert found[100:230, 124:126].all()
    assert not found[40:220, :120].any()


def test_a_sliver_between_two_straps_is_backdrop_and_a_letter_on_one_is_not():
    found = FOUND.copy()
    found[30:70, 52:] = 0
    photo = np.dstack([np.where(found, 30, 246).astype(np.uint8).repeat(4, 0).repeat(4, 1)] * 3)
    photo[190:270, 182:186] = photo[140:150, 180:188] = 236
    gaps = see_through(photo, found, None, np.full(3, 30))
    assert gaps[195:265, 182:186].min() > 0.9 and not gaps[:170].any()


@pytest.mark.parametrize(("strap", "clear"), [(16, True), (70, False)])
def test_a_long_pale_piece_is_backdrop_in_a_strap_but_not_in_a_shoulder(strap, clear):
    found = FOUND.copy()
    found[30:100, 40 + strap :] = 0
    photo = np.dstack([np.where(found, 30, 246).astype(np.uint8).repeat(4, 0).repeat(4, 1)] * 3)
    photo[130:390, 168:216] = 243
    photo[600:, 200:260] = 246
    gaps = see_through(photo, found, None, np.full(3, 30))
    assert (gaps is not None and gaps[140:380, 170:214].min() > 0.9) == clear
    assert gaps is None or not gaps[420:].any()


@pytest.mark.parametrize("seen", [True, False])
def test_a_wide_keyhole_is_cleared_whole_if_part_of_it_was_found(seen):
    found = FOUND.copy()
    photo = np.dstack([np.where(found, 30, 246).astype(np.uint8).repeat(4, 0).repeat(4, 1)] * 3)
    photo[170:330, 310:450] = 246
    found[42:62, 77:113] = not seen
    gaps = see_through(photo, found, None, np.full(3, 30))
    assert (gaps is not None and gaps[260:325, 315:445].min() > 0.9) == seen


def test_the_pale_rim_of_the_gap_under_a_sleeve_is_darkened_and_a_white_print_is_not():
    parts = PARTS.copy()
    parts[30:230, 125:150], parts[90:, 120:125] = Part.LEFT_SLEEVE, Part.BACKGROUND
    cloth = np.full((256, 192, 3), 30, np.uint8)
    cloth[90:230, 118:127] = cloth[100:120, 60:110] = 200
    limited = np.minimum(cloth, palest_cloth(cloth, parts))
    assert limited[130:225, 118:127].max() == 30 and limited[100:120, 60:110].min() == 200


@pytest.mark.parametrize(
    ("columns", "shade", "clear"),
    [
        ((372,), 246, True),
        ((372,), 215, False),
        ((342, 372, 402), 246, False),
        ((260,), 246, False),
    ],
    ids=["keyhole", "zip", "letters", "aside"],
)
def test_a_keyhole_shows_the_skin(columns, shade, clear):
    photo = dark_top(0, (0, 0), ())[0]
    for left in columns:
        photo[200:280, left : left + 16] = shade
    gaps = gaps_in(photo, 0 * YOKE)
    assert gaps[240, 380] > 0.9 if clear else gaps is None
