"""Boxes on a photo, and resampling between them. Sizes are (width, height)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

Size = tuple[int, int]
TILE = 384


def size_of(array: np.ndarray) -> Size:
    return array.shape[1], array.shape[0]


def pixel_places(size: Size) -> np.ndarray:
    """H x W x 2: each pixel's own x and y."""
    return cv2.merge(list(np.indices(size[::-1], np.float32)[::-1]))


@dataclass(frozen=True)
class Box:
    """A rectangle in a photo's pixels, measured from the photo's corner. It may overhang."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def whole(cls, array: np.ndarray) -> "Box":
        return cls(0, 0, *size_of(array))

    def around(self, mask: np.ndarray) -> "Box":
        """The bounds of a mask that spans this box. The mask must not be empty."""
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        sx, sy = self.width / mask.shape[1], self.height / mask.shape[0]
        return Box(self.x + x * sx, self.y + y * sy, width * sx, height * sy)

    def shaped(self, size: Size, zoom: float = 1.0) -> "Box":
        """The smallest box of that shape around this one, enlarged by `zoom` about its centre."""
        scale = zoom * max(self.width / size[0], self.height / size[1])
        width, height = scale * size[0], scale * size[1]
        return Box(
            self.x + (self.width - width) / 2, self.y + (self.height - height) / 2, width, height
        )

    def moved(self, right: float, down: float) -> "Box":
        """Shifted by fractions of its own width and height."""
        return Box(
            self.x + right * self.width, self.y + down * self.height, self.width, self.height
        )

    def widened(self, factor: float) -> "Box":
        """About its centre."""
        return Box(self.x + (1 - factor) * self.width / 2, self.y, factor * self.width, self.height)

    def padded(self, margin: float) -> "Box":
        return Box(
            self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def joined(self, other: "Box") -> "Box":
        """The smallest box around both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        return Box(x, y, right - x, max(self.bottom, other.bottom) - y)

    def overlap(self, other: "Box", size: Size) -> np.ndarray:
        """Which pixels of a map of that size over this box have their centres in the other."""
        xs = self.x + (np.arange(size[0]) + 0.5) * self.width / size[0] - other.x
        ys = self.y + (np.arange(size[1]) + 0.5) * self.height / size[1] - other.y
        return ((ys > 0) & (ys < other.height))[:, None] & ((xs > 0) & (xs < other.width))

    def within(self, size: Size) -> "Box":
        """The whole pixels of a photo of that size that this box touches."""
        left, top = max(math.floor(self.x), 0), max(math.floor(self.y), 0)
        right = min(math.ceil(self.x + self.width), size[0])
        bottom = min(math.ceil(self.bottom), size[1])
        return Box(left, top, max(right - left, 0), max(bottom - top, 0))

    def tiles(self) -> list["Box"]:
        """A box of whole pixels, in pieces: work on them stays in cache and reuses memory."""
        x, y, (width, height) = round(self.x), round(self.y), self.size
        return [
            Box(x + left, y + top, min(TILE, width - left), min(TILE, height - top))
            for top in range(0, height, TILE)
            for left in range(0, width, TILE)
        ]

    def slices_in(self, outer: "Box") -> tuple[slice, slice]:
        """Where a box of whole pixels lies in an array that covers `outer`."""
        return Box(self.x - outer.x, self.y - outer.y, self.width, self.height).slices

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def size(self) -> Size:
        return round(self.width), round(self.height)

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns of a box that `within` returned."""
        x, y, (width, height) = round(self.x), round(self.y), self.size
        return slice(y, y + height), slice(x, x + width)


def cut(
    array: np.ndarray,
    target: Box,
    size: Size,
    source: Box | None = None,
    *,
    nearest: bool = False,
    fill: float | None = None,
    angle: float = 0.0,
) -> np.ndarray:
    """Resample `array`, which spans `source` (by default its own pixels), onto `target`.

    Shrinking is anti-aliased unless `nearest` is set, as it must be for labels. Outside the
    array the edge repeats, or `fill` stands. `angle` turns the target, in radians.
    """
    source = source or Box.whole(array)
    if array.ndim == 3 and array.shape[2] > 4:  # OpenCV's fast paths stop at four channels
        groups = [array[..., first : first + 4] for first in range(0, array.shape[2], 4)]
        options = {"nearest": nearest, "fill": fill, "angle": angle}
        return np.dstack([cut(group, target, size, source, **options) for group in groups])  # type: ignore[arg-type]
    shrink = target.width / size[0] * array.shape[1] / source.width
    if shrink > 1.15 and not nearest:
        small = tuple(max(round(side / shrink), 1) for side in size_of(array))
        while len(array) > 2.5 * small[1] and not np.mod(size_of(array), 2).any():  # much faster
            array = cv2.resize(array, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        array = cv2.resize(array, small, interpolation=cv2.INTER_AREA)
    density = np.array([array.shape[1] / source.width, array.shape[0] / source.height])
    cos, sin = math.cos(angle), math.sin(angle)
    step = np.diag([target.width / size[0], target.height / size[1]])
    linear = density[:, None] * (np.array([[cos, -sin], [sin, cos]]) @ step)
    centre = [target.x + target.width / 2 - source.x, target.y + target.height / 2 - source.y]
    shift = density * centre - 0.5 - linear @ (np.array(size) / 2 - 0.5)
    if nearest:  # OpenCV breaks ties between two pixels differently on one thread and on several
        shift += 0.0123
    return cv2.warpAffine(
        array,
        np.column_stack([linear, shift]),
        size,
        flags=cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR),
        borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
        borderValue=(fill or 0,) * 4,
    )
