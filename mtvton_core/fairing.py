"""A painted arm's outline, made to run on from the real one without a step or a lump."""

import cv2
import numpy as np

from .labels import BARE_ARMS, BODY_ARMS, BODY_HANDS, Visible
from .masks import among, blur, grow, nearest_known, ramp
from .matting import opacity_of
from .networks.rebuilder import HOLE

_ZOOM = 3
_FIRM = 8
"""How much more the real outline counts than the painted one."""
_RUN, _MOST = 9.0, 2.5
"""In the frame's pixels: the length of the lumps that go, and how far the outline may move."""


def _along(points: np.ndarray, length: float) -> np.ndarray:
    """A closed curve's values, blurred along it."""
    reach = round(3 * _ZOOM * length)
    rows = np.ascontiguousarray(np.pad(points.T, ((0, 0), (reach, reach)), "wrap"))
    return cv2.GaussianBlur(rows, (2 * reach + 1, 1), _ZOOM * length)[:, reach:-reach].T


def _shifts(points: np.ndarray, loose: np.ndarray) -> np.ndarray:
    """How far outwards each point of a closed curve should go, where it is loose."""
    points = _along(points, 0.5)
    ahead = np.roll(points, -9, 0) - np.roll(points, 9, 0)
    ahead /= np.hypot(*ahead.T)[:, None] + 1e-6
    outwards, shifts = ahead[:, ::-1] * np.array([-1, 1], np.float32), np.zeros_like(points[:, :1])
    # Round a corner, such as an armpit, the directions cancel; what is beside it must stay too.
    straight = ramp(np.hypot(*_along(ahead, _RUN).T)[:, None], 0.84, 0.98) ** 2
    weight = 1 + _FIRM * (1 - loose)
    for length in (_RUN, _RUN, _RUN, _RUN, _RUN / 2, _RUN / 2, _RUN / 4):
        moved = points + shifts * outwards
        bumps = ((moved - _along(moved, length)) * outwards).sum(1, keepdims=True)
        bumps -= _along(weight * bumps, length) / _along(weight, length)  # the curve's own bend
        shifts = (shifts - loose * straight * bumps).clip(-_MOST, _MOST)
    return shifts[:, 0]


def faired(
    edge: np.ndarray, photo: np.ndarray, body: np.ndarray, kept: np.ndarray, worn: np.ndarray
) -> np.ndarray:
    """The painted skin's signed edge. All the maps cover the same frame."""
    hole, arms = kept == HOLE, among(body, BODY_ARMS)
    loose = hole & grow(arms, 6) & ~grow(among(body, BODY_HANDS), 6) & grow(worn == 0, 3)
    if not (loose & (np.abs(edge) < 1)).any():
        return edge
    skin = among(kept, (*BARE_ARMS, Visible.TRUNK_SKIN))
    real = opacity_of(photo, blur(np.where(hole, edge > 0, skin), 0.6))
    figure = np.where(hole, edge.clip(-1, 1), 2 * real - 1)
    figure = cv2.resize(figure, None, fx=_ZOOM, fy=_ZOOM) > 0
    shifts, known = np.zeros_like(edge), np.zeros_like(hole)
    for curve in cv2.findContours(figure.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        columns, rows = curve[:, 0].T // _ZOOM
        if loose[rows, columns].any() and len(curve) > 10 * _ZOOM * _RUN:
            points = curve[:, 0].astype(np.float32) / _ZOOM
            shifts[rows, columns] = _shifts(points, loose[rows, columns, None].astype(np.float32))
            known[rows, columns] = True
    known &= grow(hole, -1)  # a step itself has no outwards
    return edge + blur(nearest_known(shifts, known), 1.2) if known.any() else edge
