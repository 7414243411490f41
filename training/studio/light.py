"""Light on height maps."""

from dataclasses import dataclass

import cv2
import numpy as np

from mtvton_core.masks import blur

from .camera import Camera

_GAMMA = 1.7
"""Less than a display's 2.2, as cameras add contrast."""


def normals(camera: Camera, height: np.ndarray) -> np.ndarray:
    """Where one surface ends before another, the smaller of the two one-sided slopes counts."""
    slopes = []
    for axis in (1, 0):
        ahead = (np.roll(height, -1, axis) - height) * np.float32(camera.scale)
        behind = np.roll(ahead, 1, axis)
        slopes.append(-np.where(np.abs(ahead) < np.abs(behind), ahead, behind))
    length = np.sqrt(1 + slopes[0] ** 2 + slopes[1] ** 2)
    return cv2.merge([slopes[0] / length, slopes[1] / length, 1 / length])


def _matt(facing: np.ndarray, lamp: np.ndarray) -> np.ndarray:
    """How bright a lamp makes a matt surface: 1 where it faces the camera."""
    return np.maximum(facing @ lamp + 0.1, 0) / (lamp[2] + 0.1)


def beside(values: np.ndarray, step: np.ndarray) -> np.ndarray:
    """At each pixel, the value that many pixels to the right and down."""
    shift = np.column_stack([np.eye(2), -step])
    return cv2.warpAffine(values, shift, values.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class Light:
    key: np.ndarray
    """The direction of the main light."""
    ambient: float

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Light":
        key = np.array([rng.normal(0, 0.55), -rng.uniform(0.2, 1), 0.8], np.float32)
        return cls(key / np.linalg.norm(key), rng.uniform(0.08, 0.4))

    def shading(self, camera: Camera, height: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """The gain on encoded colours: about 1 where a surface faces the camera unshaded."""
        direct = _matt(facing, self.key)
        towards = beside(height, 0.025 * camera.scale * self.key[:2])
        cast = blur(((towards - height - 0.022) / 0.025).clip(0, 1), 0.007 * camera.scale)
        hollow = (blur(height, 0.012 * camera.scale) - height).clip(0, 0.03) / 0.03
        sky = self.ambient * (0.65 + 0.35 * facing[..., 2]) * (1 - 0.7 * hollow)
        return (sky + (1 - self.ambient) * direct * (1 - 0.8 * cast) + 0.01) ** (1 / _GAMMA)


@dataclass(frozen=True)
class Softbox(Light):
    """A shop's large lamps, with a fill opposite the key. Too slow for the training figures."""

    def _openness(self, camera: Camera, height: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """Ambient occlusion from each direction's horizon. The key light's side counts most."""
        shrink = min(800 / camera.scale, 1)
        height, facing = (cv2.resize(x, None, None, shrink, shrink) for x in (height, facing))
        slopes = -facing[..., :2] / np.maximum(facing[..., 2:], 0.05)
        hidden = np.zeros_like(height)
        for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False):
            way = np.array([np.cos(angle), np.sin(angle)], np.float32)
            horizon = tangent = np.maximum(slopes @ way, 0)
            for reach in (0.002, 0.004, 0.007, 0.012, 0.019, 0.028, 0.04):
                rise = beside(height, reach * shrink * camera.scale * way) - height
                horizon = np.maximum(horizon, np.minimum(rise, 0.022) / reach)
            hidden += (np.arctan(horizon) - np.arctan(tangent)) * (1 + 1.2 * way @ self.key[:2])
        return cv2.resize(blur(np.exp(-hidden / 12), 0.8), camera.size)

    def shading(self, camera: Camera, height: np.ndarray, facing: np.ndarray) -> np.ndarray:
        fill = np.array([-1.5 * self.key[0], 0, self.key[2]], np.float32)
        lamps = 0.78 * _matt(facing, self.key) + 0.22 * _matt(facing, fill)
        lit = self.ambient + (1 - self.ambient) * lamps
        return (lit * self._openness(camera, height, facing) ** 0.8) ** (1 / _GAMMA)
