"""A crew-necked top, sewn from a pattern: outline, collar, seams, folds and light."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtvton_core.masks import ramp

from .canvas import Canvas, Point, across, bell, both, curve, mirror
from .relief import Fold, drape, inflate
from .studio import light, normals_of


@dataclass(frozen=True)
class Pattern:
    """The right half of the front. Each edge starts where the one before it ends."""

    neckline: Sequence[Point]
    """From the centre line up to the side of the neck."""
    shoulder: Sequence[Point]
    """On down the outside of the sleeve."""
    underarm: Sequence[Point]
    """From the inner end of the cuff up to the armpit."""
    side: Sequence[Point]
    hem_middle: float
    armhole: Sequence[Point]
    """The seam from the top of the shoulder to the armpit."""
    folds: Sequence[Fold]
    collar_width: float
    hem_width: float
    ribbed_hems: bool = False


@dataclass(frozen=True)
class Knit:
    """Maps of a sewn top. `shade` multiplies the cloth's colour."""

    alpha: np.ndarray
    sleeves: np.ndarray
    collar: np.ndarray
    hems: np.ndarray
    height: np.ndarray
    shade: np.ndarray


def sew(canvas: Canvas, pattern: Pattern, fullness: float, form: np.ndarray | float = 0) -> Knit:
    """`fullness` is 1 for a round body, and less for a flat one; `form` adds to the height."""
    neckline, hem = across(*pattern.neckline), across((0, pattern.hem_middle), pattern.side[-1])
    shoulder, underarm, side, armhole = (
        curve(*edge) for edge in (pattern.shoulder, pattern.underarm, pattern.side, pattern.armhole)
    )
    outer, inner = shoulder[-1], underarm[0]
    cuff = curve(tuple(outer), tuple((outer + inner) / 2 + [0, 3]), tuple(inner))
    half = np.vstack([shoulder, cuff, underarm, side])
    alpha = canvas.blur(canvas.fill(neckline, half, hem[::-1], mirror(half)[::-1]), 1.5)
    alpha = ramp(alpha, 0.35, 0.65)
    around = [(armhole[0, 0], 0), (384, 0), (384, 1024), (inner[0] - 6, 1024)]
    sleeve = canvas.fill(armhole[::-1], around, underarm - [1, 0])
    sleeves = np.maximum(sleeve, sleeve[:, ::-1])

    from_neck, from_hem = canvas.distance(neckline), canvas.distance(hem)
    from_hem = np.where(sleeves > 0.5, canvas.distance(*both(cuff)), from_hem)
    collar = ramp(from_neck, pattern.collar_width + 0.5, pattern.collar_width - 0.5)
    hems = ramp(from_hem, pattern.hem_width + 0.5, pattern.hem_width - 0.5)
    from_seam = canvas.distance(*both(armhole))
    seams = bell(from_seam, 1.3) + bell(from_neck - pattern.collar_width, 1.3)
    seams += 0.35 * bell(from_neck - pattern.collar_width - 5, 0.8)
    ribs = collar * np.sin(130 * np.arctan2(canvas.x, canvas.y - neckline[0, 1] + 30))
    if pattern.ribbed_hems:
        seams += bell(from_hem - pattern.hem_width, 1.4)
        ribs += hems * np.sin(1.2 * canvas.x)
    else:
        stitches = 0.5 + 0.2 * np.sin(1.5 * canvas.x)
        seams += stitches * sum(bell(from_hem - pattern.hem_width + row, 0.8) for row in (0, 4))

    closed = underarm[underarm[:, 0] <= underarm[-1, 0] + 4]
    crease = np.vstack([armhole[-10:], closed[::-1]])
    height = fullness * inflate(canvas, alpha, [neckline, hem, *both(cuff)], both(crease)) + form
    height += (1 - collar) * (drape(canvas, pattern.folds) + 0.8 * canvas.noise(34, 80))
    height += 0.13 * canvas.noise(14, 22)
    puckers = bell(from_seam, 9) * canvas.noise(20, 6) + bell(from_hem - 8, 14) * canvas.noise(
        8, 30
    )
    roll = collar * np.sin(np.pi * np.minimum(from_neck / pattern.collar_width, 1))
    detail = 0.3 * puckers + 1.6 * roll - 0.5 * seams - 1.2 * bell(from_seam, 5)
    hollows = np.clip(canvas.blur(height, 10) - height, 0, None)
    shade = light(normals_of(canvas, height + detail)) ** 1.25 * np.exp(-0.05 * hollows)
    armpit = ramp(canvas.y, crease[0, 1], armhole[-1, 1] + 10)
    shade *= 1 - 0.55 * armpit * np.exp(-canvas.distance(*both(crease)) / 3)
    return Knit(alpha, sleeves, collar, hems, height, shade * (1 - 0.2 * seams + 0.07 * ribs))
