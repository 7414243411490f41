"""Brows, eyes and lips, painted on a canvas over the head."""

import numpy as np

from mtvton_core.masks import ramp

from .canvas import Canvas, across, bell, both, colour, curve, paint

SKIN = colour(224, 180, 152)


def lips(canvas: Canvas) -> np.ndarray:
    upper = across((0, 198), (5, 196.5), (13, 198.7), (22, 202.6))
    lower = across((0, 214.5), (10, 213), (17, 208.5), (22, 202.6))
    return canvas.blur(canvas.fill(upper, lower[::-1]), 0.7)


def complexion(canvas: Canvas) -> np.ndarray:
    skin = paint(SKIN, colour(222, 140, 128), 0.4 * canvas.spot((38, 176), 17, 15))
    skin = paint(skin, colour(150, 104, 90), 0.45 * canvas.spot((31, 139.5), 14, 5))
    brow = canvas.either(
        curve((11, 128), (22, 125), (37, 123), (50, 130)),
        curve((50, 130), (37, 127), (23, 129.5), (11, 132.5)),
    )
    hairs = (0.75 + 0.1 * canvas.noise(2, 1)) * ramp(abs(canvas.x), 6, 20)
    skin = paint(skin, colour(72, 48, 38), canvas.blur(brow, 0.7) * hairs)
    return paint(skin, colour(196, 108, 106), 0.85 * lips(canvas))


def mouth(canvas: Canvas) -> np.ndarray:
    """The line between the lips."""
    parting = across((0, 204.2), (9, 203.7), (16, 203.4), (21, 202.4))
    return canvas.blur(canvas.stroke([parting], 1), 0.5)


def lashes(canvas: Canvas) -> np.ndarray:
    upper = canvas.either(
        curve((16, 146.5), (21, 141.4), (29, 139.6), (37, 141.4), (43.5, 143.2)),
        curve((43.5, 143.2), (39.5, 145.6), (35, 143), (28, 141.9), (21, 143), (16, 147)),
    )
    lower = canvas.stroke(both(curve((21, 149.8), (29, 150.5), (36, 149), (40, 145.5))), 1)
    return canvas.blur(0.9 * upper + 0.25 * lower, 0.45)


def eyes(canvas: Canvas) -> np.ndarray:
    """Already lit, with the lids' shade and a glint."""
    reach = np.hypot(abs(canvas.x) - 27.4, canvas.y - 144.6)
    iris = paint(colour(78, 54, 38), colour(132, 96, 58), bell(reach - 3.4, 1.4))
    iris *= (0.4 + 0.6 * ramp(reach, 6.5, 4.5))[..., None]
    eye = paint(colour(228, 218, 212), iris, ramp(reach, 6.3, 5.5))
    eye = paint(eye, colour(14, 12, 12), ramp(reach, 2.7, 2))
    eye *= (1 - 0.3 * ramp(canvas.y, 147, 142) - 0.2 * ramp(reach, 7, 13))[..., None]
    glints = sum(bell(np.hypot(canvas.x - x + 1.8, canvas.y - 143.8), 1) for x in (-27.4, 27.4))
    return paint(eye, colour(255, 255, 255), np.asarray(glints))
