"""A waistband for trousers whose own was under the old top."""

import numpy as np

from .anatomy import heights, whole_torso
from .geometry import Box
from .labels import BODY_ARMS, BODY_HANDS, BODY_LEGS, Body, Part
from .masks import among, blur, grow, ramp

_WAIST, _SEEN = 0.72, 0.77
"""From the chin to the crotch: where it is put, and where trousers show one of their own."""
_WIDTH, _DIP = 0.05, 0.018
"""As shares of the torso's height. It dips at the front."""


def below_waistband(body: np.ndarray, trousers: np.ndarray, worn: np.ndarray) -> np.ndarray | None:
    """H x W: how far each pixel lies below its upper edge, in its own widths; None if none is due.

    `trousers` is what the photo keeps of them. They go on under a hem that comes near.
    """
    torso, level = whole_torso(body, Box.whole(body)), heights(body, Box.whole(body))
    waist = np.flatnonzero((body == Body.TORSO)[np.abs(level - _WAIST).argmin()])
    if len(waist) < 8 or not trousers[:, waist].any():
        return None
    columns = waist[trousers[:, waist].any(0)]
    if np.quantile(level[trousers[:, columns].argmax(0)], 0.3) < _SEEN:
        return None
    hem = np.quantile(np.where(worn[:, waist] == Part.TORSO, level, 0).max(0), 0.3)
    top = _WAIST if hem < _WAIST - 0.05 else min(hem - 2 * _DIP, _WAIST)
    across = (np.arange(body.shape[1]) - waist.mean()) / (torso.width / 2)
    return ((level - top - _DIP * (1 - np.square(across).clip(0, 1))) / _WIDTH).astype(np.float32)


def on_the_hips(body: np.ndarray) -> np.ndarray:
    """From 0 to 1: where trousers, and not an arm, lie below the waistband."""
    arms = among(body, (*BODY_ARMS, *BODY_HANDS))
    return blur(grow(among(body, (Body.TORSO, *BODY_LEGS)), 5) & ~grow(arms, 2), 1)


def seam_shade(below: np.ndarray) -> np.ndarray:
    """From 0 to 1: the shade of its rolled edge, its seam, and the cloth that hangs from it."""
    lines = 0.22 * np.exp(-np.square((below - 1) / 0.09)) + 0.2 * ramp(below, 0.2, 0)
    return lines + 0.07 * ramp(below, 0.95, 1.05) * ramp(below, 2, 1)
