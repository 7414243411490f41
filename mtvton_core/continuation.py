"""Filling a hole from the photo around it."""

import cv2
import numpy as np

from .geometry import Box, cut, pixel_places, size_of
from .masks import blur, distance_to, mix, nearest_known, ramp, spread
from .tensors import to_pixels

_GRAIN = 30
"""Any stronger detail is a thing, which must not appear twice."""
_PLAIN = 9
"""Cloth with stronger detail has a print."""


class Continuation:
    """Background or trousers continued into a hole: mirrored at its edge, fading to a blur."""

    def __init__(self, photo: np.ndarray, frame: Box, small: np.ndarray, known: np.ndarray) -> None:
        self.photo, self.frame = photo, frame
        places = pixel_places(size_of(known))
        if not known.any():
            self.smooth, self.jump, self.usable = (
                np.full_like(small, 200),
                0 * places,
                0 * places[..., 0],
            )
            return
        self.smooth = to_pixels(spread(small, known) / 255)
        jump = blur(2 * (nearest_known(places, known) - places), 2.5)
        lands = cv2.remap(blur(known, 1), places + jump, None, cv2.INTER_LINEAR)
        self.usable = (
            blur(ramp(lands, 0.6, 1), 1) * ramp(lands, 0.3, 0.6) * ramp(distance_to(known), 26, 10)
        )
        self.jump = jump * np.float32(frame.height / len(known))

    def over(self, tile: Box) -> np.ndarray:
        smooth, jump, usable = (
            cut(x, tile, tile.size, self.frame) for x in (self.smooth, self.jump, self.usable)
        )
        jump[..., 0] += np.arange(tile.size[0], dtype=np.float32) + tile.x
        jump[..., 1] += np.arange(tile.size[1], dtype=np.float32)[:, None] + tile.y
        mirrored = cv2.remap(
            self.photo, jump, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return mix(smooth, mirrored, usable)


class Scenery(Continuation):
    """Deep in a wide hole, the blur is given the grain of the scene beside the figure.

    Ground and walls run across the picture, so that grain is taken from the same rows.
    """

    def __init__(
        self, photo: np.ndarray, frame: Box, small: np.ndarray, known: np.ndarray, hole: np.ndarray
    ) -> None:
        super().__init__(photo, frame, small, known)
        self.wanted = (1 - self.usable) * blur(hole, 2)
        rows = (hole & (self.usable < 0.3)).sum(1) > 3
        self.pixel, figure = (
            frame.height / len(known),
            ~known & frame.overlap(Box.whole(photo), size_of(known)),
        )
        columns = np.nonzero(figure[rows])[1]
        self.reach = 0
        if len(columns):
            left, right = np.quantile(columns, (0.002, 0.998))
            self.reach = round(((right - left) / 2 + 4) * self.pixel)
            self.middle = round(frame.x + (left + right) / 2 * self.pixel)

    def over(self, tile: Box) -> np.ndarray:
        colours = super().over(tile)
        if not self.reach:
            return colours
        wanted = cut(self.wanted, tile, tile.size, self.frame)
        columns = np.arange(tile.size[0]) + round(tile.x)
        beside = columns + np.where(columns < self.middle, -self.reach, self.reach)
        wanted *= (beside >= 0) & (beside < self.photo.shape[1])
        grain = self.photo[tile.slices[0]].take(beside, 1, mode="clip")
        broad = cv2.blur(grain, (2 * round(6 * self.pixel) + 1,) * 2)
        grain = cv2.subtract(grain, broad, dtype=cv2.CV_16S).clip(-_GRAIN, _GRAIN)
        return mix(colours, cv2.add(colours, grain, dtype=cv2.CV_8U), wanted)


class Fabric(Continuation):
    """Deep in a wide hole, the blur is given the weave and print of the widest patch seen."""

    def __init__(self, photo: np.ndarray, frame: Box, small: np.ndarray, known: np.ndarray) -> None:
        super().__init__(photo, frame, small, known)
        room = cv2.distanceTransform(np.pad(known, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
        _, half, _, (x, y) = cv2.minMaxLoc(room)
        pixel, self.grain = frame.height / len(known), None
        middle = Box(frame.x + (x + 0.5) * pixel, frame.y + (y + 0.5) * pixel, 0, 0)
        patch = photo[middle.padded((half - 2) * pixel).within(size_of(photo)).slices]
        if half > 5 and min(patch.shape[:2]) > 1:
            broad = cv2.blur(patch, (2 * round(4 * pixel) + 1,) * 2)
            self.grain = cv2.subtract(patch, broad, dtype=cv2.CV_16S)
            if np.quantile(np.abs(small - blur(small, 3))[room > 3], 0.8) < _PLAIN:
                self._run_upwards(small, room > 3, known)

    def _run_upwards(self, small: np.ndarray, core: np.ndarray, known: np.ndarray) -> None:
        """Plain cloth's seams and folds run on. Mirrored, they would make a face of blotches."""
        weight = core[..., None].astype(np.float32)
        colours, weight = (
            cv2.GaussianBlur(x, (0, 0), 0.8, sigmaY=5)
            for x in (small * weight, weight.repeat(3, 2))
        )
        streaks = blur(nearest_known(colours / (weight + 1e-9), core), 0.6)
        away = distance_to(known)
        self.smooth = mix(self.smooth, to_pixels(streaks / 255), 0.8 * ramp(away, 60, 0))
        self.usable *= ramp(away, 7, 2)

    def over(self, tile: Box) -> np.ndarray:
        colours = super().over(tile)
        if self.grain is None:
            return colours
        grain = self.grain
        for axis, pixels in enumerate(tile.slices):
            side = grain.shape[axis]
            there_and_back = np.arange(pixels.start, pixels.stop) % (2 * side - 2)
            grain = grain.take(np.abs(there_and_back - (side - 1)), axis)
        wanted = 1 - cut(self.usable, tile, tile.size, self.frame)
        return mix(colours, cv2.add(colours, grain, dtype=cv2.CV_8U), wanted)
