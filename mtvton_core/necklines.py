"""Corrections to the inside of a collar or waistband, in H x W x `Part` chances."""

import numpy as np

from .labels import DRAWN_PARTS, PARTS_OF, SLEEVE_PARTS, Part
from .masks import among, and_above, blur, grow, hull, main_pieces

_COLLAR = 0.06
"""How tall a collar's back may be, as a share of the garment's height."""
_ALIKE = 25
"""How far apart, of 255, two pixels of one cloth may be."""


def without_nibbles(chances: np.ndarray, view: np.ndarray, category: str) -> np.ndarray:
    """A thin inside that looks like the cloth below it would only take a bite out of the edge."""
    labels = chances.argmax(2).astype(np.uint8)
    inside, core = labels == Part.INSIDE, grow(labels > 0, -1)
    rim = grow(inside, 4) & among(labels, DRAWN_PARTS) & core
    if grow(inside, -2).any() or not rim.any():
        return chances
    if (inside & core).any():
        own, below = (np.quantile(view[x], (0.05, 0.95), 0) for x in (inside & core, rim))
        if np.abs(own - below).max() > _ALIKE:
            return chances
    chances = chances.copy()
    chances[..., PARTS_OF[category][0]] += chances[..., Part.INSIDE]
    chances[..., Part.INSIDE] = 0
    return chances


def _spurs(labels: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Scraps of front that reach into the opening: the edges of a keyhole in the back, say."""
    holes = (labels == Part.BACKGROUND) & grow(hull(inside), 4)
    opening = inside | holes & main_pieces(holes, 0, holding=grow(inside, 3))
    spurs = grow(grow(opening, 5), -5) & ~opening & grow(inside, 8)
    return grow(spurs, 1) & grow(grow(opening, 5), -5) | holes & hull(inside)


def _hood(labels: np.ndarray, sleeved: bool) -> np.ndarray:
    """H x 1: the rows that rise further above the shoulders than any collar."""
    widths, rows = (labels > 0).sum(1), np.arange(len(labels))[:, None]
    chest = np.quantile((labels == Part.TORSO).sum(1)[widths > 0], 0.7)
    shoulders, top = np.argmax(widths > (0.75 if sleeved else 0.55) * chest), np.argmax(widths > 0)
    return (rows < shoulders - 0.15 * chest) & (shoulders - top > 0.33 * chest)


def without_back_collar(chances: np.ndarray, category: str) -> np.ndarray:
    """What lies just above an opening is the back of a collar or waistband, hidden like a hood."""
    cloth = chances[..., Part.BACKGROUND] < 0.5
    inside = grow(grow(chances[..., Part.INSIDE] > 0.5, -1), 1)
    depth = np.cumsum(cloth, 0)
    rim = inside & (depth < _COLLAR * cloth.any(1).sum())
    above = and_above(rim)
    low = np.arange(len(cloth))[:, None] >= int(np.nonzero(cloth)[0].mean())
    above &= ~low
    labels = chances.argmax(2).astype(np.uint8)
    hood = np.zeros_like(cloth)
    sleeved = among(labels, SLEEVE_PARTS).sum() > 0.1 * cloth.sum()
    if category == "outer" or sleeved:  # not straps
        hood |= _hood(labels, sleeved)
    above |= hood
    drawn = among(labels, DRAWN_PARTS) & ~above
    islands = drawn & ~main_pieces(drawn, 0.03)  # a label or a pattern on the back
    above |= grow(islands & main_pieces(islands, 0, holding=grow(inside, 2)), 2)
    above |= _spurs(labels, inside) & ~low
    behind = blur(above, 1)[..., None]
    moved = chances[..., 1 : Part.INSIDE] * behind
    inner = chances[..., Part.INSIDE :] + moved.sum(2, keepdims=True)
    chances = np.dstack([chances[..., :1], chances[..., 1 : Part.INSIDE] - moved, inner])
    chances[hood] = np.eye(len(Part))[Part.BACKGROUND]  # it would pass for long straps
    return chances
