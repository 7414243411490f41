"""The colours of rebuilt skin, over Superimpose's frame."""

import numpy as np
from torch import Tensor

from .labels import BARE_ARMS, SLEEVE_PARTS, Visible
from .limbs import limb_shade, plain_shoes
from .masks import among, blur, distance_to, grow, mix, nearest_known, ramp, spread
from .models import Models
from .networks.gfla import SHEEN
from .networks.painter import Scene, pure_skin, scene_of, skin_contrast
from .networks.rebuilder import HOLE, Beneath
from .tensors import to_array, to_batch

_LEATHER = 0.11


def finished_scene(
    kept: np.ndarray, beneath: np.ndarray, worn: np.ndarray, in_front: np.ndarray
) -> np.ndarray:
    """`Scene` labels. `in_front` is where an arm, if there is one, passes before the garment."""
    visible = np.where(beneath == Beneath.BACKGROUND, np.uint8(Visible.BACKGROUND), kept)
    visible[beneath == Beneath.SKIN] = BARE_ARMS[0]
    over = among(kept, (Visible.HAIR, Visible.FACE, Visible.HELD))
    over |= among(visible, BARE_ARMS) & in_front
    visible[(worn > 0) & ~over] = Visible.INNER
    visible[among(worn, SLEEVE_PARTS) & ~over] = Visible.LEFT_SLEEVE
    return scene_of(visible, kept == HOLE)


def _rim_shade(scene: np.ndarray) -> np.ndarray:
    """Where skin turns away or meets cloth. It is too narrow to learn from the labels."""
    cloth = blur(np.roll(among(scene, (Scene.SLEEVE, Scene.CLOTH, Scene.HAIR)), 1, 0), 0.9)
    shade = -0.2 * blur(scene == Scene.BACKGROUND, 1.3) - 0.3 * np.minimum(cloth, 0.7)
    return shade * ramp(distance_to(scene == Scene.REAL_SKIN), 0, 10)


def _joined(painted: np.ndarray, real: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """The painted light, tinted so that it meets the real one on that rim without a seam."""
    if not rim.any():
        return painted
    gap, away = np.clip(real - painted, -0.25, 0.25), distance_to(rim)
    near = blur(nearest_known(gap, rim), 1.2)
    return painted + mix(spread(gap, rim), near, np.exp(-away / 6)) * np.exp(-away / 14)[..., None]


def paint_skin(
    models: Models, rough: Tensor, tone: Tensor, scene: np.ndarray, body: np.ndarray
) -> np.ndarray:
    """From 0 to 1: the painter's colours in and around rebuilt skin, and else the rough ones."""
    light, bare, pure = to_array(rough[0]), scene == Scene.REBUILT_SKIN, pure_skin(scene)
    core = pure & bare
    if core.any():
        painter = models.rebuilder.painter
        planes = painter.planes(rough, *(to_batch([x]).to(rough.device) for x in (scene, body)))
        painted = nearest_known(to_array(models.run(painter, planes, tone)[0]), core)
        contrast = to_array(skin_contrast(tone)[0])
        painted += limb_shade(body, bare)[..., None] * contrast
        painted = _joined(painted, light, pure & ~bare & grow(core, 3))
        painted = nearest_known(np.where(core[..., None], painted, light), pure)
        painted += _rim_shade(scene)[..., None] * contrast
        light = mix(light, painted, ramp(distance_to(pure), 8, 4))
    skin = (to_array(tone[0]) + SHEEN) * np.exp(light) - SHEEN
    return mix(
        skin, _LEATHER * np.exp(3 * light[..., [1, 1, 1]].clip(max=0.2)), plain_shoes(body, bare)
    )
