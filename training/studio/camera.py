"""Meshes as maps, seen through parallel rays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtvton_core.geometry import Box, Size, pixel_places

from .rays import first_hits


@dataclass(frozen=True)
class Camera:
    """Shows `box`, in metres, on a picture of that size."""

    box: Box
    size: Size

    @classmethod
    def around(cls, points: np.ndarray, size: Size, zoom: float) -> "Camera":
        low, extent = points[:, :2].min(0), np.ptp(points[:, :2], axis=0)
        return cls(Box(*low.tolist(), *extent.tolist()).shaped(size, zoom), size)

    @property
    def scale(self) -> float:
        """Pixels to the metre."""
        return self.size[1] / self.box.height

    @cached_property
    def grid(self) -> np.ndarray:
        """H x W x 2: each pixel's x and y."""
        pixels = pixel_places(self.size) + 0.5
        return (pixels / self.scale + (self.box.x, self.box.y)).astype(np.float32)

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Where points fall, measured from the picture's corner."""
        return (points[..., :2] - (self.box.x, self.box.y)) * self.scale

    def view(
        self, vertices: np.ndarray, faces: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The flat indices of the pixels that a mesh covers, and at each its face and values."""
        corners = self.pixels(vertices)
        box = Box(*corners.min(0), *np.ptp(corners, axis=0)).within(self.size)
        x, y = self.grid[box.slices].transpose(2, 0, 1)
        face, weights = first_hits(vertices, faces, x, y)
        rows, columns = np.nonzero(face >= 0)
        face, weights = face[rows, columns], weights[rows, columns].astype(np.float32)
        at_corners = values.astype(np.float32)[faces[face]]
        where = (rows + int(box.y)) * self.size[0] + columns + int(box.x)
        return where, face, np.einsum("nc,ncd->nd", weights, at_corners)

    def blank(self, *channels: int, value: float = 0, dtype: type = np.float32) -> np.ndarray:
        return np.full((*self.size[::-1], *channels), value, dtype)
