"""The part map of a garment that somebody is wearing."""

import numpy as np

from .anatomy import heights
from .geometry import Box
from .labels import (
    ARMS,
    BARE_ARMS,
    BOTTOMS,
    LEGS,
    WORN_BOTTOM,
    WORN_TOP,
    WORN_TORSO,
    Body,
    Part,
    Visible,
)
from .masks import among, grow, hull, main_pieces, nearest_known


def shown_category(visible: np.ndarray) -> str:
    """What a shop's photo of a model is most likely of. One of trousers leaves the head out."""
    areas = np.bincount(visible.ravel(), minlength=len(Visible))
    headless = areas[Visible.FACE] < 0.01 * areas[1:].sum()
    if headless and areas[list(WORN_BOTTOM)].sum() > areas[list(WORN_TOP)].sum():
        return Visible(max(WORN_BOTTOM, key=areas.__getitem__)).name.lower()
    areas[Visible.OUTER] *= 2  # an open jacket shows less of itself than of what is under it
    return Visible(max(WORN_TORSO, key=areas.__getitem__)).name.lower()


def seen_parts(visible: np.ndarray, body: np.ndarray, category: str) -> np.ndarray:
    """Where the garment of that category can be seen."""
    parts = np.zeros_like(visible)
    if category not in BOTTOMS:
        torso, jacket = among(visible, WORN_TORSO), visible == Visible.OUTER
        parts[jacket if category == "outer" and jacket.sum() > 0.25 * torso.sum() else torso] = (
            Part.TORSO
        )
        for arm in ARMS:
            parts[visible == arm.sleeved] = arm.sleeve
        if category == "dress":
            parts[visible == Visible.SKIRT] = Part.TORSO
        return parts
    parts[among(visible, WORN_BOTTOM)] = Part.SKIRT if category == "skirt" else Part.HIP
    legs = among(body, [part for leg in LEGS for part in leg.body])
    if category == "pants" and legs.any():
        low, nearest = (parts > 0) & (heights(body, Box.whole(body)) > 1), nearest_known(body, legs)
        for leg in LEGS:
            parts[low & among(nearest, leg.body)] = leg.trouser
    return parts


def whole_parts(visible: np.ndarray, body: np.ndarray, category: str) -> np.ndarray:
    """Those parts, continued behind arms, hair and things held."""
    parts = seen_parts(visible, body, category)
    parts[~main_pieces(parts > 0, 0.01)] = Part.BACKGROUND
    if not parts.any():
        return parts
    trunk = (parts > 0) & ~among(parts, [arm.sleeve for arm in ARMS])
    crossed = among(visible, BARE_ARMS) & hull(trunk) & grow(grow(parts > 0, 30), -30)
    if crossed.any():
        parts[crossed] = nearest_known(parts, trunk)[crossed]
    hidden = among(visible, (Visible.HAIR, Visible.HELD))
    behind = hidden & grow(body > Body.HEAD, 3)
    parts[behind] = nearest_known(parts, ~hidden & (visible != Visible.BACKGROUND))[behind]
    return parts
