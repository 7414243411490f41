"""Label maps as pictures."""

import colorsys

import numpy as np

_HUES = [
    colorsys.hsv_to_rgb(n * 0.382 % 1, 0.9 - n % 3 * 0.22, 1 - n % 2 * 0.25) for n in range(15)
]
PALETTE = (255 * np.array([(0, 0, 0), *_HUES])).astype(np.uint8)


def colour_labels(labels: np.ndarray) -> np.ndarray:
    """Black for the background, and a distinct colour for each other label."""
    return PALETTE[labels]
