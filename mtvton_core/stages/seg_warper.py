"""Stage 4.2: the garment's part map as this person would wear it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import TryOnError
from ..framing import SIZE, hem_level, keep_to_product, worn_frame
from ..geometry import Box, cut
from ..hems import choose_hem, hanging_hem, tucked_in, waistline
from ..labels import SLEEVE_PARTS, WORN_BOTTOM, Body, Part
from ..masks import among, blur, distance_to, grow, main_pieces, nearest_known
from ..models import Models
from ..records import Garment, Layout, Person
from ..tensors import to_array

HEMS = ("auto", "tucked", "loose")
_LENGTH_RANGE = 0.15
"""Of the frame's height."""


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
    slits = grow(grow(cover, 2), -2)  # at the armpits
    cover |= slits & (chances[..., Part.BACKGROUND] < 0.9)
    parts = keep_to_product(
        ((chances[..., 1:].argmax(2) + 1) * cover).astype(np.uint8), garment.parts
    )
    for part in SLEEVE_PARTS:
        if (parts == part).sum() < 40:
            parts[parts == part] = Part.TORSO
    if (parts == Part.TORSO).mean() < 0.01:
        raise TryOnError(
            "The garment could not be placed on this person; give a photo of them upright, "
            "facing the camera, seen from the head to the hips or further."
        )
    return parts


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
    hem, tucked = choose_hem(
        hem_level(usual == Part.TORSO),
        hanging_hem(usual, garment.parts),
        waistline(bottom, body),
        Box(0, 0, 1, 1).around(body == Body.TORSO),
        style,
    )
    tucked &= fit.length == 0
    parts = _predict(models, garment, body, min(hem + _LENGTH_RANGE * fit.length, 0.97))
    if tucked:
        parts = tucked_in(parts, body, bottom, hem)
    if fit.looseness:
        parts = _eased(parts, body, fit.looseness)
    if fit.nudge_x or fit.nudge_y:
        moved = Box.whole(parts).moved(-0.06 * fit.nudge_x, -0.045 * fit.nudge_y)
        parts = cut(parts, moved, SIZE, nearest=True, fill=0)
    return Layout(person, garment, frame, body, parts, tucked)
