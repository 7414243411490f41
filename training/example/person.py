"""The studio photo of the dressed figure, and its DensePose picture."""

import cv2
import numpy as np

from mtvton_core.densepose import palettes
from mtvton_core.labels import Body
from mtvton_core.masks import among, ramp

from .canvas import MIDDLE, Canvas
from .figure import Figure
from .hair import bob, nape
from .jeans import jeans
from .knitwear import Pattern, sew
from .skin import lit_skin
from .studio import cast, colour, paint

_TOP = Pattern(
    neckline=[(0, 322), (30, 316), (51, 298), (58, 270)],
    shoulder=[(58, 270), (98, 288), (150, 306), (186, 336), (203, 390), (213, 462)],
    underarm=[(132, 478), (130, 450), (129, 420)],
    side=[(129, 420), (129, 480), (121, 545), (120, 600), (125, 628), (120, 646)],
    hem_middle=690,
    armhole=[(154, 308), (140, 345), (131, 385), (129, 420)],
    folds=[
        ([(118, 480), (92, 560), (70, 680)], 7, 4),
        ([(122, 560), (108, 610), (92, 670)], 3.5, 2.2),
        ([(58, 570), (48, 620), (44, 690)], 3.5, 2.2),
        ([(20, 560), (18, 620), (14, 700)], 7, 3),
        ([(126, 520), (100, 540), (60, 548)], 7, 1.5),
        ([(132, 425), (116, 395), (96, 365)], 3.5, 1.5),
        ([(130, 412), (160, 412), (196, 388)], 3.5, 1.6),
        ([(150, 350), (158, 410), (172, 480)], 7, 2.5),
    ],
    collar_width=11,
    hem_width=13,
)
_DENSEPOSE_PARTS = {
    Body.TORSO: 2, Body.RIGHT_HAND: 3, Body.LEFT_HAND: 4, Body.RIGHT_THIGH: 9, Body.LEFT_THIGH: 10,
    Body.LEFT_UPPER_ARM: 15, Body.RIGHT_UPPER_ARM: 16, Body.LEFT_FOREARM: 19,
    Body.RIGHT_FOREARM: 20, Body.HEAD: 23,
}  # fmt: skip


def _at_ease(canvas: Canvas, picture: np.ndarray, interpolation: int) -> np.ndarray:
    """Bend the symmetric figure into a stance: the hips swing one way and the shoulders tilt."""
    sway = np.interp(canvas.y[:, :1], [0, 270, 420, 780, 1024], [9, -3, -4, 9, 3]).astype("f")
    sway = cv2.blur(sway, (1, round(160 * canvas.scale)), borderType=cv2.BORDER_REPLICATE)
    tilt = -np.gradient(sway, 1 / canvas.scale, axis=0) * 130 * np.tanh(canvas.x / 130)
    columns = (canvas.x + MIDDLE - sway * np.exp(-((canvas.x / 260) ** 4))) * canvas.scale - 0.5
    rows = (canvas.y - 0.7 * tilt) * canvas.scale - 0.5
    return cv2.remap(picture, columns, rows, interpolation, None, cv2.BORDER_REPLICATE)


def photo(canvas: Canvas, figure: Figure) -> np.ndarray:
    top = sew(canvas, _TOP, 0.8, 22 * canvas.spot((52, 458), 62, 58))
    head = among(figure.parts, [Body.HEAD]) & (canvas.y < 200)
    bare = figure.mask & ~(head & (abs(canvas.x) > 63))
    tucked = 1 - 0.3 * ramp(canvas.y + (canvas.x / 33) ** 2, 626, 650)
    layers = (
        (*nape(canvas), 0, 0),
        (lit_skin(canvas, figure), bare.astype(np.float32), 0, 0),
        (colour(178, 84, 88) * (top.shade * tucked)[..., None], top.alpha, 4, 0.7),
        (*jeans(canvas), 3, 1),
        (*bob(canvas), 5, 0.6),
    )
    subject, cover = np.zeros((*bare.shape, 3), np.float32), canvas.blank()
    for colours, alpha, gap, darkness in layers:
        if gap:
            subject *= 1 - darkness * cast(canvas, alpha, gap)[..., None]
        subject, cover = paint(subject, colours, alpha), cover + (1 - cover) * alpha
    glow = 1 - 0.1 * ramp(np.hypot(canvas.x, 0.7 * (canvas.y - 400)), 150, 650)
    backdrop = colour(234, 234, 235) * (glow - 0.1 * cast(canvas, cover, 36))[..., None]
    return _at_ease(canvas, subject + backdrop * (1 - cover[..., None]), cv2.INTER_LINEAR)


def densepose(canvas: Canvas, figure: Figure, reduction: int) -> np.ndarray:
    """In the Viridis palette, with no blended colours."""
    labels, best = np.zeros_like(figure.parts), canvas.blank()
    for part, number in _DENSEPOSE_PARTS.items():
        share = canvas.blur(figure.parts == part, 9) * figure.mask
        labels[share > best], best = number, np.maximum(best, share)
    labels[(labels == _DENSEPOSE_PARTS[Body.HEAD]) & (canvas.x > 0)] += 1  # the head has two halves
    return palettes()[0][_at_ease(canvas, labels, cv2.INTER_NEAREST)[::reduction, ::reduction]]
