"""Stage 4.1: a product photo's category and part map."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from ..back_hem import without_back_hem
from ..errors import TryOnError
from ..framing import SIZE, framed_cloth, product_frame
from ..gaps import slits
from ..geometry import Box, cut, size_of
from ..images import Picture
from ..labels import BOTTOMS, CATEGORIES, NO_GARMENT, ON_A_PERSON, PARTS_OF, Body, Part, Visible
from ..lace import sheer_panels
from ..masks import blur, grow, main_pieces, nearest_known
from ..models import Models, Viewing
from ..necklines import without_back_collar, without_nibbles
from ..networks import parsers
from ..part_maps import level_hip, only_parts, open_fronted, solid_torso
from ..patches import off_the_backdrop
from ..records import Garment
from ..tensors import to_array
from ..worn import seen_parts, shown_category, whole_parts
from .person_parser import parse_person

SHOP_BACKDROP = 246
_WORTH_A_CLOSER_LOOK = 1.6
_INSIDE_BIAS = 0.4
"""A label showing on the neck is a worse fault than a neckline a little too deep."""
_DRESS_DOUBT = 0.01
"""A shop's photo gives no scale, and a top that is taken for a dress takes the trousers off. So
what may be either is worn as a tunic, which is nearly right for both."""
_LEAST = 0.004
"""The share of the picture that a garment must fill."""
_NOT_FOUND = (
    "No garment was found in the garment photo; give one of a single top, jacket, pair of "
    "trousers, skirt or dress from the front, since shoes, hats and bags cannot be tried on."
)


class _Look(NamedTuple):
    """The chance of each part over a box of the photo, of each category, and of lace or mesh."""

    chances: np.ndarray
    kinds: np.ndarray
    sheer: np.ndarray
    viewing: Viewing


def _look(models: Models, photo: np.ndarray, outline: np.ndarray | None, span: Box) -> _Look:
    view = cut(photo, span, parsers.SIZE)
    viewing = models.viewing(view, off_the_backdrop(view))
    parts, category, sheer = viewing(models.cloth_segmenter)
    inside = torch.arange(len(parts), device=parts.device) == Part.INSIDE
    parts = parts + _INSIDE_BIAS * inside[:, None, None]
    chances = to_array(parts[1:].softmax(0))
    if outline is None:
        found = 1 - to_array(parts.softmax(0)[:1])[..., 0]
        found *= span.overlap(Box.whole(photo), parsers.SIZE)
    else:
        found = cut(outline, span, parsers.SIZE, fill=0) / np.float32(255)
    found *= main_pieces(grow(found > 0.3, 2), 0.2)
    kinds = category.softmax(0).cpu().numpy()
    chances = np.dstack([1 - found, chances * found[..., None]])
    return _Look(chances, kinds, sheer[0].cpu().numpy(), viewing)


def _garment(
    photo: np.ndarray,
    outline: np.ndarray | None,
    category: str,
    span: Box,
    chances: np.ndarray,
    seen: np.ndarray | None = None,
) -> Garment:
    """`seen` is how likely the garment is to show, if parts of it are hidden."""
    found = 1 - chances[..., Part.BACKGROUND]
    frame = product_frame(found > 0.5, span)
    framed = cut(chances[..., 1:], frame, SIZE, span, fill=0)
    parts = ((framed.argmax(2) + 1) * (framed.sum(2) > 0.5)).astype(np.uint8)
    if (parts == PARTS_OF[category][0]).mean() < 0.02:
        raise TryOnError(_NOT_FOUND)
    seen = found if seen is None else seen
    cloth = framed_cloth(photo, frame, parts * (cut(seen, frame, SIZE, span, fill=0) > 0.4))
    soft = np.dstack([seen, chances[..., Part.INSIDE]])
    return Garment(photo, outline, category, span, soft, frame, parts, cloth)


def _is_snapshot(photo: np.ndarray, span: Box, chances: np.ndarray) -> bool:
    """Whether the garment lies on something real, and not on a shop's even backdrop."""
    behind = grow(chances[..., Part.BACKGROUND] > 0.5, -6) & span.overlap(
        Box.whole(photo), parsers.SIZE
    )
    backdrop = cut(photo, span, parsers.SIZE, nearest=True)[behind][::7]
    return bool(len(backdrop) and np.median(np.abs(backdrop - np.median(backdrop, 0))) > 2.5)


def _shows_a_person(models: Models, viewing: Viewing) -> bool:
    visible, body, _ = viewing(models.person_parser)
    masks = visible.argmax(0) == Visible.FACE, body.argmax(0) == Body.TORSO
    face, torso = (mask.float().mean().item() for mask in masks)
    return torso > _LEAST and torso > face > max(0.02 * torso, _LEAST / 4)  # not a hanger


def _off_a_person(
    models: Models, photo: np.ndarray, outline: np.ndarray | None, category: str | None
) -> Garment:
    try:
        person = parse_person(models, Picture(photo))
    except TryOnError as error:
        raise TryOnError(
            "The garment photo shows somebody who is not upright and facing the camera; "
            "give one of the garment from the front."
        ) from error
    visible, body = person.visible, person.body
    if outline is not None:
        marked = cut(outline, person.span, size_of(body), fill=0) > 127
        category = category or shown_category(visible * marked)
    category = category or shown_category(visible)
    parts, seen = whole_parts(visible, body, category), seen_parts(visible, body, category) > 0
    absent = TryOnError(
        f"The person in the garment photo wears nothing of the category {category}; "
        "set another category, or give a photo of the garment alone."
    )
    if (seen & (parts > 0)).mean() < _LEAST:
        raise absent
    if outline is not None:
        parts, seen = nearest_known(parts, parts > 0) * marked, marked
    chances = np.dstack([blur(parts == part, 0.8) for part in Part])
    shown = blur(seen & (parts > 0), 0.8)
    try:
        return _garment(photo, outline, category, person.span, chances, shown)
    except TryOnError as error:  # it was only a scrap, such as the hem of a dress
        raise absent from error


def segment_cloth(models: Models, picture: Picture, category: str | None = None) -> Garment:
    """If the picture is a cut-out, that is taken as the garment's outline."""
    if category is not None and category not in CATEGORIES:
        raise TryOnError(f"The category must be one of {', '.join(CATEGORIES)}, not {category!r}.")
    photo, outline = picture.flattened(SHOP_BACKDROP), picture.cut_out
    span = Box.whole(photo).shaped(parsers.SIZE)
    chances, kinds, sheer, viewing = _look(models, photo, outline, span)
    disputed = category is not None and CATEGORIES.index(category) != kinds.argmax()
    # A drawn figure can pass for its own trousers. Tops are not asked: they may have faces printed.
    doubtful = disputed or CATEGORIES.index("pants") <= kinds.argmax() < NO_GARMENT
    if kinds.argmax() == ON_A_PERSON or (doubtful and _shows_a_person(models, viewing)):
        return _off_a_person(models, photo, outline, category)
    found = chances[..., Part.BACKGROUND] < 0.5
    if found.mean() >= _LEAST:
        closer = span.around(found).shaped(parsers.SIZE, 1.2)
        if closer.height * _WORTH_A_CLOSER_LOOK < span.height:
            span, (chances, kinds, sheer, _) = closer, _look(models, photo, outline, closer)
    snapshot = _is_snapshot(photo, span, chances)
    tunic = category is None and bool(kinds.argmax() == CATEGORIES.index("dress"))
    kinds[CATEGORIES.index("dress")] *= 1 if snapshot else _DRESS_DOUBT
    guess = kinds[:ON_A_PERSON].argmax()
    if (guess == NO_GARMENT and not category) or (chances[..., 0] < 0.5).mean() < _LEAST:
        raise TryOnError(_NOT_FOUND)
    if category is None:
        category = CATEGORIES[guess]
        category = "outer" if category == "inner" and open_fronted(chances) else category
    chances, view = only_parts(chances, PARTS_OF[category]), cut(photo, span, parsers.SIZE)
    if category == "pants":
        chances = level_hip(chances)
    elif category != "skirt":
        chances = solid_torso(chances, view)
    if category not in BOTTOMS and outline is None:
        parts = chances.argmax(2).astype(np.uint8)
        chances[slits(view, parts)] = np.eye(len(Part))[Part.BACKGROUND]
    chances = without_back_collar(without_nibbles(chances, view, category), category)
    if category in ("inner", "dress") and not snapshot:
        chances = without_back_hem(chances, view)
    garment = _garment(photo, outline, category, span, chances)
    if snapshot or category in BOTTOMS:
        return replace(garment, laid_flat=snapshot)
    sheer = cut(sheer, garment.frame, size_of(sheer), span, fill=0)
    return replace(garment, tunic=tunic, sheer=sheer_panels(sheer, garment.cloth, garment.parts))
