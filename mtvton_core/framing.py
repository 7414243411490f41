"""Where the warpers look: one frame on the body and one on the product, both of `SIZE`."""

import cv2
import numpy as np

from .anatomy import SOLE, whole_torso
from .geometry import Box, cut, pixel_places
from .labels import (
    BODY_ARMS,
    BODY_FEET,
    BOTTOMS,
    DRAWN_PARTS,
    SLEEVE_PARTS,
    TRUNK_PARTS,
    Body,
    Part,
)
from .masks import among, blur, grow, main_pieces, nearest_known
from .networks.flow import LEAST_PART

SIZE = (192, 256)
BOTTOMS_TOP = 0.42
"""Where the frame for trousers and skirts begins, from the chin to the crotch."""
_ELBOW_TIP = 7
"""In the frame's pixels."""
_FLATTENING = 1.25
"""How much wider a top is when it lies flat than in a shop's photo."""
_JACKET, _OVERCOAT = 1.3, 2.1
"""How many times as long as it is wide a torso is, when it ends at the hips and at the shins."""


def worn_frame(body: np.ndarray, span: Box, category: str, parts: np.ndarray) -> Box:
    """As much of a body, whose map covers `span`, as a product with those parts can reach.

    For a top that is from the chin to the thighs, with both arms. The torso's width keeps the
    scale right when the photo ends at the waist.
    """
    torso, feet = whole_torso(body, span), among(body, BODY_FEET)
    sole = span.around(feet).bottom if feet.any() else torso.y + SOLE * torso.height
    sole = float(np.clip(sole, torso.y + 1.9 * torso.height, torso.y + 2.7 * torso.height))
    if category in BOTTOMS:
        top = torso.y + BOTTOMS_TOP * torso.height
        return Box(torso.x, top, torso.width, sole + 0.04 * torso.height - top).shaped(SIZE)
    both = span.around(main_pieces(among(body, (Body.TORSO, *BODY_ARMS)), 0.03))
    height = max(1.27 * both.height, 2.5 * torso.width, 1.17 * both.width * SIZE[1] / SIZE[0])
    top = both.y - 0.07 * height
    if category != "inner":
        down, across = np.std(np.nonzero(parts == Part.TORSO), 1) + 1
        reach = np.interp(down / across, (_JACKET, _OVERCOAT), (0.15, 0.85))
        height += max(sole - top - height, 0) * (1 if category == "dress" else float(reach))
    width = height * SIZE[0] / SIZE[1]
    return Box(both.x + (both.width - width) / 2, top, width, height)


def body_beyond(body: np.ndarray, on_photo: np.ndarray) -> np.ndarray:
    """Where the photo ends, the body goes on, but not far beside a cut-off elbow."""
    seen = grow(on_photo, -2)
    aside = seen.any(1, keepdims=True) & ~grow(seen, _ELBOW_TIP)
    whole = nearest_known(body, seen)
    return whole * ~(aside & among(whole, BODY_ARMS))


def product_frame(parts: np.ndarray, span: Box) -> Box:
    return span.around(parts > 0).shaped(SIZE, 1.1)


def carried(values: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """A map over the product's frame, as that flow lays it on the person."""
    places = (cv2.resize(flow, SIZE) + 1) * np.array(SIZE, np.float32) / 2 - 0.5
    return cv2.remap(values.astype(np.float32), places, None, cv2.INTER_LINEAR)


def from_the_neck(parts: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the top of a framed garment's middle."""
    rows, columns = np.nonzero(parts == Part.TORSO)
    return np.linalg.norm(pixel_places(SIZE) - (columns.mean(), rows.min()), axis=2)


def filled_out(parts: np.ndarray) -> np.ndarray:
    """A flat top's parts as a shop would show them: round a body the torso is narrower.

    The sleeves keep their size, so that they and the hem reach as far as they really do.
    """
    rows, columns = np.nonzero(parts == Part.TORSO)
    chest = columns[rows <= np.quantile(rows, 0.5)]
    middle, half = chest.mean(), 3**0.5 * chest.std()
    aside = np.arange(SIZE[0]) - middle
    flat = middle + aside + (_FLATTENING - 1) * aside.clip(-half / _FLATTENING, half / _FLATTENING)
    narrow = np.pad(parts, ((0, 0), (1, 1)))[:, (flat.round().astype(int) + 1).clip(0, SIZE[0] + 1)]
    return cut(narrow, product_frame(narrow, Box.whole(narrow)), SIZE, nearest=True, fill=0)


def framed_cloth(photo: np.ndarray, frame: Box, parts: np.ndarray) -> np.ndarray:
    """The product in its frame, with cloth continued over the backdrop and the inside."""
    cloth = among(parts, DRAWN_PARTS)
    core, deep, view = grow(cloth, -1), grow(parts == Part.TORSO, -5), cut(photo, frame, SIZE)
    continued = nearest_known(view, core if core.any() else cloth)
    if not deep.any():
        return continued
    # The backdrop lights a torso's sides, and one that is worn wider would smear that pale rim.
    down = (np.cumsum(deep.any(1)) / deep.any(1).sum())[:, None]
    flanks = ~core & (down > 0.2) & (down < 1) & (nearest_known(parts, cloth) == Part.TORSO)
    rim = blur(continued.mean(2) - nearest_known(view, deep).mean(2), 2.5).clip(0) * flanks
    return (continued - rim[..., None]).clip(0).astype(np.uint8)


def _has_both_shoulders(parts: np.ndarray) -> bool:
    widths = among(parts, (Part.TORSO, Part.INSIDE)).sum(1)
    widths = widths[widths > 0]
    return bool(len(widths) and widths[len(widths) // 7] > 0.6 * widths[len(widths) // 3])


def keep_to_product(worn: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """A worn part that the product lacks, such as a dropped shoulder's sleeve, joins the trunk.

    A top that is shot half from the side hides one sleeve, and still has it.
    """
    areas = np.bincount(parts.ravel(), minlength=len(Part))
    lacking = [part for part in DRAWN_PARTS if areas[part] < LEAST_PART * parts.size]
    sleeved = areas[list(SLEEVE_PARTS)].max() > 10 * LEAST_PART * parts.size
    if sleeved and _has_both_shoulders(parts):
        lacking = [part for part in lacking if part not in SLEEVE_PARTS]
    return np.where(among(worn, lacking), np.uint8(max(TRUNK_PARTS, key=areas.__getitem__)), worn)


def levels(parts: np.ndarray) -> tuple[float, float]:
    """How far down the map, from 0 to 1, a garment begins and ends, not counting its sleeves."""
    trunk = (parts > 0) & ~among(parts, SLEEVE_PARTS)
    highest, lowest = (rows.argmax(0)[trunk.any(0)] / len(parts) for rows in (trunk, trunk[::-1]))
    return float(np.quantile(highest, 0.25)), float(np.quantile(1 - lowest, 0.65))
