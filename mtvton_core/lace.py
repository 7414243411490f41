"""Where a shop's backdrop shows through a garment: in lace, between straps, beside sleeves."""

import cv2
import numpy as np

from .anatomy import BUST, heights, whole_torso
from .geometry import Box, size_of
from .labels import DRAWN_PARTS, SLEEVE_PARTS, Body, Part
from .masks import among, blur, distance_to, grow, hull, main_pieces, mix, nearest_known, ramp
from .records import Layout

_DARK = 70
"""The cloth must be this much darker than the backdrop, or its own highlights could be gaps."""
_BAND, _GAP, _YOKE = 0.06, 0.11, 0.36
"""As shares of the garment's height: how far in from its edge straps lie, the size of a gap
between them, and how far down there may be any."""
_SLIVER, _KEYHOLE = 0.025, 0.18
"""Likewise: the least length of a thin gap, which a letter on a strap does not reach; and how far
down a keyhole may begin."""
_SURE, _SHEER = 0.17, (0.03, 0.07)
"""Chances from the segmenter, which are low because its labels are patchy: what two patches must
reach, and where a panel then ends."""
_PALE = 180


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
    count, pieces, stats, middles = cv2.connectedComponentsWithStats(
        (off < 0.55 * depth).view(np.uint8), connectivity=4
    )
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
    gaps[0] = False
    if not gaps.any():
        return 0
    near = ramp(blur(gaps[pieces], 0.006 * height * zoom), 0.005, 0.05)
    return near * ramp(off.astype(np.float32), 0.85 * depth, 0.3 * depth)


def sheer_panels(chances: np.ndarray, cloth: np.ndarray, parts: np.ndarray) -> np.ndarray | None:
    """Where a product is lace or mesh, if anywhere, from the segmenter's chances over its frame.

    The rest must be plain, so that no print is ever taken for holes.
    """
    opposite = cv2.dilate(chances[:, ::-1], np.ones((3, 3)))  # such panels are symmetrical
    chances = np.minimum(np.sqrt(chances * opposite), 3 * chances)
    sure, drawn = np.sort(chances, None)[-2], grow(among(parts, DRAWN_PARTS), -2)
    if sure < _SURE or not drawn.any():
        return None
    chances = cv2.resize(chances, size_of(parts), interpolation=cv2.INTER_CUBIC)
    # Below the yoke, a smooth paleness is more often satin's sheen than mesh.
    grey, torso = cloth.mean(2), parts == Part.TORSO
    weave = blur(np.minimum(np.abs(grey - blur(grey, 1)), 15) * drawn, 3)
    low = grow(torso, 3) & (np.cumsum(torso.sum(1)) > 0.2 * torso.sum())[:, None]
    sheen = blur(low & ~among(parts, SLEEVE_PARTS), 2) * ramp(weave, 5, 3)
    panels = ramp(chances * (1 - 0.9 * sheen), *_SHEER)
    threads, solid = thread_colour(cloth, parts), drawn & (panels < 0.1)
    if threads.min() > _PALE and sure < 1.4 * _SURE:
        return None
    paler, towards = cloth - threads, 250 - threads
    dyed = paler - (paler @ towards / (towards @ towards + 1))[..., None] * towards
    printed = np.abs(np.where(solid[..., None], paler, 2 * dyed)).max(2) > 60
    return None if printed[drawn].mean() > 0.03 else panels


def thread_colour(cloth: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """A plain garment's colour: gaps are paler than dark threads, and greyer than white ones."""
    colours = cloth[among(parts, DRAWN_PARTS)][::3]
    return np.quantile(colours, 0.7 if np.median(colours.min(1)) > _PALE else 0.3, 0)


def _holes(photo: np.ndarray, panels: np.ndarray, threads: np.ndarray) -> np.ndarray:
    """The product shows its front and its back together, so one layer lets through much more."""
    red, green, blue = cv2.split(photo)
    off = cv2.min(cv2.min(red, green), blue) - np.float32(threads.min())
    depth, pattern = 250 - threads.min(), off - cv2.blur(off, (2 * (len(photo) // 90) + 1,) * 2)
    if threads.min() > _PALE:
        return panels * (0.08 + 0.12 * ramp(-off, 3, 20) + 0.35 * ramp(-pattern, 0, 8))
    # White lace on a dark garment has no dark threads.
    darkest = cv2.resize(
        cv2.erode(off, np.ones((3, 3))), (240, 320), interpolation=cv2.INTER_NEAREST
    )
    darkest = cv2.resize(cv2.erode(darkest, np.ones((9, 9))), size_of(off))
    panels = panels * ramp(darkest, 0.85 * depth, 0.7 * depth)
    palest = max(np.quantile(off[panels > 0.5][::3], 0.92), 30) if (panels > 0.5).any() else depth
    most = 0.5 + 0.35 * min(palest / depth, 1)
    return panels * np.float32(most) * ramp(off + 1.5 * pattern, 9, 1.2 * palest)


def see_through(
    photo: np.ndarray, found: np.ndarray, panels: np.ndarray | None, threads: np.ndarray
) -> np.ndarray | None:
    """How much shows through each pixel, if anything does.

    `found` is a coarse mask of the cloth, and `panels` is `sheer_panels` over the same box.
    """
    gaps = _between_straps(photo, found > 0.5)
    if panels is not None:
        panels = cv2.resize(panels * grow(found > 0.5, -1), size_of(photo))
        gaps = np.maximum(gaps, _holes(photo, panels, threads))
    return gaps if isinstance(gaps, np.ndarray) else None


def lining(layout: Layout) -> np.ndarray:
    """Over the layout's frame: where nothing may show through, however sheer the cloth."""
    body, frame = layout.body, Box.whole(layout.body)
    torso, level = whole_torso(body, frame), heights(body, frame)
    chest = np.nonzero((body == Body.TORSO) & (np.abs(level - BUST) < 0.1))[1]
    middle, half = (chest.mean(), 3**0.5 * chest.std()) if len(chest) else (torso.x, 0)
    aside = np.abs(np.arange(body.shape[1]) - middle - layout.person.turn * half)
    lined = (np.abs(level - BUST - 0.02) < 0.085) & (aside > 0.12 * half)
    if layout.garment.category == "dress":
        lined |= np.abs(level - 0.96) < 0.18
    return ramp(blur(lined & (layout.parts == Part.TORSO), 2), 0, 0.5)
