"""What is printed on the garments, on their patterns: in millimetres from the neck's base."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mtvton_core.masks import ramp

from .canvas import Canvas, colour, curve, paint

CREAM, NAVY = colour(244, 234, 212), colour(28, 42, 72)
_SKY = (colour(250, 208, 110), colour(246, 168, 82), colour(236, 122, 76), colour(214, 84, 78))


def _text(canvas: Canvas, words: str, y: float, size: float, bold: float = 0) -> np.ndarray:
    sheet = Image.new("L", canvas.size)
    ImageDraw.Draw(sheet).text(
        tuple(canvas.pixels([(0, y)])[0]),
        words,
        255,
        ImageFont.load_default(size * canvas.scale),
        "mm",
        stroke_width=bold * canvas.scale,
    )
    return np.asarray(sheet) / np.float32(255)


def chest_print(canvas: Canvas, cloth: np.ndarray) -> np.ndarray:
    """A round badge of a sunset behind mountains, with lettering under it."""
    middle, radius = 228, 92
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
    letters = _text(canvas, "NORTH COAST", 358, 35, 0.9) + ramp(abs(reach - radius - 7), 2, 1)
    printed = paint(printed, CREAM, letters + _text(canvas, "take the long way home", 414, 14, 0.2))
    return paint(printed, _SKY[0], _text(canvas, "TRAILS  ·  TIDES  ·  SUNSETS", 391, 16, 0.35))


def neck_label(canvas: Canvas, top: float) -> tuple[np.ndarray, np.ndarray]:
    """Its colours and its outline."""
    patch = canvas.fill([(-23, top), (23, top), (23, top + 24), (-23, top + 24)])
    words = _text(canvas, "mtvton", top + 8, 11, 0.2) + _text(canvas, "M", top + 18, 7, 0.1)
    return paint(CREAM, NAVY, words), patch


def flowers(canvas: Canvas, ground: np.ndarray) -> np.ndarray:
    """Sprigs on a jittered half-drop grid."""
    rng, box, printed = np.random.default_rng(3), canvas.box, ground
    inks = [colour(96, 146, 124), CREAM, colour(238, 150, 132), _SKY[0]]
    plates = [canvas.blank(np.uint8) for _ in inks]

    def petal(plate: int, centre: np.ndarray, angle: float, length: float, width: float) -> None:
        turn = np.linspace(0, 2 * np.pi, 20)
        outline = (length * (1 - np.cos(turn)) / 2 + 1j * width * np.sin(turn)) * np.exp(1j * angle)
        canvas.stamp(plates[plate], centre + np.column_stack([outline.real, outline.imag]))

    for row, y in enumerate(np.arange(box.y, box.bottom, 52)):
        for x in np.arange(box.x + row % 2 * 32, box.x + box.width, 64):
            centre, size = rng.normal([x, y], 6), rng.uniform(10, 18)
            angle, ink = rng.uniform(0, 7), int(rng.integers(1, 3))
            for way in angle + np.array([0, 0.8, 3.3]):
                petal(0, centre + (size + 1) * np.array([np.cos(way), np.sin(way)]), way, 15, 3.4)
            for way in angle + np.arange(6) * np.pi / 3:
                petal(ink, centre, way, size, 0.24 * size)
            petal(3, centre - (3.5, 0), 0, 7, 3.5)
            petal(1, rng.normal([x + 32, y], 4), 0, 4, 2)
    for ink_colour, plate in zip(inks, plates, strict=True):
        printed = paint(printed, ink_colour, plate / np.float32(255))
    return printed
