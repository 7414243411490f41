"""The hole that the old clothes leave in Superimpose's frame, with their fringes and shadows."""

import numpy as np

from .arms import resting_hands
from .geometry import Box, Size, size_of
from .labels import (
    BARE_ARMS,
    BODY_FEET,
    BODY_HANDS,
    BOTTOMS,
    LEG_PARTS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    WORN_SLEEVES,
    WORN_TOP,
    Visible,
)
from .masks import among, distance_to, grow
from .networks.rebuilder import HOLE
from .records import Layout, Person

_TIGHT_MARGIN, _MARGIN = 1.8, 4.2
"""In the frame's pixels: the old garment's fringe, and that with its shadow and its JPEG halo."""
_CUFF_SHADE, _CUFF_HALO = 7, 2.5
"""Likewise: the shadow that a cuff casts on the arm, and how much of a hand goes with it."""


def cleared(person: Person, gone: np.ndarray, frame: Box, size: Size) -> np.ndarray:
    """The bulges that are `gone` over the frame, with their fringe on the background."""
    old = person.framed(gone.astype(np.float32), frame, size) > 0.3
    backdrop = person.framed(person.visible, frame, size) == Visible.BACKGROUND
    return old | backdrop & (distance_to(old) < _MARGIN)


def kept_labels(layout: Layout, gone: np.ndarray, frame: Box, worn: np.ndarray) -> np.ndarray:
    """The visible map over the frame, with `HOLE` wherever the photo cannot stay."""
    person, size = layout.person, size_of(worn)
    visible, body = (person.framed(labels, frame, size) for labels in (person.visible, person.body))
    old = person.framed(gone.astype(np.float32), frame, size) > 0.3
    spared = among(visible, (Visible.HAIR, Visible.FACE, Visible.HELD, Visible.SHOES))
    if layout.garment.category in BOTTOMS:
        spared |= among(visible, (*WORN_TOP, *BARE_ARMS))
    else:
        skirts = [Visible.DRESS] if layout.garment.category == "outer" else WORN_TOP
        visible[among(visible, skirts) & ~old] = Visible.SKIRT
    ends = among(body, (*BODY_HANDS, *BODY_FEET))
    hole = distance_to(old) < np.where(among(visible, WORN_BOTTOM) | ends, _TIGHT_MARGIN, _MARGIN)
    from_cuffs = distance_to(old & among(visible, WORN_SLEEVES))
    halo = (from_cuffs < _CUFF_HALO) & among(visible, BARE_ARMS)
    hole |= halo | (from_cuffs < _CUFF_SHADE) & among(visible, BARE_ARMS) & ~grow(ends, 3)
    for skin, parts in ((BARE_ARMS, SLEEVE_PARTS), ([Visible.LEG_SKIN], LEG_PARTS)):
        # Slivers of a bare limb that the new cloth fails to cover.
        limbs, cloth = among(visible, skin), among(worn, parts)
        beside = grow(limbs, 1) & ~cloth & ~ends
        hole |= grow(beside & ~grow(grow(beside, -4), 6), 2) & grow(cloth, 6) & ~ends
        spared |= limbs & ends & ~halo
    old |= resting_hands(body) & grow(old, 8)  # the arm is painted whole, and the hand put back
    visible[hole & ~spared | old] = HOLE
    return visible
