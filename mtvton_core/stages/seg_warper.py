"""Stage 4.2: the garment's part map as this person would wear it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import TryOnError
from ..framing import SIZE, hem_level, keep_to_product, worn_frame
from ..geometry import Box, cut
from ..labels import WORN_BOTTOM, Body, Part
from ..masks import among, blur, distance_to, grow, hull, main_pieces, nearest_known
from ..models import Models
from ..records import Garment, Layout, Person
from ..tensors import to_array

HEMS = ("auto", "tucked", "loose")
_OVERLAP = 0.01
"""Heights are fractions of the frame, which is about 90 cm tall."""
_LET_DOWN, _TUCK_UP, _LENGTH_RANGE = 0.13, 0.22, 0.15
_HANGING_SQUASH = 1.04
_CROPPED, _WAISTBAND = 0.57, 0.8
"""Shares of the way from neck to crotch. A top that ends above the first is meant to bare the
midriff; trousers seen above the second are showing their waistband."""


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


def _framed_body(person: Person, frame: Box) -> np.ndarray:
    """Where the photo ends, the body goes on."""
    on_photo = grow(frame.overlap(Box.whole(person.photo), SIZE), -2)
    return nearest_known(cut(person.body, frame, SIZE, person.span, nearest=True), on_photo)


def _predict(models: Models, garment: Garment, body: np.ndarray, hem: float) -> np.ndarray:
    logits = models.run(models.seg_warper, garment.parts, body, np.array(hem, np.float32))[0]
    chances = cv2.resize(to_array(logits[: Part.HIP].float().softmax(0)), SIZE)
    cover = main_pieces(blur(chances[..., Part.BACKGROUND], 0.8) < 0.55, 0.02)
    cover |= grow(grow(cover, 2), -2) & (
        chances[..., Part.BACKGROUND] < 0.9
    )  # slits at the armpits
    parts = keep_to_product(
        ((chances[..., 1:].argmax(2) + 1) * cover).astype(np.uint8), garment.parts
    )
    for part in (Part.LEFT_SLEEVE, Part.RIGHT_SLEEVE):
        if (parts == part).sum() < 40:
            parts[parts == part] = Part.TORSO
    if (parts == Part.TORSO).mean() < 0.01:
        raise TryOnError(
            "The garment could not be placed on this person; give a photo of them upright, "
            "facing the camera, seen from the head to the hips or further."
        )
    return parts


def _waistline(bottom: np.ndarray, body: np.ndarray) -> float | None:
    """The level below which trousers or a skirt are seen across the body."""
    columns = bottom.any(0) & ((body == Body.TORSO).sum(0) > 0.15 * SIZE[1])
    if columns.sum() < 0.08 * SIZE[0]:
        return None
    return float(np.quantile(bottom.argmax(0)[columns], 0.6)) / SIZE[1]


def _hanging_hem(parts: np.ndarray, product: np.ndarray) -> float:
    """Where the hem falls if the worn torso keeps the product's proportions."""
    (rows, columns), (own_rows, own_columns) = (
        np.nonzero(m == Part.TORSO) for m in (parts, product)
    )
    drop = hem_level(product == Part.TORSO) * SIZE[1] - np.quantile(own_rows, 0.01)
    scale = columns.std() / (own_columns.std() + 1) / _HANGING_SQUASH
    return float(np.quantile(rows, 0.01) + drop * scale) / SIZE[1]


def _choose_hem(
    usual: float, hanging: float, waist: float | None, torso: Box, style: str
) -> tuple[float, bool]:
    """The hem's level, and whether it is tucked in.

    `usual` is the network's guess, which lies between tucked and hanging. A person whose waistband
    shows keeps it showing, unless the garment is of a cut that is worn well below it. A hem that
    falls a little short of the trousers is let down to meet them, but a crop top stays short.
    """
    cropped = hanging < torso.y + _CROPPED * torso.height
    if cropped and (waist is None or hanging < waist - _LET_DOWN / 2):
        return hanging, False
    hanging = max(hanging, usual) if style == "loose" else (hanging + usual) / 2
    if waist is None:
        return hanging, False
    high_waist = waist < torso.y + _WAISTBAND * torso.height
    reach = _TUCK_UP if high_waist else 0
    wanted = style == "tucked" or (style == "auto" and usual < waist + reach)
    if wanted and hanging > waist:
        return waist, True
    return max(hanging, min(waist + _OVERLAP, hanging + _LET_DOWN)), False


def _tucked_in(parts: np.ndarray, body: np.ndarray, bottom: np.ndarray, waist: float) -> np.ndarray:
    """The torso narrows into the waistband and runs on a little behind it, whose edge ends it."""
    torso, rows = parts == Part.TORSO, np.arange(SIZE[1])[:, None] - waist * SIZE[1]
    end = (torso & (rows > -16)).view(np.uint8)
    lower = cv2.dilate(end, np.ones((14, 1), np.uint8), anchor=(0, 13)).view(bool)
    hips = (body == Body.TORSO) & (np.abs(rows - 8) < 8)  # an arm may hide the waistband's end
    band = grow(hull(bottom & (rows < 16) | hips), -2)
    if not band.any():
        return parts
    over_band = np.maximum.accumulate(band[::-1], 0)[::-1]
    funnel = distance_to(over_band) <= np.maximum(-0.55 * (rows - 3), 0)
    tucked = np.where(lower & over_band & (parts == Part.BACKGROUND), np.uint8(Part.TORSO), parts)
    return tucked * (funnel | (tucked != Part.TORSO) | (rows < -30))


def _eased(parts: np.ndarray, body: np.ndarray, looseness: float) -> np.ndarray:
    """Wider or closer at the sides, but never inside the body."""
    cover, reach = parts > 0, round(7 * abs(looseness))
    sideways = np.ones((1, 2 * reach + 1), np.uint8)
    if looseness < 0:
        return parts * (cv2.erode(cover.view(np.uint8), sideways).view(bool) | grow(body > 0, 1))
    wider = cv2.dilate(cover.view(np.uint8), sideways).view(bool) & (body == Body.BACKGROUND)
    wider &= distance_to(body == Body.HEAD) > 25
    return nearest_known(parts, cover) * (blur(cover | wider, 1.5) > 0.5)


def warp_segments(
    models: Models, person: Person, garment: Garment, fit: Fit | None = None
) -> Layout:
    fit = fit or Fit()
    frame = worn_frame(person.body, person.span)
    body = _framed_body(person, frame)
    bottom = main_pieces(among(person.framed(person.visible, frame, SIZE), WORN_BOTTOM), 0.2)
    usual = _predict(models, garment, body, np.nan)
    style = "loose" if garment.category == "outer" and fit.hem == "auto" else fit.hem
    hem, tucked = _choose_hem(
        hem_level(usual == Part.TORSO),
        _hanging_hem(usual, garment.parts),
        _waistline(bottom, body),
        Box(0, 0, 1, 1).around(body == Body.TORSO),
        style,
    )
    tucked &= fit.length == 0
    parts = _predict(models, garment, body, min(hem + _LENGTH_RANGE * fit.length, 0.97))
    if tucked:
        parts = _tucked_in(parts, body, bottom, hem)
    if fit.looseness:
        parts = _eased(parts, body, fit.looseness)
    if fit.nudge_x or fit.nudge_y:
        moved = Box.whole(parts).moved(-0.06 * fit.nudge_x, -0.045 * fit.nudge_y)
        parts = cut(parts, moved, SIZE, nearest=True, fill=0)
    return Layout(person, garment, frame, body, parts, tucked)
