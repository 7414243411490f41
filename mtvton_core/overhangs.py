"""Hair that went behind an old collar, or a top into an old waistband, let down to the new one."""

import numpy as np

from .continuation import Continuation
from .geometry import Box, cut
from .masks import blur, grow, mix, ramp


class Overhang:
    """All the masks cover `frame`, and `small` is the photo there.

    What is `hanging` goes on down each column of the `gap` that leads to the `floor` within
    `reach` of the frame's pixels.
    """

    def __init__(
        self,
        photo: np.ndarray,
        frame: Box,
        small: np.ndarray,
        hanging: np.ndarray,
        gap: np.ndarray,
        floor: np.ndarray,
        reach: int,
    ) -> None:
        self.added, self._frame, self._rest = np.zeros_like(gap), frame, None
        if not floor.any():
            return
        rows, gap = np.arange(len(gap), dtype=np.int16)[:, None], gap & ~floor
        above = np.maximum.accumulate(np.where(gap, 0, rows))
        below = np.minimum.accumulate(np.where(gap, len(gap) - 1, rows)[::-1])[::-1]
        self.added = gap & np.take_along_axis(grow(grow(hanging, -2), 2), above, 0)
        self.added &= np.take_along_axis(floor, below, 0) & (below - above < reach)
        if self.added.any():
            whole = self.added | hanging | floor & grow(self.added, 3)
            self._alpha = ramp(blur(whole, 1), 0.4, 0.7) * blur(grow(self.added, 2), 0.7)
            self._rest = Continuation(photo, frame, small, grow(hanging, -1))

    def over(self, tile: Box, colours: np.ndarray) -> np.ndarray:
        if (
            self._rest is None
            or not (alpha := cut(self._alpha, tile, tile.size, self._frame)).any()
        ):
            return colours
        return mix(colours, self._rest.over(tile), alpha)
