import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.anatomy import lean, whole_torso
from mtvton_core.geometry import Box
from mtvton_core.hems import choose_waist
from mtvton_core.labels import Body
from mtvton_core.person_maps import one_person
from tests.figures import figure

BODY = figure(0).body


@given(st.integers(250, 512))
def test_the_torso_is_whole_wherever_the_photo_ends(end):
    full, cut_off = (whole_torso(body, Box.whole(body)) for body in (BODY, BODY[:end]))
    assert cut_off.y == full.y
    assert cut_off.height == pytest.approx(full.height, rel=0.22)


def test_a_close_photo_of_a_slim_figure_is_measured_by_its_head_and_elbows():
    slim = BODY.copy()
    slim[:, 137:157] = slim[:, 227:248] = Body.BACKGROUND
    close = whole_torso(slim[:300], Box.whole(slim[:300]))
    assert close.height == pytest.approx(whole_torso(BODY, Box.whole(BODY)).height, rel=0.15)


@given(st.integers(250, 340))
def test_the_torso_is_whole_though_arms_hide_its_lower_part(row):
    body = BODY.copy()
    body[row:386][body[row:386] == Body.TORSO] = Body.LEFT_FOREARM
    full, hidden = (whole_torso(x, Box.whole(x)) for x in (BODY, body))
    assert hidden.height == pytest.approx(full.height, rel=0.12)


@given(st.integers(-180, 180))
def test_lean_is_the_angle_of_the_spine(angle):
    square = np.pad(BODY, ((64, 64), (128, 128)))
    turning = cv2.getRotationMatrix2D((320, 320), angle, 1)
    turned = cv2.warpAffine(square, turning, (640, 640), flags=cv2.INTER_NEAREST)
    assert lean(turned) == pytest.approx(abs(angle), abs=2)


@given(st.integers(150, 380))
def test_of_two_people_the_larger_or_the_marked_one_is_taken_even_if_they_touch(apart):
    pair = np.zeros((512, 800), np.uint8)
    pair[:, :384] = BODY
    small = cv2.resize(BODY, (336, 448), interpolation=cv2.INTER_NEAREST)
    np.copyto(pair[64:, 24 + apart :][:, :336], small, where=small > 0)
    mark = np.zeros(pair.shape, bool)
    mark[300:320, 180 + apart : 200 + apart] = True
    for holding, own, other in ((None, 192, 192 + apart), (mark, 192 + apart, 192)):
        taken = one_person(pair, pair > 0, holding)
        assert taken[:, own][pair[:, own] == Body.TORSO].all()
        assert not taken[:, other].any()


@given(st.floats(0.1, 0.3), st.floats(0, 0.5), st.sampled_from(["auto", "tucked", "loose"]))
def test_a_new_waistband_leaves_no_gap_below_the_top(usual, old, style):
    level, tucked = choose_waist(usual, old, style)
    assert level <= usual
    assert level <= old or old < usual - 0.08
    assert tucked == {"tucked": True, "loose": False}.get(style, old < usual + 0.04)
