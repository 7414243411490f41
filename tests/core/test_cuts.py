"""The rules of cut and fit around the SegWarper."""

import cv2
import numpy as np
import pytest

from mtvton_core.framing import SIZE, filled_out, framed_cloth
from mtvton_core.geometry import Box, cut
from mtvton_core.hems import (
    beside_the_waistband,
    choose_hem,
    is_bodysuit,
    legs_apart,
    over_the_shoulders,
    skirt_hem,
)
from mtvton_core.labels import ARMS, BODY_LEGS, Body, Part, Visible
from mtvton_core.masks import grow
from mtvton_core.part_maps import solid_torso
from mtvton_core.sleeve_lengths import sleeves_let_down
from mtvton_core.stages.seg_warper import in_one_piece, without_pinholes
from tests.core.test_limbs import standing
from tests.figures import figure


def flat_top(sleeve):
    parts = np.zeros(SIZE[::-1], np.uint8)
    parts[80:170, 66:126] = Part.TORSO
    parts[80:98, 126 : 126 + sleeve] = Part.LEFT_SLEEVE
    parts[80:98, 66 - sleeve : 66] = Part.RIGHT_SLEEVE
    return parts


def measures(parts):
    torso, sleeve = (Box.whole(parts).around(parts == part) for part in (1, 2))
    return torso.width / torso.height, sleeve.width / torso.height


def test_filling_out_narrows_the_torso_and_keeps_the_sleeves():
    (wide, sleeve), filled = measures(flat_top(30)), measures(filled_out(flat_top(30)))
    assert filled == pytest.approx((wide / 1.25, sleeve), abs=0.02)


@pytest.mark.parametrize(
    ("sleeve", "upper", "fore"),
    [(18, (0.1, 0.5), (0, 0)), (48, (0.7, 1), (0.1, 0.7)), (62, (0.7, 1), (0.8, 1))],
)
def test_sleeves_are_let_down_as_far_as_the_products_reach(sleeve, upper, fore):
    drawn = figure(3)
    body = cut(drawn.body, Box.whole(drawn.body), SIZE, nearest=True)
    capped = (body == Body.TORSO).astype(np.uint8)
    capped[:100][body[:100] == Body.LEFT_UPPER_ARM] = Part.LEFT_SLEEVE
    worn = sleeves_let_down(capped, flat_top(sleeve), "outer", body, True) == Part.LEFT_SLEEVE
    for part, (least, most) in ((Body.LEFT_UPPER_ARM, upper), (Body.LEFT_FOREARM, fore)):
        assert least <= worn[body == part].mean() <= most
    assert worn[body == Body.LEFT_HAND].mean() < 0.1


@pytest.mark.parametrize(("length", "covered"), [(95, False), (125, True)])
def test_a_shops_sleeve_is_let_down_only_if_it_is_plainly_long(length, covered):
    drawn, product = figure(3), flat_top(0)
    product[80 : 80 + length, 126:140] = Part.LEFT_SLEEVE
    body = cut(drawn.body, Box.whole(drawn.body), SIZE, nearest=True)
    short = np.select([body == Body.TORSO, body == Body.LEFT_UPPER_ARM], [1, 2]).astype(np.uint8)
    worn = sleeves_let_down(short, product, "inner", body, flat=False) == Part.LEFT_SLEEVE
    assert (worn[body == Body.LEFT_FOREARM].mean() > 0.7) == covered


def test_a_gap_in_a_sleeve_is_closed():
    drawn, product, lost = figure(3), flat_top(0), slice(135, 160)
    product[80:175, 126:140], product[80:175, 52:66] = Part.LEFT_SLEEVE, Part.RIGHT_SLEEVE
    body = cut(drawn.body, Box.whole(drawn.body), SIZE, nearest=True)
    parts = (body == Body.TORSO).astype(np.uint8)
    for arm in ARMS:
        parts[np.isin(body, arm.body[:2])] = arm.sleeve
    parts[lost][parts[lost] == Part.LEFT_SLEEVE] = 0
    worn = sleeves_let_down(parts, product, "inner", body, flat=False) == Part.LEFT_SLEEVE
    assert worn[lost][body[lost] == Body.LEFT_FOREARM].all()


def test_a_tucked_top_keeps_off_the_sides_of_the_waistband_and_leaves_sleeves_alone():
    visible, parts = np.zeros((2, *SIZE[::-1]), np.uint8)
    visible[:150, 66:126], visible[150:, 70:122] = Visible.INNER, Visible.PANTS
    parts[:160, 64:128], parts[:200, 124:140] = Part.TORSO, Part.LEFT_SLEEVE
    beside = beside_the_waistband(parts, visible)
    assert beside[152:160, 64:70].all()
    assert not beside[:150].any() and not beside[:160, 73:].any()


def test_a_gap_across_the_hips_is_closed_but_a_waist_and_a_keyhole_stay():
    body = np.zeros(SIZE[::-1], np.uint8)
    body[20:230, 70:122] = Body.TORSO
    cover = np.zeros(body.shape, bool)
    cover[30:220, 60:132] = True
    cover[140:160, 60:69] = cover[45:65, 90:102] = False
    assert (in_one_piece(cover, cover, body) == cover).all()
    torn = cover.copy()
    torn[190:208, :125] = False
    assert (in_one_piece(torn, torn, body) == cover).all()


def holes_left(parts, colour):
    view = np.where(parts[..., None] > 0, np.uint8(colour), np.full(3, 246, np.uint8))
    return solid_torso(np.eye(len(Part), dtype=np.float32)[parts], view).argmax(2) == 0


def test_the_gap_between_a_halters_straps_stays_open():
    parts = cv2.circle(flat_top(0), (96, 55), 27, Part.TORSO, 2)
    assert holes_left(parts, 20)[40:72, 88:104].all()


@pytest.mark.parametrize(("colour", "stays"), [(20, True), (243, False)])
def test_a_hole_high_in_white_cloth_is_a_highlight_and_in_dark_a_keyhole(colour, stays):
    parts = flat_top(30)
    parts[88:94, 85:105] = Part.BACKGROUND
    assert holes_left(parts, colour)[90, 95] == stays


def test_the_pale_rim_of_a_torso_is_not_continued_beside_it():
    parts, photo = flat_top(30), np.full((*SIZE[::-1], 3), 246, np.uint8)
    photo[parts > 0], photo[grow(parts > 0, -3)] = 160, 60
    cloth = framed_cloth(photo, Box.whole(photo), parts)
    assert cloth[130:150, 127:135].max() < 80 and (cloth[140, 123] == 160).all()


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ([(66, 165), (125, 165), (125, 178), (98, 215), (93, 215), (66, 178)], True),
        ([(92, 170), (100, 170), (100, 215), (92, 215)], False),  # a tie
        ([(66, 170), (126, 170), (126, 215)], False),  # a slanting hem
    ],
)
def test_a_bodysuit_is_told_by_its_gusset(end, expected):
    assert is_bodysuit(cv2.fillPoly(flat_top(20), [np.array(end)], Part.TORSO)) == expected


def test_a_crop_top_bares_the_midriff_and_a_short_one_meets_the_waistband():
    torso = Box(0, 0, 1, 0.7)
    assert choose_hem(0.39, 0.42, 0.48, torso, "auto") == (0.39, False)
    assert choose_hem(0.52, 0.46, 0.56, torso, "auto")[0] > 0.56


def test_a_top_that_is_far_shorter_than_the_old_one_keeps_its_length():
    assert choose_hem(0.52, 0.52, 0.75, Box(0, 0, 1, 0.7), "auto") == (0.52, False)


def test_pinholes_are_filled_and_the_gap_beside_an_arm_is_not():
    whole = flat_top(40)
    whole[98:170, 140:160] = whole[150:170, 126:140] = Part.LEFT_SLEEVE
    whole[130:150, 126:140] = Part.LEFT_SLEEVE
    whole[98:130, 126:133] = Part.TORSO
    holed = whole.copy()
    holed[110:122, 80:92] = holed[150:154, 145:149] = Part.BACKGROUND
    assert (without_pinholes(holed) == whole).all()


def test_a_flat_top_with_sleeves_covers_the_shoulders_and_keeps_its_neckline():
    drawn = figure(3)
    body = cut(drawn.body, Box.whole(drawn.body), SIZE, nearest=True)
    low = (body == Body.TORSO) + (body == Body.LEFT_UPPER_ARM) * np.uint8(Part.LEFT_SLEEVE)
    low[:90] = Part.BACKGROUND
    worn = over_the_shoulders(low, body)
    assert worn[80:90, 117:130].all() and not worn[:88, 88:104].any()
    strapless = low * (low == Part.TORSO)
    assert (over_the_shoulders(strapless, body) == strapless).all()


def test_trouser_legs_part_at_the_hem_unless_the_shins_touch():
    for gap, parted in ((10, True), (0, False)):
        body = standing(gap)
        rows, columns = np.nonzero(np.isin(body, BODY_LEGS))
        parts, middle = np.zeros_like(body), round(columns.mean())
        parts[rows.min() : rows.max(), columns.min() : middle] = Part.RIGHT_LEG
        parts[rows.min() : rows.max(), middle : columns.max()] = Part.LEFT_LEG
        cleared = legs_apart(parts, body) != parts
        assert cleared[rows.max() - 5].any() == parted
        assert not cleared[: rows.min() + 10].any() and not body[cleared].any()


def test_a_skirt_is_no_longer_than_its_proportions_allow():
    body, hems = np.zeros(SIZE[::-1], np.uint8), []
    body[:64, 70:120] = Body.TORSO
    for length in (60, 100, 200):
        product = np.zeros_like(body)
        product[20 : 20 + length, 66:126] = Part.SKIRT
        hems.append(skirt_hem(0.7, 0.12, product, body))
    assert 0.3 < hems[0] < hems[1] - 0.1 < 0.5 and hems[2] == 0.7
