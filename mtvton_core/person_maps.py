"""Corrections to the PersonParser's maps, from the photo's colours and the body's build."""

from dataclasses import replace

import cv2
import numpy as np

from .anatomy import WAIST, heights
from .geometry import cut, size_of
from .labels import ARMS, BARE_ARMS, BODY_ARMS, BODY_HANDS, WORN_BOTTOM, WORN_TOP, Body, Visible
from .masks import among, blur, distance_to, grow, hull, main_pieces, nearest_known, ramp
from .records import Person

_WISPS = 36
"""How far into the hair, in the maps' pixels, the top may show between strands."""
_HALF_HEARTED = 0.2
_SHOULDERS = 0.22
"""Among `heights`."""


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


def _like_cloth(lab: np.ndarray, other: np.ndarray, cloth: np.ndarray) -> np.ndarray | float:
    """From 0 to 1, how surely each pixel has the colours of one sample and not of the other."""
    if min(other.sum(), cloth.sum()) < 100:
        return 0.0
    light, *colour = cv2.split(lab)
    red, yellow = ((axis.clip(64, 191) - 64).astype(np.uint16) >> 2 for axis in colour)
    bins = red << 9 | yellow << 4 | light >> 4
    of_other, of_cloth = counts = np.zeros((2, 32, 32, 16), np.float32)
    for count, sample in zip(counts, (other, cloth), strict=True):
        count.ravel()[:] = np.bincount(bins[sample], minlength=count.size) / sample.sum()
    shaded = np.maximum.accumulate(of_cloth[..., ::-1], 2)[..., ::-1]  # it may be darker there
    odds = np.log((blur(of_cloth + shaded / 2, 0.7) + 5e-4) / (blur(of_other, 0.5) + 5e-4)).take(
        bins
    )
    # A blend of the two is in neither sample, but shows in its hue if the cloth's is strong.
    hues = lab[..., 1:].astype(np.float32)
    own, theirs = (np.median(hues[sample][::3], 0) for sample in (other, cloth))
    gap = float(np.linalg.norm(theirs - own))
    tint = cv2.transform(
        hues, np.append(theirs - own, own @ (own - theirs))[None] / max(gap, 1) ** 2
    )
    return np.maximum(ramp(blur(odds, 0.7), 0.7, 2.2), ramp(tint, 0.25, 0.5) * (gap > 25))


def unmix(person: Person) -> Person:
    """Pixels of a garment's colours among wisps of hair, or on a waistband or shoe, go with it.

    A dress that the parser takes in patches for a coat is made whole.
    """
    visible, chances = person.visible, person.chances.copy()
    lab = cv2.cvtColor(cut(person.photo, person.span, size_of(visible)), cv2.COLOR_RGB2LAB)

    def move(share: np.ndarray | float, source: Visible, target: Visible) -> None:
        shares = np.broadcast_to(np.float32(share), visible.shape)
        rows, columns = np.nonzero(shares)
        moved = shares[rows, columns] * chances[rows, columns, source]
        chances[rows, columns, source] -= moved
        chances[rows, columns, target] += moved

    hair, top = visible == Visible.HAIR, among(visible, WORN_TOP)
    from_top = distance_to(top)
    clothed = grow((person.body > Body.HEAD) & hull(top) | top, 4)
    like = _like_cloth(lab, hair & ~grow(clothed, 4), grow(top, -2) & (distance_to(hair) < _WISPS))
    near = blur(clothed, 1.5) * ramp(from_top, _WISPS, _WISPS / 2)
    move(like * near, Visible.HAIR, Visible.INNER)
    bottom = among(visible, WORN_BOTTOM)
    waistband = bottom & (from_top > 5) & (from_top < _WISPS)
    like = _like_cloth(lab, waistband, grow(top, -2) & (distance_to(bottom) < _WISPS))
    vivid = ramp(cv2.absdiff(lab, (0, 128, 128, 0))[..., 1:].max(2).astype(np.float32), 14, 24)
    for label in WORN_BOTTOM:  # a dull sliver may be a belt
        move(like * vivid * ramp(from_top, 6, 4), label, Visible.INNER)
    level = heights(person.body, person.span)
    if (bottom & (np.abs(level - _SHOULDERS) < 0.05)).sum() > 0.04 * bottom.sum() > 0:
        for label in WORN_BOTTOM:  # a denim jacket can pass for jeans
            for arm in ARMS:
                move(blur(grow(among(person.body, arm.body), 3), 1), label, arm.sleeved)
            move(ramp(level, WAIST + 0.02, WAIST), label, Visible.OUTER)
    jacket = visible == Visible.OUTER
    if jacket.any() and person.chances[jacket, Visible.DRESS].mean() > _HALF_HEARTED:
        move(1.0, Visible.OUTER, Visible.DRESS)
    shoes, pants = visible == Visible.SHOES, visible == Visible.PANTS
    if shoes.any() and pants.any():
        from_hem = distance_to(pants)
        like = _like_cloth(
            lab, shoes & (from_hem > 10), grow(pants, -2) & (distance_to(shoes) < _WISPS)
        )
        move(like * ramp(from_hem, 10, 7), Visible.SHOES, Visible.PANTS)
    return replace(person, chances=chances)


def within_the_figure(body: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """The body map's edge is coarse: it is cut back to the figure, and takes in the bare arms."""
    body = body * ((visible > 0) | grow(body > 0, -3))
    arms = among(body, (*BODY_ARMS, *BODY_HANDS))
    if arms.any():
        bare = among(visible, BARE_ARMS) & (body == Body.BACKGROUND) & grow(arms, 3)
        body = np.where(bare, nearest_known(body, arms), body)
    return body
