"""The PersonParser's maps, cut down to one figure."""

import cv2
import numpy as np

from .labels import BARE_ARMS, BODY_ARMS, BODY_HANDS, Body
from .masks import among, grow, main_pieces, nearest_known


def one_person(body: np.ndarray, seen: np.ndarray, holding: np.ndarray | None) -> np.ndarray:
    """The pixels of the largest figure, or of the one with the most under `holding`.

    People who touch are parted half way between their heads.
    """
    figure = main_pieces(grow(body > 0, 3), holding=holding)
    heads = main_pieces(grow(figure & (body == Body.HEAD), -1), 0.3)
    count, _, bounds, middles = cv2.connectedComponentsWithStats(heads.view(np.uint8))
    columns = np.ones(body.shape[1], bool)
    if count > 2 and np.ptp(middles[1:, 0]) > 1.5 * bounds[1:, cv2.CC_STAT_WIDTH].max():
        owner = np.abs(np.arange(body.shape[1]) - middles[1:, :1]).argmin(0)
        mass = (figure if holding is None else figure & holding).sum(0)
        columns = owner == np.bincount(owner, mass).argmax()
    strangers = (body > 0) & ~figure & main_pieces(grow(body > 0, 3), 0.1)
    someone = grow(seen | figure, 3) & columns & ~strangers
    return main_pieces(someone, holding=figure)


def within_the_figure(body: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """The body map's edge is coarse: it is cut back to the figure, and takes in the bare arms."""
    body = body * ((visible > 0) | grow(body > 0, -3))
    arms = among(body, (*BODY_ARMS, *BODY_HANDS))
    if arms.any():
        bare = among(visible, BARE_ARMS) & (body == Body.BACKGROUND) & grow(arms, 3)
        body = np.where(bare, nearest_known(body, arms), body)
    return body
