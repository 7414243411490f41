"""The photo without the old clothes, as it is beneath and beside the new garment."""

from functools import cache, partial

import cv2
import numpy as np

from .anatomy import heights
from .continuation import Fabric, Scenery
from .geometry import TILE, Box, cut, size_of
from .labels import (
    BODY_ARMS,
    BODY_HANDS,
    BODY_LEGS,
    LEG_PARTS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    Body,
    Part,
    Visible,
)
from .layering import REMNANT, UNCHANGED
from .limbs import as_legs
from .masks import (
    among,
    blur,
    grow,
    main_pieces,
    mix,
    ramp,
)
from .models import Models
from .networks.rebuilder import HOLE, Beneath
from .painting import finished_scene, paint_skin
from .records import Person
from .tensors import to_array, to_pixels
from .waistband import below_waistband, on_the_hips, seam_shade

_GRAIN = 1.3
_VEILED = np.array([0.02, 0.11, 0.16], np.float32)
"""The shade under lace is warm."""
_LOWER = (Part.HIP, *LEG_PARTS, Part.SKIRT)


def _keep_to_body(
    logits: np.ndarray, front: np.ndarray, body: np.ndarray, trousers: np.ndarray
) -> None:
    """Overrule the network, in place, where the body map and the trousers kept leave no doubt."""
    arms = among(body, (*BODY_ARMS, *BODY_HANDS))
    wrists = grow(among(body, BODY_HANDS), 10) & arms
    sure = cv2.resize(blur(grow(arms, -3) | wrists & grow(arms, -1), 1.8), size_of(logits))
    shortfall = np.maximum(logits.max(2) + 2 - logits[..., Beneath.SKIN], 0)
    logits[..., Beneath.SKIN] += 1.3 * sure * shortfall
    front[..., 0] += 1.3 * sure * np.maximum(2 - front[..., 0], 0)
    trunk = grow(among(body, (Body.TORSO, *BODY_LEGS)), -4)
    logits[..., Beneath.BACKGROUND] -= 12 * cv2.resize(blur(trunk, 1.5), size_of(logits))
    level = heights(body, Box.whole(body))
    logits[(level[::2, 0] < 0.43) | ~trousers.any(), :, Beneath.BOTTOM] -= 20
    # Under a long coat the trousers go on up to the waist.
    hem = level[np.flatnonzero(trousers.any(1))[-1]] if trousers.any() else 0
    clad = grow(among(body, (Body.TORSO, *BODY_LEGS)), 2) & ~grow(arms, 1)
    clad = cv2.resize(blur(clad & (level > 0.82) & (level < hem), 1), size_of(logits))
    lead = logits[..., Beneath.SKIN] - logits[..., Beneath.BOTTOM]
    logits[..., Beneath.BOTTOM] += clad * np.maximum(lead + 6, 0)


def _end_trousers(
    logits: np.ndarray, below: np.ndarray, body: np.ndarray, trousers: np.ndarray
) -> None:
    """At the waistband, in place. The network, which cannot know its level, gives a wavy one."""
    above_hem = np.arange(len(body))[:, None] <= np.nonzero(trousers)[0].max()
    sure, side = (
        cv2.resize(x, size_of(logits))[..., None] for x in (on_the_hips(body) * above_hem, below)
    )
    pair = logits[..., [Beneath.SKIN, Beneath.BOTTOM]]
    parted = pair.max(2, keepdims=True) - (np.dstack([side, -side]) * 8).clip(0, 12)
    logits[..., [Beneath.SKIN, Beneath.BOTTOM]] = pair + sure * (parted - pair)


def _beside_sleeves(body: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """Where a sliver of arm would show along the side of its own sleeve."""
    bare = (body > 0) & (worn == 0)
    bare = grow(grow(bare, -3), 7) | grow(among(body, (*BODY_HANDS, Body.HEAD)), 4)
    sleeves = among(worn, SLEEVE_PARTS)
    return grow(sleeves, 5) & ~grow(sleeves, -2) & ~bare & ~grow(body == Body.TORSO, 1)


def _distances(margin: np.ndarray) -> np.ndarray:
    """A margin between logits as a signed distance from its zero, so all edges are equally soft."""
    return margin / (blur(np.hypot(*np.gradient(margin)), 1.5) + 0.3)


@cache
def _grain() -> np.ndarray:
    """A camera's noise, without which painted skin looks like plastic beside real skin."""
    noise = np.random.default_rng(0).normal(0, _GRAIN, (TILE, TILE, 1))
    return noise.round().astype(np.int8).repeat(3, 2)


class Clearing:
    """The background continued over a hole, which is a mask over `frame`."""

    def __init__(self, person: Person, hole: np.ndarray, frame: Box) -> None:
        self._photo, self._frame, size = person.photo, frame, size_of(hole)
        self._small, self._hole = cut(person.photo, frame, size), blur(hole, 0.9)
        backdrop = (person.framed(person.visible, frame, size) == Visible.BACKGROUND) & ~hole
        backdrop &= frame.overlap(Box.whole(person.photo), size)
        self._backdrop = Scenery(person.photo, frame, self._small, grow(backdrop, -3), hole)
        self.beneath = np.where(hole, Beneath.BACKGROUND, UNCHANGED).astype(np.uint8)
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
    """The body too. `kept` is from `kept_labels`, and `worn` the new garment's part map."""

    def __init__(
        self, models: Models, person: Person, kept: np.ndarray, frame: Box, worn: np.ndarray
    ) -> None:
        super().__init__(person, kept == HOLE, frame)
        photo, size = self._small, size_of(kept)
        body, trousers = person.framed(person.body, frame, size), among(kept, WORN_BOTTOM)
        *maps, rough, tone = models.run(models.rebuilder, photo, kept, body, worn)
        logits, front = (to_array(output[0]) for output in maps)
        showing = trousers & ~among(worn, _LOWER).any()
        _keep_to_body(logits, front, body, showing)
        below = below_waistband(body, showing, worn)
        self._seams = None if below is None else seam_shade(below)
        if below is not None:
            _end_trousers(logits, below, body, showing)
        logits[..., Beneath.SKIN] -= 12 * blur(_beside_sleeves(body, worn)[::2, ::2], 0.7)
        logits = cv2.resize(blur(logits, 1.2), size, interpolation=cv2.INTER_CUBIC)
        background, skin, bottom = cv2.split(logits)
        margins = (
            skin - np.maximum(background, bottom),
            bottom - background,
            cv2.resize(front, size),
        )
        self._edges = [_distances(margin) for margin in margins]
        self._edges[0] = as_legs(self._edges[0], body, kept, (bottom > skin) | grow(worn > 0, -2))
        labels = np.select([self._edges[0] > 0, margins[1] > 0], [Beneath.SKIN, Beneath.BOTTOM])
        self.beneath = np.where(kept == HOLE, labels, UNCHANGED).astype(np.uint8)
        self.beneath[kept == Visible.SKIRT] = REMNANT
        covered = (worn > 0) & (margins[2] < 0)
        scene = finished_scene(kept, self.beneath, worn, margins[2] >= 0)
        painted = paint_skin(models, rough, tone, scene, body)
        under_lace = 1 - _VEILED * blur(grow(covered, -2), 1)[..., None]
        self._skin = to_pixels(painted * under_lace)
        self._trousers = Fabric(person.photo, frame, photo, grow(main_pieces(trousers, 0.05), -1))

    def _paint(self, tile: Box) -> tuple[np.ndarray, np.ndarray | float]:
        full = partial(cut, target=tile, size=tile.size, source=self._frame)
        soft = max(1.1 * len(self._hole) / self._frame.height, 0.25)
        skin, bottom, front = (ramp(full(edge), -soft, soft) for edge in self._edges)
        colours = self._backdrop.over(tile)
        if bottom.any():
            cloth = self._trousers.over(tile)
            if self._seams is not None:
                cloth = mix(cloth, np.zeros_like(cloth), full(self._seams))
            colours = mix(colours, cloth, bottom)
        if skin.any():
            grain = _grain()[: skin.shape[0], : skin.shape[1]]
            colours = mix(colours, cv2.add(full(self._skin), grain, dtype=cv2.CV_8U), skin)
        return colours, np.minimum(skin, front)
