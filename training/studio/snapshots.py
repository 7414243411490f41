"""What makes a render look photographed: a cheap camera, and a garment snapped at home."""

import cv2
import numpy as np

from mtvton_core.masks import mix

from .camera import Camera
from .fabrics import dye
from .scene import Shot


def photographed(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With a lens's blur, a sensor's cast and noise, and JPEG's marks."""
    soft = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.45, 0.8)) * rng.normal(1, 0.02, 3)
    noisy = soft + rng.uniform(0, 3) * rng.standard_normal((*soft.shape[:2], 1), np.float32)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(75, 96))]
    return cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8)[..., ::-1], quality)[1]


def _hanger(shot: Shot, backdrop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    rows, columns = np.nonzero(shot.labels)
    top = rows.min()
    x, reach = int(columns[rows < top + 15].mean()), int(columns.std() * rng.uniform(0.8, 1.3))
    lines = [
        [(x - reach, top + 22), (x, top - 3), (x + reach, top + 22)],
        [(x, top), (x, top - 30)],
    ]
    colour, width = (255 * dye(rng)).tolist(), int(rng.integers(2, 8))
    return cv2.polylines(
        backdrop, [np.array(line, np.int32) for line in lines], False, colour, width
    )


def snapped(
    shot: Shot, backdrop: np.ndarray, camera: Camera, rng: np.random.Generator
) -> np.ndarray:
    """In a room's uneven light, and sometimes on a hanger."""
    backdrop = _hanger(shot, backdrop, rng) if rng.random() < 0.35 else backdrop
    picture = shot.on(backdrop, rng.uniform(0.1, 0.6), camera)
    dim = cv2.resize(rng.uniform(0, 0.3, (3, 2)).astype(np.float32), camera.size)
    return mix(picture, np.zeros_like(picture), dim)
