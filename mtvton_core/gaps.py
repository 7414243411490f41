"""Where a shop's backdrop shows in a garment's gaps: between straps, and beside sleeves."""

import cv2
import numpy as np

from .geometry import Box, size_of
from .labels import DRAWN_PARTS, SLEEVE_PARTS, Part
from .masks import among, blur, distance_to, grow, hull, main_pieces, mix, nearest_known, ramp

_DARK = 70
"""The cloth must be this much darker than the backdrop, or its own highlights could be gaps."""
_PALE = 0.55
"""How far from the backdrop's colour to the cloth's a gap may be."""
_BAND, _GAP, _YOKE = 0.06, 0.11, 0.36
"""As shares of the garment's height: how far in from its edge straps lie, the size of a gap
between them, and how far down there may be any."""
_SLIVER, _KEYHOLE = 0.025, 0.18
"""Likewise: the least length of a thin gap, which a letter on a strap does not reach; and how far
down a keyhole may begin."""


def _contrast(
    photo: np.ndarray, cloth: np.ndarray, share: float = 0.9
) -> tuple[np.ndarray, float] | None:
    """A flat backdrop's colour, and how much darker that share of the cloth is, if dark enough."""
    behind, own = photo[::3, ::2][~grow(cloth, 8)[::3, ::2]], photo[::2, ::2][cloth[::2, ::2]]
    if not len(behind) or not len(own):
        return None
    backdrop = np.median(behind, 0)
    depth = float(backdrop.min() - np.quantile(own.min(1), share))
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


def palest_cloth(cloth: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """A limit to the framed cloth's colours, since the backdrop lights its rim.

    That rim would be smeared wherever the cloth is continued; and when it is worn, the gap under a
    sleeve closes, and is in shade.
    """
    drawn, torso = among(parts, DRAWN_PARTS), parts == Part.TORSO
    between = distance_to(among(parts, SLEEVE_PARTS)) < 16 - distance_to(torso)
    low = np.cumsum(drawn.any(1))[:, None] > 0.15 * drawn.any(1).sum()
    gaps = (parts == Part.BACKGROUND) & between & low
    deep, white = grow(drawn, -4) & ~grow(gaps, 7), np.full_like(cloth, 255)
    if not deep.any():
        return white
    palest = cv2.dilate(cloth * deep[..., None], np.ones((7, 7), np.uint8))
    limited = np.maximum(ramp(distance_to(gaps), 9, 6), ramp(distance_to(drawn), 1, 3))
    return mix(white, cv2.blur(nearest_known(palest, deep), (3, 3)), limited * grow(deep, 14))


def _keyholes(pieces: np.ndarray, stats: np.ndarray, cloth: np.ndarray) -> np.ndarray:
    """Which pale pieces are narrow, below the neckline's middle and, unlike a letter, alone."""
    garment = Box.whole(pieces).around(cloth)
    x, y, width, height, area = stats.T
    found = np.abs(x + width / 2 - garment.x - garment.width / 2) < 0.03 * garment.height
    found &= (y < garment.y + _KEYHOLE * garment.height) & (height > 2 * width)
    found &= (height > _SLIVER * garment.height) & (height < _YOKE * garment.height)
    for piece in np.flatnonzero(found):
        around = Box(*stats[piece, :4].tolist()).shaped((1, 1)).padded(0.02 * garment.height)
        others = np.count_nonzero(pieces[around.within(size_of(pieces)).slices]) - area[piece]
        found[piece] = others < 0.7 * area[piece]
    return found


def _pale_pieces(off: np.ndarray, depth: float) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """Their count, labels, statistics and middles."""
    return cv2.connectedComponentsWithStats((off < _PALE * depth).view(np.uint8), connectivity=4)


def _cut_out(gaps: np.ndarray, off: np.ndarray, depth: float, height: float) -> np.ndarray:
    """Those pieces of backdrop, with soft edges. `height` is the garment's."""
    near = ramp(blur(gaps, 0.006 * height), 0.005, 0.05)
    return near * ramp(off.astype(np.float32), 0.85 * depth, 0.3 * depth)


def _between_straps(photo: np.ndarray, cloth: np.ndarray) -> np.ndarray | float:
    """Small pieces of flat backdrop near the top's edge. White trim is told by its shading."""
    contrast = _contrast(cv2.resize(photo, size_of(cloth), interpolation=cv2.INTER_NEAREST), cloth)
    if contrast is None:
        return 0
    (backdrop, depth), rows = contrast, np.nonzero(cloth.any(1))[0]
    height, zoom = np.ptp(rows) + 1, len(photo) / len(cloth)
    band = distance_to(~cloth) < _BAND * height
    band[round(rows[0] + _YOKE * height) :] = False
    off = _departure(photo, backdrop)
    count, pieces, stats, middles = _pale_pieces(off, depth)
    x, y = np.minimum(np.nan_to_num(middles) / zoom, np.subtract(size_of(cloth), 1)).astype(int).T
    area = stats[:, cv2.CC_STAT_AREA]
    flat = np.bincount(pieces[off <= 2], minlength=count) > 0.2 * area
    # A sliver between two straps is too thin to be flat.
    straps = ~grow(grow(cloth, -round(_BAND * height)), round(_BAND * height))
    slivers = straps[y, x] & (stats[:, cv2.CC_STAT_HEIGHT] > _SLIVER * height * zoom)
    slivers &= np.bincount(pieces[off <= 0.1 * depth], minlength=count) > 0
    for piece in np.flatnonzero(slivers[1:] & band[y, x][1:]) + 1:  # a word is not convex
        own = pieces[Box(*stats[piece, :4].tolist()).slices] == piece
        slivers[piece] = own.sum() > 0.75 * hull(own).sum()
    gaps = band[y, x] & (flat | slivers) & (area < (_GAP * height * zoom) ** 2)
    no_zip = np.bincount(pieces[off <= 6], minlength=count) > 0.12 * area
    gaps |= _keyholes(pieces, stats, cloth) & no_zip
    # A wide keyhole, of which the segmenter has found a part.
    coarse = cv2.resize(pieces, size_of(cloth), interpolation=cv2.INTER_NEAREST)
    opened = np.bincount(coarse[~cloth], minlength=count) * zoom**2 > 0.2 * area
    high = (y < rows[0] + _YOKE * height) & (area < (_YOKE * height * zoom) ** 2 / 2)
    gaps |= opened & high & (np.bincount(pieces[off <= 4], minlength=count) > 0.5 * area)
    gaps[0] = False
    return _cut_out(gaps[pieces], off, depth, height * zoom) if gaps.any() else 0


def _in_strap_loops(photo: np.ndarray, cloth: np.ndarray) -> np.ndarray | float:
    """Above a bodice, a long pale piece lies between a strap's front and its back."""
    small = cv2.resize(photo, size_of(cloth), interpolation=cv2.INTER_NEAREST)
    if (contrast := _contrast(small, cloth, 0.6)) is None:
        return 0
    (backdrop, depth), rows = contrast, np.flatnonzero(cloth.any(1))
    widths = (cloth & (_departure(small, backdrop) > _PALE * depth)).sum(1)
    bodice = np.argmax(widths > 0.6 * np.median(widths[rows]))
    if not 0.1 < (bodice - rows[0]) / len(rows) < 0.5:
        return 0
    off, zoom = _departure(photo, backdrop), len(photo) / len(cloth)
    count, pieces, stats, middles = _pale_pieces(off, depth)
    height, area = len(rows) * zoom, stats[:, cv2.CC_STAT_AREA]
    loops = (middles[:, 1] < bodice * zoom) & (stats[:, cv2.CC_STAT_HEIGHT] > 0.08 * height)
    loops &= np.bincount(pieces[off <= 9], minlength=count) > 0.35 * area
    loops &= area < height**2 / 25
    loops[0] = False
    return _cut_out(loops[pieces], off, depth, height) if loops.any() else 0


def backdrop_in(photo: np.ndarray, cloth: np.ndarray) -> np.ndarray | float:
    """How far each pixel is backdrop, within that coarse mask of the cloth."""
    return np.maximum(_between_straps(photo, cloth), _in_strap_loops(photo, cloth))
