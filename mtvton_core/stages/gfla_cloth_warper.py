"""Stage 4.3: a flow for each part, and the generated garment with its folds and shadows."""

from dataclasses import replace

import cv2
import numpy as np
import torch

from ..anatomy import heights
from ..cuffs import with_its_cuff
from ..folded_arms import folded_flow
from ..framing import SIZE
from ..labels import (
    ARMS,
    BODY_ARMS,
    BODY_HANDS,
    BOTTOMS,
    LEG_PARTS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    Part,
    Visible,
)
from ..lighting import contact_depth, relit, room_light
from ..masks import among, blur, distance_to, grow, mix, nearest_known, ramp
from ..models import Models
from ..networks.flow import merge, sample
from ..networks.gfla import lit
from ..records import Layout, Warp
from ..straps import drawn_up
from ..tensors import to_array, to_batch, to_pixels, unit


def _creases(parts: np.ndarray, flows: dict[Part, np.ndarray]) -> np.ndarray:
    """From 0 to 1: where a sleeve is bunched up, in the crook of an arm, or lies on the other."""
    left, right = (blur(parts == part, 1.4) for part in SLEEVE_PARTS)
    creases = 4 * left * right
    for part in flows.keys() & SLEEVE_PARTS:
        own = parts == part
        slope = np.square(np.gradient(flows[part], axis=(0, 1))).sum((0, 3)) ** 0.5
        slope = cv2.resize(slope, SIZE, interpolation=cv2.INTER_CUBIC)
        creases += ramp(slope / np.median(slope[own]), 1.5, 3.5) * blur(own, 1)
    return creases


def _inseam(parts: np.ndarray) -> np.ndarray | float:
    """Of two trouser legs that touch, the larger has a sharp edge, and shades the other."""
    far, near = sorted((parts == part for part in LEG_PARTS), key=np.count_nonzero)
    if not (grow(far, 1) & near).any():
        return 0
    depth = blur(np.minimum(distance_to(far), 20) - np.minimum(distance_to(near), 20), 1.5)
    rounded, cast = 0.7 * np.exp(-np.abs(depth) / 2.5), 1.5 * np.exp(-np.abs(depth) / 3.5)
    touching = ramp(blur(grow(far, 5) & grow(near, 5) & (far | near), 3), 0.1, 0.6)
    return (rounded + cast * ramp(depth, 0.6, -0.6)) * touching


def _contact_shade(
    layout: Layout, visible: np.ndarray, flows: dict[Part, np.ndarray]
) -> np.ndarray:
    """The narrow shade beside what touches the cloth.

    The generator cannot learn it, because the labels' own error at an edge is as wide as it is.
    """
    parts, category = layout.parts, layout.garment.category
    sleeves = among(parts, SLEEVE_PARTS)
    trunk = (parts > 0) & ~sleeves
    arms = sleeves | among(layout.body, (*BODY_ARMS, *BODY_HANDS)) & ~grow(sleeves, 4)
    below_armpit = ramp(heights(layout.body, layout.frame), 0.3, 0.4)
    shade = 2 * blur(arms, 2) * blur(trunk, 1) * below_armpit
    crease = 4 * blur(sleeves, 0.8) * blur(trunk, 0.8) * below_armpit
    shade += blur(np.roll(among(visible, (Visible.HAIR, Visible.HELD)), 1, 0), 2)
    shade += _creases(parts, flows)
    if layout.tucked and category not in BOTTOMS:
        shade += blur(among(visible, WORN_BOTTOM), 2.5) * trunk
    depth = contact_depth(layout.garment)
    return (-depth * (np.minimum(shade, 1) + _inseam(parts) + crease)).astype(np.float32)


def _joined_at_the_hip(flows: dict[Part, np.ndarray], worn: np.ndarray) -> dict[Part, np.ndarray]:
    """Trousers have no seam between hip and leg, so there the flows run into each other."""
    legs = [part for part in LEG_PARTS if part in flows]
    worn = worn[2::4, 2::4]
    if not among(worn, legs).any():
        return flows
    hipness = blur(nearest_known(worn, worn > 0) == Part.HIP, 2)[..., None]
    first = (nearest_known(worn, among(worn, legs)) == legs[0]).astype(np.float32)
    below = flows | {Part.HIP: mix(flows[legs[-1]], flows[legs[0]], blur(first, 1))}
    return {part: flow + hipness * (flows[Part.HIP] - flow) for part, flow in below.items()}


def warp_cloth(models: Models, layout: Layout) -> Warp:
    person, garment = layout.person, layout.garment
    visible = person.framed(person.visible, layout.frame, SIZE)
    product, worn = unit(to_batch([garment.cloth])), to_batch([layout.parts])
    wearer = layout.body, np.array(person.turn), visible == Visible.HAIR
    shape = garment.parts, np.array(garment.laid_flat)
    flows, shading = models.run(models.cloth_warper, product, *shape, worn, *wearer)
    by_part = dict(zip(map(Part, flows.part.tolist()), map(to_array, flows.fine), strict=True))
    by_part = _joined_at_the_hip(by_part, layout.parts)
    if Part.TORSO in by_part:
        by_part[Part.TORSO] = drawn_up(by_part[Part.TORSO], layout)
    straight = {a.sleeve: folded_flow(garment.parts, layout.parts, layout.body, a) for a in ARMS}
    folded = {part: flow for part, flow in straight.items() if flow is not None}
    by_part |= folded
    for part in sorted(by_part.keys() & SLEEVE_PARTS - folded.keys()):
        parts, by_part[part] = with_its_cuff(layout.parts, part, by_part[part], garment.parts)
        layout = replace(layout, parts=parts)
    added = _contact_shade(layout, visible, by_part)
    added += relit(layout, visible, to_array(shading[0]).mean(2) + added)
    flow = merge(flows, flows.fine, worn.to(shading.device), SIZE[::-1])
    added -= to_array(flow[0]).clip(-1, 1) @ room_light(garment)
    shading = shading + torch.from_numpy(added).to(shading)
    generated = lit(sample(product.to(shading.device), flow), shading)
    pictures = to_array(shading[0]), to_pixels(to_array(generated[0]))
    return Warp(layout, by_part, *pictures, folded=tuple(folded))
