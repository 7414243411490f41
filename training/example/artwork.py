"""What is printed on the tops: the chest print and the neck label."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mtvton_core.masks import ramp

from .canvas import MIDDLE, Canvas, curve
from .studio import colour, paint

CREAM, NAVY = colour(244, 234, 212), colour(28, 42, 72)
_SKY = (colour(250, 208, 110), colour(246, 168, 82), colour(236, 122, 76), colour(214, 84, 78))


def _text(canvas: Canvas, words: str, y: float, size: float, bold: float = 0) -> np.ndarray:
    sheet = Image.new("L", canvas.size)
    ImageDraw.Draw(sheet).text(
        (MIDDLE * canvas.scale, y * canvas.scale),
        words,
        255,
        ImageFont.load_default(size * canvas.scale),
        "mm",
        stroke_width=bold * canvas.scale,
    )
    return np.asarray(sheet) / np.float32(255)


def chest_print(canvas: Canvas, cloth: np.ndarray) -> np.ndarray:
    """A round badge of a sunset behind mountains, with lettering under it."""
    middle, radius = 410, 92
    x, y = canvas.x, canvas.y - middle
    badge = _SKY[0]
    for top, band in zip((-58, -32, -8), _SKY[1:], strict=True):
        badge = paint(badge, band, y > top)
    badge = paint(badge, CREAM, np.hypot(x - 34, y + 34) < 23)
    peaks = [
        (-99, 28),
        (-66, -12),
        (-52, 2),
        (-22, -46),
        (16, 6),
        (42, -18),
        (99, 36),
        (99, 99),
        (-99, 99),
    ]
    snow = [(-22, -46), (-4, -21), (-14, -26), (-20, -15), (-27, -27), (-37, -22)]
    for shape, ink in ((peaks, NAVY), (snow, CREAM)):
        badge = paint(badge, ink, canvas.fill(np.add(shape, [0, middle])))
    swell = y - 2.5 * np.sin(x / 7)
    badge = paint(badge, colour(92, 178, 176), swell > 38)
    badge = paint(badge, CREAM, (swell > 36) * ramp(abs((swell - 32) % 15 - 7.5), 1.9, 1.1))
    birds = [
        curve((bx + 8 * side, middle + by - 2), (bx + 3 * side, middle + by - 3), (bx, middle + by))
        for bx, by in ((-48, -48), (-6, -68))
        for side in (-1, 1)
    ]
    badge = paint(badge, NAVY, canvas.stroke(birds, 1))
    reach = np.hypot(x, y)
    printed = paint(cloth, badge, ramp(reach, radius + 0.5, radius - 0.5))
    letters = _text(canvas, "NORTH COAST", 540, 35, 0.9) + ramp(abs(reach - radius - 7), 2, 1)
    printed = paint(printed, CREAM, letters + _text(canvas, "take the long way home", 596, 14, 0.2))
    return paint(printed, _SKY[0], _text(canvas, "TRAILS  ·  TIDES  ·  SUNSETS", 573, 16, 0.35))


def neck_label(canvas: Canvas, cloth: np.ndarray, top: float) -> np.ndarray:
    patch = canvas.fill([(-23, top), (23, top), (23, top + 24), (-23, top + 24)])
    words = _text(canvas, "mtvton", top + 8, 11, 0.2) + _text(canvas, "M", top + 18, 7, 0.1)
    return paint(paint(cloth, CREAM, patch), NAVY, words)
