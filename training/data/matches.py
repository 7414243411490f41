"""Where a print lies in a product photo and on its wearer: a real pair's true flow, in spots."""

import cv2
import numpy as np

from mtvton_core.geometry import pixel_places, size_of
from mtvton_core.labels import TRUNK_PARTS
from mtvton_core.masks import among, distance_to, grow, nearest_known

_LEAST = 5
_SPOT = 7
"""In the photo's pixels: how far around a match the flow is taken to be known."""
_MOST_TURN = 0.6
"""Beyond this, a repeating pattern has been matched one repeat along."""


def _across(trunk: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each point's place in its row of the mask, from -1 to 1."""
    rows = trunk[points[:, 1].astype(int)]
    left, right = rows.argmax(1), rows.shape[1] - rows[:, ::-1].argmax(1)
    return (2 * points[:, 0] - left - right) / (right - left)


def turn_of(matches: np.ndarray, parts: np.ndarray, worn: np.ndarray) -> float:
    """How far the print's middle has moved, as `Person.turn`. NaN if the matches do not tell."""
    flat, on = (
        _across(among(labels, TRUNK_PARTS), points)
        for labels, points in ((parts, matches[:, :2]), (worn, matches[:, 2:]))
    )
    turns = ((on - flat) / (1 - on.clip(-0.8, 0.8) ** 2))[np.abs(flat) < 0.6]
    return float(np.median(turns)) if len(turns) >= 4 else np.nan


def find_matches(
    product: np.ndarray, parts: np.ndarray, photo: np.ndarray, worn: np.ndarray
) -> np.ndarray:
    """N x 4: x and y in the product photo, then in the wearer's. Plain cloth has none."""
    sift, none = cv2.SIFT.create(1500, contrastThreshold=0.015), np.zeros((0, 4), np.float32)
    found = []
    for image, labels in ((product, parts), (photo, worn)):
        trunk = grow(among(labels, TRUNK_PARTS), -4).view(np.uint8)
        found.append(sift.detectAndCompute(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), trunk))
        if len(found[-1][0]) < 2 * _LEAST:
            return none
    (flat, flat_looks), (on, on_looks) = found
    matches = np.array(
        [
            (*flat[best.queryIdx].pt, *on[best.trainIdx].pt)
            for best, second in cv2.BFMatcher().knnMatch(flat_looks, on_looks, k=2)
            if best.distance < 0.75 * second.distance
        ],
        np.float32,
    )
    if len(matches) < _LEAST:
        return none
    ends = (side.copy() for side in np.hsplit(matches, 2))
    affine, agreeing = cv2.estimateAffine2D(*ends, ransacReprojThreshold=10)
    if affine is None or agreeing.sum() < _LEAST:
        return none
    (across, shear), (_, down) = affine[:, :2]
    matches = matches[agreeing[:, 0] > 0]
    upright = down > 0.2 and 0.55 < across / down < 1.5 and abs(shear) < 0.4 * down
    return matches if upright and abs(turn_of(matches, parts, worn)) < _MOST_TURN else none


def spotted_flow(matches: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """For the wearer's pixels near a match, their place in the product photo; elsewhere NaN."""
    flat, on = matches[:, :2], np.pad(matches[:, 2:], ((0, 0), (0, 1)), constant_values=1)
    affine = np.linalg.lstsq(on, flat, rcond=None)[0]
    rest, known = np.zeros((*shape, 2), np.float32), np.zeros(shape, bool)
    columns, rows = matches[:, 2:].astype(int).T
    rest[rows, columns], known[rows, columns] = flat - on @ affine, True
    pixels = pixel_places(size_of(known))
    places = cv2.transform(pixels, affine.T) + nearest_known(rest, known) + 0.5
    places[distance_to(known) > _SPOT] = np.nan
    return places
