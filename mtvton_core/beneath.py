"""Rules that overrule the network's guess at what lay beneath the old clothes."""

import cv2
import numpy as np

from .anatomy import heights
from .fairing import faired
from .geometry import Box, size_of
from .labels import (
    BODY_ARMS,
    BODY_FEET,
    BODY_HANDS,
    BODY_LEGS,
    LOWER_PARTS,
    SKIN,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    Body,
    Part,
    Visible,
)
from .limbs import as_legs
from .masks import among, and_above, blur, grow, main_pieces
from .networks.rebuilder import HOLE, Beneath
from .trousers import trouser_edge, trouser_shade
from .waistband import below_waistband, on_the_hips, seam_shade

_GLIMPSE = 0.03
"""Of the torso's area."""


def keep_to_body(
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


def end_trousers(
    logits: np.ndarray, below: np.ndarray, body: np.ndarray, trousers: np.ndarray
) -> None:
    """At the waistband, in place. The network, which cannot know its level, gives a wavy one."""
    above_hem = and_above(trousers.sum(1, keepdims=True) > 0)
    sure, side = (
        cv2.resize(x, size_of(logits))[..., None] for x in (on_the_hips(body) * above_hem, below)
    )
    pair = logits[..., [Beneath.SKIN, Beneath.BOTTOM]]
    parted = pair.max(2, keepdims=True) - (np.dstack([side, -side]) * 8).clip(0, 12)
    logits[..., [Beneath.SKIN, Beneath.BOTTOM]] = pair + sure * (parted - pair)


def beside_sleeves(body: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """Where a sliver of arm would show along the side of its own sleeve."""
    bare = (body > 0) & (worn == 0)
    bare = grow(grow(bare, -3), 7) | grow(among(body, (*BODY_HANDS, Body.HEAD)), 4)
    sleeves = among(worn, SLEEVE_PARTS)
    return grow(sleeves, 5) & ~grow(sleeves, -2) & ~bare & ~grow(body == Body.TORSO, 1)


def beside_the_top(body: np.ndarray, trousers: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """Where trousers would stand out from the body, above their waistband or the new hem."""
    widths = (worn == Part.TORSO).sum(1, keepdims=True)
    high = (heights(body, Box.whole(body)) < 0.85) | (widths > 0.6 * widths.max())
    return high & ~grow(among(body, (Body.TORSO, *BODY_LEGS)), 1) & ~grow(trousers, 2)


def glimpses(skin: np.ndarray, body: np.ndarray, kept: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """Islands of painted arm, between hair or cloth and the air. They look like flaws."""
    seen = skin & (kept == HOLE) & (worn == 0)
    joined = grow(among(kept, (*SKIN, Visible.HELD, *WORN_BOTTOM)) & (worn == 0), 2)
    joined |= grow(among(body, (Body.TORSO, Body.HEAD)), -3) | among(body, (*BODY_LEGS, *BODY_FEET))
    loose = seen & ~main_pieces(seen, 0, holding=joined)
    count, pieces = cv2.connectedComponents(loose.view(np.uint8))
    small = np.bincount(pieces.ravel(), minlength=count) < _GLIMPSE * (body == Body.TORSO).sum()
    return grow(small[pieces] & loose, 2)


def _distances(margin: np.ndarray) -> np.ndarray:
    """A margin between logits as a signed distance from its zero, so all edges are equally soft."""
    return margin / (blur(np.hypot(*np.gradient(margin)), 1.5) + 0.3)


def settled(
    logits: np.ndarray,
    front: np.ndarray,
    photo: np.ndarray,
    body: np.ndarray,
    kept: np.ndarray,
    worn: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The signed edges of skin, of trousers and of arms in front; and the shade on the trousers."""
    trousers = among(kept, WORN_BOTTOM) & ~among(worn, LOWER_PARTS).any()
    keep_to_body(logits, front, body, trousers)
    size, shade = size_of(kept), np.zeros(kept.shape, np.float32)
    if (below := below_waistband(body, trousers, worn)) is not None:
        shade += seam_shade(below)
        end_trousers(logits, below, body, trousers)
    logits[..., Beneath.SKIN] -= 12 * blur(beside_sleeves(body, worn)[::2, ::2], 0.7)
    logits[..., Beneath.BOTTOM] -= 12 * blur(beside_the_top(body, trousers, worn)[::2, ::2], 1)
    logits = cv2.resize(blur(logits, 1.2), size, interpolation=cv2.INTER_CUBIC)
    background, skin, bottom = cv2.split(logits)
    lead = skin - np.maximum(background, bottom)
    lead -= blur(glimpses(lead > 0, body, kept, worn), 1) * 2 * (np.maximum(lead, 0) + 2)
    clad = (bottom > lead + np.maximum(background, bottom)) | grow(worn > 0, -2)
    clad |= and_above(trousers.sum(1, keepdims=True) > 0)
    skin = faired(as_legs(_distances(lead), body, kept, clad), photo, body, kept, worn)
    bottom = _distances(bottom - background)
    if trousers.any():
        bottom = trouser_edge(bottom, body, kept, worn)
        shade += trouser_shade(bottom, photo, body, kept)
    return skin, bottom, _distances(cv2.resize(front, size)), shade
