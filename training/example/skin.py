"""The figure's skin under the studio's light, with brows, eyes and lips painted on."""

import numpy as np

from mtvton_core.masks import ramp

from .canvas import Canvas, across, bell, both, curve
from .figure import Figure
from .studio import cast, colour, light, openness, paint, sheen

_SCATTER = np.array([0.8, 1.0, 1.1], np.float32)
"""Red light travels furthest under the skin, so shadows are warm."""


def _either(canvas: Canvas, *pieces: np.ndarray) -> np.ndarray:
    return sum((canvas.fill(side) for side in both(np.vstack(pieces))), canvas.blank())


def _lips(canvas: Canvas) -> np.ndarray:
    upper = across((0, 198), (5, 196.5), (13, 198.7), (22, 202.6))
    lower = across((0, 214.5), (10, 213), (17, 208.5), (22, 202.6))
    return canvas.blur(canvas.fill(upper, lower[::-1]), 0.7)


def _complexion(canvas: Canvas) -> np.ndarray:
    skin = paint(colour(224, 180, 152), colour(222, 140, 128), 0.4 * canvas.spot((38, 176), 17, 15))
    skin = paint(skin, colour(150, 104, 90), 0.55 * canvas.spot((31, 139.5), 14, 5))
    brow = _either(
        canvas,
        curve((11, 128), (22, 125), (37, 123), (50, 130)),
        curve((50, 130), (37, 127), (23, 129.5), (11, 132.5)),
    )
    hairs = (0.85 + 0.1 * canvas.noise(2, 1)) * ramp(abs(canvas.x), 6, 20)
    return paint(skin, colour(72, 48, 38), canvas.blur(brow, 0.7) * hairs)


def _with_eyes(canvas: Canvas, image: np.ndarray, eyeballs: np.ndarray) -> np.ndarray:
    reach = np.hypot(abs(canvas.x) - 27.4, canvas.y - 144.6)
    iris = paint(colour(78, 54, 38), colour(132, 96, 58), bell(reach - 3.4, 1.4))
    eye = paint(colour(230, 220, 214), iris * ramp(reach, 7, 4.5)[..., None], ramp(reach, 6.1, 5.3))
    eye = paint(eye, colour(14, 12, 12), ramp(reach, 2.7, 2))
    eye *= (1 - 0.7 * cast(canvas, 1 - eyeballs, 1.6))[..., None]
    glints = sum(bell(np.hypot(canvas.x - x + 1.8, canvas.y - 143.6), 1) for x in (-27.4, 27.4))
    image = paint(image, eye + 0.9 * np.asarray(glints)[..., None], canvas.blur(eyeballs, 0.4))
    lashes = _either(
        canvas,
        curve((16, 146.5), (21, 141.4), (29, 139.6), (37, 141.4), (43.5, 143.2)),
        curve((43.5, 143.2), (39.5, 145.6), (35, 143), (28, 141.9), (21, 143), (16, 147)),
    )
    lower = canvas.stroke(both(curve((21, 149.8), (29, 150.5), (36, 149), (40, 145.5))), 1)
    return paint(image, colour(34, 24, 22), canvas.blur(0.95 * lashes + 0.4 * lower, 0.45))


def lit_skin(canvas: Canvas, figure: Figure) -> np.ndarray:
    lips = _lips(canvas)
    albedo = paint(_complexion(canvas), colour(196, 108, 106), 0.9 * lips)
    parting = canvas.stroke([across((0, 204.2), (9, 203.7), (16, 203.4), (21, 202.4))], 1)
    open_sky = openness(canvas, figure.height)
    shade = (light(figure.normals) ** 1.2 * open_sky)[..., None] ** _SCATTER
    gloss = 0.04 * sheen(figure.normals, 24) + 0.14 * lips * sheen(figure.normals, 50)
    image = albedo * shade + (gloss * open_sky)[..., None]
    image = np.maximum(image, lips[..., None] * colour(140, 72, 70))
    image = paint(image, colour(120, 58, 56), canvas.blur(parting, 0.5))
    return _with_eyes(canvas, image, figure.eyeballs.astype(np.float32))
