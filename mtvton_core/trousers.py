"""The outline and form of trousers or a skirt where a coat hid them."""

import cv2
import numpy as np

from .anatomy import WAIST, heights
from .geometry import Box
from .labels import BODY_LEGS, LEGS, WORN_BOTTOM, Body, Part, Visible
from .lighting import fold_contrast
from .masks import (
    among,
    and_above,
    blur,
    depth_in,
    distance_to,
    grow,
    hull,
    main_pieces,
    nearest_known,
    ramp,
)


def _skirted(kept: np.ndarray) -> np.ndarray:
    """H x 1: the rows down to a skirt's hem."""
    return and_above((kept == Visible.SKIRT).sum(1, keepdims=True) > 12)


def trouser_edge(
    guess: np.ndarray, body: np.ndarray, kept: np.ndarray, worn: np.ndarray
) -> np.ndarray:
    """Their signed edge, in place of the network's guess, which follows the coat's.

    They stand off the legs as far as they do where their own outline is seen, and less higher up.
    """
    legs, seen = among(body, (Body.TORSO, *BODY_LEGS)), among(kept, WORN_BOTTOM)
    outline = seen & grow(kept == Visible.BACKGROUND, 1)
    if not outline.any():
        return guess
    between = np.maximum.accumulate(legs, 1) & np.maximum.accumulate(legs[:, ::-1], 1)[:, ::-1]
    off = cv2.GaussianBlur(depth_in(~(legs | between & _skirted(kept))), (0, 0), 1, sigmaY=5)
    level = np.broadcast_to(heights(body, Box.whole(body)), body.shape).astype(np.float32)
    ease, seen_at = cv2.split(blur(nearest_known(np.dstack([off, level]), outline), 2))
    hem = max(level[(worn == Part.TORSO).sum(1) > 12].max(initial=0), WAIST)
    taper = ((level - hem + 0.08) / np.maximum(seen_at - hem + 0.08, 0.05)).clip(0, 1)
    room = 1.5 + taper * (ease - 1).clip(-6) - off
    taut = blur(depth_in(hull(main_pieces(seen, 0.01) | legs & (level > WAIST - 0.1))), 1.5)
    room = np.minimum(room, taut + 0.5)
    over_them = (level > hem) & and_above(seen)
    least = np.minimum(room - 1, blur(depth_in(over_them), 1))
    hips = np.minimum(taut - 3, blur(depth_in(over_them & (level < 1)), 1))
    return np.maximum.reduce([np.minimum(guess, room), least, hips]).astype(np.float32)


def trouser_shade(
    edge: np.ndarray, photo: np.ndarray, body: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """From 0 to 1: they turn from the light at their sides, and between two legs."""
    seen = among(kept, WORN_BOTTOM)
    left, right = (distance_to(among(body, leg.body)) for leg in LEGS)
    inseam = (np.maximum(left, right) < 3) & ~_skirted(kept)
    inseam = cv2.GaussianBlur(inseam.astype(np.float32), (0, 0), 1.2, sigmaY=6) ** 2
    depth = 0.6 / max(fold_contrast(photo[seen].mean() / 255), 1) ** 1.3
    inside = np.where(seen | (edge > 0), 1, 0).astype(np.float32)
    sides = 1 - cv2.blur(inside, (21, 1))
    return depth * (blur(sides, 1.5) + inseam) * ramp(distance_to(seen), 1, 12)
