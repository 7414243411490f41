"""Corrections to a product's part map, H x W x `Part` chances, from what is true of clothes."""

from collections.abc import Sequence

import cv2
import numpy as np

from .geometry import Box
from .labels import DRAWN_PARTS, LEG_PARTS, PARTS_OF, SLEEVE_PARTS, Part
from .masks import among, blur, grow, main_pieces, nearest_known

BRIEF_LEGS = 0.6
"""Shorts whose legs are less than this share of their hip can be flowed in one piece."""
_KEYHOLE = 0.17
"""How low one may be, as a share of the garment's height."""
_STRAP, _ALIKE = 3, 8
"""Half a strap's width, in pixels; and how far apart, of 255, two whites may be."""


def only_parts(chances: np.ndarray, parts: Sequence[Part]) -> np.ndarray:
    """What was taken for a part of another category goes to the first of these, the trunk."""
    foreign = [part for part in DRAWN_PARTS if part not in parts]
    chances = chances.copy()
    chances[..., parts[0]] += chances[..., foreign].sum(2)
    chances[..., foreign] = 0
    return chances


def level_hip(chances: np.ndarray) -> np.ndarray:
    """Trousers with a straight line between the hip and the legs, as the warpers know them."""
    labels = chances.argmax(2).astype(np.uint8)
    legs, own = among(labels, LEG_PARTS), list(PARTS_OF["pants"])
    if legs.sum() <= BRIEF_LEGS / 2 * (labels == Part.HIP).sum():
        return only_parts(chances, [Part.HIP])
    cloth = chances[..., own].sum(2)
    above = np.cumsum(cloth.sum(1))[:, None] < chances[..., Part.HIP].sum()
    parts = np.where(above, Part.HIP, nearest_known(labels, legs))
    chances = chances.copy()
    chances[..., own] = cloth[..., None] * (parts[..., None] == own)
    return chances


def open_fronted(chances: np.ndarray) -> bool:
    """Whether the inside shows nearly all the way down: such a garment is worn over another."""
    labels = chances.argmax(2)
    return bool((labels == Part.INSIDE).any(1).sum() > 0.8 * (labels == Part.TORSO).any(1).sum())


def _enclosed(cloth: np.ndarray) -> np.ndarray:
    """The cloth and its holes. What only straps enclose is no hole."""
    broad = grow(grow(cloth, -_STRAP), _STRAP)
    open_to_the_side = np.pad(~grow(grow(broad, 4), -4), 1, constant_values=True)
    _, pieces = cv2.connectedComponents(open_to_the_side.view(np.uint8))
    return (pieces != pieces[0, 0])[1:-1, 1:-1]


def solid_torso(chances: np.ndarray, view: np.ndarray) -> np.ndarray:
    """Below the neckline, a gap with torso all round it is a pale print, not backdrop or inside.

    Higher up it may be a keyhole, unless the cloth round it is as white: then it is a highlight.
    """
    labels = chances.argmax(2).astype(np.uint8)
    bounds = Box.whole(labels).around(labels > 0)
    deep = grow(_enclosed(labels == Part.TORSO) & ~among(labels, SLEEVE_PARTS), -5)
    deep[: round(bounds.y + _KEYHOLE * bounds.height)] = False
    holes = _enclosed(labels > 0) & (labels == Part.BACKGROUND)
    holes &= ~main_pieces(holes, 0, holding=grow(among(labels, SLEEVE_PARTS), 2))
    rim = grow(holes, 3) & among(labels, DRAWN_PARTS)
    if rim.any() and np.abs(np.median(view[rim], 0) - np.median(view[holes], 0)).max() < _ALIKE:
        deep |= grow(holes, 2) & (labels != Part.INSIDE)
    share = blur(deep, 1)[..., None]
    return chances + share * (np.eye(len(Part), dtype=np.float32)[Part.TORSO] - chances)
