"""Straps, which are too thin for the layout, and must still run up to the top of the shoulder."""

import cv2
import numpy as np

from .anatomy import heights
from .framing import SIZE, carried
from .geometry import cut, pixel_places, size_of
from .labels import SLEEVE_PARTS, Body, Part, Visible
from .masks import among, grow, main_pieces
from .records import Garment, Layout

_LENGTH, _WIDTH = 0.15, 0.26
"""As shares of the chest's width: the least length of a strap, and its greatest width."""
_MOST_PULL, _PAST = 22, 3
"""In the frame's pixels: how far a strap may be drawn up, and how far past the shoulder's top,
which cuts it off."""


def _front(garment: Garment) -> np.ndarray:
    """Over the garment's frame: its cloth, however thin, without its inside."""
    seen, inside = cv2.split(cut(garment.chances, garment.frame, SIZE, garment.span, fill=0))
    front = seen - inside > 0.25
    return front & main_pieces(grow(front, 3))


def find_straps(garment: Garment) -> list[np.ndarray]:
    """Masks over the garment's frame: none, one or two."""
    torso = garment.parts == Part.TORSO
    if not torso.any() or among(garment.parts, SLEEVE_PARTS).sum() > 0.03 * torso.sum():
        return []
    widths = torso.sum(1)
    chest = np.quantile(widths[widths > 0][: np.count_nonzero(widths) * 2 // 3 + 1], 0.8)
    front, left = _front(garment), np.arange(SIZE[0]) < np.nonzero(torso)[1].mean()
    straps = []
    for half in (front & left, front & ~left):
        thin = (np.maximum.accumulate(half.sum(1)) < _WIDTH * chest)[:, None] & half
        if thin.any(1).sum() > _LENGTH * chest:
            straps.append(thin)
    return straps


def shoulders_of(layout: Layout) -> np.ndarray:
    """Over the layout's frame: the trunk above the bust, out to its real edge where it is bare."""
    person, torso = layout.person, layout.body == Body.TORSO
    bare = person.framed(person.visible, layout.frame, SIZE) == Visible.TRUNK_SKIN
    arms = among(layout.body, (Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM))
    trunk = torso | (bare | arms) & grow(torso, 5)
    return trunk & (heights(layout.body, layout.frame) < 0.36)


def drawn_up(flow: np.ndarray, layout: Layout) -> np.ndarray:
    """The torso's flow, with any strap that ends short of the shoulder's top stretched to it."""
    straps, size = find_straps(layout.garment), size_of(flow)
    if not straps:
        return flow
    shoulders, ends = shoulders_of(layout), []
    under_the_chin = grow(layout.body == Body.HEAD, 3)
    for strap in straps:
        worn = carried(strap, flow) > 0.3
        rows, columns = np.nonzero(worn & grow(shoulders, 4))
        if len(rows):
            tip, column = rows.min(), round(columns[rows < rows.min() + 3].mean())
            top = tip - int(np.argmin(np.append(shoulders[tip::-1, column], False)))
            pull = 0 if under_the_chin[max(top, 0), column] else tip - top + _PAST
            ends.append((column, max(rows.max(), tip + 12), tip, min(pull, _MOST_PULL)))
    if not ends:
        return flow
    scale, moved = size[1] / SIZE[1], pixel_places(size)
    columns, *values = np.transpose(sorted(ends)) * scale
    base, tip, pull = (np.interp(np.arange(size[0]), columns, x) for x in values)
    moved[..., 1] += np.maximum(base - moved[..., 1], 0) * pull / (base - tip + pull)
    return cv2.remap(flow, moved, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
