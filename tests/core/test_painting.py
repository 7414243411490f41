import numpy as np
import pytest
import torch

from mtvton_core.labels import BARE_ARMS, Part, Visible
from mtvton_core.masks import among, depth_in
from mtvton_core.networks.painter import Scene, scene_of
from mtvton_core.networks.rebuilder import HOLE, Beneath
from mtvton_core.painting import finished_scene, paint_skin
from tests.figures import figure


def test_the_scene_is_what_the_finished_picture_shows():
    columns = [  # kept, beneath, worn, in front: scene
        (HOLE, Beneath.SKIN, 0, 0, Scene.REBUILT_SKIN),
        (HOLE, Beneath.SKIN, Part.TORSO, 0, Scene.CLOTH),
        (HOLE, Beneath.SKIN, Part.TORSO, 1, Scene.REBUILT_SKIN),
        (HOLE, Beneath.BOTTOM, 0, 0, Scene.CLOTH),
        (HOLE, Beneath.BACKGROUND, 0, 0, Scene.BACKGROUND),
        (Visible.RIGHT_ARM, 255, 0, 0, Scene.REAL_SKIN),
        (Visible.RIGHT_ARM, 255, Part.RIGHT_SLEEVE, 0, Scene.SLEEVE),
        (Visible.HAIR, 255, Part.TORSO, 0, Scene.HAIR),
    ]
    *maps, in_front, expected = np.array(columns, np.uint8).T[:, None].copy()
    assert (finished_scene(*maps, in_front > 0) == expected).all()


@pytest.mark.parametrize("tone", [(0.92, 0.78, 0.7), (0.7, 0.45, 0.32), (0.33, 0.2, 0.15)])
def test_a_painted_arm_keeps_its_tone_and_is_round(try_on, tone):
    drawn = figure(3)
    arms = among(drawn.visible, BARE_ARMS)
    rough, own = torch.zeros(1, 3, *arms.shape), torch.tensor(tone).view(1, 3, 1, 1)
    skin = paint_skin(try_on.models, rough, own, scene_of(drawn.visible, arms), drawn.body, 0)
    middle, rim = (skin[m].mean(0) for m in (depth_in(arms) > 6, arms & (depth_in(arms) < 2)))
    assert middle == pytest.approx(tone, abs=0.07)
    assert (rim < 0.96 * middle).all()
    assert rim[0] / rim[2] > middle[0] / middle[2]
