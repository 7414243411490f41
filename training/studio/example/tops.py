"""How the knitted tops and the jacket are finished."""

import numpy as np

from mtvton_core.masks import ramp

from .artwork import CREAM, NAVY, chest_print
from .canvas import bell, both, colour, curve
from .folds import Fold
from .workpiece import Workpiece

_HANGING: list[Fold] = [
    ([(165, 200), (140, 310), (122, 450)], 9, 5),
    ([(160, 370), (134, 510), (114, 700)], 9, 5),
    ([(90, 410), (72, 570), (62, 760)], 15, 7),
    ([(168, 500), (156, 600), (152, 720)], 5, 2.5),
    ([(172, 240), (150, 190), (132, 125)], 5, 2),
    ([(80, 20), (116, 70), (142, 150)], 9, 2),
]
_TUCKED: list[Fold] = [
    ([(140, 260), (108, 350), (82, 470)], 8, 4.5),
    ([(132, 340), (118, 400), (100, 470)], 4, 2.4),
    ([(62, 350), (52, 410), (46, 490)], 4, 2.4),
    ([(22, 340), (20, 410), (16, 500)], 8, 3),
    ([(150, 200), (130, 165), (108, 130)], 4, 1.6),
]
SHORT_SLEEVE: list[Fold] = [
    ([(90, 0), (96, 110), (112, 260)], 9, 4),
    ([(135, 60), (128, 140), (132, 250)], 5, 2.5),
]
_LONG_SLEEVE: list[Fold] = [
    ([(90, 20), (96, 160), (116, 320)], 9, 5),
    ([(55, 270), (100, 305), (150, 315)], 5, 2.6),
    ([(150, 335), (105, 350), (60, 385)], 5, 2.6),
    ([(58, 450), (100, 482), (146, 478)], 5, 3),
    ([(96, 360), (104, 450), (100, 540)], 9, 4),
]


def _knit(work: Workpiece, collar: float, hem: float, trim: np.ndarray) -> None:
    """A ribbed crew neck, set-in sleeves, and hems."""
    from_neck = np.where(work.sleeves | (work.level > 200), np.float32(99), work.margin)
    band = ramp(from_neck, collar + 0.5, collar - 0.5)
    work.dye(trim, band)
    work.rib(band, np.where(work.inside, work.x, 75 * np.arctan2(work.x, work.level + 30)), 3.6)
    work.detail += 1.6 * band * np.sin(np.pi * np.minimum(from_neck / collar, 1))
    work.seam(from_neck - collar)
    work.stitch(from_neck - collar - 5)
    work.armholes()
    work.detail += 0.35 * bell(work.from_hem - hem, 18) * work.noise(8, 30)
    if work.style.ribbed:
        cuffs = ramp(work.from_hem, hem + 0.5, hem - 0.5)
        work.dye(trim, cuffs)
        work.rib(2 * cuffs, work.x, 5.5)
        work.seam(work.from_hem - hem)
    else:
        work.stitch(np.abs(work.from_hem - hem) - 2)


def plain_top(work: Workpiece) -> None:
    """Drawn in at the waist, where it is tucked."""
    red = colour(180, 78, 84)
    work.sheet.parts[work.distance_to(work.sheet.parts == 0) < 6 * ramp(work.level, 370, 420)] = 0
    work.sheet.height[work.front] += 0.006 * (1 + np.tanh((370 - work.level[work.front]) / 60))
    work.shade *= 1 - 0.16 * ramp(work.level, 395, 425)
    work.dye(red)
    work.weave(0.008)
    work.drape(_TUCKED, SHORT_SLEEVE)
    _knit(work, 12, 14, red)


def t_shirt(work: Workpiece) -> None:
    teal = colour(36, 114, 118)
    work.drape(_HANGING, SHORT_SLEEVE)
    work.dye(teal)
    work.dye(work.placed(work.printed(chest_print, teal)), work.front)
    work.weave(0.018)
    _knit(work, 16, 20, teal)
    work.label(24)


def sweater(work: Workpiece) -> None:
    work.drape(_HANGING, _LONG_SLEEVE)
    along = work.level + 62 * work.sleeves
    stripes = ramp(abs(along % 38 - 19), 7.5, 6.5) * (along > 114)
    last = np.where(work.sleeves, 570, 532)
    work.dye(0.95 * CREAM)
    work.dye(NAVY, stripes * (along < last))
    work.weave(0.012, 2, 3)
    work.rib(np.full_like(along, 0.3), work.x, 4)
    _knit(work, 17, 42, NAVY)
    work.label(25)


def jacket(work: Workpiece) -> None:
    """A blazer with notched lapels and flap pockets."""
    wool, horn, canvas = colour(188, 144, 98), colour(74, 50, 36), work.canvas
    work.drape([(path, 2 * width, rise) for path, width, rise in _HANGING[:3]], _LONG_SLEEVE[:3])
    work.dye(wool)
    facing = np.where(work.inside & (work.level < 100), work.margin - 26, np.float32(99))
    pinstripes = 1 + 0.9 * bell(work.x % 9 - 4.5, 0.8) + 0.14 * work.noise(22, 150)
    work.dye(colour(52, 66, 108) * pinstripes[..., None], work.inside & (facing > 0))
    work.seam(facing)
    work.label(40)
    work.weave(0.022, 1.6, 1.6)
    work.armholes()
    work.stitch(np.where(work.front, work.margin - 5, np.float32(99)))
    work.stitch(np.where(work.sleeves, work.margin - 32, np.float32(99)))
    work.seam(work.distance(*both(curve((112, 260), (108, 370), (110, 474)))), 0.5)
    work.seam(work.distance(*both(curve((165, 220), (152, 380), (154, 470)))), 0.5)
    work.seam(work.distance(*both([(86, 6), (182, 50)])), 0.5)
    collar = canvas.either([(0, -60), (78, -60), (92, 0), (118, 66), (88, 84), (0, 40)])
    lapel = canvas.either(
        [(0, 40), (88, 84)], curve((126, 96), (104, 200), (66, 310), (30, 392)), [(0, 392)]
    )
    flaps = canvas.either([(78, 472), (178, 468), (180, 508), (174, 514), (86, 520), (79, 513)])
    welt = canvas.fill([(112, 206), (160, 200), (160, 218), (110, 224)])
    for piece, lift in ((welt, 1.5), (flaps, 3), (collar, 3.5), (lapel, 5.5)):
        work.patch(work.placed(piece), lift)
    for level in (410, 500):
        work.button((56, level), 10, horn)
        work.seam(work.distance([(-48, level), (-68, level)]), 2)
