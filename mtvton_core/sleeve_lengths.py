"""How far down the arm a sleeve goes. The network stops short on a far arm, or if it lay flat."""

import cv2
import numpy as np

from .labels import ARMS, SLEEVE_PARTS, Arm, Part
from .masks import among, blur, distance_to, grow, main_pieces

_ELBOW = 0.55
"""Of the way from shoulder to wrist."""
_LONG_SLEEVE = 1.9
"""In a shop's photo, in widths of the chest. No real sleeve this long left the forearm bare."""


def _length(product: np.ndarray, part: Part) -> float:
    sleeve = cv2.findNonZero(main_pieces(product == part, 0.3).view(np.uint8))
    return 0 if sleeve is None else max(cv2.minAreaRect(sleeve)[1])


def _share_of_the_arm(length: float, product: np.ndarray, category: str, flat: bool) -> float:
    """For a sleeve of that length. A shop's tops are left to the network, unless it is long."""
    widths = (product == Part.TORSO).sum(1)
    widths = widths[widths > 0]
    full = np.median(widths[len(widths) // 5 : len(widths) // 2 + 1])
    if category == "inner" and not flat:
        return 0.95 * (length > _LONG_SLEEVE * full)
    if category == "inner":  # on a hanger the chest is narrower
        full = max(full, 0.8 * len(widths))
    return float(np.interp(length / full, (0.3, 0.85, 0.95), (0.2, 0.7, 1))) if length else 0


def _along(body: np.ndarray, arm: Arm) -> np.ndarray:
    """From 0 at the shoulder to 1 at the wrist."""
    upper, fore = (body == part for part in arm.body[:2])
    above, below = distance_to(fore), distance_to(upper)
    length = above[upper].max()
    return _ELBOW + (1 - _ELBOW) * np.minimum(below / (0.9 * length), 1) - _ELBOW * above / length


def sleeves_let_down(
    parts: np.ndarray, product: np.ndarray, category: str, body: np.ndarray, flat: bool
) -> np.ndarray:
    """As long as the product's, and unbroken."""
    parts = parts.copy()
    for arm in ARMS:
        worn = parts == arm.sleeve
        if not worn.any() or not all((body == part).any() for part in arm.body[:2]):
            continue
        share = _share_of_the_arm(_length(product, arm.sleeve), product, category, flat)
        broken = (main_pieces(worn) != worn).any()
        if not share and not broken:
            continue
        along = _along(body, arm)
        cuff = np.quantile(along[worn], 0.9)
        if share < min(cuff + 0.15, 1) and not broken:
            continue
        limb = grow(among(body, arm.body[:2]), 2) & ~grow(body == arm.body[2], 1)
        limb &= (along <= max(share, cuff)) & (along > min(cuff - 0.1, _ELBOW - 0.3 * broken))
        added = (blur(worn | limb, 2) > 0.45) & grow(limb, 3) & ~among(parts, SLEEVE_PARTS)
        parts[added] = arm.sleeve
    return parts
