"""The colours of rebuilt skin, over Superimpose's frame."""

import numpy as np
from torch import Tensor

from .arms import resting_hands
from .labels import BARE_ARMS, SLEEVE_PARTS, Visible
from .limbs import limb_shade, plain_shoes, trunk_shade
from .masks import among, blur, distance_to, grow, mix, nearest_known, ramp, spread
from .models import Models
from .networks.gfla import SHEEN
from .networks.painter import Painter, Scene, pure_skin, scene_of, skin_contrast
from .networks.rebuilder import HOLE, Beneath
from .tensors import to_array, to_batch

_LEATHER, _WARMING, _HAND_SHADE = 0.11, 0.8, 0.5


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
    contact = np.minimum(cloth, 0.7) * ramp(distance_to(scene == Scene.REAL_SKIN), 0, 10)
    return -0.2 * blur(scene == Scene.BACKGROUND, 1.3) - 0.3 * contact


def _joined(painted: np.ndarray, real: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """The painted light, tinted so that it meets the real one on that rim without a seam."""
    if not rim.any():
        return painted
    gap, away = np.clip(real - painted, -0.25, 0.25), distance_to(rim)
    near = blur(nearest_known(gap, rim), 1.2)
    return painted + mix(spread(gap, rim), near, np.exp(-away / 6)) * np.exp(-away / 14)[..., None]


def _warm(light: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """No greyer than the person's tone is in that light; far from real skin the painter drifts."""
    hue = blur(light - light.mean(2, keepdims=True) * (contrast / contrast.mean()), 4)
    return light - hue * ramp(hue[..., 2] - hue[..., 0], 0, 0.05)[..., None] * _WARMING


def _light(
    models: Models,
    planes: Tensor,
    tone: Tensor,
    rough: np.ndarray,
    scene: np.ndarray,
    form: np.ndarray,
) -> np.ndarray:
    """The painter's light, with that form added, continued a little under all that borders it."""
    pure, contrast = pure_skin(scene), to_array(skin_contrast(tone)[0])
    core = pure & (scene == Scene.REBUILT_SKIN)
    painted = to_array(models.run(models.rebuilder.painter, planes, tone)[0])
    painted = _warm(nearest_known(painted, core), contrast) + form[..., None] * contrast
    painted = _joined(painted, rough, pure & ~core & grow(core, 3))
    painted = nearest_known(np.where(core[..., None], painted, rough), pure)
    painted += _rim_shade(scene)[..., None] * contrast
    rim = ramp(distance_to(among(scene, (Scene.CLOTH, Scene.SLEEVE, Scene.BACKGROUND))), 4, 2)
    painted = mix(painted, blur(painted, 1.6), rim)  # or the labels' steps show as beads
    return mix(rough, painted, ramp(distance_to(pure), 8, 4))


def paint_skin(
    models: Models, rough: Tensor, tone: Tensor, scene: np.ndarray, body: np.ndarray, turn: float
) -> np.ndarray:
    """From 0 to 1: the painter's colours in and around rebuilt skin, and else the rough ones."""
    light, bare = to_array(rough[0]), scene == Scene.REBUILT_SKIN
    if (pure_skin(scene) & bare).any():
        planes = Painter.planes(rough, *(to_batch([x]).to(rough.device) for x in (scene, body)))
        rows = np.flatnonzero(bare.any(1))
        top, end = max(rows[0] - 16, 0) // 8 * 8, rows[-1] // 8 * 8 + 24
        form = limb_shade(body, bare) + trunk_shade(body, turn)
        form = form - _HAND_SHADE * blur(np.roll(resting_hands(body), 1, 0), 1.8)
        maps = (x[top:end] for x in (light, scene, form))
        light[top:end] = _light(models, planes[:, :, top // 2 : end // 2], tone, *maps)
    skin, shoes = (to_array(tone[0]) + SHEEN) * np.exp(light) - SHEEN, plain_shoes(body, bare)
    if shoes.any():
        skin = mix(skin, _LEATHER * np.exp(3 * light[..., [1, 1, 1]].clip(max=0.2)), shoes)
    return skin
