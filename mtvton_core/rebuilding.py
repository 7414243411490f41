"""The photo without the old clothes, as it is beneath and beside the new garment."""

from functools import cache, partial

import cv2
import numpy as np

from .beneath import settled
from .continuation import Fabric, Scenery
from .geometry import TILE, Box, cut, size_of
from .labels import LOWER_PARTS, WORN_BOTTOM, WORN_TOP, WORN_TORSO, Body, Visible
from .layering import LET_DOWN, REMNANT, UNCHANGED
from .masks import among, blur, depth_in, grow, main_pieces, mix, ramp
from .models import Models
from .networks.rebuilder import HOLE, Beneath
from .overhangs import Overhang
from .painting import finished_scene, paint_skin
from .records import Person
from .tensors import to_array, to_pixels

_HAIR_GAP, _TOP_GAP = 18, 45
"""In the frame's pixels: how far each may be let down."""
_GRAIN = 1.3
_VEILED = np.array([0.02, 0.11, 0.16], np.float32)
"""The shade under lace is warm."""


@cache
def _grain() -> np.ndarray:
    """A camera's noise, without which painted skin looks like plastic beside real skin."""
    noise = np.random.default_rng(0).normal(0, _GRAIN, (TILE, TILE, 1))
    return noise.round().astype(np.int8).repeat(3, 2)


class Clearing:
    """The background continued over a hole, which is a mask over `frame`."""

    def __init__(
        self,
        person: Person,
        hole: np.ndarray,
        frame: Box,
        worn: np.ndarray,
        labels: np.ndarray | int = Beneath.BACKGROUND,
    ) -> None:
        self._photo, self._frame, self._hole = person.photo, frame, blur(hole, 0.9)
        self._backdrop = Scenery(person, frame, hole, (labels == Beneath.BACKGROUND) & (worn == 0))
        self.beneath = np.where(hole, labels, UNCHANGED).astype(np.uint8)
        """`Beneath` labels over the frame, where the photo is rebuilt."""

    def _paint(self, tile: Box) -> tuple[np.ndarray, np.ndarray | float]:
        return self._backdrop.over(tile), 0.0

    def over(self, tile: Box) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rebuilt photo, how far it is rebuilt, and where a rebuilt arm is before the torso."""
        original = self._photo[tile.slices]
        alpha = ramp(cut(self._hole, tile, tile.size, self._frame), 0.08, 0.6)
        if not alpha.any():
            return original, alpha, alpha
        colours, arms = self._paint(tile)
        return mix(original, colours, alpha), alpha, arms * alpha


class Rebuilding(Clearing):
    """The body too. `kept` is from `kept_labels`, and `worn` the new garment's part map.

    What is `beside` a new jacket becomes background.
    """

    def __init__(
        self,
        models: Models,
        person: Person,
        kept: np.ndarray,
        frame: Box,
        worn: np.ndarray,
        beside: np.ndarray,
    ) -> None:
        size = size_of(kept)
        photo = cut(person.photo, frame, size)
        body, visible = (person.framed(x, frame, size) for x in (person.body, person.visible))
        *maps, rough, tone = models.run(models.rebuilder, photo, kept, body, worn)
        logits, front = (to_array(output[0]) for output in maps)
        skin, bottom, front, self._shade = settled(logits, front, photo, body, kept, worn)
        # Nothing lay beneath the old clothes where the background was seen, or is to be.
        limit = blur(depth_in((visible > 0) & (~beside | (kept == HOLE))), 1.5)
        skin, bottom = np.minimum(skin, limit + 0.5), np.minimum(bottom, limit)
        self._edges = skin, bottom, front
        labels = np.select([skin > 0, bottom > 0], [Beneath.SKIN, Beneath.BOTTOM])
        super().__init__(person, beside | (kept == HOLE), frame, worn, labels)
        self.beneath[kept == Visible.SKIRT] = REMNANT

        hung = partial(Overhang, person.photo, frame, photo)
        figure = (self.beneath == Beneath.SKIN) | (worn > 0)
        self._hair = hung(visible == Visible.HAIR, among(visible, WORN_TOP), figure, _HAIR_GAP)
        midriff = (kept == HOLE) & grow(body == Body.TORSO, 2)
        self._top = hung(among(kept, WORN_TORSO), midriff, among(worn, LOWER_PARTS), _TOP_GAP)
        self.beneath[self._top.added] = LET_DOWN

        covered = (worn > 0) & (front < 0)
        scene = finished_scene(kept, self.beneath, worn, front >= 0)
        painted = paint_skin(models, rough, tone, scene, body, person.turn)
        under_lace = 1 - _VEILED * blur(grow(covered, -2), 1)[..., None]
        self._skin = to_pixels(painted * under_lace)
        known = grow(main_pieces(among(kept, WORN_BOTTOM), 0.05), -1)
        seen = (self.beneath == Beneath.BOTTOM) & (worn == 0)
        self._trousers = Fabric(person.photo, frame, photo, known, seen)

    def _paint(self, tile: Box) -> tuple[np.ndarray, np.ndarray | float]:
        full = partial(cut, target=tile, size=tile.size, source=self._frame)
        soft = max(1.1 * len(self._hole) / self._frame.height, 0.25)
        skin, bottom, front = (ramp(full(edge), -soft, soft) for edge in self._edges)
        colours = self._hair.over(tile, self._backdrop.over(tile))
        if bottom.any():
            cloth = self._trousers.over(tile)
            cloth = mix(cloth, np.zeros_like(cloth), full(self._shade).clip(0, 1))
            colours = mix(colours, cloth, bottom)
        if skin.any():
            grain = _grain()[: skin.shape[0], : skin.shape[1]]
            colours = mix(colours, cv2.add(full(self._skin), grain, dtype=cv2.CV_8U), skin)
        return self._top.over(tile, colours), np.minimum(skin, front)
