"""A fitted body as a body map. The photo, not the fit's depth, says which part is in front."""

import cv2
import numpy as np

from mtvton_core.labels import ARMS, LEGS, Body, Visible
from mtvton_core.masks import among, grow, nearest_known

from .fit import Evidence
from .rig import Rig


def _shadow(rig: Rig, vertices: np.ndarray, part: Body, shape: tuple[int, ...]) -> np.ndarray:
    """The pixels that one part's triangles cover."""
    triangles = (16 * vertices[rig.faces[(rig.parts[rig.faces] == part).any(1)]]).astype(np.int32)
    mask = np.zeros(shape, np.uint8)
    for triangle in triangles:
        cv2.fillConvexPoly(mask, triangle, (1,), shift=4)
    return mask.view(bool)


def _claim(
    body: np.ndarray, pixels: np.ndarray, fitted: np.ndarray, parts: tuple[Body, ...]
) -> None:
    """Bare skin is body, wherever the fit lies: it takes the nearest of those parts."""
    known = among(fitted, parts)
    if known.any():
        body[pixels] = nearest_known(fitted, known)[pixels]


def draw_body(rig: Rig, vertices: np.ndarray, person: Evidence) -> np.ndarray:
    photo = person.visible[0]
    shadows = {part: _shadow(rig, vertices, part, photo.shape) for part in Body if part}
    body = np.zeros_like(photo)
    far, near = sorted(LEGS, key=lambda leg: vertices[rig.parts == leg.body[2], 1].mean())
    lower = (Body.TORSO, *far.body[::-1], *near.body[::-1])  # the nearer foot is the lower
    for part in lower:
        body[shadows[part]] = part
    _claim(body, photo == Visible.LEG_SKIN, body.copy(), lower)
    body[photo == Visible.TRUNK_SKIN] = Body.TORSO
    body[shadows[Body.HEAD] & (photo != Visible.TRUNK_SKIN)] = Body.HEAD
    for arm, sleeve, _, (upper, fore, hand) in ARMS:
        limb = np.zeros_like(photo)
        for part in (upper, fore, hand):
            limb[shadows[part]] = part
        shown = person.seen(arm, sleeve) | ((body == Body.BACKGROUND) & (limb != hand))
        shown |= (limb == upper) & (person.seen(Visible.HAIR) | grow(shown, 4))
        shown &= (limb > 0) & ~((limb == hand) & ~among(photo, (arm, sleeve)))
        body[shown] = limb[shown]
    for arm, _, _, parts in ARMS:
        limb = np.select([shadows[part] for part in parts[::-1]], parts[::-1]).astype(np.uint8)
        _claim(body, photo == arm, limb, parts)
    body[photo == Visible.FACE] = Body.HEAD
    body[photo == Visible.BACKGROUND] = Body.BACKGROUND
    return body
