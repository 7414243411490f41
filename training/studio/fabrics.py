"""What a garment is made of: its colours and print, and the seams and trim sewn on it."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mtvton_core.labels import LEG_PARTS, SLEEVE_PARTS, Part
from mtvton_core.masks import among, blur, mix, ramp

from .bodies import CROTCH
from .garments import Sheet
from .styles import Style

_SIDE, _DENSITY = 256, 500
"""A swatch's side in pixels, and its pixels to the metre. It repeats, mirrored."""


def dye(rng: np.random.Generator) -> np.ndarray:
    """A colour from 0 to 1, with as much black, white and denim as a wardrobe has."""
    kind = rng.choice(5, p=[0.24, 0.13, 0.13, 0.25, 0.25])
    dull = rng.uniform(0.2, 0.8) + rng.normal(0, 0.07, 3)
    denim = np.array([0.55, 0.72, 1]) * rng.uniform(0.2, 0.75)
    neutral = [
        rng.uniform(*bounds) + rng.normal(0, 0.012, 3) for bounds in ((0.07, 0.2), (0.85, 0.97))
    ]
    return np.clip([*neutral, denim, dull, rng.random(3)][kind], 0.04, 0.98).astype(np.float32)


def _swatch(rng: np.random.Generator) -> np.ndarray:
    y, x = np.indices((_SIDE, _SIDE), np.float32)
    period, duty = rng.uniform(6, 50), rng.uniform(0.15, 0.6)
    rows, columns = ((axis / period % 1 < duty).astype(np.float32) for axis in (y, x))
    blots = blur(rng.standard_normal((_SIDE, _SIDE, 3)), period / 6)
    blots = (blots > blots.std() * rng.uniform(0.3, 1.3)).astype(np.float32)
    inks: list[Sequence[np.ndarray]] = [
        [],
        [rows],
        [columns],
        [rows / 2, columns / 2],
        [rows * columns],
        cv2.split(blots),
    ]
    swatch = np.broadcast_to(dye(rng), (_SIDE, _SIDE, 3)).copy()
    for ink in inks[rng.choice(len(inks), p=[0.62, 0.1, 0.04, 0.07, 0.04, 0.13])]:
        swatch = mix(swatch, np.broadcast_to(dye(rng), swatch.shape).copy(), ink)
    weave = blur(rng.standard_normal((_SIDE, _SIDE)), 0.7) + 4 * blur(
        rng.standard_normal((_SIDE, _SIDE)), 9
    )
    return blur(swatch, 0.6) * (1 + rng.uniform(0.01, 0.1) * weave[..., None])


def _lettering(rng: np.random.Generator) -> np.ndarray:
    """RGBA, for the chest."""
    sheet = Image.new("RGBA", (_SIDE, _SIDE))
    draw = ImageDraw.Draw(sheet)
    if rng.random() < 0.5:
        draw.ellipse((88, 90, 168, rng.uniform(130, 190)), tuple((255 * dye(rng)).astype(int)))
    ink = tuple((255 * dye(rng)).astype(int))
    for line in range(rng.integers(1, 4)):
        word = "".join(rng.choice(list(string.ascii_uppercase), rng.integers(3, 8)))
        font = ImageFont.load_default(rng.uniform(12, 26))
        draw.text((128, 100 + 27 * line), word, ink, font, "mm", stroke_width=0.6)
    return np.asarray(sheet) / np.float32(255)


def _line(distance: np.ndarray, width: float = 0.004) -> np.ndarray:
    return ramp(np.abs(distance), width, 0)


def _sewing(sheet: Sheet, style: Style) -> tuple[np.ndarray, np.ndarray]:
    """Where there are seams, and where buttons."""
    x, level = cv2.split(sheet.pattern)
    seams, buttons = 0.6 * _line(sheet.margin - (0.04 if style.ribbed else 0.018)), 0 * x
    body, below_top = ~among(sheet.parts, (*SLEEVE_PARTS, Part.INSIDE)), level - style.top
    if style.category in ("pants", "skirt"):
        seams = np.maximum(seams, _line(below_top - 0.055))
        if style.buttoned:
            fly = (_line(x) + 0.6 * _line(x - 0.03) * (level < CROTCH - 0.06)) * (level < CROTCH)
            pocket = _line(np.hypot(np.abs(x) - 0.2, 1.2 * (below_top - 0.05)) - 0.09)
            seams = np.maximum(seams, fly + pocket * (below_top > 0.055))
            buttons = _line(np.hypot(x, below_top - 0.037), 0.012)
    else:
        seams += body * _line(level - style.flare_from) * (style.gathered > 0)
        if style.buttoned:
            edge = np.abs(x) - style.opening * (0.8 + 0.5 * level)
            seams += body * _line(edge - 0.015)
            buttons = body * _line(np.hypot(edge, level % 0.09 - 0.045), 0.011)
        if style.category == "outer":
            lapel = _line(sheet.margin - 0.06 * ramp(level, style.neck_depth + 0.05, 0.05), 0.006)
            pocket = _line(level - 0.47 - 0.2 * np.abs(x), 0.007) * (
                np.abs(np.abs(x) - 0.14) < 0.05
            )
            seams += body * (lapel * (level < style.neck_depth + 0.05) + pocket)
    return seams.clip(0, 1), (3 * buttons).clip(0, 1)


@dataclass(frozen=True)
class Fabric:
    swatch: np.ndarray
    emblem: np.ndarray | None
    trim: np.ndarray | None
    """The colour of collar, cuffs and hem, if it is not the cloth's."""
    lining: np.ndarray | None
    button: np.ndarray

    @classmethod
    def drawn(
        cls, style: Style, rng: np.random.Generator, real: np.ndarray | None = None
    ) -> "Fabric":
        """`real` is a patch of real cloth to use, in place of a woven one."""
        return cls(
            _swatch(rng) if real is None else cv2.resize(real, (_SIDE // 2,) * 2) / np.float32(255),
            _lettering(rng) if style.category == "inner" and rng.random() < 0.35 else None,
            dye(rng) if rng.random() < 0.15 else None,
            dye(rng) if style.category == "outer" and rng.random() < 0.6 else None,
            dye(rng),
        )

    def albedo(self, sheet: Sheet, style: Style) -> np.ndarray:
        places = np.ascontiguousarray(sheet.pattern * _DENSITY + np.array([_SIDE / 2, 0], "f"))
        colours = cv2.remap(self.swatch, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        if self.emblem is not None:
            ink = cv2.remap(self.emblem, places, None, cv2.INTER_LINEAR)
            colours = mix(colours, ink[..., :3].copy(), ink[..., 3] * (sheet.parts == Part.TORSO))
        inside = sheet.parts == Part.INSIDE
        if self.trim is not None:
            colours[(sheet.margin < 0.018) & ~among(sheet.parts, LEG_PARTS)] = self.trim
        if self.lining is not None:
            colours[inside & (sheet.pattern[..., 1] > 0.04)] = self.lining
        seams, buttons = _sewing(sheet, style)
        colours *= 1 - 0.35 * seams[..., None]
        colours[buttons > 0.5] = self.button
        colours[inside & (np.abs(sheet.pattern - (0, 0.055)) < (0.02, 0.01)).all(2)] = self.button
        return colours
