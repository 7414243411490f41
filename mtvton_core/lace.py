"""Lace and mesh, through which a shop's backdrop shows, and so should skin."""

import cv2
import numpy as np

from .anatomy import BUST, heights, whole_torso
from .gaps import backdrop_in
from .geometry import Box, size_of
from .labels import DRAWN_PARTS, SLEEVE_PARTS, Body, Part
from .masks import among, blur, grow, ramp
from .records import Layout

_SURE, _SHEER = 0.17, (0.03, 0.07)
"""Chances from the segmenter, which are low because its labels are patchy: what two patches must
reach, and where a panel then ends."""
_PALE = 180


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
    gaps = backdrop_in(photo, found > 0.5)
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
