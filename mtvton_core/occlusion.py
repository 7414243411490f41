"""What stays in front of the new garment: hair, face, hands, arms, shoes and other clothes."""

import numpy as np

from .anatomy import heights
from .geometry import Box, Size, cut, size_of
from .labels import (
    ARMS,
    BARE_ARMS,
    BODY_ARMS,
    BODY_FEET,
    BODY_HANDS,
    BODY_LEGS,
    BOTTOMS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    WORN_SLEEVES,
    Arm,
    Body,
    Part,
    Visible,
)
from .masks import among, blur, distance_to, grow, hull, main_pieces, nearest_known
from .matting import Matting
from .records import Layout
from .removal import FLARE

_TURNED = 0.1
_MOST_OVERLAP, _TAPER = 12, 0.22
_DETAIL = 1.5
"""The parser's maps are about this much finer than the frame."""


def _coming_forward(free: np.ndarray, body: np.ndarray, arm: Arm, worn: np.ndarray) -> np.ndarray:
    """The side of the cloth, which lies over a hanging arm higher up, leaves it without a step."""
    trunk, limb, forearm = worn == Part.TORSO, among(body, arm.body), body == arm.body[1]
    side = trunk & (distance_to(worn == Part.BACKGROUND) < _MOST_OVERLAP)
    edge = (body == arm.body[0]) & side & ~free & grow(free, 2) & ~grow(worn == arm.sleeve, 3)
    across_the_trunk = (forearm & trunk & ~side).sum() > 0.25 * forearm.sum()
    if across_the_trunk or not edge.any() or not (trunk & ~limb).any():
        return free
    across = blur(distance_to(trunk & ~limb), 1.5)
    overlap = min(across[edge].max() + 1, _MOST_OVERLAP)
    return free & ~(grow(side, 2) & (across < overlap - _TAPER * distance_to(edge)))


def _raised(forearm: np.ndarray, hand: np.ndarray, sleeved: np.ndarray) -> np.ndarray:
    """What of an arm is nearer the hand than a bare elbow, and so not in its sleeve."""
    if not forearm.any() or not hand.any():
        return np.zeros_like(forearm)
    away = distance_to(hand)
    elbow = np.quantile(away[forearm], 0.6)
    return (away < elbow) & (sleeved[forearm & (away >= elbow)].mean() < 0.2)


def free_arms(body: np.ndarray, worn: np.ndarray, turn: float, bare: np.ndarray) -> np.ndarray:
    """Where a bare arm passes in front of the garment: not in its sleeve, nor at the shoulder.

    On someone who is turned, the further upper arm is behind the trunk. A hand comes before its
    cuff only where it is `bare` in the photo.
    """
    free, arms = np.zeros(body.shape, bool), among(body, (*BODY_ARMS, *BODY_HANDS))
    if not arms.any():
        return free
    limbs = nearest_known(body, arms)
    shoulders = heights(body, Box.whole(body)) < 0.29
    for arm, further in zip(ARMS, (turn, -turn), strict=True):
        upper, fore, hand = arm.body
        lower = among(limbs, (fore, hand))
        above_elbow, sleeved = distance_to(lower), worn == arm.sleeve
        cuff = np.quantile(above_elbow[sleeved], 0.15) if sleeved.any() else np.inf
        cuff = 0 if further > _TURNED else cuff
        # A sleeveless top goes round a shoulder that is turned to the camera, and not over it.
        passed = np.cumsum((body == upper) & (worn == 0), 0) > 8
        covered = shoulders & ~(passed & (body == upper) & (further < -2 * _TURNED))
        near = (limbs == upper) & grow(body == upper, 4)  # a bare flank can pass for the arm
        below = lower | (near & ~covered & (above_elbow < cuff))
        free |= _coming_forward(below & ~grow(sleeved, 2), body, arm, worn)
        free |= lower & _raised(body == fore, body == hand, sleeved)
        free |= (limbs == hand) & (distance_to(among(body, (upper, fore))) > 7) & grow(bare, 3)
    return free


def over_a_bottom(layout: Layout) -> tuple[Visible, ...]:
    """The clothes that hang over new trousers or a new skirt. A dress goes inside them."""
    return Visible.OUTER, *WORN_SLEEVES, *([] if layout.tucked else [Visible.INNER])


def _back_of_the_coat(layout: Layout, box: Box, size: Size) -> np.ndarray:
    """Over `box`: what shows of it between the legs."""
    person = layout.person
    coat, legs = among(person.visible, over_a_bottom(layout)), among(person.body, BODY_LEGS)
    hanging = main_pieces(coat, 0, holding=~hull(legs) | (heights(person.body, person.span) < 1))
    return person.framed(grow(coat & ~hanging, 3).view(np.uint8), box, size) > 0


def _beside_the_top(layout: Layout) -> np.ndarray:
    """Over the person's span: where a skirt or trousers cannot be, since a top holds them in."""
    person = layout.person
    top = among(person.visible, set(over_a_bottom(layout)) - set(WORN_SLEEVES))
    top = main_pieces(top & (heights(person.body, person.span) > 0.5), 0.1)
    legs, beside = among(person.body, (Body.TORSO, *BODY_LEGS)), np.zeros_like(top)
    rows, columns = np.arange(len(top))[:, None], np.arange(top.shape[1], dtype=np.int16)[None]
    for outwards in (columns, columns[:, ::-1]):
        edge, own = ((x * outwards).max(1, keepdims=True) for x in (top, legs))
        edge = np.where(edge > np.maximum(own - 3, 0), edge - FLARE * rows, np.inf)
        beside |= outwards > np.minimum.accumulate(edge) + FLARE * rows - 2
    return beside


def in_front(
    layout: Layout, frame: Box, box: Box, worn: np.ndarray, arms: np.ndarray, stays_on: bool
) -> Matting:
    """Over `box`. `worn` is the part map over `frame`, and `arms` is where real arms count.

    If the old top `stays_on`, its sleeves cross a new garment that has none over them.
    """
    person = layout.person
    scale = _DETAIL * len(worn) / frame.height
    size = (max(round(box.width * scale), 2), max(round(box.height * scale), 2))

    def chance(*labels: int) -> np.ndarray:
        return person.framed(person.chance(labels), box, size)

    def where(mask: np.ndarray) -> np.ndarray:
        return cut(blur(mask, 0.8), box, size, frame)

    hair = chance(Visible.HAIR)
    front = hair + chance(Visible.FACE, Visible.HELD) + chance(*BARE_ARMS) * where(arms)
    if stays_on and layout.garment.category not in BOTTOMS:
        front += chance(*WORN_SLEEVES) * where(arms & ~grow(among(worn, SLEEVE_PARTS), 14))
    feet = among(person.framed(person.body, frame, size_of(worn)), BODY_FEET)
    if feet.any():  # a boot's shaft goes under the hem
        front += chance(Visible.SHOES, Visible.LEG_SKIN) * where(grow(feet, 3))
    if layout.garment.category in BOTTOMS:
        front += chance(*over_a_bottom(layout)) * ~_back_of_the_coat(layout, box, size)
        beside = person.framed(blur(_beside_the_top(layout), 0.8), box, size)
        front += chance(Visible.BACKGROUND) * beside
    elif layout.tucked:
        bottom = chance(*WORN_BOTTOM)
        bottom, sleeves = (
            bottom * grow(main_pieces(bottom > 0.5, 0.2), 3),
            among(worn, SLEEVE_PARTS),
        )
        front += bottom * where(grow(worn > 0, 4) & ~grow(sleeves, 1))
    return Matting(person.photo, box, np.minimum(front, 1), 1.3, loose=hair)
