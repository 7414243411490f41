"""Stage 4.1: a product photo's category and part map."""

import numpy as np
import torch

from ..errors import TryOnError
from ..framing import SIZE, framed_cloth, product_frame
from ..geometry import Box, cut
from ..images import Picture
from ..labels import CATEGORIES, NO_GARMENT, Part
from ..masks import grow, main_pieces
from ..models import Models
from ..networks import parsers
from ..part_maps import solid_torso, without_back_collar
from ..records import Garment
from ..tensors import to_array

WEARABLE = ("inner", "outer")
"""The categories that the shipped warpers were trained for."""
SHOP_BACKDROP = 246
_WORTH_A_CLOSER_LOOK = 1.6
_INSIDE_BIAS = 0.7
"""A label showing on the neck is a worse fault than a neckline a little too deep."""
_LEAST = 0.004
"""The share of the picture that a garment must fill."""
_NOT_FOUND = (
    "No garment was found in the garment photo; give one of a single top, from the front, "
    "laid flat or on a hanger."
)


def _look(
    models: Models, photo: np.ndarray, outline: np.ndarray | None, span: Box
) -> tuple[np.ndarray, np.ndarray]:
    """The chance of each part over the span, with strays removed, and of each category."""
    parts, category = models.parse(models.cloth_segmenter, cut(photo, span, parsers.SIZE))
    parts = (
        parts
        + _INSIDE_BIAS
        * (torch.arange(len(parts), device=parts.device) == Part.INSIDE)[:, None, None]
    )
    chances = to_array(parts[1:].softmax(0))
    if outline is None:
        found = 1 - to_array(parts.softmax(0)[:1])[..., 0]
        found *= span.overlap(Box.whole(photo), parsers.SIZE)
    else:
        found = cut(outline, span, parsers.SIZE, fill=0) / np.float32(255)
    found *= main_pieces(grow(found > 0.3, 2), 0.2)
    return np.dstack([1 - found, chances * found[..., None]]), category.softmax(0).cpu().numpy()


def _category(chances: np.ndarray, stated: str | None) -> str:
    if stated is None and chances.argmax() == NO_GARMENT:
        raise TryOnError(_NOT_FOUND)
    category = stated or CATEGORIES[chances.argmax()]
    if category not in WEARABLE:
        seen = "is" if stated else "looks like"
        kind = category if category == "pants" else f"a {category}"
        raise TryOnError(
            f"The garment {seen} {kind}, and only tops and jackets can be tried on; "
            "if it is one of those, set the category to inner or outer."
        )
    return category


def segment_cloth(models: Models, picture: Picture, category: str | None = None) -> Garment:
    """If the picture is a cut-out, that is taken as the garment's outline."""
    if category is not None and category not in CATEGORIES:
        raise TryOnError(f"The category must be one of {', '.join(CATEGORIES)}, not {category!r}.")
    photo, outline = picture.flattened(SHOP_BACKDROP), picture.cut_out
    span = Box.whole(photo).shaped(parsers.SIZE)
    chances, categories = _look(models, photo, outline, span)
    found = chances[..., Part.BACKGROUND] < 0.5
    if found.mean() >= _LEAST:
        closer = span.around(found).shaped(parsers.SIZE, 1.2)
        if closer.height * _WORTH_A_CLOSER_LOOK < span.height:
            span, (chances, categories) = closer, _look(models, photo, outline, closer)
    category = _category(categories, category)
    if (chances[..., Part.BACKGROUND] < 0.5).mean() < _LEAST:
        raise TryOnError(_NOT_FOUND)
    chances = without_back_collar(solid_torso(chances))
    found = 1 - chances[..., Part.BACKGROUND]
    frame = product_frame(found > 0.5, span)
    framed = cut(chances[..., 1:], frame, SIZE, span, fill=0)
    parts = ((framed.argmax(2) + 1) * (framed.sum(2) > 0.5)).astype(np.uint8)
    parts[(parts >= Part.HIP) & (parts <= Part.SKIRT)] = Part.TORSO  # a top has no other parts
    if (parts == Part.TORSO).mean() < 0.02:
        raise TryOnError(_NOT_FOUND)
    soft = np.dstack([found, chances[..., Part.INSIDE]])
    return Garment(
        photo, outline, category, span, soft, frame, parts, framed_cloth(photo, frame, parts)
    )
