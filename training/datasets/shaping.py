"""Bringing a pair and its labels to the size that is trained on. Nothing is ever stretched."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mtvton_core.geometry import Box, Size, cut, size_of
from mtvton_core.labels import Part, Visible
from mtvton_core.masks import grow

from ..data.allowed import bits
from .records import Pair

LARGEST = (768, 512)
PAPER_SIZE = (256, 512)
_EMPTY = bits(Visible.BACKGROUND)

Framing = Callable[[np.ndarray, np.ndarray | None], tuple[Box, Size]]
"""From a photo and its subject's mask, if that is known, to the box to keep and its new size."""


def border(photo: np.ndarray) -> np.ndarray:
    return np.concatenate([photo[0], photo[-1], photo[:, 0], photo[:, -1]])


def contrast(photo: np.ndarray) -> np.ndarray:
    """How far each pixel is from the backdrop's colour."""
    return np.abs(photo - np.median(border(photo), 0).astype(np.int16)).max(2)


def _whole(photo: np.ndarray, subject: np.ndarray | None) -> tuple[Box, Size]:
    width, height = size_of(photo)
    scale = min(1, LARGEST[0] / width, LARGEST[1] / height)
    return Box.whole(photo), (max(round(scale * width), 1), max(round(scale * height), 1))


def _cropped(photo: np.ndarray, subject: np.ndarray | None) -> tuple[Box, Size]:
    """The paper's: without the white space, at 512 x 256."""
    subject = grow(contrast(photo) > 16, -1) if subject is None else subject
    box = Box.whole(photo).around(subject) if subject.any() else Box.whole(photo)
    return box.shaped(PAPER_SIZE, 1.06), PAPER_SIZE


FRAMINGS: dict[str, Framing] = {"default": _whole, "paper": _cropped}


def shaped(pair: Pair, framing: Framing) -> Pair:
    visible, parts, keypoints = pair.visible, pair.parts, pair.keypoints
    box, size = framing(pair.person, None if visible is None else visible != _EMPTY)
    if visible is not None:
        visible = cut(visible, box, size, nearest=True)
    if keypoints is not None:
        corner, scale = (box.x, box.y, 0), (size[0] / box.width, size[1] / box.height, 1)
        keypoints = {
            key: (points - corner) * scale * (points[:, 2:] > 0)
            for key, points in keypoints.items()
        }
    pair = replace(pair, person=cut(pair.person, box, size), visible=visible, keypoints=keypoints)
    box, size = framing(pair.garment, None if parts is None else parts != Part.BACKGROUND)
    if parts is not None:
        parts = cut(parts, box, size, nearest=True)
    return replace(pair, garment=cut(pair.garment, box, size), parts=parts)
