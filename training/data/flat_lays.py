"""A shop's top as it would look in a snapshot, so that real wearers teach the fit of those too."""

import cv2
import numpy as np

from mtvton_core.framing import SIZE, product_frame
from mtvton_core.geometry import Box, cut, pixel_places
from mtvton_core.labels import SLEEVE_PARTS, Part
from mtvton_core.masks import among, blur, grow, hull, main_pieces

from .wearers import unsteady

_MARGIN = 150
"""Room on each side for sleeves that are spread out."""


def _widened(parts: np.ndarray, rng: np.random.Generator, flatness: float) -> np.ndarray:
    """Half the way round a chest is a third more than across it; the shoulders gain little."""
    trunk = among(parts, (Part.TORSO, Part.INSIDE))
    bounds, columns = Box.whole(parts).around(trunk), np.nonzero(trunk)[1]
    down = (np.arange(len(parts)) - bounds.y) / bounds.height
    chest = 1 + flatness * rng.uniform(0.25, 0.45)
    shoulders, hem = 1 + (chest - 1) * rng.uniform(0.4, 0.9), chest * rng.uniform(0.95, 1.1)
    gain = np.interp(down, (0.05, 0.35, 1), (shoulders, chest, hem))[:, None]
    places, middle, half = pixel_places(parts.shape[::-1]), columns.mean(), 3**0.5 * columns.std()
    aside = places[..., 0] - middle
    places[..., 0] -= (gain - 1) * (aside / gain).clip(-half, half)
    raised = flatness * rng.uniform(0, 0.14) * np.minimum(np.abs(aside), 1.1 * half)
    places[..., 1] += raised * np.interp(down, (0.1, 0.5), (1, 0))[:, None]
    return cv2.remap(parts, places, None, cv2.INTER_NEAREST)


def _spread(parts: np.ndarray, part: Part, angle: float, sizes: np.ndarray) -> np.ndarray:
    """That sleeve alone, turned outwards about the shoulder, and scaled along and across."""
    sleeve, torso = main_pieces(parts == part), parts == Part.TORSO
    seam = np.argwhere(grow(sleeve, 2) & torso)[:, ::-1]
    if sleeve.sum() < 60 or not len(seam):
        return sleeve
    points, shoulder = np.argwhere(sleeve)[:, ::-1], seam[0]
    side = np.sign(points[:, 0].mean() - np.nonzero(torso)[1].mean())
    reach = np.linalg.norm(points - shoulder, axis=1)
    armhole = min(0.45 * torso.sum(1).max(), np.ptp(seam[:, 1]) + 1) * min(sizes[1], 1)
    seam = seam[seam[:, 1] <= shoulder[1] + armhole]
    hanging = (points[reach > np.quantile(reach, 0.7)].mean(0) - shoulder) + (0, 1e-3)
    hanging /= np.linalg.norm(hanging)
    axes = np.array([hanging, (hanging[1], -hanging[0])])
    turning = cv2.getRotationMatrix2D((0, 0), side * angle, 1)[:, :2]
    linear = turning @ axes.T @ np.diag(sizes) @ axes
    moving = np.column_stack([linear, shoulder - linear @ shoulder])
    size = parts.shape[::-1]
    spread = cv2.warpAffine(sleeve.view(np.uint8), moving, size, flags=cv2.INTER_NEAREST) > 0
    head = spread & (np.linalg.norm(pixel_places(size) - shoulder, axis=2) < 1.4 * armhole)
    head[seam[:, 1], seam[:, 0]] = True
    return spread | hull(head)


def laid_flat(parts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """On a hanger or a bed: wider, rumpled, shot at a slant, and at times cut off at the sides."""
    flatness = min(rng.uniform(0.3, 1.6), 1)
    wide = _widened(np.pad(parts, ((20, 20), (_MARGIN, _MARGIN))), rng, flatness)
    flat = wide * ~among(wide, SLEEVE_PARTS)
    long = among(parts, SLEEVE_PARTS).any(1).sum() > 0.6 * (parts == Part.TORSO).any(1).sum()
    angle = flatness * (rng.exponential(9) if long else rng.uniform(-5, 50))
    # Sleeves are seldom pulled straight, and the seam that a shop shows on the shoulder drops.
    sizes = rng.uniform(*(((0.75, 0.9), (1, 1.35)) if long else ((0.62, 0.7), (0.95, 1.15))))
    for part in SLEEVE_PARTS:
        turned = min(angle + rng.normal(0, 6), 60)
        flat[_spread(wide, part, turned, sizes * rng.uniform(0.95, 1.05, 2)) & (flat == 0)] = part
    if rng.random() < 0.2:
        chest = Box.whole(flat).around(flat == Part.TORSO)
        left, right = (rng.uniform(0.05, 0.4, 2) * chest.width).astype(int)
        flat[:, : max(int(chest.x) - left, 0)] = flat[:, int(chest.x + chest.width) + right :] = 0
    height, width = flat.shape
    centre = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    slant = rng.normal(0.16, 0.14) * flatness
    lens = np.diag([1, 1 - 0.3 * abs(slant), 1])
    lens[:2, :2] += rng.normal(0, 0.02, (2, 2))
    lens[2, :2] = np.array([rng.normal(0, 0.04), -slant]) / height
    lens = np.linalg.inv(centre) @ np.diag([0.85, 0.85, 1]) @ lens @ centre
    flat = cv2.warpPerspective(flat, lens, (width, height), flags=cv2.INTER_NEAREST)
    flat = unsteady(flat * (blur(flat > 0, 1) > 0.4), rng)
    return cut(flat, product_frame(flat, Box.whole(flat)), SIZE, nearest=True, fill=0)
