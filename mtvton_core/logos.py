"""Finding logos as the paper does (4.4): variance, threshold, morphology, active contour."""

import cv2
import numpy as np

from .geometry import Box, size_of
from .masks import grow

WINDOW = 7
SIGMAS = 1.2
_EROSIONS, _DILATIONS, _CONTOUR_STEPS = 2, 5, 10


def variance_map(image: np.ndarray) -> np.ndarray:
    """Eq. 7, averaged over the channels: the mean squared difference from the centre pixel.

    Expanding the square leaves two box filters: I^2 - 2 I mean(I) + mean(I^2).
    """
    pixels = np.atleast_3d(image).astype(np.float64)
    mean, mean_square = (
        cv2.blur(x, (WINDOW, WINDOW)).reshape(pixels.shape) for x in (pixels, pixels**2)
    )
    return np.maximum(pixels**2 - 2 * pixels * mean + mean_square, 0).mean(2)


def candidates(variance: np.ndarray, garment: np.ndarray) -> np.ndarray:
    """Garment pixels whose variance exceeds the garment's mean by 1.2 standard deviations."""
    if not garment.any():
        return garment
    return garment & (variance > variance[garment].mean() + SIGMAS * variance[garment].std() + 1e-6)


def find_logos(image: np.ndarray, garment: np.ndarray) -> np.ndarray:
    """The logo regions of a warped garment. Its outline's own contrast is left out."""
    from skimage.segmentation import morphological_chan_vese

    variance = variance_map(image)
    seeds = candidates(variance, grow(garment, -(WINDOW // 2))).view(np.uint8)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    seeds = cv2.morphologyEx(seeds, cv2.MORPH_CLOSE, cross)
    seeds = cv2.dilate(cv2.erode(seeds, cross, iterations=_EROSIONS), cross, iterations=_DILATIONS)
    logos, detail = np.zeros_like(garment), np.log1p(variance) * garment
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(seeds)
    for piece, (x, y, width, height, _) in zip(range(1, count), stats[1:], strict=True):
        crop = Box(x - 8, y - 8, width + 16, height + 16).within(size_of(image)).slices
        start = pieces[crop] == piece
        logos[crop] |= (
            morphological_chan_vese(detail[crop], _CONTOUR_STEPS, init_level_set=start) > 0
        )
    return logos & garment
