"""Stage 4.2: the garment's part map as this person would wear it."""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from ..anatomy import whole_torso
from ..errors import TryOnError
from ..framing import SIZE, body_beyond, filled_out, keep_to_product, levels, worn_frame
from ..geometry import Box, cut
from ..hems import (
    choose_hem,
    choose_waist,
    hanging_hem,
    is_bodysuit,
    legs_apart,
    over_the_shoulders,
    skirt_hem,
    trouser_hem,
    tucked_in,
    waistband_hidden,
    waistline,
)
from ..labels import (
    BODY_THIGHS,
    BOTTOMS,
    CATEGORIES,
    PARTS_OF,
    SLEEVE_PARTS,
    TRUNK_PARTS,
    WORN_BOTTOM,
    Body,
    Part,
)
from ..masks import among, and_above, blur, distance_to, grow, hull, main_pieces, nearest_known
from ..models import Models
from ..records import Garment, Layout, Person
from ..sleeve_lengths import sleeves_let_down
from ..tensors import to_array

HEMS = ("auto", "tucked", "loose")
_LENGTH_RANGE = 0.15
"""Of the frame's height."""
Levels = tuple[float, float]
_UNTOLD = (np.nan, np.nan)


@dataclass(frozen=True)
class Fit:
    """How the garment is worn. Each number runs from -1 to 1, and 0 leaves it to the product."""

    hem: str = "auto"
    length: float = 0.0
    looseness: float = 0.0
    nudge_x: float = 0.0
    nudge_y: float = 0.0

    def __post_init__(self) -> None:
        if self.hem not in HEMS:
            raise TryOnError(f"The hem must be one of {', '.join(HEMS)}, not {self.hem!r}.")
        for name in ("length", "looseness", "nudge_x", "nudge_y"):
            if not -1 <= getattr(self, name) <= 1:
                raise TryOnError(f"{name} must be from -1 to 1, not {getattr(self, name)}.")


def without_pinholes(parts: np.ndarray) -> np.ndarray:
    """A small gap is a fault, and so is a larger one that no sleeve or trouser leg borders."""
    count, pieces = cv2.connectedComponents((parts == Part.BACKGROUND).view(np.uint8))
    areas = np.bincount(pieces.ravel(), minlength=count)
    limbs = grow((parts > 0) & ~among(parts, TRUNK_PARTS), 1)
    least = 220 if among(parts, SLEEVE_PARTS).any() else 70
    filled = areas < np.where(np.bincount(pieces[limbs], minlength=count), least, 300)
    return np.where(filled[pieces], nearest_known(parts, parts > 0), parts)


def in_one_piece(cover: np.ndarray, trunk: np.ndarray, body: np.ndarray) -> np.ndarray:
    """Told a hem far below its own guess, the network may draw both, with a gap between."""
    low = (np.cumsum(trunk.sum(1)) > 0.6 * trunk.sum())[:, None]
    between = and_above(trunk) & np.maximum.accumulate(trunk & low) & ~cover
    gap = between & grow(among(body, (Body.TORSO, *BODY_THIGHS)), -3)
    if gap.sum() < 0.01 * trunk.sum():
        return cover
    return cover | hull(trunk & grow(gap.any(1, keepdims=True), 12))


def predict_parts(
    models: Models,
    product: np.ndarray,
    laid_flat: bool,
    category: str,
    body: np.ndarray,
    turn: float,
    told: Levels = _UNTOLD,
) -> np.ndarray:
    """The network's layout of a product's parts on a framed body."""
    numbers = (np.array(x, np.float32) for x in (turn, told))
    inputs = product, np.array(laid_flat), np.array(CATEGORIES.index(category)), body, *numbers
    own = np.array([Part.BACKGROUND, *PARTS_OF[category]], np.uint8)
    logits = models.run(models.seg_warper, *inputs)[0, own.tolist()]
    chances = cv2.resize(to_array(logits.float().softmax(0)), SIZE)
    doubt = 0.43 if category == "inner" else 0.55  # real tops sit closer than the network's mean
    cover = main_pieces(blur(chances[..., Part.BACKGROUND], 0.8) < doubt, 0.02)
    slits = grow(grow(cover, 2), -2)  # at the armpits
    cover |= slits & (chances[..., Part.BACKGROUND] < 0.9) & (category != "pants")
    likeliest = own[1:][chances[..., 1:].argmax(2)]
    if category not in ("pants", "outer"):
        cover = in_one_piece(cover, cover & (likeliest == own[1]), body)
    parts = keep_to_product(likeliest * cover, product)
    for part in own[2:]:
        least = 0 if category == "pants" else 0.15  # of crossed legs, the further shows in two
        kept = main_pieces(parts == part, least) & ((parts == part).sum() >= 25)
        parts[(parts == part) & ~kept] = own[1]
    if (parts == own[1]).mean() < 0.005:
        raise TryOnError(
            "The garment could not be placed on this person; give a photo of them upright, "
            "facing the camera, seen from the head to the hips or further."
        )
    return without_pinholes(parts)


def _eased(parts: np.ndarray, body: np.ndarray, looseness: float) -> np.ndarray:
    """Wider or closer at the sides, but never inside the body."""
    cover, reach = parts > 0, round(7 * abs(looseness))
    sideways = np.ones((1, 2 * reach + 1), np.uint8)
    if looseness < 0:
        return parts * (cv2.erode(cover.view(np.uint8), sideways).view(bool) | grow(body > 0, 1))
    wider = cv2.dilate(cover.view(np.uint8), sideways).view(bool) & (body == Body.BACKGROUND)
    wider &= distance_to(body == Body.HEAD) > 25
    return nearest_known(parts, cover) * (blur(cover | wider, 1.5) > 0.5)


def _ends(
    usual: np.ndarray,
    product: np.ndarray,
    category: str,
    body: np.ndarray,
    torso: Box,
    bottom: np.ndarray,
    fit: Fit,
) -> tuple[Levels, bool]:
    """Where the garment is to begin and end, and whether a top goes into a waistband there.

    `torso` is in shares of the frame.
    """
    (top, hem), waist, tucked = levels(usual), waistline(bottom, body), False
    if category in BOTTOMS:
        top, tucked = choose_waist(top, waist, fit.hem)
    else:
        top = np.nan
    if category == "pants":
        hem = trouser_hem(hem, product, body)
    elif category == "skirt":
        hem = skirt_hem(hem, top, product, body)
    elif category == "inner":
        hanging = hanging_hem(usual, product)
        style = "tucked" if fit.hem == "auto" and is_bodysuit(product) else fit.hem
        hem, tucked = choose_hem(hem, hanging, waist, torso, style)
        tucked &= fit.length == 0
    hem += _LENGTH_RANGE * fit.length
    if category in (*BOTTOMS, "dress") and among(body, BODY_THIGHS).any():
        hem = max(hem, torso.bottom + (0.025 if category == "pants" else 0.055))  # past the crotch
    return (top, min(hem, 0.97)), tucked


def warp_segments(
    models: Models, person: Person, garment: Garment, fit: Fit | None = None
) -> Layout:
    fit, category = fit or Fit(), garment.category
    if garment.tunic and fit.hem == "auto" and not is_bodysuit(garment.parts):
        fit = replace(fit, hem="loose")
    product = (
        filled_out(garment.parts) if garment.laid_flat and category == "inner" else garment.parts
    )
    frame = worn_frame(person.body, person.span, category, product)
    on_photo = frame.overlap(Box.whole(person.photo), SIZE)
    if category in BOTTOMS and on_photo.any(1).mean() < 0.27:
        raise TryOnError(
            "The person's hips are not in the photo; for trousers or a skirt, give one that "
            "shows them down to the thighs or further."
        )
    body = body_beyond(cut(person.body, frame, SIZE, person.span, nearest=True), on_photo)
    visible = person.framed(person.visible, frame, SIZE)
    bottom = main_pieces(among(visible, WORN_BOTTOM), 0.2)
    if category == "inner" and fit.hem == "auto" and waistband_hidden(visible, bottom, body):
        fit = replace(fit, hem="loose")
    predict = partial(
        predict_parts, models, product, garment.laid_flat, category, body, person.turn
    )
    torso = Box(0, 0, 1, 1).around(body == Body.TORSO)
    # Where the photo ends above the crotch, `body` carries the torso on to the frame's edge.
    crotch = (whole_torso(person.body, person.span).bottom - frame.y) / frame.height
    if torso.bottom > 0.99:
        torso = Box(torso.x, torso.y, torso.width, min(crotch, 1) - torso.y)
    told, tucked = _ends(predict(), product, category, body, torso, bottom, fit)
    parts = keep_to_product(predict(told), garment.parts)
    if tucked and category == "inner":
        parts = tucked_in(parts, body, bottom, told[1])
    if category == "pants":
        parts = legs_apart(parts, body)
    if category in ("outer", "inner"):
        parts = sleeves_let_down(parts, garment.parts, category, body, garment.laid_flat)
    if category not in BOTTOMS and garment.laid_flat:
        parts = over_the_shoulders(parts, body)
    if fit.looseness:
        parts = _eased(parts, body, fit.looseness)
    if fit.nudge_x or fit.nudge_y:
        moved = Box.whole(parts).moved(-0.06 * fit.nudge_x, -0.045 * fit.nudge_y)
        parts = cut(parts, moved, SIZE, nearest=True, fill=0)
    return Layout(person, garment, frame, body, parts, tucked)
