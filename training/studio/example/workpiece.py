"""A garment being finished: dyed, seamed and trimmed. Lengths are millimetres on its pattern."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from mtvton_core.geometry import Box
from mtvton_core.labels import SLEEVE_PARTS, Part
from mtvton_core.masks import among, distance_to, ramp

from ..camera import Camera
from ..garments import Sheet
from ..scene import Cloth
from ..styles import Style
from .artwork import neck_label
from .canvas import Canvas, Point, Points, bell, paint, soften
from .folds import Fold, drape


class Workpiece:
    """Its maps are those of the picture; `canvas` is for drawing on the pattern."""

    def __init__(self, style: Style, sheet: Sheet, camera: Camera) -> None:
        self.style, self.sheet, self.scale = style, sheet, camera.scale / 1000
        self.places, self.margin = 1000 * sheet.pattern, 1000 * sheet.margin
        self.x, self.level = cv2.split(self.places)
        self.inside, self.sleeves = sheet.parts == Part.INSIDE, among(sheet.parts, SLEEVE_PARTS)
        self.front = (sheet.parts > 0) & ~self.inside & ~self.sleeves
        self.from_hem = np.where(self.sleeves, self.margin, 1000 * style.hem - self.level)
        half = 400 if style.flare > 0.1 else 280
        top = min(1000 * style.top - 20, 400)
        self.canvas = Canvas(Box(-half, top, 2 * half, 1000 * style.hem + 40 - top), self.scale)
        self.colours, self.shade = camera.blank(3), camera.blank(value=1)
        self.folds, self.detail = 1000 * sheet.folds, camera.blank()

    def placed(self, drawing: np.ndarray) -> np.ndarray:
        return self.canvas.at(drawing, self.places)

    def printed(
        self, artwork: Callable[[Canvas, np.ndarray], np.ndarray], ground: np.ndarray
    ) -> np.ndarray:
        """On `canvas`. It is never drawn coarsely, which would distort letters and petals."""
        fine = artwork(Canvas(self.canvas.box, max(self.scale, 1.5)), ground)
        return cv2.resize(fine, self.canvas.size, interpolation=cv2.INTER_AREA)

    def blur(self, array: np.ndarray, sigma: float) -> np.ndarray:
        return soften(array, sigma * self.scale)

    def noise(self, across: float, down: float) -> np.ndarray:
        return self.placed(self.canvas.noise(across, down))

    def distance(self, *lines: Points) -> np.ndarray:
        """From lines drawn on the front."""
        return np.where(self.front, self.placed(self.canvas.distance(*lines)), np.float32(99))

    def distance_to(self, mask: np.ndarray) -> np.ndarray:
        return self.blur(np.minimum(distance_to(mask) / self.scale, 999), 0.6)

    def wave(self, along: np.ndarray, period: float) -> np.ndarray:
        """From -1 to 1. It fades out where it is too fine for the picture."""
        return np.sin(along * (2 * np.pi / period)) * min(max(period * self.scale / 2 - 1, 0), 1)

    def dye(self, colours: np.ndarray, where: np.ndarray | None = None) -> None:
        self.colours = paint(self.colours, colours, self.sheet.parts if where is None else where)

    def weave(self, strength: float, across: float = 1.3, down: float = 2.6) -> None:
        self.shade *= 1 + strength * self.noise(across, down)
        self.detail += 0.13 * self.noise(14, 22)

    def drape(self, front: Sequence[Fold], sleeves: Sequence[Fold] = ()) -> None:
        self.folds += 1.3 * self.placed(drape(self.canvas, front)) * self.blur(self.front, 3)
        if sleeves:  # each sleeve takes one half of the drawing
            side = np.where(self.sheet.parts == Part.LEFT_SLEEVE, np.float32(100), np.float32(-100))
            relief = self.canvas.at(
                drape(self.canvas, sleeves), cv2.merge([self.x + side, self.level])
            )
            self.folds += relief * self.blur(self.sleeves, 3)

    def seam(self, distance: np.ndarray, depth: float = 1) -> None:
        self.shade *= 1 - 0.2 * depth * bell(distance, 1.1)
        self.detail -= depth * bell(distance, 3.5) * (0.9 + 0.3 * self.noise(9, 9))

    def stitch(self, distance: np.ndarray, thread: np.ndarray | None = None) -> None:
        """A row of stitches, in the cloth's own colour unless there is a thread."""
        row = bell(distance, 0.75) * (0.7 + 0.3 * self.wave(self.x + self.level, 4))
        self.detail -= 0.25 * bell(distance, 2)
        if thread is None:
            self.shade *= 1 - 0.16 * row
        else:
            self.dye(thread, 0.75 * row)

    def rib(self, band: np.ndarray, along: np.ndarray, period: float = 4.5) -> None:
        self.shade *= 1 + 0.06 * band * self.wave(along, period)

    def armholes(self) -> None:
        gap = self.distance_to(self.sleeves) + self.distance_to(self.front)
        self.seam(gap)
        self.detail += 0.25 * bell(gap, 10) * self.noise(20, 7)
        armpit = self.blur(ramp(self.level + 60 * self.sleeves, 130, 220), 8)
        self.shade *= 1 - 0.3 * armpit * np.exp(-gap / 5)

    def patch(self, cover: np.ndarray, lift: float, thread: np.ndarray | None = None) -> None:
        """A piece sewn on top of the front, edged with stitches. It stands off by `lift`."""
        cover = cover * self.front
        shadow = np.roll(self.blur(cover, lift), round(0.8 * lift * self.scale), 0)
        self.shade *= 1 - (1 - cover) * (0.7 * shadow + 0.3 * self.blur(cover, 0.8))
        inwards = self.distance_to(cover < 0.5)
        self.detail += 0.6 * lift * self.blur(cover, 2) * np.tanh(inwards / 4)
        self.stitch(inwards - 4, thread)

    def button(self, centre: Point, radius: float, colour: np.ndarray) -> None:
        x, y = self.x - centre[0], self.level - centre[1]
        reach = np.where(self.front, np.hypot(x, y) / radius, np.float32(9))
        disc = ramp(reach, 1.08, 0.92)
        self.shade *= 1 - 0.5 * (1 - disc) * self.front * bell(
            np.hypot(x - 1, y - 2), 1.15 * radius
        )
        holes = bell(np.hypot(abs(x) / radius - 0.2, abs(y) / radius - 0.2), 0.12)
        self.dye(colour * (1 - 0.25 * bell(reach - 0.7, 0.12) - 0.6 * holes)[..., None], disc)
        self.detail += 1.5 * ramp(reach, 1, 0.6)

    def label(self, top: float) -> None:
        colours, patch = (self.placed(x) for x in neck_label(self.canvas, top))
        self.dye(1.15 * colours, patch * self.inside)

    def finished(self) -> Cloth:
        hollows = (self.blur(self.folds, 12) - self.folds).clip(0)
        colours = self.colours * (self.shade * np.exp(-0.035 * hollows))[..., None]
        relief = ((self.folds + self.detail) / 1000).astype(np.float32)
        return Cloth(self.style, self.sheet._replace(folds=relief), colours.astype(np.float32))
