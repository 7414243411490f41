"""Entering a new garment in a person's maps, so that the next layer need not parse them again."""

from dataclasses import replace

import numpy as np

from .geometry import Box, cut, size_of
from .labels import ARMS, BODY_FEET, BODY_LEGS, Visible
from .masks import among, nearest_known
from .networks.rebuilder import Beneath
from .records import Layout, Person

UNCHANGED, REMNANT = 255, 254
"""Beside the `Beneath` labels: the photo stays; or it stays, and now counts as a skirt."""


def dressed_person(
    layout: Layout, photo: np.ndarray, frame: Box, seen: np.ndarray, beneath: np.ndarray
) -> Person:
    """`seen` holds the garment's visible parts over `frame`, and `beneath` what was rebuilt."""
    person = layout.person
    body = person.framed(person.body, frame, size_of(seen))
    limbs = nearest_known(body, body > 0)
    labels = np.full_like(seen, UNCHANGED)
    labels[beneath == Beneath.BACKGROUND] = Visible.BACKGROUND
    labels[beneath == REMNANT] = Visible.SKIRT
    labels[beneath == Beneath.BOTTOM] = Visible.PANTS
    labels[beneath == Beneath.SKIN] = Visible.TRUNK_SKIN
    labels[(beneath == Beneath.SKIN) & among(limbs, BODY_LEGS + BODY_FEET)] = Visible.LEG_SKIN
    labels[seen > 0] = Visible[layout.garment.category.upper()]
    for arm in ARMS:
        labels[(beneath == Beneath.SKIN) & among(limbs, arm.body) & (seen == 0)] = arm.bare
        labels[seen == arm.sleeve] = arm.sleeved
    labels = cut(labels, person.span, size_of(person.body), frame, nearest=True, fill=UNCHANGED)
    chances, entered = person.chances.copy(), labels != UNCHANGED
    chances[entered] = np.eye(len(Visible), dtype=np.float32)[labels[entered]]
    return replace(person, photo=photo, chances=chances)
