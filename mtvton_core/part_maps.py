"""Corrections to a top's part map, H x W x `Part` chances, from what is true of every top."""

import cv2
import numpy as np

from .geometry import Box
from .labels import SLEEVE_PARTS, Part
from .masks import among, blur, grow

_COLLAR, _KEYHOLE = 0.06, 0.17
"""As shares of the garment's height: how tall a collar's back may be, and how low a keyhole."""


def solid_torso(chances: np.ndarray) -> np.ndarray:
    """Below the neckline, a gap with torso all round it is a pale print, not backdrop or inside."""
    labels = chances.argmax(2).astype(np.uint8)
    torso, bounds = labels == Part.TORSO, Box.whole(labels).around(labels > 0)
    open_to_the_side = np.pad(~grow(grow(torso, 4), -4), 1, constant_values=True)
    _, pieces = cv2.connectedComponents(open_to_the_side.view(np.uint8))
    enclosed = (pieces != pieces[0, 0])[1:-1, 1:-1]
    deep = grow(enclosed & ~among(labels, SLEEVE_PARTS), -5)
    deep[: round(bounds.y + _KEYHOLE * bounds.height)] = False
    share = blur(deep, 1)[..., None]
    return chances + share * (np.eye(len(Part), dtype=np.float32)[Part.TORSO] - chances)


def without_back_collar(chances: np.ndarray) -> np.ndarray:
    """What lies just above the neck's opening is the collar's back, which the neck will hide."""
    cloth = chances[..., Part.BACKGROUND] < 0.5
    inside = grow(grow(chances[..., Part.INSIDE] > 0.5, -1), 1)
    depth = np.cumsum(cloth, 0)
    rim = inside & (depth < _COLLAR * cloth.any(1).sum())
    above = np.maximum.accumulate(rim[::-1], 0)[::-1]
    above[int(np.nonzero(cloth)[0].mean()) :] = False
    behind = blur(above, 1)[..., None]
    moved = chances[..., 1 : Part.INSIDE] * behind
    inner = chances[..., Part.INSIDE :] + moved.sum(2, keepdims=True)
    return np.dstack([chances[..., :1], chances[..., 1 : Part.INSIDE] - moved, inner])
