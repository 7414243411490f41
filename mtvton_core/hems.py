"""Where a top ends on this person, and how it goes into a waistband."""

import cv2
import numpy as np

from .framing import SIZE, hem_level
from .geometry import Box
from .labels import Body, Part
from .masks import distance_to, grow, hull

_OVERLAP, _LET_DOWN, _TUCK_UP = 0.01, 0.13, 0.22
"""Heights are fractions of the frame, which is about 90 cm tall."""
_HANGING_SQUASH = 1.04
_CROPPED, _WAISTBAND = 0.57, 0.8
"""Shares of the way from neck to crotch. A top that ends above the first is meant to bare the
midriff; trousers seen above the second are showing their waistband."""


def waistline(bottom: np.ndarray, body: np.ndarray) -> float | None:
    """The level below which trousers or a skirt are seen across the body."""
    columns = bottom.any(0) & ((body == Body.TORSO).sum(0) > 0.15 * SIZE[1])
    if columns.sum() < 0.08 * SIZE[0]:
        return None
    return float(np.quantile(bottom.argmax(0)[columns], 0.6)) / SIZE[1]


def hanging_hem(parts: np.ndarray, product: np.ndarray) -> float:
    """Where the hem falls if the worn torso keeps the product's proportions."""
    (rows, columns), (own_rows, own_columns) = (
        np.nonzero(m == Part.TORSO) for m in (parts, product)
    )
    drop = hem_level(product == Part.TORSO) * SIZE[1] - np.quantile(own_rows, 0.01)
    scale = columns.std() / (own_columns.std() + 1) / _HANGING_SQUASH
    return float(np.quantile(rows, 0.01) + drop * scale) / SIZE[1]


def choose_hem(
    usual: float, hanging: float, waist: float | None, torso: Box, style: str
) -> tuple[float, bool]:
    """The hem's level, and whether it is tucked in.

    `usual` is the network's guess, which lies between tucked and hanging. A person whose waistband
    shows keeps it showing, unless the garment is of a cut that is worn well below it. A hem that
    falls a little short of the trousers is let down to meet them, unless it is clearly cropped.
    """
    cropped = hanging < torso.y + _CROPPED * torso.height
    if cropped and (waist is None or hanging < waist - _LET_DOWN / 2):
        return hanging, False
    hanging = max(hanging, usual) if style == "loose" else (hanging + usual) / 2
    if waist is None:
        return hanging, False
    high_waist = waist < torso.y + _WAISTBAND * torso.height
    reach = _TUCK_UP if high_waist else 0
    wanted = style == "tucked" or (style == "auto" and usual < waist + reach)
    if wanted and hanging > waist:
        return waist, True
    return max(hanging, min(waist + _OVERLAP, hanging + _LET_DOWN)), False


def tucked_in(parts: np.ndarray, body: np.ndarray, bottom: np.ndarray, waist: float) -> np.ndarray:
    """The torso narrows into the waistband and runs on a little behind it, whose edge ends it."""
    torso, rows = parts == Part.TORSO, np.arange(SIZE[1])[:, None] - waist * SIZE[1]
    end = (torso & (rows > -16)).view(np.uint8)
    lower = cv2.dilate(end, np.ones((14, 1), np.uint8), anchor=(0, 13)).view(bool)
    hips = (body == Body.TORSO) & (np.abs(rows - 8) < 8)  # an arm may hide the waistband's end
    band = grow(hull(bottom & (rows < 16) | hips), -2)
    if not band.any():
        return parts
    over_band = np.maximum.accumulate(band[::-1], 0)[::-1]
    funnel = distance_to(over_band) <= np.maximum(-0.55 * (rows - 3), 0)
    tucked = np.where(lower & over_band & (parts == Part.BACKGROUND), np.uint8(Part.TORSO), parts)
    return tucked * (funnel | (tucked != Part.TORSO) | (rows < -30))
