"""Filling a hole from the photo around it."""

import cv2
import numpy as np

from .framing import SIZE
from .geometry import Box, cut
from .masks import blur, distance_to, mix, nearest_known, ramp, spread
from .tensors import to_pixels


class Continuation:
    """Background or trousers continued into a hole: mirrored at its edge, fading to a blur."""

    def __init__(self, photo: np.ndarray, frame: Box, small: np.ndarray, known: np.ndarray) -> None:
        self.photo, self.frame = photo, frame
        places = cv2.merge(list(np.indices(known.shape, np.float32)[::-1]))
        if not known.any():
            self.smooth, self.jump, self.usable = (
                np.full_like(small, 200),
                0 * places,
                0 * places[..., 0],
            )
            return
        self.smooth = to_pixels(spread(small, known) / 255)
        jump = blur(2 * (nearest_known(places, known) - places), 2.5)
        lands = cv2.remap(blur(known, 1), places + jump, None, cv2.INTER_LINEAR)
        self.usable = (
            blur(ramp(lands, 0.6, 1), 1) * ramp(lands, 0.3, 0.6) * ramp(distance_to(known), 26, 10)
        )
        self.jump = jump * np.float32(frame.height / SIZE[1])

    def over(self, tile: Box) -> np.ndarray:
        smooth, jump, usable = (
            cut(x, tile, tile.size, self.frame) for x in (self.smooth, self.jump, self.usable)
        )
        jump[..., 0] += np.arange(tile.size[0], dtype=np.float32) + tile.x
        jump[..., 1] += np.arange(tile.size[1], dtype=np.float32)[:, None] + tile.y
        mirrored = cv2.remap(
            self.photo, jump, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return mix(smooth, mirrored, usable)
