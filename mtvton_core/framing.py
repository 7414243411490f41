"""Where the warpers look: one frame on the body and one on the product, both of `SIZE`."""

import numpy as np

from .geometry import Box, cut
from .labels import BODY_ARMS, DRAWN_PARTS, Body, Part
from .masks import among, grow, main_pieces, nearest_known

SIZE = (192, 256)


def worn_frame(body: np.ndarray, span: Box) -> Box:
    """From the chin to the thighs, with both arms, given a body map that covers `span`.

    The torso's width keeps the scale right when the photo ends at the waist.
    """
    torso = span.around(main_pieces(body == Body.TORSO, 0.1))
    both = span.around(main_pieces(among(body, (Body.TORSO, *BODY_ARMS)), 0.03))
    height = max(1.27 * both.height, 2.5 * torso.width, 1.17 * both.width * SIZE[1] / SIZE[0])
    width = height * SIZE[0] / SIZE[1]
    return Box(both.x + (both.width - width) / 2, both.y - 0.07 * height, width, height)


def product_frame(parts: np.ndarray, span: Box) -> Box:
    return span.around(parts > 0).shaped(SIZE, 1.1)


def framed_cloth(photo: np.ndarray, frame: Box, parts: np.ndarray) -> np.ndarray:
    """The product in its frame, with cloth continued over the backdrop and the inside."""
    cloth = among(parts, DRAWN_PARTS)
    core = grow(cloth, -1)
    return nearest_known(cut(photo, frame, SIZE), core if core.any() else cloth)


def keep_to_product(worn: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """A worn part that the product lacks, such as a dropped shoulder's sleeve, joins the torso."""
    areas = np.bincount(parts.ravel(), minlength=len(Part))
    lacking = [part for part in DRAWN_PARTS if areas[part] < 0.002 * parts.size]
    return np.where(among(worn, lacking), np.uint8(Part.TORSO), worn)


def hem_level(torso: np.ndarray) -> float:
    """How far down the frame, from 0 to 1, the torso part ends. It must not be empty."""
    lowest = len(torso) - torso[::-1].argmax(0)[torso.any(0)]
    return float(np.quantile(lowest, 0.65)) / len(torso)
