"""Folds that run along given paths."""

from collections.abc import Sequence

import numpy as np

from .canvas import Canvas, Point, curve

Fold = tuple[Sequence[Point], float, float]
"""A path on the right half of a pattern, the fold's width, and its height."""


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
                x, y = np.clip(canvas.pixels(points).astype(int), 0, np.subtract(canvas.size, 1)).T
                np.add.at(seeds, (y, x), share * volume[:, 0] * canvas.scale**2)
        height += canvas.blur(seeds, width)
    return height
