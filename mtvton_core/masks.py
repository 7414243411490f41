"""Small operations on masks and on pictures with holes."""

from collections.abc import Iterable

import cv2
import numpy as np

from .geometry import size_of


def among(labels: np.ndarray, wanted: Iterable[int]) -> np.ndarray:
    """Where a uint8 label map holds one of the wanted labels."""
    table = np.zeros(256, np.uint8)
    table[list(wanted)] = 1
    return cv2.LUT(labels, table).view(bool)


def grow(mask: np.ndarray, radius: int) -> np.ndarray:
    """Dilate a boolean mask by a disc, or erode it if the radius is negative."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    operation = cv2.dilate if radius > 0 else cv2.erode
    return operation(mask.astype(np.uint8), disc).view(bool)


def and_above(mask: np.ndarray) -> np.ndarray:
    """The mask, and all that is above it in each column."""
    return np.maximum.accumulate(mask[::-1])[::-1]


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the mask, in pixels."""
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5)


def depth_in(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the mask's edge: positive inside, and negative outside."""
    return distance_to(~mask) - distance_to(mask)


def nearest_known(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Give every pixel the value of the nearest known one. Some pixel must be known."""
    _, owner = cv2.distanceTransformWithLabels(
        (~known).astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known][owner - 1]


def main_pieces(
    mask: np.ndarray, share: float = 1.0, holding: np.ndarray | None = None
) -> np.ndarray:
    """The connected pieces that have at least `share` of the largest one's area.

    With `holding`, only the area within that mask counts.
    """
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    if count == 2 and holding is None and share <= 1:
        return mask.copy()
    areas = np.bincount(pieces[mask if holding is None else mask & holding], minlength=count)
    return (areas >= max(share * areas.max(), 1)).take(pieces)


def far_end(mask: np.ndarray, far: np.ndarray, share: float = 0.25) -> np.ndarray:
    """The row and column in the middle of that share of a mask where `far` is greatest."""
    return np.argwhere(mask & (far >= np.quantile(far[mask], 1 - share))).mean(0)


def hull(mask: np.ndarray) -> np.ndarray:
    """The convex hull."""
    filled = np.zeros(mask.shape, np.uint8)
    if mask.any():
        cv2.fillConvexPoly(filled, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), (1,))
    return filled.view(bool)


def blur(array: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(array.astype(np.float32, copy=False), (0, 0), sigma)


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """0 at `low`, 1 at `high`, linear between and flat beyond."""
    return np.clip((values - low) * np.float32(1 / (high - low)), 0, 1)


def mix(under: np.ndarray, over: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """`over` laid on `under`. Both have one type and shape; alpha is float32, H x W."""
    return cv2.blendLinear(under, over, 1 - alpha, alpha)


def spread(image: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Continue the known pixels of an H x W x 3 picture smoothly over the rest, as float32."""
    weight = known.astype(np.float32)
    levels = [cv2.merge([*(plane * weight for plane in cv2.split(image)), weight])]
    while min(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    filled = None
    for level in reversed(levels):
        weight = cv2.extractChannel(level, 3)
        mean = cv2.divide(level, cv2.merge([weight + 1e-12] * 4))
        if filled is not None:
            mean = mix(cv2.pyrUp(filled, dstsize=size_of(level)), mean, np.minimum(3 * weight, 1))
        filled = mean
    assert filled is not None
    return cv2.cvtColor(filled, cv2.COLOR_RGBA2RGB)
