"""Curves and soft masks in the coordinates of a 768 x 1024 picture, drawn at any scale."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from mtvton_core.geometry import Size
from mtvton_core.masks import blur, distance_to

WIDTH, HEIGHT = 768, 1024
MIDDLE = WIDTH // 2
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


class Canvas:
    """x runs from the centre line and y from the top; `scale` is pixels per unit."""

    def __init__(self, scale: float, seed: int = 0) -> None:
        self.scale = scale
        self.size: Size = round(WIDTH * scale), round(HEIGHT * scale)
        self.rng = np.random.default_rng(seed)

    @cached_property
    def x(self) -> np.ndarray:
        return self.blank() + (np.arange(self.size[0], dtype="f") + 0.5) / self.scale - MIDDLE

    @cached_property
    def y(self) -> np.ndarray:
        return self.blank() + (np.arange(self.size[1], dtype="f")[:, None] + 0.5) / self.scale

    def blank(self, dtype: type = np.float32) -> np.ndarray:
        return np.zeros(self.size[::-1], dtype)

    def _fixed(self, points: Points) -> np.ndarray:
        pixels = np.add(points, [MIDDLE, 0]) * self.scale - 0.5
        return np.round(pixels * 2**_SHIFT).astype(np.int32)

    def fill(self, *pieces: Points) -> np.ndarray:
        """The shape whose outline runs along the pieces in turn."""
        mask = self.blank(np.uint8)
        cv2.fillPoly(mask, [self._fixed(np.vstack(pieces))], (255,), cv2.LINE_AA, _SHIFT)
        return mask / np.float32(255)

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
        shrink = int(sigma * self.scale / 4)
        if shrink < 2:
            return blur(array, sigma * self.scale)
        size = (self.size[0] // shrink, self.size[1] // shrink)
        small = blur(cv2.resize(array.astype("f"), size, interpolation=cv2.INTER_AREA), 4)
        return blur(cv2.resize(small, self.size), shrink)

    def noise(self, across: float, down: float) -> np.ndarray:
        """Smooth noise of about unit spread, with cells of that size. It is alike at all scales."""
        cells = self.rng.standard_normal((int(HEIGHT / down), int(WIDTH / across)), np.float32)
        return self.blur(
            cv2.resize(cells, self.size, interpolation=cv2.INTER_CUBIC), min(across, down) / 4
        )
