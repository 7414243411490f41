"""Exact edges at full size, from a network's coarse mask and the photo's own colours."""

from typing import NamedTuple

import cv2
import numpy as np

from .geometry import size_of
from .masks import blur, ramp

_DOUBT = 22.0**2
"""Colours that differ by less than this, squared, say little; the coarse mask then decides."""


class Matte(NamedTuple):
    alpha: np.ndarray
    colours: np.ndarray
    """The picture, with what lay behind the subject taken out of its soft edge."""


def _local_colour(small: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weighted = cv2.merge([*(plane * weight for plane in cv2.split(small)), weight])
    near = blur(weighted, 1.2) + 0.02 * cv2.blur(weighted, (15, 15))
    return cv2.divide(near, cv2.merge([cv2.extractChannel(near, 3) + 1e-9] * 4))


def _pick(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Bilinear colours at N x 2 places, which OpenCV needs folded into short rows."""
    folded = np.pad(places, ((0, -len(places) % 4096), (0, 0))).reshape(-1, 4096, 2)
    picked = cv2.remap(image, folded, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return picked.reshape(-1, image.shape[2])[: len(places), :3]


def matte(image: np.ndarray, chance: np.ndarray, reach: float = 1.0) -> Matte:
    """Cut out the subject. `chance` is a smaller soft mask over the same area as `image`.

    Within about twice `reach` of its pixels from the mask's edge, each pixel's opacity is where
    its colour lies between the subject's colour nearby and the surroundings'.
    """
    size, soft = size_of(image), blur(chance, reach)
    alpha = ramp(cv2.resize(chance, size), 0.3, 0.7)
    nearness = cv2.resize(soft, size)
    band = np.flatnonzero((nearness > 0.04) & (nearness < 0.96))
    if not len(band):
        return Matte(alpha, image)
    small = cv2.resize(image, size_of(chance), interpolation=cv2.INTER_AREA).astype(np.float32)
    places = np.stack(np.divmod(band, size[0])[::-1], 1).astype(np.float32)
    places = (places + 0.5) * np.divide(size_of(chance), size, dtype=np.float32) - 0.5
    front, back = (
        _pick(_local_colour(small, np.square(np.square(side * sure))), places)
        for side, sure in ((chance, soft), (1 - chance, 1 - soft))
    )
    seen, gap = image.reshape(-1, 3)[band].astype(np.float32), front - back
    contrast = np.einsum("nc,nc->n", gap, gap)
    share = np.einsum("nc,nc->n", seen - back, gap) / (contrast + 1e-3)
    miss = seen - back - share.clip(0, 1)[:, None] * gap  # a print or a third thing fits neither
    trust = contrast / (contrast + _DOUBT + 6 * np.einsum("nc,nc->n", miss, miss))
    trust *= ramp(np.abs(nearness.ravel()[band] - 0.5), 0.46, 0.36)
    opacity = ramp(trust * share.clip(0, 1) + (1 - trust) * alpha.ravel()[band], 0.15, 0.9)
    alpha.ravel()[band] = opacity
    colours = image.copy()
    own = np.square(opacity)[:, None]
    colours.reshape(-1, 3)[band] = (front + own * (seen - front) + 0.5).clip(0, 255)
    return Matte(alpha, colours)
