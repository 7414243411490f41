"""What stays in front of the new garment: hair, face, hands, crossed arms and a waistband."""

import numpy as np

from .framing import SIZE
from .geometry import Box, cut
from .labels import ARMS, BARE_ARMS, BODY_ARMS, BODY_HANDS, SLEEVE_PARTS, WORN_BOTTOM, Body, Visible
from .masks import among, blur, distance_to, grow, main_pieces, nearest_known
from .matting import Matting
from .records import Layout

_DETAIL = 1.5
"""The parser's maps are about this much finer than the frame."""


def free_arms(body: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """Where a bare arm passes in front of the garment: not in its sleeve, nor at the shoulder."""
    free, arms = np.zeros(body.shape, bool), among(body, (*BODY_ARMS, *BODY_HANDS))
    if not arms.any():
        return free
    limbs = nearest_known(body, arms)
    torso = np.nonzero(body == Body.TORSO)[0]
    shoulders = (np.arange(len(body)) < np.quantile(torso, 0.24))[:, None]
    for _, _, sleeve, (upper, fore, hand) in ARMS:
        lower = among(limbs, (fore, hand))
        above_elbow, sleeved = distance_to(lower), worn == sleeve
        cuff = np.quantile(above_elbow[sleeved], 0.15) if sleeved.any() else np.inf
        arm = lower | ((limbs == upper) & ~shoulders & (above_elbow < cuff))
        free |= arm & ~grow(sleeved, 2)
        free |= (limbs == hand) & (distance_to(among(body, (upper, fore))) > 7)
    return free


def in_front(layout: Layout, frame: Box, box: Box, worn: np.ndarray, arms: np.ndarray) -> Matting:
    """Over `box`. `worn` is the part map over `frame`, and `arms` is where real arms count."""
    person = layout.person
    scale = _DETAIL * SIZE[1] / frame.height
    size = (max(round(box.width * scale), 2), max(round(box.height * scale), 2))

    def chance(*labels: int) -> np.ndarray:
        return person.framed(person.chance(labels), box, size)

    def where(mask: np.ndarray) -> np.ndarray:
        return cut(blur(mask, 0.8), box, size, frame)

    hair = chance(Visible.HAIR)
    front = hair + chance(Visible.FACE, Visible.HELD) + chance(*BARE_ARMS) * where(arms)
    if layout.tucked:
        bottom = chance(*WORN_BOTTOM)
        sleeves = among(worn, SLEEVE_PARTS)
        front += bottom * grow(main_pieces(bottom > 0.5, 0.2), 3) * where(~grow(sleeves, 1))
    return Matting(person.photo, box, np.minimum(front, 1), 1.3, loose=hair)
