"""A DensePose picture, in the Viridis or the Parula palette, as a body map."""

import cv2
import numpy as np

from .errors import TryOnError
from .labels import Body

_PARTS = np.array(
    [
        Body.BACKGROUND,
        *[Body.TORSO] * 2,
        *[Body.RIGHT_HAND, Body.LEFT_HAND, Body.LEFT_FOOT, Body.RIGHT_FOOT],
        *[Body.RIGHT_THIGH, Body.LEFT_THIGH] * 2,
        *[Body.RIGHT_SHIN, Body.LEFT_SHIN] * 2,
        *[Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM] * 2,
        *[Body.LEFT_FOREARM, Body.RIGHT_FOREARM] * 2,
        *[Body.HEAD] * 2,
    ],
    np.uint8,
)
_LONGEST_SIDE = 512
_MATCH = 20
"""A pixel within this distance of a palette's colour is that colour; JPEG stays under it."""


def palettes() -> list[np.ndarray]:
    """The colours of the background and the 24 parts: Viridis, then Parula on black."""
    entries = (np.arange(25) * 255 // 24).astype(np.uint8)[:, None]
    viridis, parula = (
        cv2.applyColorMap(entries, name)[:, 0, ::-1].copy()
        for name in (cv2.COLORMAP_VIRIDIS, cv2.COLORMAP_PARULA)
    )
    parula[0] = 0
    return [viridis, parula]


def decode_densepose(picture: np.ndarray) -> np.ndarray:
    """`Body` labels, at the picture's shape. Colours are never blended: blends are other parts."""
    step = -(-max(picture.shape[:2]) // _LONGEST_SIDE)
    pixels = picture[step // 2 :: step, step // 2 :: step].astype(np.float32)
    readings = []
    for colours in np.array(palettes(), np.float32):
        squares = (colours**2).sum(1) - 2 * pixels @ colours.T
        residual = np.sqrt(np.maximum(squares.min(2) + (pixels**2).sum(2), 0))
        readings.append((residual, squares.argmin(2)))
    residual, parts = min(readings, key=lambda reading: reading[0].mean())
    body = cv2.medianBlur(_PARTS[parts], 5)  # clears the thin blends along edges
    if not (body == Body.TORSO).any() or (residual[body > 0] < _MATCH).mean() < 0.7:
        raise TryOnError(
            "The DensePose picture shows no body in the Viridis or Parula palette; "
            "give a DensePose preprocessor's output, or leave it out."
        )
    return body
