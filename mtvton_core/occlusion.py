"""What stays in front of the new garment: hair, face, hands, arms, shoes and other clothes."""

import numpy as np

from .anatomy import heights
from .geometry import Box, cut, size_of
from .labels import (
    ARMS,
    BARE_ARMS,
    BODY_ARMS,
    BODY_FEET,
    BODY_HANDS,
    BOTTOMS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    WORN_SLEEVES,
    Visible,
)
from .masks import among, blur, distance_to, grow, main_pieces, nearest_known
from .matting import Matting
from .records import Layout

_TURNED = 0.1
_DETAIL = 1.5
"""The parser's maps are about this much finer than the frame."""


def free_arms(body: np.ndarray, worn: np.ndarray, turn: float) -> np.ndarray:
    """Where a bare arm passes in front of the garment: not in its sleeve, nor at the shoulder.

    On someone who is turned, the further upper arm is behind the trunk.
    """
    free, arms = np.zeros(body.shape, bool), among(body, (*BODY_ARMS, *BODY_HANDS))
    if not arms.any():
        return free
    limbs = nearest_known(body, arms)
    shoulders = heights(body, Box.whole(body)) < 0.29
    for (_, _, sleeve, (upper, fore, hand)), further in zip(ARMS, (turn, -turn), strict=True):
        lower = among(limbs, (fore, hand))
        above_elbow, sleeved = distance_to(lower), worn == sleeve
        cuff = np.quantile(above_elbow[sleeved], 0.15) if sleeved.any() else np.inf
        cuff = 0 if further > _TURNED else cuff
        arm = lower | ((limbs == upper) & ~shoulders & (above_elbow < cuff))
        free |= arm & ~grow(sleeved, 2)
        free |= (limbs == hand) & (distance_to(among(body, (upper, fore))) > 7)
    return free


def over_a_bottom(layout: Layout) -> tuple[Visible, ...]:
    """The clothes that hang over new trousers or a new skirt. A dress goes inside them."""
    return Visible.OUTER, *WORN_SLEEVES, *([] if layout.tucked else [Visible.INNER])


def in_front(layout: Layout, frame: Box, box: Box, worn: np.ndarray, arms: np.ndarray) -> Matting:
    """Over `box`. `worn` is the part map over `frame`, and `arms` is where real arms count."""
    person = layout.person
    scale = _DETAIL * len(worn) / frame.height
    size = (max(round(box.width * scale), 2), max(round(box.height * scale), 2))

    def chance(*labels: int) -> np.ndarray:
        return person.framed(person.chance(labels), box, size)

    def where(mask: np.ndarray) -> np.ndarray:
        return cut(blur(mask, 0.8), box, size, frame)

    hair = chance(Visible.HAIR)
    front = hair + chance(Visible.FACE, Visible.HELD) + chance(*BARE_ARMS) * where(arms)
    feet = among(person.framed(person.body, frame, size_of(worn)), BODY_FEET)
    if feet.any():  # a boot's shaft goes under the hem
        front += chance(Visible.SHOES, Visible.LEG_SKIN) * where(grow(feet, 3))
    if layout.garment.category in BOTTOMS:
        front += chance(*over_a_bottom(layout))
    elif layout.tucked:
        bottom = chance(*WORN_BOTTOM)
        sleeves = among(worn, SLEEVE_PARTS)
        front += bottom * grow(main_pieces(bottom > 0.5, 0.2), 3) * where(~grow(sleeves, 1))
    return Matting(person.photo, box, np.minimum(front, 1), 1.3, loose=hair)
