"""Pictures of what each stage found. Each kind has a fixed size, so that they form batches."""

import cv2
import numpy as np

from ..mtvton_core.framing import SIZE
from ..mtvton_core.geometry import Box, cut, size_of
from ..mtvton_core.masks import mix
from ..mtvton_core.palette import colour_labels
from ..mtvton_core.records import Cloth, Garment, Layout, Person, Warp
from ..mtvton_core.tensors import to_pixels

_PANEL = (2 * SIZE[0], 2 * SIZE[1])
_GREY = 128
_CHECKS = 10


def _panel(array: np.ndarray) -> np.ndarray:
    return cv2.resize(array, _PANEL, interpolation=cv2.INTER_NEAREST_EXACT)


def _labelled(photo: np.ndarray, box: Box, labels: np.ndarray) -> np.ndarray:
    """A label map that covers the box, in colour over that part of the photo."""
    labels = _panel(labels)
    view = cut(photo, box, _PANEL, fill=_GREY)
    return mix(view, colour_labels(labels), np.float32(0.65) * (labels > 0))


def _on_grey(colours: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return mix(np.full_like(colours, _GREY), colours, alpha.astype(np.float32))


def of_person(person: Person) -> np.ndarray:
    maps = (person.body, person.visible)
    return np.hstack([_labelled(person.photo, person.span, labels) for labels in maps])


def of_garment(garment: Garment) -> np.ndarray:
    return _labelled(garment.photo, garment.frame, garment.parts)


def of_layout(layout: Layout) -> np.ndarray:
    return _labelled(layout.person.photo, layout.frame, layout.parts)


def of_warp(warp: Warp) -> np.ndarray:
    """A chequerboard carried by the flows, red for x and green for y; then the garment."""
    parts = _panel(warp.layout.parts)
    place = np.zeros((*parts.shape, 2), np.float32)
    for part, flow in warp.flows.items():
        place[parts == part] = (cv2.resize(flow, _PANEL)[parts == part] + 1) / 2
    dark = np.floor(place * _CHECKS * np.divide(SIZE, SIZE[0])).sum(2, keepdims=True) % 2
    board = to_pixels(np.dstack([place, np.full(parts.shape, 0.7)]) * (1 - 0.35 * dark))
    views = (board, cv2.resize(warp.generated, _PANEL))
    return np.hstack([_on_grey(view, parts > 0) for view in views])


def of_cloth(cloth: Cloth) -> np.ndarray:
    """The refined garment, then its logo mask."""
    colours, alpha, logos = (
        cut(array, cloth.layout.frame, _PANEL, cloth.box, fill=0)
        for array in (cloth.colours, cloth.alpha, cloth.logos)
    )
    return np.hstack([_on_grey(colours, alpha), np.dstack([to_pixels(logos)] * 3)])


def garment_mask(garment: Garment) -> np.ndarray:
    """Over the garment photo: the outline that was given, or else the one found."""
    if garment.outline is not None:
        return garment.outline
    found = np.ascontiguousarray(garment.chances[..., 0])
    return to_pixels(_over_photo(found, garment.span, garment.photo))


def logo_mask(cloth: Cloth) -> np.ndarray:
    return _over_photo(cloth.logos, cloth.box, cloth.layout.person.photo)


def _over_photo(mask: np.ndarray, box: Box, photo: np.ndarray) -> np.ndarray:
    return cut(mask, Box.whole(photo), size_of(photo), box, fill=0)
