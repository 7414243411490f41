"""Taking the old top off: the photo as it is beneath and beside the new garment."""

from typing import NamedTuple

import cv2
import numpy as np

from .framing import SIZE, hem_level
from .geometry import Box, cut
from .labels import (
    BARE_ARMS,
    BODY_ARMS,
    BODY_HANDS,
    SKIN,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    WORN_SLEEVES,
    WORN_TOP,
    WORN_TORSO,
    Body,
    Part,
    Visible,
)
from .layering import UNCHANGED
from .masks import among, blur, distance_to, grow, main_pieces, mix, ramp, spread
from .models import Models
from .networks.rebuilder import HOLE, Beneath
from .records import Layout, Person
from .tensors import to_array

_MARGIN, _MARGIN_ON_SKIN = 2.2, 4.2
"""In the frame's pixels: the old garment's fringe, and the shadow that it casts on skin."""
_GRAIN = 1.3


class Rebuilt(NamedTuple):
    """Colours and masks over a box of the photo, and a map of `Beneath` over `frame`."""

    colours: np.ndarray
    alpha: np.ndarray
    arms: np.ndarray
    """Rebuilt arms that lie in front of the new garment's torso."""
    beneath: np.ndarray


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
    top = person.chance(WORN_TOP) > 0.25
    if dress > bottom or bottom < 0.3 * among(person.visible, WORN_TORSO)[low].sum():
        top &= (rows <= waist)[:, None] | grow(among(person.visible, WORN_SLEEVES), 2)
    upper = (rows < torso.y + 0.6 * torso.height)[:, None] | among(person.body, BODY_ARMS)
    return top & main_pieces(grow(top, 2), 0.001, holding=top & upper)


def _kept_labels(person: Person, top: np.ndarray, frame: Box, worn: np.ndarray) -> np.ndarray:
    """The visible map over the frame, with `HOLE` wherever the photo cannot stay."""
    visible, body = (person.framed(labels, frame, SIZE) for labels in (person.visible, person.body))
    old = person.framed(top.astype(np.float32), frame, SIZE) > 0.3
    visible[among(visible, WORN_TOP) & ~old] = Visible.SKIRT
    arms, hands = among(visible, BARE_ARMS), among(body, BODY_HANDS)
    hole = distance_to(old) < np.where(among(visible, SKIN) & ~hands, _MARGIN_ON_SKIN, _MARGIN)
    # Slivers of a bare arm that a new sleeve fails to cover.
    sleeves = among(worn, SLEEVE_PARTS)
    beside = arms & ~sleeves & ~hands
    hole |= grow(beside & ~grow(grow(beside, -3), 5), 2) & grow(sleeves, 6) & ~hands
    spared = among(visible, (Visible.HAIR, Visible.FACE, Visible.HELD)) | (arms & hands)
    visible[hole & ~spared | old] = HOLE
    return visible


def _continued(photo: np.ndarray, known: np.ndarray) -> np.ndarray:
    core = grow(known, -1)
    return spread(photo, core if core.any() else known)


def _skin(photo: np.ndarray, kept: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """The network's skin, tinted so that it joins the real skin without a seam."""
    rim = grow(among(kept, SKIN) & (kept != Visible.FACE), -1) & grow(kept == HOLE, 4)
    if not rim.any():
        return painted
    fading = np.exp(-distance_to(rim) / 7)[..., None]
    return painted + spread(np.clip(photo - painted, -30, 30), rim) * fading


def _bottom(
    full: np.ndarray, box: Box, frame: Box, photo: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Trousers or a skirt continued upwards, by mirroring their cloth about its upper edge."""
    plain = cut(_continued(photo, known).clip(0, 255).astype(np.uint8), box, box.size, frame)
    known = grow(main_pieces(known, 0.1), -1)
    if not known.any():
        return plain
    columns = np.flatnonzero(known.any(0))
    edge = np.interp(np.arange(SIZE[0]), columns, known.argmax(0)[columns]).astype(np.float32)
    rows, xs = np.indices(SIZE[::-1], np.float32)
    above = np.maximum(blur(np.tile(edge, (SIZE[1], 1)), 2) + 1 - rows, 0)
    usable = cv2.remap(blur(grow(known, -1), 1), xs, rows + 2 * above, cv2.INTER_LINEAR)
    drop, usable = cv2.split(
        cut(cv2.merge([above, usable * ramp(above, 45, 15)]), box, box.size, frame)
    )
    rows, xs = np.indices(full.shape[:2], np.float32)
    mirrored = cv2.remap(
        full, xs, rows + drop * np.float32(2 * frame.height / SIZE[1]), cv2.INTER_LINEAR
    )
    return mix(plain, mirrored, usable)


def rebuild(
    models: Models, person: Person, top: np.ndarray, frame: Box, box: Box, worn: np.ndarray
) -> Rebuilt:
    """`worn` is the new garment's part map over `frame`, and `box` the frame's whole pixels."""
    kept = _kept_labels(person, top, frame, worn)
    photo, body = cut(person.photo, frame, SIZE), person.framed(person.body, frame, SIZE)
    beneath, front, painted = (
        to_array(x[0]) for x in models.run(models.rebuilder, photo, kept, body, worn)
    )
    known = among(kept, WORN_BOTTOM)
    if not known.any():
        beneath[..., Beneath.BOTTOM] = -20
    beneath = cv2.resize(blur(beneath, 0.6), SIZE, interpolation=cv2.INTER_CUBIC)
    background, skin, bottom = cv2.split(beneath)
    hole = kept == HOLE
    margins = cv2.merge(
        [skin - np.maximum(background, bottom), bottom - background, cv2.resize(front, SIZE)]
    )
    slopes = blur(np.hypot(*np.gradient(margins, axis=(0, 1))), 1.5) + 0.3
    fields = np.dstack([margins / slopes, blur(hole, 0.9)]).astype(np.float32)
    skin, bottom, front, alpha = cv2.split(cut(fields, box, box.size, frame))
    edge = max(1.1 * SIZE[1] / frame.height, 0.25)

    def enlarged(colours: np.ndarray) -> np.ndarray:
        return cut(cv2.convertScaleAbs(np.maximum(colours, 0)), box, box.size, frame)

    backdrop = grow(kept == Visible.BACKGROUND, -1) & frame.overlap(Box.whole(person.photo), SIZE)
    colours = enlarged(_continued(photo, backdrop) if backdrop.any() else np.full_like(photo, 200))
    if known.any():
        cloth_below = _bottom(person.photo[box.slices], box, frame, photo, known)
        colours = mix(colours, cloth_below, ramp(bottom, -edge, edge))
    grain = (
        np.random.default_rng(0).normal(0, _GRAIN, (64, 64, 1)).round().astype(np.int8).repeat(3, 2)
    )
    grain = np.tile(grain, (box.size[1] // 64 + 1, box.size[0] // 64 + 1, 1))[
        : box.size[1], : box.size[0]
    ]
    flesh = cv2.add(enlarged(_skin(photo, kept, 255 * painted)), grain, dtype=cv2.CV_8U)
    skin, alpha = ramp(skin, -edge, edge), ramp(alpha, 0.08, 0.6)
    labels = np.where(hole, beneath.argmax(2), UNCHANGED).astype(np.uint8)
    return Rebuilt(
        mix(colours, flesh, skin), alpha, np.minimum(skin, ramp(front, -edge, edge)) * alpha, labels
    )
