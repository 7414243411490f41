"""Filling a hole from the photo around it."""

import cv2
import numpy as np

from .geometry import Box, Size, cut, pixel_places, size_of
from .labels import Visible
from .masks import blur, distance_to, grow, mix, nearest_known, ramp, spread
from .patchwork import Patchwork
from .records import Person
from .tensors import to_pixels

_BESIDE = 32
"""How many of the frame's pixels are added on either side, to take patches from."""
_BUSY = 0.5
"""With less detail around it, a hole is wide only where the mirror image gives out."""
_PLAIN = 3.2
"""Cloth with stronger detail has a print."""


class Continuation:
    """Background or trousers continued into a hole: mirrored at its edge, fading to a blur."""

    def __init__(self, photo: np.ndarray, frame: Box, small: np.ndarray, known: np.ndarray) -> None:
        self.photo, self.frame = photo, frame
        self.patchwork: Patchwork | None = None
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

    def fill_in(
        self,
        small: np.ndarray,
        known: np.ndarray,
        seen: np.ndarray,
        depth: np.ndarray | int,
        reach: Size,
    ) -> None:
        """With patches from within that reach, around whatever is seen that deep in the hole."""
        wide = seen & (distance_to(known) > depth)
        if wide.any():
            wanted = grow(wide, 12) & grow(seen, 3) & ~known
            smooth = np.where(known[..., None], small, self.smooth).astype(np.float32)
            self.patchwork = Patchwork(self.photo, self.frame, smooth, known, wanted, reach)

    def over(self, tile: Box) -> np.ndarray:
        colours = self._unpatched(tile)
        return self.patchwork.over(tile, colours) if self.patchwork else colours

    def _unpatched(self, tile: Box) -> np.ndarray:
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
    """Where the hole is wide, it is filled with patches from beside the figure."""

    def __init__(self, person: Person, frame: Box, hole: np.ndarray, seen: np.ndarray) -> None:
        """Both masks cover the frame; `seen` is where the new clothes leave the scenery in view."""
        hole, seen = (np.pad(x, ((0, 0), (_BESIDE, _BESIDE))) for x in (hole, seen))
        size, pixel = size_of(hole), frame.height / len(hole)
        frame = Box(frame.x - _BESIDE * pixel, frame.y, size[0] * pixel, frame.height)
        known = person.framed(person.visible, frame, size) == Visible.BACKGROUND
        known = grow(known & frame.overlap(Box.whole(person.photo), size), -4) & ~hole
        small = cut(person.photo, frame, size)
        super().__init__(person.photo, frame, small, known)
        detail = cv2.absdiff(small, cv2.blur(small, (5, 5)))[..., 1] * grow(known, -2)
        busy = cv2.blur(detail.astype(np.float32), (41, 41)) > _BUSY
        if known.any():
            self.fill_in(small, known, seen & hole, np.where(busy, 5, 20), (64, 16))


class Fabric(Continuation):
    """A print is continued in patches. Plain cloth gets the weave of the widest patch seen."""

    def __init__(
        self, photo: np.ndarray, frame: Box, small: np.ndarray, known: np.ndarray, seen: np.ndarray
    ) -> None:
        if known.any():  # a scrap of something else would be drawn out into a streak
            off = cv2.absdiff(small, (*np.median(small[known], 0), 0)).max(2)
            known = known & ~grow(known & (off > 2.5 * np.quantile(off[known], 0.85) + 10), 1)
        super().__init__(photo, frame, small, known)
        room = cv2.distanceTransform(np.pad(known, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
        _, half, _, (x, y) = cv2.minMaxLoc(room)
        pixel, self.weave = frame.height / len(known), None
        middle = Box(frame.x + (x + 0.5) * pixel, frame.y + (y + 0.5) * pixel, 0, 0)
        patch = photo[middle.padded((half - 2) * pixel).within(size_of(photo)).slices]
        if half <= 5 or min(patch.shape[:2]) <= 1:
            return
        if np.median(np.abs(small - blur(small, 1.2))[room > 3]) > _PLAIN:
            self.fill_in(small, known, seen, 4, (40, 100))
        else:
            self._run_upwards(small, room > 3, known)
        weave = cv2.subtract(patch, cv2.blur(patch, (2 * round(pixel) + 1,) * 2), dtype=cv2.CV_16S)
        most = round(1.5 * np.quantile(np.abs(weave), 0.75))  # a seam must not appear twice
        self.weave = weave.clip(-most, most)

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

    def _unpatched(self, tile: Box) -> np.ndarray:
        colours = super()._unpatched(tile)
        if self.weave is None:
            return colours
        weave = self.weave
        for axis, pixels in enumerate(tile.slices):
            side = weave.shape[axis]
            there_and_back = np.arange(pixels.start, pixels.stop) % (2 * side - 2)
            weave = weave.take(np.abs(there_and_back - (side - 1)), axis)
        wanted = 1 - cut(self.usable, tile, tile.size, self.frame)
        return mix(colours, cv2.add(colours, weave, dtype=cv2.CV_8U), wanted)
