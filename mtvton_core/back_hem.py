"""A hem that is longer at the back. A shop's photo shows its inside, which the legs would hide."""

import cv2
import numpy as np

from .labels import Part
from .masks import blur, grow, ramp

_ACROSS = np.linspace(-0.8, 0.8, 25)
"""Where the front's edge is looked for, from -1 to 1 over the hem."""
_SHADE, _TRIM = 0.035, 0.9
"""In log light: how much darker it must be below most of that edge, beyond the cloth's own
pattern; and a range of shades there that only a striped or lettered band has."""


def _edge(shapes: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Its rows, for each shape: a level in the middle, a drop at the ends, a curve and a slant."""
    level, drop, power, slant = shapes.T[..., None]
    return level + drop * np.abs(across) ** power + slant * across


def _below_the_front(view: np.ndarray, torso: np.ndarray) -> np.ndarray | None:
    """From 0 to 1: a lens below an edge that casts a shadow. A border is as deep at its ends."""
    rows = np.flatnonzero(torso.any(1))
    height = len(rows)
    if height < 80:
        return None
    columns = np.flatnonzero(torso[rows[-height // 5]])
    middle, half = columns.mean(), len(columns) / 2
    xs = (middle + half * _ACROSS).round().astype(int).clip(0, torso.shape[1] - 1)
    back, core = len(torso) - 1 - torso[::-1, xs].argmax(0), grow(torso, -1)
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32)
    light = np.log(cv2.blur(grey, (5, 1))[:, xs] + 12)
    step = cv2.dilate((light[:-3] - light[3:]) * core[3:, xs], np.ones((2, 1)))
    levels = back[len(xs) // 2] - np.arange(round(0.025 * height), round(0.2 * height))
    drops = np.arange(-0.07 * height, 0.16 * height, 1.5)
    shapes = np.stack(np.meshgrid(levels, drops, (1.6, 2.5), (-2, 0, 2)), -1).reshape(-1, 4)
    edges = _edge(shapes, _ACROSS)
    depths = back - edges
    lens = depths[:, [0, -1]].mean(1) < 0.62 * depths[:, len(xs) // 2]
    steps = step[(edges.round().astype(int) - 1).clip(0, len(step) - 1), np.arange(len(xs))]
    steps = np.sort(steps, 1) * lens[:, None]
    best = np.argmax(steps[:, :14].mean(1))
    if steps[best, 4] < _SHADE + np.quantile(step[rows[height // 2] : rows[-height // 5]], 0.97):
        return None
    aside = (np.arange(torso.shape[1]) - middle) / half
    below = np.arange(len(torso))[:, None] - _edge(shapes[best], aside)
    shades = np.log(grey[core & (below > 0)] + 12)
    if not len(shades) or np.ptp(np.quantile(shades, (0.1, 0.9))) > _TRIM:
        return None
    return ramp(below, -1.5, 0.5) * blur(grow(torso, 2), 0.7)


def without_back_hem(chances: np.ndarray, view: np.ndarray) -> np.ndarray:
    """H x W x `Part` chances, with that piece of the torso as inside."""
    behind = _below_the_front(view, chances[..., Part.TORSO] > 0.5)
    if behind is None:
        return chances
    chances = chances.copy()
    chances[..., Part.INSIDE] += behind * chances[..., Part.TORSO]
    chances[..., Part.TORSO] *= 1 - behind
    return chances
