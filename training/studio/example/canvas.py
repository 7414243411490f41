"""Curves, soft masks and paint, in coordinates that do not depend on the picture's size."""

from collections.abc import Sequence

import cv2
import numpy as np

from mtvton_core.geometry import Box, Size
from mtvton_core.masks import blur, distance_to, mix

from ..camera import Camera

_SHIFT = 4

Point = tuple[float, float]
Points = Sequence[Point] | np.ndarray


def curve(*points: Point, count: int = 48) -> np.ndarray:
    """A Catmull-Rom spline through the points, as count x 2."""
    knots = np.array(points, float)
    slopes = np.gradient(knots, axis=0)
    along = np.linspace(0, len(knots) - 1, count)
    first = np.minimum(along.astype(int), len(knots) - 2)
    t = (along - first)[:, None]
    leaving = (1 + 2 * t) * knots[first] + t * slopes[first]
    arriving = (3 - 2 * t) * knots[first + 1] + (t - 1) * slopes[first + 1]
    return (1 - t) ** 2 * leaving + t**2 * arriving


def mirror(points: Points) -> np.ndarray:
    return np.asarray(points) * [-1, 1]


def both(points: Points) -> list[np.ndarray]:
    return [np.asarray(points), mirror(points)]


def across(*half: Point) -> np.ndarray:
    """A symmetric curve, from the points of its right half, which start on the centre line."""
    return curve(*((-x, y) for x, y in half[:0:-1]), *half, count=96)


def bell(values: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-np.minimum((values / width) ** 2, 30))


def soften(array: np.ndarray, sigma: float) -> np.ndarray:
    """A blur that stays quick when it is wide."""
    shrink = int(sigma / 4)
    if shrink < 2:
        return blur(array, sigma)
    small = cv2.resize(array.astype("f"), None, None, 1 / shrink, 1 / shrink, cv2.INTER_AREA)
    return blur(cv2.resize(blur(small, sigma / shrink), array.shape[1::-1]), shrink)


def colour(red: int, green: int, blue: int) -> np.ndarray:
    return np.array([red, green, blue], np.float32) / 255


def paint(under: np.ndarray, over: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Either picture may be one colour."""
    under, over = (
        cv2.merge([np.full(alpha.shape, value, np.float32) for value in p]) if p.ndim == 1 else p
        for p in (under, over)
    )
    return mix(under, over, np.clip(alpha, 0, 1).astype(np.float32))


class Canvas:
    """Covers `box`, at about `scale` pixels to the unit. The centre line is x = 0."""

    def __init__(self, box: Box, scale: float) -> None:
        self.box, self.scale = box, scale
        self.size: Size = round(box.width * scale), round(box.height * scale)
        self.rng = np.random.default_rng(0)
        self.x, self.y = cv2.split(
            Camera(Box(box.x, box.y, box.width, self.size[1] / scale), self.size).grid
        )

    def pixels(self, points: Points) -> np.ndarray:
        return np.subtract(points, [self.box.x, self.box.y]) * self.scale

    def at(self, drawing: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The drawing, looked up at H x W x 2 places."""
        corner, scale = np.array([self.box.x, self.box.y], np.float32), np.float32(self.scale)
        pixels = (places - corner) * scale - 0.5
        return cv2.remap(drawing, pixels, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    def blank(self, dtype: type = np.float32) -> np.ndarray:
        return np.zeros(self.size[::-1], dtype)

    def _fixed(self, points: Points) -> np.ndarray:
        pixels = self.pixels(points) - 0.5
        return np.round(pixels * 2**_SHIFT).astype(np.int32)

    def fill(self, *pieces: Points) -> np.ndarray:
        """The shape whose outline runs along the pieces in turn."""
        mask = self.blank(np.uint8)
        self.stamp(mask, np.vstack(pieces))
        return mask / np.float32(255)

    def either(self, *pieces: Points) -> np.ndarray:
        """That shape and its mirror image."""
        return np.maximum(*(self.fill(side) for side in both(np.vstack(pieces))))

    def stamp(self, onto: np.ndarray, outline: Points) -> None:
        """Fill a shape on a uint8 map."""
        cv2.fillPoly(onto, [self._fixed(outline)], (255,), cv2.LINE_AA, _SHIFT)

    def trace(self, onto: np.ndarray, line: Points, value: float, width: float) -> None:
        """Draw a line on a uint8 map."""
        thickness = max(round(width * self.scale), 1)
        cv2.polylines(onto, [self._fixed(line)], False, (value,), thickness, cv2.LINE_AA, _SHIFT)

    def stroke(self, lines: Sequence[Points], width: float) -> np.ndarray:
        mask = self.blank(np.uint8)
        for line in lines:
            self.trace(mask, line, 255 * min(width * self.scale, 1), width)
        return mask / np.float32(255)

    def distance(self, *lines: Points) -> np.ndarray:
        """How far each pixel is from the nearest of the lines."""
        return self.blur(distance_to(self.stroke(lines, 1 / self.scale) > 0.4), 0.5) / self.scale

    def spot(self, centre: Point, across: float, down: float) -> np.ndarray:
        """A soft blob and its mirror image."""
        pair = bell(self.x[:1] - centre[0], across) + bell(self.x[:1] + centre[0], across)
        return pair * bell(self.y[:, :1] - centre[1], down)

    def blur(self, array: np.ndarray, sigma: float) -> np.ndarray:
        return soften(array, sigma * self.scale)

    def noise(self, across: float, down: float) -> np.ndarray:
        """Smooth noise of about unit spread, with cells of that size. It is alike at all scales."""
        count = int(self.box.height / down), int(self.box.width / across)
        cells = self.rng.standard_normal(count, np.float32)
        return self.blur(
            cv2.resize(cells, self.size, interpolation=cv2.INTER_CUBIC), min(across, down) / 4
        )
