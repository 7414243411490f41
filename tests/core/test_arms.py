import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.arms import mend_arms, resting_hands
from mtvton_core.geometry import Box
from mtvton_core.labels import ARMS, Body, Visible
from mtvton_core.masks import among, grow, main_pieces
from mtvton_core.person_maps import within_the_figure
from mtvton_core.records import Person
from tests.figures import figure

UPPER, FORE, HAND = ARMS[0].body


def mended(body, visible):
    chances = np.eye(len(Visible), dtype=np.float32)[visible]
    return mend_arms(Person(figure(0).photo, Box.whole(body), chances, body)).body


def caped(seed):
    """A cape hides the left arm, hand and all."""
    drawn = figure(seed)
    drawn.visible[148:430, 192:345] = Visible.OUTER
    return drawn.body, drawn.visible


@given(st.integers(0, 99))
def test_whole_arms_are_left_alone(seed):
    drawn = figure(seed)
    assert (mended(drawn.body, drawn.visible) == drawn.body).all()


@given(st.integers(0, 99), st.sampled_from([(HAND,), (FORE, HAND), (UPPER, FORE, HAND)]))
def test_an_arm_without_a_hand_goes_behind_the_hip(seed, lost):
    body, visible = caped(seed)
    body[among(body, lost)] = Body.BACKGROUND
    after = mended(body, visible)
    arm, trunk = among(after, (UPPER, FORE)), among(after, (Body.TORSO, Body.LEFT_THIGH))
    assert (main_pieces(arm) == arm).all()
    lowest = np.flatnonzero(arm.any(1))[-1]
    assert lowest > 310 and (arm & grow(trunk, 2))[lowest].any()
    assert (trunk == among(body, (Body.TORSO, Body.LEFT_THIGH))).all()


@pytest.mark.parametrize("end", [Visible.HELD, Visible.PANTS])
def test_an_arm_that_ends_at_a_bag_or_a_trouser_pocket_stays(end):
    body, visible = caped(3)
    visible[grow(body == HAND, 16) & (body != FORE)] = end
    body[body == HAND] = Body.BACKGROUND
    assert (mended(body, visible) == body).all()


def test_the_body_keeps_to_a_bare_arms_outline_and_not_to_a_hole_in_the_top():
    drawn = figure(3)
    drawn.visible[220:240, 180:200] = Visible.BACKGROUND
    chances = np.eye(len(Visible), dtype=np.float32)[drawn.visible]
    askew = Person(drawn.photo, Box.whole(drawn.body), chances, np.roll(drawn.body, 2, 1))
    body = within_the_figure(askew.body, askew.visible)
    assert ((body > 0) == (drawn.body > 0))[375:400, 262:].all()
    assert (body[220:240, 180:200] == Body.TORSO).all()


def test_a_hand_before_the_chest_is_joined_to_its_elbow():
    body, visible = caped(3)
    body[among(body, (FORE, HAND))] = Body.BACKGROUND
    visible[250:280, 180:210] = Visible.LEFT_ARM
    after = mended(body, visible)
    assert after[265, 195] == HAND and after[268, 232] == FORE
    limb = among(after, ARMS[0].body)
    assert (main_pieces(limb) == limb).all()


@pytest.mark.parametrize(("row", "folded", "hand"), [(235, 1, 1), (235, 0, 0), (160, 1, 0)])
def test_skin_on_a_sleeve_is_the_other_hand_if_the_arms_are_folded(row, folded, hand):
    drawn, other = figure(3), ARMS[1]
    body, visible = drawn.body, drawn.visible
    visible[148:330, 192:310] = ARMS[0].sleeved
    if folded:
        body[among(body, other.body[1:])] = Body.BACKGROUND
        body[275:300, 120:235] = other.body[1]
    island = np.zeros(body.shape, bool)
    island[row : row + 20] = grow(body == UPPER, -3)[row : row + 20]
    visible[island] = ARMS[0].bare
    after = mended(body, visible)
    assert (after[island] == (other.body[2] if hand else UPPER)).all()
    assert (resting_hands(after) == island * hand).all()
