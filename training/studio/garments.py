"""One garment: its pattern, its product shape, and its maps as laid out or worn."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from mtvton_core.labels import LEG_PARTS, SLEEVE_PARTS, Part
from mtvton_core.masks import ramp

from .bodies import ANKLE, CROTCH, KNEE, Stance
from .camera import Camera
from .styles import Style
from .tailor import ACROSS, Panel, cut_panels, margins

FAR = -9.0
"""The height of nothing."""


class Sheet(NamedTuple):
    """A garment's maps in one picture."""

    parts: np.ndarray
    height: np.ndarray
    folds: np.ndarray
    """What creases add to the height."""
    pattern: np.ndarray
    """H x W x 2: x and level on the cloth before it was sewn."""
    margin: np.ndarray
    """The distance from the nearest cut edge."""
    places: np.ndarray
    """H x W x 2: where that bit of cloth lies in the product photo, in metres."""


def _noise(
    rng: np.random.Generator, shape: tuple[int, ...], cells: tuple[float, float]
) -> np.ndarray:
    coarse = rng.standard_normal([max(round(count), 2) for count in cells], np.float32)
    return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _folds(panel: Panel, style: Style, rng: np.random.Generator, laid: bool) -> np.ndarray:
    """256 x 128 heights over a panel: long folds where it hangs, and creases where it bends."""
    levels = np.linspace(panel.levels[0], panel.levels[-1], 256)[:, None]
    length, width = np.ptp(levels), np.ptp(panel.points[len(panel.levels) // 2], axis=0)[:2].max()
    shape, slack = (256, 128), 0.4 + 40 * style.ease
    hanging = 0.003 * slack + (0.05 * style.flare + 0.3 * style.gathered) * np.sqrt(
        (levels - style.flare_from).clip(0)
    ) * (panel.part not in SLEEVE_PARTS)
    bends = {Part.TORSO: [style.hem - 0.1], Part.SKIRT: [CROTCH - 0.05]}.get(
        panel.part, [0.28, 0.5] if panel.part in SLEEVE_PARTS else [CROTCH, KNEE, ANKLE - 0.06]
    )
    creased = 0.25 + sum(np.exp(-np.square((levels - bend) / 0.08)) for bend in bends)
    creases = np.abs(_noise(rng, (384, 256), (length / 0.035, width / 0.08)))
    slant = np.array([[1, 0, -64], [rng.normal(0, 0.25), 1, -64]])
    creases = cv2.warpAffine(creases, slant, shape[::-1], borderMode=cv2.BORDER_REFLECT)
    falls = _noise(rng, shape, (length / 0.4, width / 0.028))
    crumple = np.abs(_noise(rng, shape, (length / 0.07, width / 0.06))) * rng.uniform(0, 0.007)
    folds = hanging * falls - 0.003 * slack * creased * creases - crumple * (1 if laid else 0.3)
    return cv2.GaussianBlur(folds.astype(np.float32), (0, 0), 0.8)


def _faces(rows: int) -> np.ndarray:
    index = np.arange(rows * len(ACROSS)).reshape(rows, -1)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    return np.stack([a, b, c, b, d, c], 2).reshape(-1, 3)


@dataclass(frozen=True)
class Garment:
    style: Style
    patterns: list[np.ndarray]
    """Each panel's x on the flat cloth."""
    product: list[Panel]

    @classmethod
    def sewn(
        cls, style: Style, form: Stance, laid: float, untidy: float, rng: np.random.Generator
    ) -> "Garment":
        """`untidy` goes from a shop's photo, at 0, to a slanted snapshot on a bed, at 1."""
        panels = cut_panels(form, style, laid)
        everything = np.concatenate([panel.points.reshape(-1, 3) for panel in panels])
        middle, extent = everything.mean(0), np.ptp(everything[:, 1])
        slant, angle, squat = untidy * rng.normal([0.06, 0, 0.04], [0.13, 0.04, 0.06])
        waves = rng.normal(0, 7, (2, 2)), rng.uniform(0, 7, 2)
        turning = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        patterns, product = [], []
        for panel in panels:
            points = panel.points - middle
            edge_to_edge = np.linalg.norm(points[:, -1, :2] - points[:, 0, :2], axis=1)[:, None]
            offset = {Part.LEFT_LEG: 1, Part.RIGHT_LEG: -1}.get(panel.part, 0)
            patterns.append(edge_to_edge / 2 * (ACROSS + offset))
            plane = points[..., :2] * (1, 1 - squat) / (1 + slant * points[..., 1:2] / extent)
            plane = plane @ turning + 0.008 * untidy * np.sin(plane @ waves[0] + waves[1])
            height = points[..., 2:] * (0.8 - 0.7 * laid)
            product.append(replace(panel, points=np.concatenate([plane, height], 2)))
        return cls(style, patterns, product)

    @property
    def points(self) -> np.ndarray:
        """Of the product."""
        return np.concatenate([panel.points.reshape(-1, 3) for panel in self.product])

    def worn(self, stance: Stance, camera: Camera, rng: np.random.Generator) -> Sheet:
        panels = cut_panels(stance, self.style)
        for panel, pattern in zip(panels, self.patterns, strict=True):
            rows = len(panel.levels)
            ripple = np.full(pattern.shape, 0.0008 + 0.12 * self.style.ease)
            if panel.part in LEG_PARTS:  # the fly stays shut
                below = (panel.levels[:, None] - CROTCH - 0.02).clip(0)
                ripple *= ramp(np.hypot(pattern, below), 0, 0.05)
            panel.points[..., 0] += ripple * _noise(rng, panel.points.shape, (rows / 5, 3))
            swing = (panel.levels - self.style.flare_from).clip(0)[:, None] * self.style.flare
            panel.points[..., 1] += 0.04 * swing * _noise(rng, panel.points.shape, (2, 12))
        return self._sheet(panels, camera, rng, laid=False)

    def laid(self, camera: Camera, rng: np.random.Generator) -> Sheet:
        return self._sheet(self.product, camera, rng, laid=True)

    def _sheet(
        self, panels: list[Panel], camera: Camera, rng: np.random.Generator, laid: bool
    ) -> Sheet:
        parts, maps = camera.blank(dtype=np.uint8), camera.blank(7)
        maps[..., 0] = FAR
        labels, found = parts.reshape(-1), maps.reshape(-1, 7)
        for panel, flat, pattern in zip(panels, self.product, self.patterns, strict=True):
            grids = np.broadcast_arrays(pattern, panel.levels[:, None], ACROSS)
            values = np.dstack([panel.points[..., 2], *grids, flat.points[..., :2]]).reshape(-1, 6)
            where, _, seen = camera.view(panel.points.reshape(-1, 3), _faces(len(pattern)), values)
            height, x, level, across = seen[:, :4].T
            front, back = margins(self.style, panel.part, x, level, across)
            rows = (255 * (level - panel.levels[0]) / np.ptp(panel.levels)).clip(0, 255)
            relief = _folds(panel, self.style, rng, laid)
            folds = map_coordinates(relief, [rows, 63.5 * (across + 1)], order=1, mode="nearest")
            part = np.full(len(where), panel.part, np.uint8)
            if panel.part in LEG_PARTS:
                part[level < CROTCH] = Part.HIP
            part[front < 0] = Part.INSIDE
            height = np.where(front < 0, height - (0.02 if laid else 0.2), height)
            shown = ((front >= 0) | laid & (back >= 0)) & (height > found[where, 0])
            row = np.column_stack(
                [height, folds, x, level, np.where(front < 0, back, front), seen[:, 4:]]
            )
            labels[where[shown]], found[where[shown]] = part[shown], row[shown]
        return Sheet(parts, maps[..., 0], maps[..., 1], maps[..., 2:4], maps[..., 4], maps[..., 5:])
