"""Corrections to the visible map, from the photo's colours and from where things can be worn."""

from dataclasses import replace

import cv2
import numpy as np

from .anatomy import WAIST, heights
from .geometry import cut, size_of
from .labels import ARMS, BODY_HANDS, WORN_BOTTOM, WORN_TOP, Body, Visible
from .masks import among, blur, distance_to, grow, hull, main_pieces, ramp
from .records import Person

_WISPS = 36
"""How far into the hair, in the maps' pixels, the top may show between strands."""
_HALF_HEARTED = 0.2
_SHOULDERS, _HIPS = 0.22, 0.85
"""Among `heights`."""
_SHARED = 0.1
"""A print on the trousers with more of the top's colours cannot be told from it."""
_STRAP = 0.035
"""Half a strap's greatest width, as a share of the torso's height."""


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


class _Unmixing:
    """Each rule reads the parser's own labels, and moves chances from one label to another."""

    def __init__(self, person: Person) -> None:
        self.person, self.visible, self.chances = person, person.visible, person.chances.copy()
        photo = cut(person.photo, person.span, size_of(self.visible))
        self.lab, self.level = (
            cv2.cvtColor(photo, cv2.COLOR_RGB2LAB),
            heights(person.body, person.span),
        )
        self.top, self.bottom = among(self.visible, WORN_TOP), among(self.visible, WORN_BOTTOM)
        self.from_top = distance_to(self.top)

    def move(self, share: np.ndarray | float, source: Visible, target: Visible) -> None:
        shares, chances = (
            np.broadcast_to(share, self.visible.shape),
            self.chances.reshape(-1, len(Visible)),
        )
        pixels = np.flatnonzero(shares > 0)
        moved = shares.take(pixels) * chances[pixels, source]
        chances[pixels, source] -= moved
        chances[pixels, target] += moved

    def among_the_hair(self) -> None:
        hair, top = self.visible == Visible.HAIR, self.top
        clothed = grow((self.person.body > Body.HEAD) & hull(top) | top, 4)
        beside = grow(top, -2) & (distance_to(hair) < _WISPS)
        like = _like_cloth(self.lab, hair & ~grow(clothed, 4), beside)
        near = blur(clothed, 1.5) * ramp(self.from_top, _WISPS, _WISPS / 2)
        self.move(like * near, Visible.HAIR, Visible.INNER)

    def at_the_hem(self) -> None:
        """Where the parser is in two minds, or the cloth is vivid, or it is too low for a belt."""
        below = self.bottom & (self.from_top > 5) & (self.from_top < _WISPS)
        above = grow(self.top, -2) & (distance_to(self.bottom) < _WISPS)
        like = _like_cloth(self.lab, below, above)
        if not below.any() or np.broadcast_to(like, below.shape)[below].mean() > _SHARED:
            return
        hue = cv2.absdiff(self.lab, (0, 128, 128, 0))[..., 1:].max(2).astype(np.float32)
        sure = np.maximum(ramp(hue, 14, 24), ramp(self.person.chance(WORN_TOP), 0.1, 0.3))
        share = like * np.maximum(sure, self.level > _HIPS) * ramp(self.from_top, 6, 4)
        jacket = grow(self.visible == Visible.OUTER, 6)
        for label in WORN_BOTTOM:
            self.move(share * jacket, label, Visible.OUTER)
            self.move(share * ~jacket, label, Visible.INNER)

    def denim_jacket(self) -> None:
        """It can pass for jeans."""
        high = self.bottom & (np.abs(self.level - _SHOULDERS) < 0.05)
        if high.sum() > 0.04 * self.bottom.sum() > 0:
            for label in WORN_BOTTOM:
                for arm in ARMS:
                    sleeve = blur(grow(among(self.person.body, arm.body), 3), 1)
                    self.move(sleeve, label, arm.sleeved)
                self.move(ramp(self.level, WAIST + 0.02, WAIST), label, Visible.OUTER)

    def dress(self) -> None:
        """One taken in patches for a coat is made whole, and one seen only low down is a skirt."""
        jacket, dress = self.visible == Visible.OUTER, self.visible == Visible.DRESS
        if jacket.any() and self.person.chances[jacket, Visible.DRESS].mean() > _HALF_HEARTED:
            self.move(1.0, Visible.OUTER, Visible.DRESS)
        elif dress.any() and self.person.chances[dress, Visible.INNER].mean() < _HALF_HEARTED:
            chest = self.top & (self.person.body == Body.TORSO) & (self.level < 0.55)
            if (dress & chest).sum() < 0.02 * chest.sum():
                self.move(grow(dress, 1), Visible.DRESS, Visible.SKIRT)

    def scraps_of_a_bag(self) -> None:
        """A piece of a strap that leads to no bag or hand would float on the new clothes."""
        held = self.person.chances[..., Visible.HELD] > 0.1
        if not held.any():
            return
        thickness = round(_STRAP / (self.level[1, 0] - self.level[0, 0]))
        bags = grow(self.visible == Visible.HELD, -thickness) | among(self.person.body, BODY_HANDS)
        bags |= (self.visible == Visible.HELD) & (self.level > WAIST)
        held = grow(held, 1)
        scraps = held & ~main_pieces(held, 0, holding=bags) & (self.from_top < 8)
        self.move(scraps, Visible.HELD, Visible.INNER)

    def on_the_shoes(self) -> None:
        shoes, pants = self.visible == Visible.SHOES, self.visible == Visible.PANTS
        if shoes.any() and pants.any():
            from_hem, hems = distance_to(pants), grow(pants, -2) & (distance_to(shoes) < _WISPS)
            like = _like_cloth(self.lab, shoes & (from_hem > 10), hems)
            self.move(like * ramp(from_hem, 10, 7), Visible.SHOES, Visible.PANTS)


def unmix(person: Person) -> Person:
    maps = _Unmixing(person)
    maps.among_the_hair()
    maps.at_the_hem()
    maps.denim_jacket()
    maps.dress()
    maps.scraps_of_a_bag()
    maps.on_the_shoes()
    return replace(person, chances=maps.chances)
