"""Where a shop's backdrop shows through a garment: in lace, between straps, beside sleeves."""

import cv2
import numpy as np

from .geometry import size_of
from .labels import SLEEVE_PARTS, Part
from .masks import among, blur, distance_to, grow, main_pieces, ramp

_DARK = 70
"""The cloth must be this much darker than the backdrop, or its own highlights could be gaps."""
_BAND, _SPECK, _YOKE = 0.06, 0.014, 0.36
"""As shares of the garment's height: how far in from its edge trim reaches, a hole's size, and how
far down there may be any."""


def _contrast(photo: np.ndarray, cloth: np.ndarray) -> tuple[np.ndarray, float] | None:
    """A flat backdrop's colour, and how much darker the cloth is, if it is dark enough."""
    behind = photo[distance_to(cloth) > 8][::7]
    if not len(behind) or not cloth.any():
        return None
    backdrop = np.median(behind, 0)
    depth = float(backdrop.min() - np.quantile(photo[cloth][::5].min(1), 0.9))
    flat = np.quantile(np.abs(behind - backdrop), 0.7) < 1
    return (backdrop, depth) if flat and depth >= _DARK else None


def _departure(photo: np.ndarray, backdrop: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(cv2.absdiff(photo, (*backdrop.tolist(), 0)))
    return cv2.max(cv2.max(red, green), blue)


def slits(photo: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The backdrop between a hanging sleeve and the torso, where it is too thin to be segmented."""
    contrast = _contrast(photo, parts > 0)
    seams = grow(among(parts, SLEEVE_PARTS), 6) & grow(parts == Part.TORSO, 6)
    if contrast is None or not seams.any():
        return np.zeros_like(seams)
    seams[: round(np.quantile(np.nonzero(parts == Part.TORSO)[0], 0.25))] = False
    off = _departure(photo, contrast[0])
    return grow(
        main_pieces(seams & (off < 0.8 * contrast[1]), 0, holding=off < 0.4 * contrast[1]), 1
    )


def see_through(photo: np.ndarray, found: np.ndarray) -> np.ndarray | None:
    """How much of each pixel is backdrop, if any is. `found` is a coarse mask of the cloth.

    White trim is told from a gap by its shading, and a print by being even or lower down too.
    """
    cloth = found > 0.5
    small = cv2.resize(photo, size_of(found), interpolation=cv2.INTER_NEAREST)
    contrast = _contrast(small, cloth)
    if contrast is None:
        return None
    (backdrop, depth), rows = contrast, np.nonzero(cloth.any(1))[0]
    height = np.ptp(rows) + 1
    band = distance_to(~cloth) < _BAND * height
    band[round(rows[0] + _YOKE * height) :] = False
    off = _departure(photo, backdrop)
    count, pieces, stats, middles = cv2.connectedComponentsWithStats(
        (off < 0.55 * depth).view(np.uint8), connectivity=4
    )
    zoom = len(photo) / len(found)
    x, y = np.minimum(np.nan_to_num(middles) / zoom, np.subtract(size_of(found), 1)).astype(int).T
    area, trim = stats[:, cv2.CC_STAT_AREA], band[y, x]
    specks = area < (_SPECK * height * zoom) ** 2
    flat = np.bincount(pieces[off <= 2], minlength=count) > 0.2 * area
    specks &= cloth[y, x]
    upper, rim = y < rows[0] + _YOKE * height, area[specks & trim]
    lace = len(rim) > max(12, 3 * (specks & ~upper).sum()) and rim.std() > 0.8 * rim.mean()
    gaps = trim & flat & (area < (8 * _SPECK * height * zoom) ** 2)
    if lace:  # it reaches as far as its holes lie close together
        marks = np.zeros_like(cloth)
        marks[y[specks & upper], x[specks & upper]] = True
        patch = main_pieces(grow(marks, round(0.022 * height)), 0.1, holding=band)
        gaps |= patch[y, x] & upper & (area < (3 * _SPECK * height * zoom) ** 2)
    gaps[0] = False
    if not gaps.any():
        return None
    near = ramp(blur(gaps[pieces], 0.006 * height * zoom), 0.005, 0.05)
    return near * ramp(off.astype(np.float32), 0.85 * depth, 0.3 * depth)
