"""The photo's own light, read from the plain cloth that the person is wearing."""

from typing import Any

import cv2
import numpy as np

from .framing import SIZE
from .geometry import cut
from .labels import BOTTOMS, WORN_BOTTOM, WORN_TOP
from .masks import among, blur, grow, ramp
from .networks.gfla import SHEEN
from .records import Layout

_BROAD = 3.0
"""In the frame's pixels. Anything finer may be a seam or a button of the old garment."""
_TRUST = 0.7


def fold_contrast(brightness: Any) -> Any:
    """Cameras flatten the folds of pale cloth: this makes them alike for cloth from 0 to 1."""
    return 0.7 + 2.2 * brightness


def _plain_shading(photo: np.ndarray, cloth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A garment's light and shade, in `fold_contrast`'s units, and how far it is nothing else."""
    light = cv2.log(blur(photo, 0.7) / 255 + SHEEN)
    usual = np.median(light[cloth][::5], 0)
    red, green, blue = cv2.split(light - usual)
    shade = (red + green + blue) / 3 * fold_contrast(float(np.exp(usual).mean()) - SHEEN)
    edges = np.abs(shade - blur(shade, 1.5)) > 0.16
    tinted = np.abs(red - green) + np.abs(blue - green) > 0.12 + 0.3 * np.abs(shade)
    plain = grow(cloth, -1) & ~grow(cloth & (edges | tinted | (np.abs(shade) > 0.9)), 3)
    blocks = float(np.subtract(*np.quantile(shade[cloth][::5], (0.9, 0.1))))
    trust = np.interp(plain.sum() / cloth.sum(), (0.45, 0.7), (0, 1)) * np.interp(
        blocks, (0.7, 1), (1, 0)
    )
    return shade, plain * np.float32(trust)


def relit(layout: Layout, visible: np.ndarray, shading: np.ndarray) -> np.ndarray:
    """What to add to a generated shading to give it the broad light of the old garment."""
    garment = layout.garment
    old = WORN_BOTTOM if garment.category in BOTTOMS else WORN_TOP
    cloth = grow(among(visible, old), -2)
    if (cloth & (layout.parts > 0)).sum() < 500:
        return np.zeros_like(shading)
    shade, plain = _plain_shading(cut(layout.person.photo, layout.frame, SIZE), cloth)
    plain *= grow(layout.parts > 0, -2)
    brightness = np.mean(cv2.mean(garment.cloth, (garment.parts > 0).view(np.uint8))[:3]) / 255
    gap = shade / fold_contrast(float(brightness)) - shading
    gap -= (gap * plain).sum() / (plain.sum() + 1)
    added = np.zeros_like(shading)
    for sigma in (5 * _BROAD, _BROAD):  # the light's direction carries over prints and past the hem
        weight = blur(plain, sigma)
        added += ramp(weight, 0.05, 0.8) * (blur((gap - added) * plain, sigma) / (weight + 1e-3))
    return _TRUST * added
