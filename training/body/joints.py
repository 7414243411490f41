"""Keypoints read off a parsed body map, for photos that come without any."""

import numpy as np

from mtvton_core.labels import ARMS, LEGS, Body
from mtvton_core.masks import grow, main_pieces

from .fit import OPENPOSE


def joints_of(body: np.ndarray) -> np.ndarray:
    """OpenPose's rows of x, y and confidence.

    The hips are left out: they are what a parser misplaces under a coat, and what a fit can mend.
    """
    pose = np.zeros((len(OPENPOSE), 3), np.float32)

    def put(name: str, where: np.ndarray, confidence: float) -> None:
        if where.sum() >= 4:
            pose[OPENPOSE.index(name)] = (*np.argwhere(where).mean(0)[::-1], confidence)

    def between(first: Body, second: Body) -> np.ndarray:
        return main_pieces(grow(body == first, 2) & grow(body == second, 2))

    put("nose", main_pieces(body == Body.HEAD), 0.8)
    for side, arm, leg in zip(("left", "right"), ARMS, LEGS, strict=True):
        upper = main_pieces(body == arm.body[0])
        put(
            f"{side}_shoulder",
            upper & (np.cumsum(upper.sum(1)) < 0.15 * upper.sum())[:, None],
            0.55,
        )
        put(f"{side}_elbow", between(*arm.body[:2]), 0.6)
        put(f"{side}_wrist", between(*arm.body[1:]), 0.7)
        put(f"{side}_knee", between(*leg.body[:2]), 0.55)
        put(f"{side}_ankle", between(*leg.body[1:]), 0.8)
    return pose
