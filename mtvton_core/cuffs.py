"""A short sleeve's end as it is cut. The layout is a mean of many, and rounds it like a leaf."""

import cv2
import numpy as np

from .framing import carried, from_the_neck
from .geometry import pixel_places, size_of
from .labels import SLEEVE_PARTS, Part
from .masks import among, blur, distance_to, grow, main_pieces, ramp

_RIGID, _LONGEST, _MOST = 36, 80, 7
"""In the frame's pixels: how far from its end a sleeve is straight, how long a short one is, and
how far it may grow."""
_FLARE = 1.03
_FITS = 0.75
"""The least IoU of the two shapes. With less the sleeve is bent, or partly behind something."""


def _straightened(flow: np.ndarray, rigid: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """The flow, affine where it is `rigid`; it keeps closest to itself where it is `fitted`."""
    size = size_of(flow)
    rigid, fitted = (cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in (rigid, fitted))
    places = np.dstack([pixel_places(size), np.ones_like(rigid)])
    weighted = (places * fitted[..., None]).reshape(-1, 3).T
    plane = np.linalg.solve(weighted @ places.reshape(-1, 3), weighted @ flow.reshape(-1, 2))
    middle = np.average(flow, (0, 1), fitted)
    affine = middle + (places @ plane - middle) / _FLARE
    return (flow + rigid[..., None] * (affine - flow)).astype(np.float32)


def with_its_cuff(
    worn: np.ndarray, part: Part, flow: np.ndarray, product: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The layout's parts and that sleeve's flow, with the product's corners and straight edge."""
    sleeve, own = worn == part, among(product, SLEEVE_PARTS)
    if grow(sleeve, -3).sum() < 30:
        return worn, flow
    along = carried(from_the_neck(product), flow)
    from_end = distance_to(sleeve & (along >= np.quantile(along[sleeve], 0.88)))
    length = from_end[sleeve].max()
    if length > _LONGEST:
        return worn, flow
    reach = min(_RIGID, 0.85 * length)
    rigid = ramp(from_end, reach, 0.45 * reach)
    straight = _straightened(flow, rigid, (sleeve & (from_end < 1.2 * reach)).astype(np.float32))
    cut_so = main_pieces(carried(blur(own, 0.7), straight) > 0.5, holding=sleeve)
    end = (rigid > 0.2) & grow(sleeve, _MOST) & (sleeve | (worn == Part.BACKGROUND))
    if (cut_so & sleeve & end).sum() < _FITS * ((cut_so | sleeve) & end).sum():
        return worn, flow
    seam = sleeve & grow(worn == Part.TORSO, 3) & grow(cut_so, 3)
    seam &= grow(grow(cut_so | (worn == Part.TORSO), 3), -3)
    return np.where(end, (cut_so | seam) * np.uint8(part), worn), straight
