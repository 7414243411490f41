"""The sleeve on an arm that is folded double. One smooth flow would turn its print into a swirl."""

import numpy as np

from .framing import SIZE, from_the_neck
from .geometry import pixel_places
from .labels import Arm, Part
from .masks import among, blur, distance_to, far_end, grow, main_pieces, nearest_known

_FOLDED = np.cos(np.radians(75))
_ELBOW = 0.53
"""Of the way from shoulder to wrist."""
_STEPS = np.linspace(0, 1, 11)


def _end(mask: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """The middle of the fifth of a mask that is nearest to something, as x and y."""
    return far_end(mask, -nearness, 0.2)[::-1]


def _on_axis(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's place along that line, from 0 to 1, and its distance to one side, in pixels."""
    (x, y), length = end - start, np.linalg.norm(end - start) + 1e-6
    along, aside = np.moveaxis((pixel_places(SIZE) - start) @ np.array([[x, -y], [y, x]]), 2, 0)
    return along / length**2, aside / length


def _in_the_sleeve(
    product: np.ndarray, part: Part, along: np.ndarray, across: np.ndarray
) -> np.ndarray:
    """The places, from -1 to 1, that lie that far down a product's sleeve and to its sides."""
    sleeve, far = product == part, from_the_neck(product)
    top, cuff = _end(sleeve, far), _end(sleeve, -far)
    down, aside = (x[sleeve] for x in _on_axis(top, cuff))
    first, last = np.quantile(down, (0.02, 0.995))
    near = np.exp(-np.square((down - (first + _STEPS * (last - first))[:, None]) / 0.08)) + 1e-9
    middle = near @ aside / near.sum(1)
    half = np.sqrt(3 * (near * np.square(aside - middle[:, None])).sum(1) / near.sum(1))
    offset = np.interp(along, _STEPS, middle) + across * np.interp(along, _STEPS, half)
    axis = cuff - top
    normal = np.array([-axis[1], axis[0]]) / np.linalg.norm(axis)
    places = top + (first + along * (last - first))[..., None] * axis + offset[..., None] * normal
    return ((2 * places + 1) / SIZE - 1).astype(np.float32)


def folded_flow(
    product: np.ndarray, worn: np.ndarray, body: np.ndarray, arm: Arm
) -> np.ndarray | None:
    """Over the frame: one straight flow above the elbow and one below. None unless it is folded."""
    sleeve, (upper, fore, hand) = worn == arm.sleeve, (body == part for part in arm.body)
    fore = main_pieces(fore)
    least = min(x.sum() for x in (upper, hand, fore & sleeve, product == arm.sleeve))
    if least < 10 or (fore & sleeve).sum() < 0.3 * fore.sum():
        return None
    from_hand = distance_to(main_pieces(hand))
    shoulder = _end(sleeve & ~grow(fore | hand, 2) | upper, from_the_neck(worn))
    elbow, wrist = _end(fore, -from_hand), _end(fore, from_hand)
    up, out = shoulder - elbow, wrist - elbow
    if up @ out <= _FOLDED * np.linalg.norm(up) * np.linalg.norm(out):
        return None
    lower = nearest_known(grow(fore | hand, 3), among(body, arm.body))
    lower = blur(lower & grow(fore | hand, 9) | grow(fore, 3), 1.5) > 0.5
    (down, beside_upper), (on, beside_fore) = _on_axis(shoulder, elbow), _on_axis(elbow, wrist)
    cuff = np.quantile(on[sleeve & lower], 0.99).clip(0.3)
    bend = _ELBOW / (_ELBOW + (1 - _ELBOW) * min(cuff / 1.1, 1))
    along = np.where(lower, bend + (1 - bend) * on / cuff, bend * np.abs(down + 0.15) / 1.15)
    half = 1.2 * np.quantile(np.abs(beside_fore[sleeve & lower]), 0.9) + 1
    across = np.where(lower, beside_fore, beside_upper) / half
    there_and_back = 0.85 * np.arcsin(np.sin(across * np.pi / 2)) / (np.pi / 2)
    return _in_the_sleeve(product, arm.sleeve, along, there_and_back)
