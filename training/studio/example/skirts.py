"""How the skirt and the dress are finished."""

import cv2
import numpy as np

from mtvton_core.masks import blur, ramp

from .artwork import CREAM, flowers
from .canvas import bell, both, colour, curve
from .tops import SHORT_SLEEVE
from .workpiece import Workpiece


def _flounce(work: Workpiece, waist: float, count: float, depth: float) -> np.ndarray:
    """Folds that fan out from the waist. Gives the pattern's places as they carry a print."""
    half = np.abs(work.x * work.front).max(1, keepdims=True)
    rows = np.flatnonzero(half)
    half = np.interp(np.arange(len(half)), rows, half[rows, 0]).astype(np.float32)[:, None]
    across, fall = (
        work.x / blur(half, 4 * work.scale),
        ramp(work.level, waist, 1000 * work.style.hem),
    )
    phase = np.pi * count * (across + 0.2 * across**3)
    phase += 1.3 * np.sin(7 * across + 1 + 1.2 * fall) + 0.7 * np.sin(13 * across - 2 * fall)
    waves = np.sqrt(1.15 + np.sin(phase)) - 1 + 0.14 * np.sin(2.3 * phase + 3 * fall) * (1 - fall)
    gathers = bell(work.level - waist, 70) * work.noise(9, 110) * (work.level > waist)
    relief = (depth * fall**0.8 * waves + 1.3 * gathers) * work.front
    work.folds += relief
    return work.places + cv2.merge([0.2 * depth * fall * np.cos(phase) * work.front, 0 * relief])


def skirt(work: Workpiece) -> None:
    top, ochre = 1000 * work.style.top, colour(206, 150, 52)
    from_top = np.where(work.level < top + 100, work.margin, np.float32(99))
    x, y = cv2.split(_flounce(work, top + 48, 4.2, 34))
    dots = np.hypot((x + y) % 46 - 23, (x - y) % 46 - 23)
    work.dye(ochre)
    work.dye(CREAM, ramp(dots, 8.2, 7) * (from_top > 34) * work.front)
    work.weave(0.012)
    work.seam(from_top - 34, 1.6)
    work.stitch(np.abs(from_top - 17) - 13)
    work.stitch(work.from_hem - 16)


def dress(work: Workpiece) -> None:
    waist, blue = 1000 * work.style.flare_from, colour(44, 66, 118)
    places = _flounce(work, waist + 10, 4.6, 32)
    places[work.sleeves] += (210, 500)
    work.drape(
        [([(130, 220), (96, 300), (76, 390)], 7, 4), ([(44, 270), (38, 330), (34, 400)], 5, 2.5)],
        SHORT_SLEEVE,
    )
    work.folds += 20 * work.placed(work.canvas.spot((66, 205), 62, 62)) * work.blur(work.front, 6)
    work.dye(work.canvas.at(work.printed(flowers, blue), places))
    work.dye(blue, work.inside)
    work.label(30)
    work.armholes()
    work.seam(work.distance(*both(curve((70, 250), (66, 320), (62, waist)))), 0.6)
    binding = ramp(work.distance_to(work.inside), 9, 8) * work.front
    belt = ramp(abs(work.level - waist), 16, 15) * work.front
    for band in (binding, belt):
        work.dye(0.9 * blue, band)
    work.patch(belt, 2)
    work.stitch(work.from_hem - 12)
