"""The light in both photos: the person's is carried over, and a snapshot's is evened out."""

from typing import Any

import cv2
import numpy as np

from .framing import SIZE
from .geometry import Box, cut
from .labels import BOTTOMS, WORN_BOTTOM, WORN_TOP
from .masks import among, blur, grow, ramp
from .networks.gfla import SHEEN
from .records import Garment, Layout

_BROAD = 14.0
"""In the frame's pixels. Anything finer may be a faint print on the old garment."""
_TRUST = 0.7


def fold_contrast(brightness: Any) -> Any:
    """Cameras flatten the folds of pale cloth: this makes them alike for cloth from 0 to 1."""
    return 0.7 + 2.2 * brightness


def brightness_of(garment: Garment) -> float:
    return float(np.mean(cv2.mean(garment.cloth, (garment.parts > 0).view(np.uint8))[:3]) / 255)


def contact_depth(garment: Garment) -> float:
    """How deep the shade is beside whatever touches the cloth."""
    return 0.5 / max(fold_contrast(brightness_of(garment)), 1.4)


def _slopes(light: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Along x and y, from -1 to 1, of the plane that fits best. A print counts for little."""
    rows, columns = np.nonzero(where)
    places = np.column_stack([columns / where.shape[1] * 2, rows / len(where) * 2, 0 * rows + 1])
    values, weight = light[where], np.ones(len(rows))
    for _ in range(4):
        plane = np.linalg.lstsq(places * weight[:, None], values * weight, rcond=None)[0]
        weight = 1 / (1 + np.square((places @ plane - values) / 0.15))
    return plane[:2]


def room_light(garment: Garment) -> np.ndarray:
    """How a snapshot's log brightness slopes across the garment's frame, along x and y.

    Only what the cloth and the floor or wall around it share is light; the rest may be dye.
    """
    size = (SIZE[0] // 6, SIZE[1] // 6)
    parts = cv2.resize(garment.parts, size, interpolation=cv2.INTER_NEAREST)
    cloth = grow(parts > 0, -1)
    around = ~grow(parts > 0, 1) & garment.frame.overlap(Box.whole(garment.photo), size)
    if not garment.laid_flat or min(cloth.sum(), around.sum()) < 60:
        return np.zeros(2, np.float32)
    photo = cut(garment.photo, garment.frame, size, nearest=True)
    light = np.log(photo.mean(2) / 255 + SHEEN)
    own, room = _slopes(light, cloth), _slopes(light, around)
    return np.median([own, 1.5 * room, 0 * own], 0).astype(np.float32)


def _plain_shading(photo: np.ndarray, cloth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A garment's light and shade, in `fold_contrast`'s units, and how far it is nothing else."""
    light = cv2.log(blur(photo, 0.7) / 255 + SHEEN)
    usual = np.median(light[cloth][::5], 0)
    red, green, blue = cv2.split(light - usual)
    brightness = float(np.exp(usual).mean()) - SHEEN
    shade = (red + green + blue) / 3 * fold_contrast(brightness)
    edges = np.abs(shade - blur(shade, 1.5)) > 0.16
    tinted = np.abs(red - green) + np.abs(blue - green) > 0.12 + 0.3 * np.abs(shade)
    plain = grow(cloth, -1) & ~grow(cloth & (edges | tinted | (np.abs(shade) > 0.9)), 3)
    blocks = float(np.subtract(*np.quantile(shade[cloth][::5], (0.9, 0.1))))
    trust = np.interp(plain.sum() / cloth.sum(), (0.45, 0.7), (0, 1)) * np.interp(
        blocks, (0.7, 1), (1, 0)
    )
    trust *= np.interp(brightness, (0.12, 0.3), (0, 1))  # black cloth hides its light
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
    gap = shade / fold_contrast(brightness_of(garment)) - shading
    gap -= (gap * plain).sum() / (plain.sum() + 1)
    weight = blur(plain, _BROAD)
    return _TRUST * ramp(weight, 0.05, 0.8) * blur(gap * plain, _BROAD) / (weight + 1e-3)
