import numpy as np
import pytest

from mtvton_core.labels import ARMS, Body, Part
from mtvton_core.masks import grow
from mtvton_core.occlusion import free_arms
from tests.figures import figure

BODY = figure(3).body
VEST = (BODY == Body.TORSO).astype(np.uint8)


@pytest.mark.parametrize(("turn", "left", "right"), [(0, 1, 1), (0.3, 0, 1), (-0.3, 1, 0)])
def test_the_further_upper_arm_of_someone_turned_is_behind_the_top(turn, left, right):
    free = free_arms(BODY, VEST, turn, BODY > 0)[230:260]
    assert [free[BODY[230:260] == arm.body[0]].mean() for arm in ARMS] == [left, right]


def test_an_arm_comes_out_from_behind_the_top_without_a_step():
    body, worn = np.where(BODY < Body.LEFT_UPPER_ARM, BODY, 0), VEST.copy()
    body[170:260, 248:272], body[260:360, 248:272] = Body.LEFT_UPPER_ARM, Body.LEFT_FOREARM
    worn[170:380, 240:256] = Part.TORSO
    covered = (~free_arms(body, worn, 0.3, body > 0))[240:350, 248:256].sum(1)
    assert covered[0] == 8 and covered[-1] == 0 and np.abs(np.diff(covered)).max() == 1


def test_a_raised_forearm_passes_before_a_short_sleeve_and_stays_in_a_long_one():
    body, worn = np.where(BODY < Body.LEFT_UPPER_ARM, BODY, 0), VEST.copy()
    body[160:280, 248:275], body[190:290, 255:275] = Body.LEFT_UPPER_ARM, Body.LEFT_FOREARM
    body[165:190, 255:275] = Body.LEFT_HAND
    for cuff, in_front in ((220, True), (295, False)):
        worn[155:cuff, 247:280] = Part.LEFT_SLEEVE
        assert (free_arms(body, worn, 0, body > 0)[195:215, 260:270] == in_front).all()


@pytest.mark.parametrize("bare", [True, False])
def test_only_a_real_hand_comes_before_its_cuff(bare):
    worn = np.where(grow(np.isin(BODY, ARMS[0].body), 3), np.uint8(Part.LEFT_SLEEVE), VEST)
    free = free_arms(BODY, worn, 0, np.full(BODY.shape, bare))
    assert free[BODY == Body.LEFT_HAND].any() == bare


def test_a_forearm_across_the_trunk_keeps_its_whole_width():
    body, worn = np.where(BODY < Body.LEFT_UPPER_ARM, BODY, 0), VEST.copy()
    body[170:280, 248:272], body[256:280, 160:250] = Body.LEFT_UPPER_ARM, Body.LEFT_FOREARM
    worn[170:380, 240:256] = Part.TORSO
    assert free_arms(body, worn, 0.3, body > 0)[body == Body.LEFT_FOREARM].all()
