"""The form of rebuilt limbs and midriffs, which the network paints flat and runs together."""

import cv2
import numpy as np

from .anatomy import heights, whole_torso
from .geometry import Box, pixel_places, size_of
from .labels import ARMS, BODY_ARMS, BODY_FEET, BODY_LEGS, LEGS, SKIN, Body, Leg, Visible
from .masks import among, blur, depth_in, distance_to, grow, main_pieces, nearest_known, ramp
from .networks.rebuilder import HOLE

_NAVEL = 0.715
"""Among `heights`."""


def _bump(values: np.ndarray, middle: float, width: float) -> np.ndarray:
    return np.exp(-np.square((values - middle) / width))


def _across(mask: np.ndarray) -> np.ndarray:
    """From -1 at the left edge of an upright limb to 1 at its right."""
    columns, widths = np.arange(mask.shape[1], dtype=np.float32), mask.sum(1, keepdims=True)
    weight = blur(widths, 3) + 1e-6
    middle, half = (blur(x, 3) / weight for x in ((mask @ columns)[:, None], widths**2 / 2))
    return ((columns - middle) / (half + 0.5)).clip(-1, 1)


def trunk_shade(body: np.ndarray, turn: float) -> np.ndarray:
    """The log of the light to add to a round midriff with a navel, and where an arm lies on it."""
    torso, level = body == Body.TORSO, heights(body, Box.whole(body)).astype(np.float32)
    across = _across(torso)
    aside, down = across - turn * (1 - across**2), level - _NAVEL
    navel = np.hypot(aside / 0.045, down / 0.017)
    belly = 0.03 - 0.2 * np.abs(across) ** 3 - 0.4 * _bump(navel, 0, 0.8)
    belly += 0.07 * _bump(aside, 0, 0.1) * _bump(down, 0.03, 0.018) - 0.06 * _bump(navel, 0, 2.2)
    midline = 0.03 * _bump(np.abs(aside), 0.22, 0.16) - 0.045 * _bump(aside, 0, 0.08)
    belly += midline * _bump(down, -0.1, 0.12)
    belly *= ramp(level, 0.42, 0.5) * ramp(level, 0.95, 0.85)
    depth = blur(depth_in(among(body, BODY_ARMS)), 2)
    crease = np.where(depth > 0, _bump(depth, 0, 1), np.exp(np.minimum(depth, 0) / 2.2))
    crease *= ramp(level, 0.27, 0.34) * ramp(blur(grow(torso, 2), 1.5), 0.3, 0.9)
    return belly * ramp(blur(grow(torso, 3) & (depth < 0), 1), 0.1, 0.9) - 0.3 * crease


def _on_a_leg(body: np.ndarray, leg: Leg, size: float) -> np.ndarray:
    """It is round, and has a kneecap and a shin. `size` is the torso's height."""
    across = _across(among(body, leg.body[:2]))
    shade, shin = 0.06 - 0.3 * np.abs(across) ** 3, np.nonzero(body == leg.body[1])[0]
    if len(shin):
        down = (np.arange(len(body), dtype=np.float32)[:, None] - shin[len(shin) // 30]) / size
        cap, below = np.hypot(across / 0.6, (down + 0.02) / 0.055), ramp(down, -0.09, 0.02)
        shade += 0.05 * _bump(cap, 0, 0.7) - 0.07 * _bump(cap, 1.1, 0.45) * below
        shade += 0.07 * _bump(across, 0, 0.3) * _bump(down, 0.28, 0.18)
    return shade


def limb_shade(body: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """The log of the light to add to that skin. Of two limbs that touch, the smaller is behind."""
    shade, size = np.zeros(body.shape, np.float32), whole_torso(body, Box.whole(body)).height
    legs = among(body, BODY_LEGS)
    if (legs & bare).any():
        left = nearest_known(among(body, LEGS[0].body), legs)
        shade += blur(np.where(left, *(_on_a_leg(body, leg, size) for leg in LEGS)), 0.5)
        shade *= ramp(blur(grow(legs, 3), 2), 0.1, 0.9)
    for pair in ([leg.body[:2] for leg in LEGS], [arm.body[1:] for arm in ARMS]):
        far, near = sorted((among(body, parts) for parts in pair), key=np.count_nonzero)
        if (grow(far & bare, 5) & near).any():
            depth = blur(depth_in(near), 1.5)
            behind = ramp(depth, 0.5, -0.7) * np.exp(np.minimum(depth, 0) / (0.018 * size))
            shade -= 0.55 * behind * ramp(blur(grow(far, 2), 1.5), 0.2, 0.8)
    return shade


def plain_shoes(body: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """From 0 to 1: flat shoes for feet that a hem hid wholly, since painted toes would not pass."""
    shoes, (columns, rows) = (
        np.zeros(body.shape, np.float32),
        cv2.split(pixel_places(size_of(body))),
    )
    feet = among(body, BODY_FEET)
    for leg in LEGS:
        foot = main_pieces(body == leg.body[2])
        if foot.sum() > 30 and bare[foot].mean() > 0.7:
            box = Box.whole(foot).around(foot)
            across = ((columns - columns[foot].mean()) / (box.width / 2)).clip(-1, 1)
            vamp = box.y + box.height * (0.58 - 0.45 * across**2)
            own = grow(foot, 9) & nearest_known(body == leg.body[2], feet)
            shoes = np.maximum(shoes, ramp(rows - vamp, -0.7, 0.7) * own)
    return shoes.astype(np.float32)


def as_legs(edge: np.ndarray, body: np.ndarray, kept: np.ndarray, clad: np.ndarray) -> np.ndarray:
    """The skin's signed edge, with legs as the body map has them: the network runs two together.

    Where they meet real skin, shoes or hands, the network knows better. What is `clad` is left.
    """
    legs = among(body, BODY_LEGS)
    if not (legs & (kept == HOLE) & ~clad).any():
        return edge
    others = among(kept, (*SKIN, Visible.SHOES)) | (body > 0) & ~legs | clad
    share = ramp(distance_to(others), 1, 7) * (distance_to(legs) < 14)
    own = cv2.GaussianBlur(depth_in(body > 0).clip(-4, 4), (0, 0), 0.9, sigmaY=4.5)
    edge = edge.clip(-4, 4)
    return np.maximum(edge + blur(share, 1) * (own - edge), np.where(legs & ~clad, own - 1, -4))
