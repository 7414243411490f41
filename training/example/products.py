"""Product photos of the two tops, as if worn by an invisible mannequin."""

from dataclasses import replace

import cv2
import numpy as np

from mtvton_core.masks import ramp

from .artwork import CREAM, NAVY, chest_print, neck_label
from .canvas import Canvas, across, bell
from .knitwear import Knit, Pattern, sew
from .studio import colour, paint

BACKDROP = 246
_T_SHIRT = Pattern(
    neckline=[(0, 236), (36, 228), (62, 202), (72, 160)],
    shoulder=[(72, 160), (135, 187), (208, 216), (256, 268), (296, 350), (331, 430)],
    underarm=[(222, 478), (208, 450), (194, 420)],
    side=[(194, 420), (188, 530), (185, 640), (193, 760), (202, 872)],
    hem_middle=884,
    armhole=[(206, 215), (194, 280), (188, 350), (194, 420)],
    folds=[
        ([(186, 400), (160, 500), (140, 640)], 9, 5),
        ([(180, 560), (150, 700), (128, 900)], 9, 5),
        ([(100, 600), (80, 760), (70, 960)], 15, 7),
        ([(190, 690), (176, 790), (172, 920)], 5, 2.5),
        ([(212, 260), (226, 360), (256, 490)], 9, 5),
        ([(198, 340), (212, 410), (236, 490)], 5, 3),
        ([(196, 430), (170, 380), (150, 310)], 5, 2),
        ([(90, 200), (130, 250), (160, 330)], 9, 2),
    ],
    collar_width=18,
    hem_width=20,
)
_SWEATER = replace(
    _T_SHIRT,
    shoulder=[
        (72, 160),
        (132, 186),
        (202, 216),
        (247, 290),
        (280, 450),
        (308, 620),
        (316, 780),
        (307, 868),
    ],
    underarm=[(242, 872), (228, 780), (214, 620), (198, 500), (180, 420)],
    side=[(180, 420), (175, 520), (174, 630), (180, 750), (174, 836)],
    hem_middle=846,
    armhole=[(196, 212), (183, 280), (176, 350), (180, 420)],
    folds=[
        ([(174, 400), (150, 500), (128, 640)], 9, 5),
        ([(164, 560), (140, 690), (120, 830)], 9, 5),
        ([(80, 560), (66, 700), (60, 850)], 15, 6),
        ([(205, 280), (218, 420), (250, 580)], 9, 6),
        ([(205, 560), (250, 600), (304, 612)], 5, 3),
        ([(215, 640), (255, 650), (300, 690)], 5, 3),
        ([(226, 760), (270, 795), (318, 790)], 5, 3.5),
        ([(260, 660), (272, 750), (268, 840)], 9, 4),
    ],
    hem_width=38,
    ribbed_hems=True,
)


def _inside(
    canvas: Canvas, pattern: Pattern, cloth: np.ndarray, trim: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The back of the neck as seen through the collar, and its opacity."""
    x, y = pattern.neckline[-1]
    rim = across((0, y + 9), (x / 2, y + 7), (x, y))
    depth = canvas.distance(rim) - pattern.collar_width
    band = ramp(depth, 0.5, -0.5)
    lining = neck_label(canvas, paint(cloth, trim, band), y + pattern.collar_width + 15)
    shade = 0.66 + band * (0.14 + 0.06 * np.sin(1.6 * canvas.x)) - 0.25 * bell(depth, 1.5)
    return lining * shade[..., None], canvas.fill(rim, [(x, y + 90), (-x, y + 90)])


def _photograph(
    canvas: Canvas, knit: Knit, dye: np.ndarray, inside: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """The dye follows the folds, and the whole top hangs a little unevenly."""
    columns, rows = (np.indices(knit.alpha.shape, np.float32))[::-1]
    wrinkles = (knit.height - canvas.blur(knit.height, 24)) * canvas.scale
    dye = cv2.remap(dye, columns + 0.15 * wrinkles, rows - 0.3 * wrinkles, cv2.INTER_LINEAR)
    lining, opening = inside
    lining = lining * (1 - 0.75 * canvas.blur(knit.alpha, 9))[..., None]
    image = paint(colour(BACKDROP, BACKDROP, BACKDROP), lining, opening)
    image = paint(image, dye * knit.shade[..., None], knit.alpha)
    slack = canvas.scale * (1 - canvas.spot((0, 400), 170, 300))
    right, down = (
        slack * (1.5 * canvas.noise(150, 130) + 0.5 * canvas.noise(50, 40)) for _ in "xy"
    )
    return cv2.remap(
        image, columns + right, rows + down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def t_shirt(canvas: Canvas) -> np.ndarray:
    teal = colour(36, 114, 118)
    inside = _inside(canvas, _T_SHIRT, teal, teal)
    return _photograph(canvas, sew(canvas, _T_SHIRT, 0.55), chest_print(canvas, teal), inside)


def sweater(canvas: Canvas) -> np.ndarray:
    knit = sew(canvas, _SWEATER, 0.6)
    along = canvas.y - 0.1 * knit.height + knit.sleeves * 0.22 * (abs(canvas.x) - 180)
    stripes = (
        ramp(abs(along % 40 - 20), 8, 7)
        * (along > 280)
        * (1 - knit.hems)
        * ((along < 760) | (knit.sleeves > 0.5))
    )
    wool = 0.88 * CREAM
    dye = paint(wool, NAVY, stripes + knit.collar + knit.hems)
    return _photograph(canvas, knit, dye, _inside(canvas, _SWEATER, wool, NAVY))
