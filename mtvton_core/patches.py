"""Which of a view's patches DINOv2 need encode. Far from the subject, a few stand in for all."""

import cv2
import numpy as np

from .masks import grow, main_pieces, nearest_known
from .networks.dinov2 import GRID

_STEP = 3
"""The stand-ins are this many patches apart."""


def off_the_backdrop(view: np.ndarray) -> np.ndarray:
    """Whatever is not exactly the colour of the corners, as a shop's backdrop is."""
    backdrop = np.median(view[[1, 1, -2, -2], [1, -2, 1, -2]], 0)
    return cv2.inRange(view, backdrop - 1, backdrop + 1) == 0


def stand_ins(subject: np.ndarray) -> np.ndarray:
    """For each patch, the number of the one that is encoded for it. `subject` covers the view."""
    shares = cv2.resize(subject.astype(np.float32), GRID[::-1], interpolation=cv2.INTER_AREA)
    rim = np.pad(np.zeros(np.subtract(GRID, 2), bool), 1, constant_values=True)
    outside = main_pieces(~grow(shares > 0.02, 1), 0, holding=rim)  # white cloth has flat patches
    own = np.arange(outside.size).reshape(GRID)
    chosen = outside & (np.indices(GRID) % _STEP == _STEP // 2).all(0)
    return (np.where(outside, nearest_known(own, chosen), own) if chosen.any() else own).ravel()
