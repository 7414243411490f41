"""A body's measures, from its map."""

import numpy as np

from .geometry import Box
from .labels import BODY_FEET, BODY_THIGHS, Body
from .masks import among, main_pieces

BUST, WAIST, SOLE = 0.37, 0.69, 2.25
"""Heights as shares of the way from the chin to the crotch."""


def whole_torso(body: np.ndarray, span: Box) -> Box:
    """From the chin to the crotch, even where the photo ends sooner. `body` covers `span`."""
    torso = main_pieces(body == Body.TORSO, 0.1)
    seen, feet = span.around(torso), among(body, BODY_FEET)
    head, thighs = (among(body, parts).sum() / torso.sum() for parts in ([Body.HEAD], BODY_THIGHS))
    if head > 0.03 and thighs > 0.05:
        return seen
    height = max(seen.height, 1.9 * seen.width)
    if thighs <= 0.05:
        return Box(seen.x, seen.y, seen.width, height)
    if feet.any():
        height = max(seen.height, (span.around(feet).bottom - seen.bottom) / (SOLE - 1))
    return Box(seen.x, seen.bottom - height, seen.width, height)


def heights(body: np.ndarray, span: Box) -> np.ndarray:
    """H x 1: how far each row of the map is from the chin, at 0, to the crotch, at 1."""
    torso = whole_torso(body, span)
    rows = span.y + (np.arange(len(body)) + 0.5) * span.height / len(body)
    return ((rows - torso.y) / torso.height)[:, None]


def lean(body: np.ndarray) -> float:
    """The angle, in degrees, between the spine and the picture's vertical."""
    chain = [among(body, parts) for parts in ([Body.HEAD], [Body.TORSO], BODY_THIGHS)]
    middles = [np.argwhere(part).mean(0) for part in chain if part.sum() > 0.03 * chain[1].sum()]
    down, across = middles[-1] - middles[0]
    return float(np.degrees(np.arctan2(abs(across), down)))
