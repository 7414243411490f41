"""A wide hole filled with patches from elsewhere in the photo, each chosen to go on from the last.

Lines and prints run on through it, which a mirror image would bend.
"""

from typing import NamedTuple

import cv2
import numpy as np

from .geometry import Box, Size, cut, size_of
from .masks import blur, distance_to, grow, mix, ramp, spread

_STEP, _RIM = 14, 7
"""In the frame's pixels: the side of a patch, and the surroundings that it must match."""
_LAID, _GUESSED = 0.6, 0.25
"""How much earlier patches and the blurred fill count in that match; the photo counts 1."""
_NOISE, _REPEATED, _FORBIDDEN = 4.5, 12, 250
"""In grey levels: the error of any match, of a pixel that is taken again, and of an unknown one."""


class _Patch(NamedTuple):
    box: Box
    """On the photo."""
    shift: tuple[int, int]
    opacity: np.ndarray


def _cells(wanted: np.ndarray, known: np.ndarray) -> list[Box]:
    """Squares that cover what is wanted, those nearest to what is known first."""
    away = np.where(wanted, distance_to(known), np.inf)
    away = np.pad(away, [(0, -side % _STEP) for side in away.shape], constant_values=np.inf)
    nearest = away.reshape(-1, _STEP, away.shape[1] // _STEP, _STEP).min((1, 3))
    places = np.argwhere(nearest < np.inf)[nearest[nearest < np.inf].argsort(kind="stable")]
    return [Box(x, y, _STEP, _STEP) for y, x in (_STEP * places).tolist()]


class _Search:
    """Finds the known place that looks most like a patch's surroundings, and is not far away."""

    def __init__(self, picture: np.ndarray, known: np.ndarray, reach: Size) -> None:
        squares = cv2.transform(np.square(picture), np.ones((1, 3)))
        self._planes = [*cv2.split(picture), squares, ~known * np.float32(_FORBIDDEN**2)]
        self._reach, self._size = reach, size_of(known)

    def best(self, box: Box, like: np.ndarray, trust: np.ndarray, window: np.ndarray) -> Box:
        """The squared error is expanded into correlations, which are three times as fast."""
        (across, down), weighted = self._reach, like * trust[..., None]
        area = Box(box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down)
        area = area.within(self._size)
        kernels = [*cv2.split(-2 * weighted), trust, np.maximum(window, 0.3 * trust)]
        errors = np.vdot(weighted, like) + _NOISE**2 * trust.sum()
        for plane, kernel in zip(self._planes, kernels, strict=True):
            errors = errors + cv2.matchTemplate(plane[area.slices], kernel, cv2.TM_CCORR)
        rows, columns = np.indices(errors.shape, np.float32, sparse=True)
        far = np.hypot((columns + area.x - box.x) / across, (rows + area.y - box.y) / down)
        x, y = cv2.minMaxLoc(errors * (2 + far))[2]
        found = Box(area.x + x, area.y + y, *box.size)
        self._planes[-1][found.slices] += _REPEATED**2 * window
        return found


class Patchwork:
    """`smooth` is the photo over `frame`, blurred across all that is not `known`.

    Patches come from up to `reach` of the frame's pixels away, across and down.
    """

    def __init__(
        self,
        photo: np.ndarray,
        frame: Box,
        smooth: np.ndarray,
        known: np.ndarray,
        wanted: np.ndarray,
        reach: Size,
    ) -> None:
        self._photo, self._frame, self._patches = photo, frame, list[_Patch]()
        search, pixel = _Search(smooth, known, reach), frame.height / len(known)
        needed, filled, copied = grow(wanted, 3), smooth.copy(), smooth.copy()
        trust = np.where(known, np.float32(1), np.float32(_GUESSED) * needed)
        usable, cover = ramp(blur(known, 0.8), 0.6, 1), np.zeros_like(trust)
        for cell in _cells(wanted, known):
            box = cell.padded(_RIM).within(size_of(known))
            here = box.slices
            window = blur(box.overlap(cell.padded(2.5), box.size), 1.3) * needed[here]
            there = search.best(box, filled[here], trust[here], window)
            opacity = window * usable[there.slices]
            copied[here] = mix(copied[here], smooth[there.slices], opacity)
            filled[here] = np.where(known[here][..., None], smooth[here], copied[here])
            trust[here] = np.maximum(trust[here], _LAID * opacity)
            cover[here] += opacity * (1 - cover[here])
            x, y, width, height = (pixel * side for side in (box.x, box.y, *box.size))
            shift = round(there.x * pixel - x), round(there.y * pixel - y)
            on_photo = Box(frame.x + x, frame.y + y, width, height)
            self._patches.append(_Patch(on_photo, shift, opacity))
        seam = known & (cover > 0.5)
        self._tint = None
        if seam.any():
            self._tint = blur(spread(smooth - copied, seam), 1.5)
            self._tint *= (cover * ramp(distance_to(seam), _STEP, 2))[..., None]

    def over(self, tile: Box, colours: np.ndarray) -> np.ndarray:
        """Those colours, which cover the tile, with the patches laid on them."""
        for box, (across, down), opacity in self._patches:
            inside = Box(box.x - tile.x, box.y - tile.y, box.width, box.height).within(tile.size)
            if min(inside.size):
                here = Box(inside.x + tile.x, inside.y + tile.y, *inside.size)
                there = Box(here.x + across, here.y + down, *inside.size)
                colours[inside.slices] = mix(
                    colours[inside.slices],
                    cut(self._photo, there, there.size, nearest=True),
                    cut(opacity, here, here.size, box, fill=0),
                )
        if self._tint is None:
            return colours
        return cv2.add(colours, cut(self._tint, tile, tile.size, self._frame), dtype=cv2.CV_8U)
