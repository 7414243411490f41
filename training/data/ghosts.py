"""Product-like pictures cut from worn tops, which bring the part labels that products lack."""

import cv2
import numpy as np

from mtvton_core.labels import WORN_TOP, WORN_TORSO, Part, Visible
from mtvton_core.masks import (
    among,
    blur,
    distance_to,
    grow,
    hull,
    main_pieces,
    mix,
    nearest_known,
    ramp,
)
from mtvton_core.tensors import to_pixels
from mtvton_core.worn import seen_parts


def _unobstructed(visible: np.ndarray) -> bool:
    top, torso = among(visible, WORN_TOP), among(visible, WORN_TORSO)
    if torso.mean() < 0.05 or top[-2].any():
        return False
    core = grow(hull(torso), -5)
    arms = (Visible.LEFT_ARM, Visible.RIGHT_ARM, Visible.LEFT_SLEEVE, Visible.RIGHT_SLEEVE)
    hair = (visible == Visible.HAIR) & hull(top)
    return among(visible, arms)[core].mean() < 0.07 and hair.sum() < 0.035 * top.sum()


def _paint_inside(
    image: np.ndarray, parts: np.ndarray, opening: np.ndarray, rng: np.random.Generator
) -> None:
    """Paint the back of the garment into its neck opening, with a band, a shadow and a label."""
    x, y, width, depth = cv2.boundingRect(opening.view(np.uint8))
    rows, columns = np.indices(opening.shape, np.float32)
    across = (columns - x) / width * 2 - 1
    rim = np.where(opening.any(0), opening.argmax(0), y)
    dip = rng.uniform(-0.05, 0.2) if rng.random() < 0.75 else rng.uniform(0.2, 0.7)
    below = rows - rim - dip * depth * (1 - np.abs(across) ** rng.uniform(2, 4))
    inside = opening & (below >= 0)
    if inside.sum() < 20:
        return
    torso = grow(parts == Part.TORSO, -3)
    plain = np.median(image[torso], 0) / 255
    cloth = np.roll(nearest_known(image, torso), -depth - rng.integers(8, 30), 0) / 255
    cloth += (plain - cloth) * rng.choice([0, 0.5, 1])
    if rng.random() < 0.15:  # the pale reverse of a print
        cloth += (0.85 - cloth) * rng.uniform(0.1, 0.6)
    shadow = np.exp(-distance_to(parts > 0) / rng.uniform(2, 14))
    light = rng.uniform(0.72, 1.02) * (1 - rng.uniform(0.03, 0.35) * shadow)
    band = rng.uniform(2, 9)
    light = np.where(below < band, light ** rng.uniform(0.2, 1), light)
    light *= 1 - rng.uniform(0, 0.25) * ramp(np.abs(below - band), 1.5, 0)
    cloth = cloth * light[..., None]
    if rng.random() < 0.55:
        drop, tall = band + rng.uniform(0, 6), rng.uniform(4, 11)
        tag = (np.abs(across) * width / 2 < rng.uniform(5, 15)) & (
            np.abs(below - drop - tall / 2) < tall / 2
        )
        shade = rng.choice([0.08, 0.9, rng.random()])
        cloth[tag] = shade + (0.5 - shade) * (rng.random((tag.sum(), 1)) < 0.25)
    image[:] = mix(image, to_pixels(cloth), blur(grow(inside, 1), 0.6))
    parts[inside] = Part.INSIDE


def ghost(
    photo: np.ndarray, visible: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray] | None:
    """The top without its wearer, and its part map. None if hair or arms hide too much of it."""
    if not _unobstructed(visible):
        return None
    parts = seen_parts(visible, np.zeros_like(visible), "inner")
    top = main_pieces(parts > 0, 0.02)
    parts *= top
    image = nearest_known(photo, grow(top, -2))
    mended = (visible == Visible.HAIR) & grow(grow(top, 14), -14)
    parts[mended] = nearest_known(parts, top)[mended]
    gaps = hull(parts > 0) & (parts == 0)
    gaps[int(np.nonzero(parts == Part.TORSO)[0].mean()) :] = False
    middle = int(np.nonzero(parts == Part.TORSO)[1].mean())
    _, pieces = cv2.connectedComponents(grow(grow(gaps, -1), 1).view(np.uint8))
    central = np.isin(pieces, pieces[:, middle - 12 : middle + 12]) & (pieces > 0)
    if central.any() and rng.random() < 0.93:
        _paint_inside(image, parts, grow(main_pieces(central), 2) & gaps, rng)
    return image, parts
