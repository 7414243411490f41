"""Which of the photo's pixels go with the old top."""

import numpy as np

from .framing import SIZE, hem_level
from .geometry import Box
from .labels import (
    BARE_ARMS,
    BODY_ARMS,
    BODY_HANDS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    WORN_SLEEVES,
    WORN_TOP,
    WORN_TORSO,
    Body,
    Part,
    Visible,
)
from .masks import among, distance_to, grow, main_pieces
from .networks.rebuilder import HOLE
from .records import Layout, Person

_TIGHT_MARGIN, _MARGIN = 1.8, 4.2
"""In the frame's pixels: the old garment's fringe, and that with its shadow and its JPEG halo."""


def old_top(layout: Layout) -> np.ndarray:
    """Over the person's span, what is to come off.

    A dress, or a top with nothing seen below it, stays on under the new hem as a skirt.
    """
    person = layout.person
    torso = person.span.around(person.body == Body.TORSO)
    hem = layout.frame.y + layout.frame.height * (hem_level(layout.parts == Part.TORSO) - 0.04)
    waist = max(hem, torso.y + 0.6 * torso.height)
    rows = person.span.y + np.arange(len(person.body)) * person.span.height / len(person.body)
    low = (rows > waist)[:, None] & (person.visible > 0)
    bottom, dress = (among(person.visible, x)[low].sum() for x in (WORN_BOTTOM, [Visible.DRESS]))
    # Low down, where a skirt may pass for the top, leaving a fringe is the lesser fault.
    doubt = person.chance(WORN_BOTTOM) * (rows > waist)[:, None]
    top = person.chance(WORN_TOP) > 0.15
    top &= grow(top & (doubt < 0.04), 3)
    if dress > bottom or bottom < 0.3 * among(person.visible, WORN_TORSO)[low].sum():
        top &= (rows <= waist)[:, None] | grow(among(person.visible, WORN_SLEEVES), 2)
    upper = (rows < torso.y + 0.6 * torso.height)[:, None] | among(person.body, BODY_ARMS)
    return top & main_pieces(grow(top, 2), 0.001, holding=top & upper)


def kept_labels(person: Person, top: np.ndarray, frame: Box, worn: np.ndarray) -> np.ndarray:
    """The visible map over the frame, with `HOLE` wherever the photo cannot stay."""
    visible, body = (person.framed(labels, frame, SIZE) for labels in (person.visible, person.body))
    old = person.framed(top.astype(np.float32), frame, SIZE) > 0.3
    visible[among(visible, WORN_TOP) & ~old] = Visible.SKIRT
    arms, hands = among(visible, BARE_ARMS), among(body, BODY_HANDS)
    hole = distance_to(old) < np.where(among(visible, WORN_BOTTOM) | hands, _TIGHT_MARGIN, _MARGIN)
    # Slivers of a bare arm that a new sleeve fails to cover.
    sleeves = among(worn, SLEEVE_PARTS)
    beside = arms & ~sleeves & ~hands
    hole |= grow(beside & ~grow(grow(beside, -3), 5), 2) & grow(sleeves, 6) & ~hands
    spared = among(visible, (Visible.HAIR, Visible.FACE, Visible.HELD)) | (arms & hands)
    visible[hole & ~spared | old] = HOLE
    return visible
