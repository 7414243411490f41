"""Changes to a rendered pair that keep its flow exact. `places` run from -1 to 1 over `parts`."""

import cv2
import numpy as np

from mtvton_core.anatomy import heights
from mtvton_core.framing import SIZE
from mtvton_core.geometry import Box, pixel_places
from mtvton_core.labels import SLEEVE_PARTS, TRUNK_PARTS, Body, Part
from mtvton_core.masks import among, grow

_HALF = np.divide(SIZE, 2)
_ARMPIT = 0.31
"""Among `heights`."""


def reframed(
    parts: np.ndarray, places: np.ndarray, lens: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The product seen through a 3 x 3 projection, and filling its frame again."""
    pixels = np.array([[_HALF[0], 0, _HALF[0] - 0.5], [0, _HALF[1], _HALF[1] - 0.5], [0, 0, 1]])
    outline = cv2.findNonZero(parts[::4, ::4]).astype(np.float32).reshape(-1, 1, 2) * 4
    moved = cv2.perspectiveTransform(outline, lens @ np.linalg.inv(pixels))[:, 0]
    middle, zoom = (moved.max(0) + moved.min(0)) / 2, 1.78 / np.ptp(moved, axis=0).max()
    lens = np.array([[zoom, 0, -zoom * middle[0]], [0, zoom, -zoom * middle[1]], [0, 0, 1]]) @ lens
    on_pixels = pixels @ lens @ np.linalg.inv(pixels)
    parts = cv2.warpPerspective(parts, on_pixels, SIZE, flags=cv2.INTER_NEAREST)
    return parts, cv2.perspectiveTransform(places, lens)


def askew(category: str, rng: np.random.Generator) -> np.ndarray:
    """Shot from above, and of a stockier size: trousers above all often look short in snapshots."""
    stocky = rng.uniform(0, 0.25 if category == "pants" else 0.1)
    return np.array([[1 + stocky, 0, 0], [0, 1, 0], [0, rng.normal(0.5 * stocky, 0.04), 1]])


def trimmed(
    parts: np.ndarray,
    worn: np.ndarray,
    places: np.ndarray,
    body: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Both maps with a cut that the tailor lacks: one shoulder bare, both, or a slanting hem."""
    level, trunk = heights(body, Box.whole(body)), among(worn, TRUNK_PARTS)
    side, kind = rng.choice([-1, 1]), rng.choice(4, p=[0.3, 0.25, 0.2, 0.25])
    chest = places[(worn == Part.TORSO) & (np.abs(level - _ARMPIT) < 0.02)]
    lost: list[Part] = []
    crossed = (among(worn, SLEEVE_PARTS) & grow(body == Body.TORSO, -5)).sum() > 150
    landing = cv2.remap(parts, ((places + 1) * _HALF - 0.5).astype("f"), None, cv2.INTER_NEAREST)
    crossed |= among(landing, SLEEVE_PARTS)[trunk].mean() > 0.02
    kind = 2 if crossed and kind < 2 else kind  # a lost sleeve would leave a hole in the torso
    if kind == 3 or len(chest) < 20:
        cloth = places[trunk]
        (middle, hem), length = (cloth[:, 0].mean(), cloth[:, 1].max()), np.ptp(cloth[:, 1])
        half, rise = np.ptp(cloth[:, 0]) / 2, rng.uniform(0.05, 0.15) * length
        line, sense = (hem - rise, side * rise), 1
    else:
        (middle, armpit), half = chest.mean(0), np.ptp(chest[:, 0]) / 2
        drop = (armpit - places[trunk][:, 1].min()) * rng.uniform(0.5, 0.7)
        line, sense = (
            [(armpit - drop, side * drop), (armpit, 0), (armpit - 0.7 * drop, 0)][kind],
            -1,
        )
        lost = [[SLEEVE_PARTS[int(side < 0)]], list(SLEEVE_PARTS), []][kind]

    def kept(labels: np.ndarray, at: np.ndarray) -> np.ndarray:
        edge = line[0] + line[1] * ((at[..., 0] - middle) / half).clip(-1, 1)
        beyond = sense * (at[..., 1] - edge) > 0
        if line[1]:
            beyond &= ~among(labels, SLEEVE_PARTS)
        return labels * ~(beyond | among(labels, lost))

    return kept(parts, (pixel_places(SIZE) + 0.5) / _HALF - 1), kept(worn, places)
