"""How the jeans and the chinos are finished."""

import numpy as np

from mtvton_core.masks import ramp

from .canvas import bell, both, colour, curve, paint
from .folds import Fold
from .workpiece import Workpiece

_BAND = 34
_FOLDS: list[Fold] = [
    ([(8, 660), (70, 626), (150, 606)], 5, 2.2),
    ([(10, 680), (76, 666), (156, 662)], 5, 2),
    ([(14, 694), (64, 714), (134, 730)], 5, 1.6),
    ([(24, 630), (80, 590), (150, 566)], 9, 2.2),
    ([(24, 730), (64, 810), (130, 880)], 9, 3.5),
    ([(170, 710), (140, 800), (120, 940)], 9, 3),
    ([(6, 960), (60, 996), (124, 1000)], 5, 2.4),
    ([(10, 1050), (60, 1030), (120, 1046)], 5, 2),
    ([(20, 1060), (44, 1180), (90, 1300)], 9, 4.5),
    ([(0, 1290), (50, 1326), (116, 1330)], 5, 3),
    ([(4, 1376), (56, 1356), (116, 1368)], 5, 3),
]


def _sewn(work: Workpiece, pocket: np.ndarray, thread: np.ndarray, button: np.ndarray) -> None:
    """The waistband with its loops, the fly, pockets, side seams and hems."""
    top = 1000 * work.style.top + 20
    from_top = np.where(work.level < top + 100, work.margin, np.float32(99))
    below_band = np.where(from_top > _BAND, np.float32(0), np.float32(99))
    work.seam(from_top - _BAND, 1.5)
    work.stitch(np.abs(from_top - _BAND / 2) - _BAND / 2 + 4, thread)
    rise = work.distance([(0, top - 5), (0, 730)])
    work.seam(rise, 1.8)
    work.stitch(np.where(work.x > 0, rise - 3.5, np.float32(99)), thread)
    fly = work.distance(curve((28, top + 30), (28, top + 100), (25, top + 150), (0, top + 176)))
    work.stitch(fly - 2.5 + below_band + 99 * (work.x < 0), thread)
    mouth = work.distance(*both(pocket + np.array([0, top])))
    work.seam(mouth + below_band, 2.2)
    work.stitch(mouth - 5 + below_band, thread)
    work.seam(work.distance_to(work.sheet.parts == 0) - 8 + 99 * (work.margin < 20), 0.7)
    work.stitch(work.from_hem - 20, thread)
    loop = np.array([(66, -8), (78, -10), (80, 40), (68, 42)]) + np.array([0, top])
    work.patch(work.placed(work.canvas.either(loop)), 1.2)
    work.button((10, top + _BAND / 2), 8, button)


def jeans(work: Workpiece) -> None:
    work.drape(_FOLDS)
    worn = bell(abs(work.x) - 86, 50) * bell(work.level - 790, 230)
    faded = 0.15 + 0.6 * worn + 0.09 * work.folds
    work.dye(paint(colour(40, 56, 88), colour(76, 100, 138), faded))
    work.weave(0.035, 1.6, 4.5)
    pocket = curve((84, 26), (94, 66), (126, 90), (186, 94))
    _sewn(work, pocket, colour(176, 142, 98), colour(186, 158, 116))


def chinos(work: Workpiece) -> None:
    olive = colour(116, 122, 84)
    work.drape([(np.multiply(path, (1.15, 1)).tolist(), 1.3 * w, h) for path, w, h in _FOLDS])
    work.dye(olive)
    work.weave(0.02)
    crease = np.interp(work.level, [560, 700, 1420], [100, 100, 66])
    work.detail += 2.2 * np.exp(-abs(abs(work.x) - crease) / 9) * ramp(work.level, 560, 760)
    _sewn(work, curve((112, 24), (140, 90), (196, 170)), 0.75 * olive, colour(78, 56, 40))
