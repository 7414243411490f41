"""Height maps for cloth: panels blown up like cushions, and folds laid over them."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from mtvton_core.masks import grow, nearest_known

from .canvas import HEIGHT, MIDDLE, WIDTH, Canvas, Point, Points, curve

_CELL = 3

Fold = tuple[Sequence[Point], float, float]
"""A path on the right half, the fold's width, and its height."""


def inflate(
    canvas: Canvas, shape: np.ndarray, openings: Sequence[Points], creases: Sequence[Points] = ()
) -> np.ndarray:
    """A membrane under pressure, held at the creases and at the outline apart from its openings."""

    def coarse(mask: np.ndarray) -> np.ndarray:
        return cv2.resize(mask, (WIDTH // _CELL, HEIGHT // _CELL), interpolation=cv2.INTER_AREA)

    cover = coarse(shape)
    domain = grow(cover > 0.5, 2)
    held = (1 - cover) ** 2 * (coarse(canvas.stroke(openings, 22)) < 0.5)
    held += coarse(canvas.stroke(creases, 3))
    index = np.cumsum(domain).reshape(domain.shape) - 1
    right, below = domain[:, 1:] & domain[:, :-1], domain[1:] & domain[:-1]
    first = np.concatenate([index[:, :-1][right], index[:-1][below]])
    second = np.concatenate([index[:, 1:][right], index[1:][below]])
    nodes = sparse.identity(domain.sum(), format="csr")
    links = nodes[first] - nodes[second]
    stiffness = links.T @ links + sparse.diags(2 * held[domain])
    height = np.zeros_like(cover)
    height[domain] = _CELL * np.sqrt(2 * spsolve(stiffness.tocsc(), np.ones(domain.sum())))
    return canvas.blur(cv2.resize(nearest_known(height, domain), canvas.size), 4.5)


def drape(canvas: Canvas, folds: Sequence[Fold]) -> np.ndarray:
    """Each fold on both sides, a little different on each: a ridge with a hollow beside it."""
    height = canvas.blank()
    taper = np.sin(np.linspace(0, np.pi, 160))[:, None] ** 2
    for width in sorted({fold[1] for fold in folds}):
        seeds = canvas.blank()
        for path, _, rise in (fold for fold in folds for _ in "LR" if fold[1] == width):
            line = curve(*path + canvas.rng.normal(0, 2 + width / 3, (len(path), 2)), count=160)
            seeds = seeds[:, ::-1]
            step = np.gradient(line, axis=0)
            length = np.hypot(*step.T)[:, None]
            volume = rise * canvas.rng.uniform(0.6, 1.3) * 2.5 * width * length * taper
            aside = step[:, ::-1] * [-1, 1] / length * width
            for points, share in ((line, 1), (line + 1.5 * aside, -0.8)):
                pixels = ((points + np.array([MIDDLE, 0])) * canvas.scale).astype(int)
                x, y = np.clip(pixels, 0, np.subtract(canvas.size, 1)).T
                np.add.at(seeds, (y, x), share * volume[:, 0] * canvas.scale**2)
        height += canvas.blur(seeds, width)
    return height
