import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.labels import Body
from mtvton_core.limbs import as_legs, limb_shade, plain_shoes, trunk_shade
from mtvton_core.networks.rebuilder import HOLE
from tests.figures import figure


def standing(gap):
    """The wearer's left leg is the wider, and so the nearer."""
    body = np.zeros((400, 144), np.uint8)
    body[:20, 60:84], body[20:190, 40:104] = Body.HEAD, Body.TORSO
    for columns, thigh, shin in (
        (np.s_[48 - gap : 72 - gap], Body.RIGHT_THIGH, Body.RIGHT_SHIN),
        (np.s_[72:100], Body.LEFT_THIGH, Body.LEFT_SHIN),
    ):
        body[190:280, columns], body[280:380, columns] = thigh, shin
    return body


def test_legs_are_round_and_one_is_behind_where_they_touch():
    apart, touching = (limb_shade(standing(gap), standing(gap) > 0)[230] for gap in (12, 0))
    assert apart[86] > apart[73] + 0.15
    assert touching[70] < touching[74] - 0.25
    assert not limb_shade(standing(0), standing(0) > 0)[:170].any()


@given(st.integers(4, 12))
def test_a_gap_between_the_legs_is_not_filled_with_skin(gap):
    body = standing(gap)
    everywhere, kept = np.full(body.shape, 4, np.float32), np.full_like(body, HOLE)
    skin = as_legs(everywhere, body, kept, np.zeros(body.shape, bool)) > 0
    assert (skin == (body > 0))[220:360, 40 - gap : 108].all()


def test_only_a_foot_that_was_wholly_hidden_gets_a_shoe():
    body = np.zeros((80, 120), np.uint8)
    body[20:60, 20:40], body[20:60, 80:100] = Body.RIGHT_FOOT, Body.LEFT_FOOT
    bare = body > 0
    bare[40:, 80:] = False
    shoes = plain_shoes(body, bare)
    assert shoes[50:60, 20:40].all() and not shoes[:35, 28:32].any()
    assert not shoes[:, 60:].any()


def test_a_midriff_is_round_and_its_navel_turns_with_it():
    body = figure(3).body
    facing, turned = (trunk_shade(body, turn)[280:330, 160:240] for turn in (0, 0.3))
    navels = [np.unravel_index(x[:, 15:-15].argmin(), (50, 50))[1] + 175 for x in (facing, turned)]
    assert abs(navels[0] - 192) <= 1 and 203 < navels[1] < 213
    assert facing[0, 40] > facing[0, -1] + 0.08
