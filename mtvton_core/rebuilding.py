"""The photo without the old top, as it is beneath and beside the new garment."""

from functools import cache, partial

import cv2
import numpy as np

from .continuation import Continuation
from .framing import SIZE
from .geometry import TILE, Box, cut, size_of
from .labels import (
    BODY_ARMS,
    BODY_HANDS,
    BODY_THIGHS,
    SKIN,
    WORN_BOTTOM,
    Body,
    Visible,
)
from .layering import UNCHANGED
from .masks import among, blur, distance_to, grow, main_pieces, mix, ramp, spread
from .models import Models
from .networks.rebuilder import HOLE, Beneath
from .records import Person
from .removal import kept_labels
from .tensors import to_array, to_pixels

_GRAIN = 1.3


def _skin(photo: np.ndarray, kept: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """The network's skin, tinted so that it joins the real skin without a seam."""
    rim = grow(among(kept, SKIN) & (kept != Visible.FACE), -1) & grow(kept == HOLE, 4)
    if not rim.any():
        return painted
    fading = np.exp(-distance_to(rim) / 12)[..., None]
    return painted + spread(np.clip(photo - painted, -30, 30), rim) * fading


def _keep_to_body(logits: np.ndarray, front: np.ndarray, body: np.ndarray, trousers: bool) -> None:
    """Overrule the network, in place, where the body map leaves no doubt."""
    arms = among(body, (*BODY_ARMS, *BODY_HANDS))
    wrists = grow(among(body, BODY_HANDS), 10) & arms
    sure = cv2.resize(blur(grow(arms, -3) | wrists & grow(arms, -1), 1.8), size_of(logits))
    shortfall = np.maximum(logits.max(2) + 2 - logits[..., Beneath.SKIN], 0)
    logits[..., Beneath.SKIN] += 1.3 * sure * shortfall
    front[..., 0] += 1.3 * sure * np.maximum(2 - front[..., 0], 0)
    trunk = grow(among(body, (Body.TORSO, *BODY_THIGHS)), -4)
    logits[..., Beneath.BACKGROUND] -= 12 * cv2.resize(blur(trunk, 1.5), size_of(logits))
    chest = np.quantile(np.nonzero(body == Body.TORSO)[0], 0.4) * len(logits) / len(body)
    logits[: round(chest) if trousers else None, :, Beneath.BOTTOM] -= 20


def _distances(margin: np.ndarray) -> np.ndarray:
    """A margin between logits as a signed distance from its zero, so all edges are equally soft."""
    return margin / (blur(np.hypot(*np.gradient(margin)), 1.5) + 0.3)


@cache
def _grain() -> np.ndarray:
    """A camera's noise, without which painted skin looks like plastic beside real skin."""
    noise = np.random.default_rng(0).normal(0, _GRAIN, (TILE, TILE, 1))
    return noise.round().astype(np.int8).repeat(3, 2)


class Rebuilding:
    """`top` is `old_top`'s mask, and `worn` the new garment's part map over `frame`."""

    def __init__(
        self, models: Models, person: Person, top: np.ndarray, frame: Box, worn: np.ndarray
    ) -> None:
        self._photo, self._frame = person.photo, frame
        kept = kept_labels(person, top, frame, worn)
        photo, body = cut(person.photo, frame, SIZE), person.framed(person.body, frame, SIZE)
        outputs = models.run(models.rebuilder, photo, kept, body, worn)
        logits, front, painted = (to_array(output[0]) for output in outputs)
        trousers = among(kept, WORN_BOTTOM)
        backdrop = (kept == Visible.BACKGROUND) & frame.overlap(Box.whole(person.photo), SIZE)
        _keep_to_body(logits, front, body, bool(trousers.any()))
        logits = cv2.resize(blur(logits, 0.9), SIZE, interpolation=cv2.INTER_CUBIC)
        background, skin, bottom = cv2.split(logits)
        self.beneath = np.where(kept == HOLE, logits.argmax(2), UNCHANGED).astype(np.uint8)
        """`Beneath` labels over the frame, where the photo is rebuilt."""
        self._hole = blur(kept == HOLE, 0.9)
        margins = (
            skin - np.maximum(background, bottom),
            bottom - background,
            cv2.resize(front, SIZE),
        )
        self._edges = [_distances(margin) for margin in margins]
        self._skin = to_pixels(_skin(photo, kept, 255 * painted) / 255)
        self._backdrop, self._trousers = (
            Continuation(person.photo, frame, photo, known)
            for known in (grow(backdrop, -3), grow(main_pieces(trousers, 0.05), -1))
        )

    def over(self, tile: Box) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rebuilt photo, how far it is rebuilt, and where a rebuilt arm is before the torso."""
        full = partial(cut, target=tile, size=tile.size, source=self._frame)
        original, alpha = self._photo[tile.slices], ramp(full(self._hole), 0.08, 0.6)
        if not alpha.any():
            return original, alpha, alpha
        soft = max(1.1 * SIZE[1] / self._frame.height, 0.25)
        skin, bottom, front = (ramp(full(edge), -soft, soft) for edge in self._edges)
        colours = self._backdrop.over(tile)
        if bottom.any():
            colours = mix(colours, self._trousers.over(tile), bottom)
        if skin.any():
            grain = _grain()[: alpha.shape[0], : alpha.shape[1]]
            colours = mix(colours, cv2.add(full(self._skin), grain, dtype=cv2.CV_8U), skin)
        return mix(original, colours, alpha), alpha, np.minimum(skin, front) * alpha
