"""A body's measures, from its map."""

import numpy as np

from .geometry import Box
from .labels import ARMS, BODY_FEET, BODY_THIGHS, Body
from .masks import among, main_pieces

BUST, WAIST, SOLE = 0.37, 0.69, 2.25
"""Heights as shares of the way from the chin to the crotch."""
_PAST_THE_HIPS = 1.1
"""Nineteen in twenty torsos are at least this much longer than the way to the thighs' top."""


def _likely_height(body: np.ndarray, span: Box, torso: Box) -> float:
    """Of a torso that is cut off: by its width, by the elbows' level and by the head's size."""
    upper_arms = among(body, [arm.body[0] for arm in ARMS])
    to_elbows = span.around(upper_arms).bottom - torso.y if upper_arms.any() else 0
    head = np.sqrt((body == Body.HEAD).mean() * span.width * span.height)
    guess = float(np.median([2.15 * torso.width, to_elbows / 0.61, 4.1 * head]))
    return max(guess, 1.9 * torso.width)


def whole_torso(body: np.ndarray, span: Box) -> Box:
    """From the chin to the crotch, even where the photo ends sooner. `body` covers `span`."""
    torso = main_pieces(body == Body.TORSO, 0.1)
    seen, feet = span.around(torso), among(body, BODY_FEET)
    legs = among(body, BODY_THIGHS).sum(1)
    head, thighs = (body == Body.HEAD).sum() / torso.sum(), legs.sum() / torso.sum()
    if head > 0.03 and thighs > 0.05:  # arms may hide the rest of the way from the hips
        row = int(np.searchsorted(legs.cumsum(), 0.02 * legs.sum()))
        to_hips = span.y + row * span.height / len(body) - seen.y
        height = seen.height if seen.height > 0.95 * to_hips else _PAST_THE_HIPS * to_hips
        return Box(seen.x, seen.y, seen.width, height)
    if thighs <= 0.05:
        return Box(seen.x, seen.y, seen.width, max(seen.height, _likely_height(body, span, seen)))
    height = max(seen.height, 1.9 * seen.width)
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
