"""Which of the photo's pixels go with the old clothes. Masks cover the person's span."""

import numpy as np

from .anatomy import heights
from .framing import levels
from .geometry import cut, size_of
from .labels import (
    BARE_ARMS,
    BODY_ARMS,
    BODY_LEGS,
    BOTTOMS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    WORN_SLEEVES,
    WORN_TOP,
    WORN_TORSO,
    Body,
    Part,
    Visible,
)
from .masks import among, grow, main_pieces, nearest_known
from .records import Layout, Person

_LIKELY = 0.15
FLARE = 0.5
"""How fast a skirt widens from under a coat's hem."""
_GLIMPSE = 0.1
"""Of a coat's or a top's area below the new hem."""
_TAIL = (0.3, 0.8)
"""Of the trunk's area: with a glimpse of the trousers, and with enough of them to continue."""


def _below(layout: Layout, level: float) -> np.ndarray:
    """The rows of the person's maps that lie below that level of the layout's frame."""
    span, count = layout.person.span, len(layout.person.body)
    rows = span.y + np.arange(count) * span.height / count
    return (rows > layout.frame.y + level * layout.frame.height)[:, None]


def _new_parts(layout: Layout) -> np.ndarray:
    person = layout.person
    return cut(layout.parts, person.span, size_of(person.body), layout.frame, nearest=True, fill=0)


def _beyond_the_flare(layout: Layout, flare: float) -> np.ndarray:
    """Beside a skirt that widens from under the new hem by that much a row, and not all at once."""
    trunk = _new_parts(layout) == Part.TORSO
    rows, columns = np.nonzero(trunk & ~_below(layout, levels(layout.parts)[1] - 0.01))
    if not len(rows):
        return np.zeros(trunk.shape, bool)
    edge = columns[rows > rows.max() - 0.1 * np.ptp(rows) - 1]
    aside = np.abs(np.arange(trunk.shape[1]) - (edge.min() + edge.max()) / 2) - np.ptp(edge) / 2
    return aside > flare * (np.arange(len(trunk))[:, None] - rows.max()).clip(0)


def _is_tail(person: Person, low: np.ndarray, trunk: np.ndarray, bottom: int) -> bool:
    """Whether what passes for the top low down is short, and of the same cloth as higher up."""
    top = grow(among(person.visible, WORN_TORSO), -1)
    tail, upper = top & low, top & trunk
    most = _TAIL[int(bottom > _GLIMPSE * tail.sum())] * (person.body == Body.TORSO).sum()
    if not upper.any() or not 0 < tail.sum() < most:
        return False
    photo = cut(person.photo, person.span, size_of(top), nearest=True)
    below, above = (np.quantile(photo[x], (0.25, 0.75), 0) for x in (tail, upper))
    return bool(np.abs(below - above).max() < 30)


def _old_top(layout: Layout) -> np.ndarray:
    """A dress, or a top with nothing seen below it, stays on under the new hem as a skirt."""
    person = layout.person
    trunk = heights(person.body, person.span) < 0.6
    low = _below(layout, levels(layout.parts)[1] - 0.04) & ~trunk
    bottom, dress, torso = (
        (among(person.visible, labels) & low).sum()
        for labels in (WORN_BOTTOM, [Visible.DRESS], WORN_TORSO)
    )
    # Low down, where a skirt may pass for the top, leaving a fringe is the lesser fault.
    top = person.chance(WORN_TOP) > _LIKELY
    top &= grow(top & (person.chance(WORN_BOTTOM) * low < 0.04), 3)
    alone = bottom < 0.3 * torso and not (bottom and _is_tail(person, low, trunk, bottom))
    if person.underlayer is None and (dress > 0.3 * bottom or alone):
        # A coat comes off whole if enough is seen of what is under it.
        inner = ((person.visible == Visible.INNER) & low).sum()
        jacket = [Visible.OUTER] if max(dress + bottom, inner / 1.5) > _GLIMPSE * torso else []
        hips = grow(among(person.body, (Body.TORSO, *BODY_LEGS)), 2)
        corners = _beyond_the_flare(layout, 0.7 * FLARE) & ~hips
        top &= ~low | corners | grow(among(person.visible, (*WORN_SLEEVES, *jacket)), 2)
    upper = trunk | among(person.body, BODY_ARMS)
    coat = person.visible == Visible.OUTER
    if (coat & trunk).sum() > _GLIMPSE * (person.body == Body.TORSO).sum():
        upper |= grow(coat, -3)  # its back shows in pieces, behind the legs
    across = among(person.visible, (*BARE_ARMS, Visible.HELD))  # they can cut a corner off
    return top & main_pieces(grow(top, 2) | across & grow(top, 16), 0.001, holding=top & upper)


def in_tights(photo: np.ndarray, visible: np.ndarray) -> bool:
    """Legs much darker than the face are not bare, and rebuilt skin could not join them."""
    legs, face = (photo[..., 0][visible == label] for label in (Visible.LEG_SKIN, Visible.FACE))
    return bool(len(legs) and len(face) and np.median(legs) < 0.5 * np.quantile(face, 0.6))


def _tights(person: Person) -> np.ndarray:
    photo = cut(person.photo, person.span, size_of(person.body), nearest=True)
    return grow(person.visible == Visible.LEG_SKIN, 1) & in_tights(photo, person.visible)


def _old_bottom(layout: Layout) -> np.ndarray:
    """With whatever a new waistband tucks in: a top's tail, or the skirt of a dress."""
    person = layout.person
    under = person.chance([Visible.DRESS, Visible.INNER] if layout.tucked else [Visible.DRESS])
    low = _below(layout, levels(layout.parts)[0] + 0.012)
    old = (person.chance(WORN_BOTTOM) + under * low > _LIKELY) | _tights(person)
    old &= heights(person.body, person.span) > 0.5
    old &= ~among(person.visible, (Visible.OUTER, *WORN_SLEEVES, Visible.SHOES, Visible.HELD))
    old &= (person.visible != Visible.INNER) | (low & layout.tucked)
    return old & main_pieces(grow(old, 2), 0.01)


def old_clothes(layout: Layout) -> np.ndarray:
    """What the new garment replaces."""
    person, category = layout.person, layout.garment.category
    if category == "dress":
        return (person.chance((*WORN_TOP, *WORN_BOTTOM)) > _LIKELY) | _tights(person)
    return _old_bottom(layout) if category in BOTTOMS else _old_top(layout)


def bulges(layout: Layout) -> np.ndarray:
    """The clothes that would stick out beside a new outer layer, where it covers the body."""
    person = layout.person
    cover = _new_parts(layout)
    covered = nearest_known(grow(cover > 0, 2), grow(person.body > 0, -1))
    clothes = person.chance((*WORN_TOP, *WORN_BOTTOM)) > _LIKELY
    skirt = _below(layout, levels(layout.parts)[1] - 0.01) & (person.chance(WORN_SLEEVES) < 0.5)
    covered = np.where(skirt, _beyond_the_flare(layout, FLARE), covered)
    if among(cover, SLEEVE_PARTS).any():  # the end of a wide sleeve would hang in the air
        loose = ~grow(person.body > 0, 4) & ~nearest_known(
            among(person.body, BODY_ARMS), person.body > 0
        )
        covered |= loose & (person.chance(WORN_SLEEVES) > _LIKELY)
    return clothes & covered & ~grow(person.body > 0, -1)


def old_coat(layout: Layout) -> np.ndarray:
    """What would hang below a new jacket, if the person wears a longer one already."""
    person, trunk = layout.person, layout.person.body == Body.TORSO
    low, coat = _below(layout, levels(layout.parts)[1] - 0.04), person.visible == Visible.OUTER
    worn = min((coat & low).sum(), (coat & trunk & ~low).sum()) > 2 * _GLIMPSE * trunk.sum()
    if not worn or not among(layout.parts, SLEEVE_PARTS).any():
        return np.zeros_like(coat)
    cuffs = (person.chance(WORN_SLEEVES) > 0.5) & grow(among(person.body, BODY_ARMS), 4)
    tail = _old_top(layout) & low & ~cuffs
    return tail & ((tail & coat).sum() > 0.8 * (coat & low).sum())
