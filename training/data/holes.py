"""What Superimpose learns from: real skin, hidden by an imagined old garment."""

from dataclasses import replace

import cv2
import numpy as np

from mtvton_core.anatomy import SOLE, heights, whole_torso
from mtvton_core.geometry import Box, size_of
from mtvton_core.labels import (
    BARE_ARMS,
    BODY_ARMS,
    BODY_FEET,
    BODY_HANDS,
    BODY_LEGS,
    BOTTOMS,
    SKIN,
    WORN_BOTTOM,
    WORN_TOP,
    Body,
    Visible,
)
from mtvton_core.masks import among, distance_to, grow, hull
from mtvton_core.networks.painter import Scene, pure_skin, scene_of
from mtvton_core.networks.rebuilder import HOLE, Beneath
from mtvton_core.stages.superimpose import TORSO_ROWS

from .allowed import ANY, bits
from .wearers import OUTSIDE, Wearer, unsteady

BARE = (Visible.TRUNK_SKIN, Visible.LEG_SKIN, *BARE_ARMS)
SHOULDERS = (Body.TORSO, Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM)
_FULL_LENGTH = (144, 400)
CROP, _CROPS = 88, 2


def _wobble(like: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A smooth random field from about 0 to 1."""
    cells = rng.random((len(like) // 28, 7), np.float32)
    return cv2.resize(cells, size_of(like), interpolation=cv2.INTER_CUBIC)


def _old_top(person: Wearer, rng: np.random.Generator) -> np.ndarray:
    """The real top and the swap's, often with longer sleeves, a higher neck or a lower hem."""
    visible, body = person.visible, person.bodies[0]
    hole = among(visible, WORN_TOP) | among(person.other, WORN_TOP)
    hands = among(body, BODY_HANDS)
    if rng.random() < 0.75:
        arms = among(body, BODY_ARMS) | among(visible, BARE_ARMS)
        cuff = rng.choice([0, 0, rng.uniform(0, 50)])
        sleeves = distance_to(arms & ~grow(hands, 2)) < 2 + rng.uniform(3, 14) * _wobble(body, rng)
        hole |= sleeves & (distance_to(hands) > cuff)
    if rng.random() < 0.8:
        below_chin = distance_to(visible == Visible.FACE) > rng.uniform(0, 28)
        hole |= grow(visible == Visible.TRUNK_SKIN, 2) & below_chin
    if rng.random() < 0.4:
        lower = np.roll(body == Body.TORSO, -rng.integers(0, 50), 0)
        low = heights(body, Box.whole(body)) > 0.5
        hole |= np.roll(hole, rng.integers(4, 30), 0) & ~lower & low
    return hole


def _old_bottom(person: Wearer, rng: np.random.Generator) -> np.ndarray:
    """The real trousers or skirt, and longer ones."""
    visible, body = person.visible, person.bodies[0]
    level = heights(body, Box.whole(body))
    legs = among(body, BODY_LEGS) | (visible == Visible.LEG_SKIN) & ~among(body, BODY_FEET)
    legs &= level < rng.choice([9, 9, rng.uniform(1.2, SOLE)])
    cloth = hull(legs) if rng.random() < 0.3 else legs
    longer = distance_to(cloth) < 1 + rng.uniform(1, 10) * _wobble(body, rng)
    return among(visible, WORN_BOTTOM) | longer & ~among(visible, (*WORN_TOP, *BARE_ARMS))


def _full_length(person: Wearer, rng: np.random.Generator) -> Wearer:
    torso = whole_torso(person.bodies[0], Box.whole(person.visible))
    pixel = torso.height / TORSO_ROWS * np.exp(rng.normal(0.03, 0.06))
    width, height = (side * pixel for side in _FULL_LENGTH)
    box = Box(torso.x + (torso.width - width) / 2, torso.y - 0.17 * torso.height, width, height)
    return person.within(box.moved(*rng.normal(0, 0.02, 2)), _FULL_LENGTH, rng.normal(0, 0.02))


def _beneath(visible: np.ndarray, body: np.ndarray, category: str) -> np.ndarray:
    """What is allowed at each pixel once the garment is off."""
    sets = np.full(visible.shape, ANY, np.uint16)
    tops, bottoms = among(visible, WORN_TOP), among(visible, WORN_BOTTOM)
    off = {"dress": tops | bottoms, "inner": tops, "outer": tops}.get(category, bottoms)
    low = distance_to(bottoms & ~off) < 12  # under the top, trousers may reach here
    low &= ~grow(among(body, (*BODY_ARMS, *BODY_HANDS)), 3)
    sets[off & ~low] = bits(Beneath.SKIN, Beneath.BACKGROUND)
    sets[off & ~low & grow(body > 0, -2)] = bits(Beneath.SKIN)
    sets[off & ~low & grow(body == 0, -2)] = bits(Beneath.BACKGROUND)
    sets[off & low & grow(body > 0, -2) | bottoms & ~off] = bits(Beneath.BOTTOM)
    sets[visible == Visible.BACKGROUND] = bits(Beneath.BACKGROUND)
    sets[among(visible, SKIN)] = bits(Beneath.SKIN)
    return sets


def _corners(skin: np.ndarray, shoulders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Even rows and columns where the painter's crops begin. Shoulders have the most to teach."""
    chances = (skin * (1 + 2 * shoulders))[::2, ::2] + 1e-6
    cells = rng.choice(chances.size, _CROPS, p=chances.ravel() / chances.sum())
    middles = 2 * np.column_stack(np.unravel_index(cells, chances.shape))
    return (middles - CROP // 2).clip(0, np.subtract(skin.shape, CROP))


def holed(person: Wearer, rng: np.random.Generator, full_length: bool) -> dict[str, np.ndarray]:
    twin, person = len(person.bodies) > 1, replace(person, bodies=person.bodies[-1:])
    person = _full_length(person, rng) if full_length else person.framed(rng)
    person = person.mirrored() if rng.random() < (0.5 if full_length else 0.2) else person
    visible, body, category = person.visible, person.bodies[0], person.category
    hole, outside = np.zeros(body.shape, bool), visible == OUTSIDE
    if category not in BOTTOMS:
        hole |= _old_top(person, rng)
    if category in (*BOTTOMS, "dress"):
        hole |= _old_bottom(person, rng)
    hole = distance_to(hole) < 1.5 + rng.uniform(0, 4) * _wobble(body, rng)
    hole &= ~among(visible, (Visible.HAIR, Visible.FACE, Visible.HELD, Visible.SHOES))
    wrist = rng.uniform(0, 10)
    if category not in BOTTOMS and rng.random() < 0.15:  # in a coat's pockets
        hole, wrist = hole | grow(among(body, BODY_HANDS), 6) & (visible != Visible.FACE), np.inf
    fingers = among(body, BODY_HANDS) & (distance_to(among(body, BODY_ARMS)) > wrist)
    hole &= ~(among(visible, BARE_ARMS) & (fingers | (category in BOTTOMS)))
    hole &= ~(among(visible, WORN_TOP) & (category in BOTTOMS))
    near = grow(hole, 4) & ~outside
    scene = scene_of(visible, hole)
    return {
        "photo": person.photo,
        "clean": cv2.medianBlur(person.photo, 3),  # without chains and moles
        "scene": scene,
        "corners": _corners(scene == Scene.REBUILT_SKIN, among(body, SHOULDERS), rng),
        "kept": np.where(hole & ~outside, HOLE, visible * ~outside).astype(np.uint8),
        # Bare limbs give the parser an outline that it does not have under clothes.
        "body": body if twin else unsteady(body, rng),
        "worn": person.worn,
        "sets": _beneath(visible, body, category).astype(np.int32),
        "near": near[..., None],
        "arms": among(visible, BARE_ARMS)[..., None],
        "skin": pure_skin(scene)[..., None],
    }
