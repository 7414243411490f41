"""Hair over other cloth. Published labels take the gaps between strands for hair, and on a dark or
printed top nothing tells otherwise; on a plain top of another colour, the pixels do."""

from collections.abc import Sequence

import cv2
import numpy as np

from mtvton_core.labels import WORN_TOP, Visible
from mtvton_core.masks import among, blur, distance_to, grow, hull, mix, nearest_known, ramp, spread
from mtvton_core.tensors import to_pixels

from .allowed import bits
from .restyling import tiled

_WISPS = 14
"""How far from the hair's edge, either way, there may be strands or gaps."""
_CONTRAST, _PLAIN = 70, 0.12
"""Of 255, between the hair and the cloth; and the cloth's own spread, as a share of that."""


def cloth_among_hair(photo: np.ndarray, visible: np.ndarray) -> np.ndarray | None:
    """From 0 to 1, how much of each pixel is the top; None unless its colours tell that well."""
    hair, top = visible == Visible.HAIR, among(visible, WORN_TOP)
    from_hair, from_top = distance_to(hair), distance_to(top)
    zone = (hair | top) & (from_hair < _WISPS) & (from_top < _WISPS) & grow(hull(top), 3)
    cloth = grow(top, -2) & (from_hair > 4) & (from_hair < 2 * _WISPS)
    locks = grow(hair, -2) & (from_top > 5) & (from_top < 4 * _WISPS)
    if min(zone.sum(), cloth.sum(), locks.sum()) < 500:
        return None
    colours = photo.astype(np.float32)
    middle = np.median(colours[cloth], 0)
    # The direction that best parts the two, so that the hair's highlights do not count as cloth.
    gap = middle - np.median(colours[locks], 0)
    scatter = np.cov(colours[locks].T) + np.cov(colours[cloth].T) + 30 * np.eye(3)
    axis = np.linalg.solve(scatter, gap)
    share = 1 + (colours - middle) @ (axis / (axis @ gap + 1e-6))
    spreads = [np.quantile(np.abs(share[x] - own), 0.8) for x, own in ((cloth, 1), (locks, 0))]
    if np.linalg.norm(gap) < _CONTRAST or max(spreads[0], spreads[1] / 2) > _PLAIN:
        return None
    near = ramp(from_hair, _WISPS / 2, _WISPS / 4) * zone
    whole = blur(top, 0.6)
    return (whole + near * (ramp(share, 0.2, 0.8) - whole)).astype(np.float32)


def wisps(visible: np.ndarray) -> np.ndarray:
    """Where hair meets the top, and lies over it."""
    hair, top = visible == Visible.HAIR, among(visible, WORN_TOP)
    near = grow(hair, 5) & (distance_to(top) < _WISPS) & grow(hull(top), 3)
    return near & grow(hair | top, -1)


def with_wisps(sets: np.ndarray, visible: np.ndarray, share: np.ndarray | None) -> np.ndarray:
    """Those labels, narrowed by that share, or left open without it.

    What is a third cloth goes with the cloth.
    """
    near, top = wisps(visible), grow(among(visible, WORN_TOP), -3)
    if not top.any():
        return sets
    cloth = nearest_known(sets, top)
    if share is None:
        return np.where(near & grow(top, 11), sets | cloth, sets)
    sets = np.where(near & (share < 0.2), np.uint16(bits(Visible.HAIR)), sets)
    return np.where(near & (share > 0.35), cloth, sets)


def in_other_cloth(
    photo: np.ndarray, share: np.ndarray, swatches: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """The top with a print, or in a colour that is hard to tell from the hair."""
    solid = grow(share > 0.95, -1)
    old = mix(spread(photo, solid)[..., :3], photo.astype(np.float32), solid.astype(np.float32))
    shade = (old.mean(2) + 40) / (np.median(old.mean(2)[solid]) + 40)
    shade = (shade ** rng.uniform(1, 2)).clip(0.3, 1.4) * (1 - 0.4 * blur(1 - share, 2.5))
    if swatches and rng.random() < 0.6:
        pattern = tiled(swatches, share.shape, rng)
    else:
        pattern = rng.choice([0.1, 0.1, 0.1, 0.3, 0.6]) * rng.uniform(0.7, 1.3, 3)
    new = to_pixels(pattern * shade[..., None]).astype(np.float32)
    pixels = (photo + share[..., None] * (new - old)).clip(0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 93))[1], 1)
