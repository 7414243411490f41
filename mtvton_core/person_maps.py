"""Corrections to the PersonParser's maps, from the photo's colours and the body's build."""

from dataclasses import replace

import cv2
import numpy as np

from .geometry import cut, size_of
from .labels import ARMS, WORN_TOP, Body, Visible
from .masks import among, blur, distance_to, grow, hull, main_pieces, ramp
from .records import Person

_WISPS = 36
"""How far into the hair, in the maps' pixels, the top may show between strands."""


def unmix_hair(person: Person) -> Person:
    """Where thin hair lies on the top, pixels of the top's colours are top, and must go with it."""
    hair, top = person.visible == Visible.HAIR, among(person.visible, WORN_TOP)
    clothed = grow((person.body > Body.HEAD) & hull(top) | top, 4)
    samples = hair & ~grow(clothed, 4), grow(top, -2) & (distance_to(hair) < _WISPS)
    if min(sample.sum() for sample in samples) < 100:
        return person
    lab = cv2.cvtColor(cut(person.photo, person.span, size_of(hair)), cv2.COLOR_RGB2LAB)
    bins = (*((lab[..., axis].clip(64, 191) - 64) // 4 for axis in (1, 2)), lab[..., 0] // 16)
    of_hair, of_top = counts = np.zeros((2, 32, 32, 16), np.float32)
    for count, sample in zip(counts, samples, strict=True):
        np.add.at(count, tuple(axis[sample] for axis in bins), 1 / sample.sum())
    shaded = np.maximum.accumulate(of_top[..., ::-1], 2)[..., ::-1]  # under hair it is darker
    odds = np.log((blur(of_top + shaded / 2, 0.7) + 5e-4) / (blur(of_hair, 0.5) + 5e-4))[bins]
    moved = (
        ramp(blur(odds, 0.7), 0.7, 2.2)
        * blur(clothed, 1.5)
        * ramp(distance_to(top), _WISPS, _WISPS / 2)
    )
    moved *= person.chances[..., Visible.HAIR]
    chances = person.chances.copy()
    chances[..., Visible.HAIR] -= moved
    chances[..., Visible.INNER] += moved
    return replace(person, chances=chances)


def mend_arms(person: Person) -> Person:
    """A wide sleeve can hide a forearm from the parser; it runs from the elbow to the hand."""
    body = person.body.copy()
    for arm in ARMS:
        upper, fore, hand = arm.body
        limb = among(body, arm.body)
        near = main_pieces(limb, holding=body == upper)
        far = main_pieces(limb & ~near, holding=body == hand)
        if not near.any() or not far.any():
            continue
        width = int(1.5 * np.quantile(distance_to(~near)[near], 0.95))
        ends = [
            cv2.minMaxLoc(distance_to(other), own.view(np.uint8))[2]
            for own, other in ((near, far), (far, near))
        ]
        link = cv2.line(np.zeros_like(body), *ends, 1, max(width, 1)) > 0
        if among(person.visible, (arm.sleeved, arm.bare))[link].mean() > 0.6:
            body[link & ~limb] = fore
    return replace(person, body=body)
