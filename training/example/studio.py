"""Soft studio light on height maps, and the stacking of lit layers. Colours are linear."""

import cv2
import numpy as np

from mtvton_core.masks import mix

from .canvas import Canvas

_GAMMA = 2.2
_KEY = np.array([-0.42, -0.42, 0.8], np.float32)
_FILL = np.array([0.66, -0.05, 0.75], np.float32)
_HALFWAY = np.array([-0.22, -0.22, 0.95], np.float32)


def colour(red: int, green: int, blue: int) -> np.ndarray:
    return (np.array([red, green, blue], np.float32) / 255) ** _GAMMA


def paint(under: np.ndarray, over: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Either picture may be one colour."""
    under, over = (np.broadcast_to(p, (*alpha.shape, 3)).astype(np.float32) for p in (under, over))
    return mix(under, over, np.clip(alpha, 0, 1).astype(np.float32))


def normals_of(canvas: Canvas, height: np.ndarray) -> np.ndarray:
    down, right = np.gradient(height.astype(np.float32), 1 / canvas.scale)
    return (
        np.dstack([-right, -down, np.ones_like(down)]) / np.sqrt(1 + right**2 + down**2)[..., None]
    )


def openness(canvas: Canvas, height: np.ndarray) -> np.ndarray:
    """Ambient occlusion from each direction's horizon. The key light's side counts most."""
    down, right = np.gradient(height, 1 / canvas.scale)
    hidden = canvas.blank()
    for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False).tolist():
        dx, dy = float(np.cos(angle)), float(np.sin(angle))
        tangent = np.maximum(dx * right + dy * down, 0)
        horizon = tangent
        for reach in (1.5, 3, 6, 10, 16, 24, 34):
            shift = np.column_stack([np.eye(2), np.multiply([dx, dy], -reach * canvas.scale)])
            horizon = np.maximum(
                horizon, (cv2.warpAffine(height, shift, canvas.size) - height) / reach
            )
        hidden += (np.arctan(horizon) - np.arctan(tangent)) * (1 - 0.35 * dx - 0.7 * dy)
    return canvas.blur(np.exp(-hidden / 12), 0.8)


def light(normals: np.ndarray) -> np.ndarray:
    """How bright a matt surface is: about 1 where it faces the camera."""
    key = np.maximum(normals @ _KEY + 0.15, 0)
    return 0.16 + 0.7 * key + 0.24 * np.maximum(normals @ _FILL, 0)


def sheen(normals: np.ndarray, tightness: float) -> np.ndarray:
    return np.clip(normals @ _HALFWAY, 0.5, 1) ** tightness


def cast(canvas: Canvas, alpha: np.ndarray, gap: float) -> np.ndarray:
    """The soft shadow of a layer that floats that far above another."""
    shift = np.column_stack([np.eye(2), np.multiply([0.3, 0.7], gap * canvas.scale)])
    return canvas.blur(cv2.warpAffine(alpha, shift, canvas.size), gap)


def develop(image: np.ndarray, reduction: int) -> np.ndarray:
    """Encode as uint8, averaging blocks of samples into pixels."""
    encoded = np.round(255 * np.clip(image, 0, 1) ** (1 / _GAMMA)).astype(np.uint8)
    return cv2.resize(encoded, None, None, 1 / reduction, 1 / reduction, cv2.INTER_AREA)
