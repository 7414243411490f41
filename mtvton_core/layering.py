"""Entering a new garment in a person's maps, so that the next layer need not parse them again."""

from dataclasses import replace

import numpy as np

from .geometry import Box, cut, size_of
from .labels import ARMS, BODY_ARMS, BODY_FEET, BODY_HANDS, BODY_LEGS, BOTTOMS, WORN_TORSO, Visible
from .masks import among, blur, grow, mix, nearest_known
from .networks.rebuilder import Beneath
from .records import Cloth, Person, Underlayer

UNCHANGED, REMNANT, LET_DOWN = 255, 254, 253
"""Beside the `Beneath` labels: the photo stays; it stays, and now counts as a skirt; or the top
is continued."""


def underlayer_of(cloth: Cloth, protect: np.ndarray | None) -> Underlayer | None:
    """The dressed person's. `protect` covers the photo."""
    person, category = cloth.layout.person, cloth.layout.garment.category
    if category not in BOTTOMS:
        return None if category == "dress" else person.underlayer
    alpha = cloth.alpha
    if protect is not None:
        alpha = alpha * (1 - cut(protect, cloth.box, cloth.box.size, Box.whole(person.photo)))
    return Underlayer(Visible[category.upper()], cloth.box, cloth.colours, alpha)


def uncovered(person: Person, gone: np.ndarray) -> tuple[Person, np.ndarray]:
    """The person with the underlayer in place of the top that is `gone`; and the rest of that."""
    under = person.underlayer
    if under is None:
        return person, gone
    arms = grow(among(person.body, (*BODY_ARMS, *BODY_HANDS)), 1)
    free = grow(gone, 7) & ~arms & (gone | (person.visible == under.label))
    shown = free & (cut(under.alpha, person.span, size_of(gone), under.box, fill=0) > 0.5)
    photo, chances = person.photo.copy(), person.chances.copy()
    alpha = under.alpha * cut(blur(free, 0.7), under.box, under.box.size, person.span)
    photo[under.box.slices] = mix(photo[under.box.slices], under.colours, alpha)
    chances[shown] = np.eye(len(Visible))[under.label]
    return replace(person, photo=photo, chances=chances), gone & ~shown


def dressed_person(
    person: Person, category: str, frame: Box, seen: np.ndarray, beneath: np.ndarray
) -> Person:
    """`seen` holds the garment's visible parts over `frame`, and `beneath` what was rebuilt."""
    body = person.framed(person.body, frame, size_of(seen))
    limbs = nearest_known(body, body > 0)
    labels = np.full_like(seen, UNCHANGED)
    labels[beneath == Beneath.BACKGROUND] = Visible.BACKGROUND
    labels[beneath == REMNANT] = Visible.SKIRT
    labels[beneath == LET_DOWN] = Visible.INNER
    labels[beneath == Beneath.BOTTOM] = Visible.PANTS
    labels[beneath == Beneath.SKIN] = Visible.TRUNK_SKIN
    labels[(beneath == Beneath.SKIN) & among(limbs, BODY_LEGS + BODY_FEET)] = Visible.LEG_SKIN
    labels[seen > 0] = Visible[category.upper()]
    for arm in ARMS:
        labels[(beneath == Beneath.SKIN) & among(limbs, arm.body) & (seen == 0)] = arm.bare
        labels[seen == arm.sleeve] = arm.sleeved
    labels = cut(labels, person.span, size_of(person.body), frame, nearest=True, fill=UNCHANGED)
    if (beneath[-1] == REMNANT).any():  # it runs on below the frame
        lower = Box(person.span.x, frame.bottom, person.span.width, person.span.height)
        below = person.span.overlap(lower, size_of(labels))
        labels[below & among(person.visible, WORN_TORSO)] = Visible.SKIRT
    chances, entered = person.chances.copy(), labels != UNCHANGED
    chances[entered] = np.eye(len(Visible), dtype=np.float32)[labels[entered]]
    return replace(person, chances=chances)
