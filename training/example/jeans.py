"""The figure's high-waisted jeans."""

import numpy as np

from .canvas import Canvas, across, both, curve, mirror
from .relief import Fold, drape, inflate
from .studio import cast, colour, light, normals_of, paint

_FOLDS: list[Fold] = [
    ([(6, 842), (60, 812), (130, 796)], 4, 2),
    ([(8, 856), (66, 844), (136, 842)], 4, 1.8),
    ([(12, 866), (56, 884), (116, 896)], 4, 1.4),
    ([(20, 815), (70, 780), (130, 760)], 8, 2),
    ([(24, 900), (60, 960), (124, 1010)], 8, 2.5),
    ([(164, 880), (140, 940), (130, 1020)], 8, 2),
]


def jeans(canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """Their colour and opacity."""
    waist = across((0, 648), (70, 645), (124, 634))
    band = across((0, 676), (76, 673), (135, 662))
    hip = curve((124, 634), (138, 668), (153, 725), (167, 790), (169, 870), (163, 950), (153, 1060))
    inseam = curve((33, 1060), (19, 960), (8, 885), (0, 846))
    half = np.vstack([hip, inseam])
    alpha = canvas.fill(waist, half, mirror(half)[::-1])

    pocket = curve((72, 674), (82, 708), (112, 728), (154, 732))
    fly = curve((26, 677), (26, 740), (23, 785), (1, 806))
    rise = np.array([(0, 648), (0, 846)])
    loop = np.array([(59, 645), (69, 644), (71, 680), (61, 681), (59, 645)])
    loops = canvas.fill(loop) + canvas.fill(mirror(loop))
    seams = canvas.stroke([band, rise, *both(pocket), *both(hip[8:] - [7, 0])], 1.6)
    seams = np.maximum(seams * (1 - loops), canvas.stroke(both(loop), 1.2))
    rows = [waist + np.array([0, 4]), band - [0, 4], fly, fly - [5, 3], rise[:] + np.array([3, 0])]
    rows += [line for gap in (3, 7) for line in both(pocket + np.array([-gap, gap * 0.8]))]
    thread = (
        canvas.stroke(rows, 0.8) * (1 - loops) * (0.7 + 0.3 * np.sin(1.7 * (canvas.x + canvas.y)))
    )

    folds = drape(canvas, _FOLDS)
    height = 0.75 * inflate(canvas, alpha, [waist, [(-160, 1024), (160, 1024)]]) + folds
    height += 0.4 * canvas.noise(40, 26) - 2.5 * canvas.blur(seams, 1.6) + canvas.blur(loops, 1)
    height += 1.6 * canvas.blur(seams, 4) * canvas.noise(6, 6)
    faded = 0.6 * canvas.spot((88, 915), 44, 150) + 0.1 * folds + 0.12
    denim = paint(colour(40, 54, 82), colour(74, 96, 130), faded + 0.06 * canvas.noise(1.5, 4))
    denim = paint(denim * (1 - 0.6 * seams)[..., None], colour(186, 146, 92), 0.5 * thread)
    button = np.hypot(canvas.x - 9, canvas.y - 662)
    studs = (button < 7) + (np.hypot(abs(canvas.x) - 141, canvas.y - 736) < 2.4)
    denim *= 1 - 0.7 * cast(canvas, studs.astype(np.float32), 1.5)[..., None]
    metal = colour(176, 150, 112) * (0.8 + 0.25 * np.cos(1.4 * button))[..., None]
    return paint(denim, metal, studs) * light(normals_of(canvas, height))[..., None], alpha
