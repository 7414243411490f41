"""The tailor's panels made ready for a close look: rounded, and joined smoothly."""

import cv2
import numpy as np

from mtvton_core.labels import SLEEVE_PARTS, Part
from mtvton_core.masks import among, distance_to, hull, nearest_known, ramp

from ..camera import Camera
from ..garments import FAR, Sheet
from .canvas import soften


def _outline(sheet: Sheet, camera: Camera) -> np.ndarray:
    """Rounded, and with no notch where a sleeve meets the shoulder."""
    cover, sleeves = sheet.parts > 0, among(sheet.parts, SLEEVE_PARTS)
    x, level = cv2.split(sheet.pattern)
    for sign, part in zip((1, -1), SLEEVE_PARTS, strict=True):
        shoulder = (sheet.parts == Part.TORSO) & (sign * x > 0.105) & (level < 0.1)
        cover |= hull(shoulder | (sheet.parts == part) & (level < 0.1)) & sleeves.any()
    uncut = soften(ramp(nearest_known(sheet.margin, sheet.parts > 0), 0.01, 0.04), 2)
    high = nearest_known(level, sheet.parts > 0) < 0.06
    wide, narrow = (soften(cover, sigma * camera.scale) for sigma in (0.012, 0.002))
    return narrow + uncut * soften(high, 0.01 * camera.scale) * (wide - narrow) > 0.5


def pressed(sheet: Sheet, camera: Camera, creased: float) -> Sheet:
    """`creased` is the share of the sheet's own random folds that stays."""
    cover, known = _outline(sheet, camera), sheet.parts > 0
    index = np.arange(known.size, dtype=np.int32).reshape(known.shape)
    source, sleeves = nearest_known(index, known), among(sheet.parts, SLEEVE_PARTS)
    if sleeves.any():
        smooth = soften(sleeves.ravel()[source], 0.009 * camera.scale) > 0.5
        source = np.where(smooth, *(nearest_known(index, m) for m in (sleeves, known & ~sleeves)))
    parts, height, folds, pattern, margin, places = (
        np.take(x.reshape(known.size, *x.shape[2:]), source, 0) for x in sheet
    )
    inside, hip = parts == Part.INSIDE, parts == Part.HIP
    pattern[hip, 0] = soften(pattern[..., 0], 0.003 * camera.scale)[hip]  # the fly's halves overlap
    height = soften(nearest_known(height, cover & ~inside), 0.008 * camera.scale)
    rim = soften(distance_to(~cover) / camera.scale, 0.0015 * camera.scale)
    sides = soften(ramp(margin, 0.01, 0.05), 0.012 * camera.scale)
    height -= 0.018 * np.exp(-rim / 0.018) * sides
    if inside.any():
        height[inside] = np.median(height[inside]) - 0.05
    folds = creased * soften(folds, 0.004 * camera.scale)
    return Sheet(parts * cover, np.where(cover, height, FAR), folds, pattern, margin, places)
