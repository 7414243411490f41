"""The product photo carried through the flows, pixel by pixel, at the person photo's resolution."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from .framing import SIZE, carried
from .gaps import palest_cloth
from .geometry import Box, Size, cut, size_of
from .hems import beside_the_waistband
from .labels import BOTTOMS, SLEEVE_PARTS, TRUNK_PARTS, Body, Part
from .lace import lining, see_through, thread_colour
from .masks import (
    among,
    blur,
    depth_in,
    distance_to,
    grow,
    hull,
    main_pieces,
    mix,
    nearest_known,
    ramp,
)
from .matting import opacity_of
from .records import Garment, Layout, Warp
from .straps import find_straps, shoulders_of

_REACH, _STRAP_REACH, _CORE = 3.0, 14.0, 2.0
"""In the frame's pixels: how far the product's own outline may pass the layout's, how far it may
on the shoulders, and how deep inside the layout there is cloth whatever the outline says."""


class _Piece(NamedTuple):
    """A tile of one part: where each pixel comes from, and how much it counts."""

    region: tuple[slice, slice]
    places: np.ndarray
    weight: np.ndarray

    def sample(self, texture: np.ndarray) -> np.ndarray:
        return cv2.remap(texture, self.places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _band_limited(texture: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    """Without the detail that a flow would squeeze past the pixel grid, which would alias."""
    across, down = 0.45 * np.sqrt(np.maximum(stretch**2 - 1.2, 0.01))
    return (
        texture
        if max(across, down) < 0.3
        else cv2.GaussianBlur(texture, (0, 0), across, sigmaY=down)
    )


class Drape(NamedTuple):
    """How one product photo lies on one person, whatever its colours are."""

    box: Box
    """On the person's photo."""
    alpha: np.ndarray
    source: Box
    """On the product photo."""
    solid: np.ndarray
    """Over `source`, at the size that it is sampled at: where its pixels are nothing but cloth."""
    parts: list[tuple[np.ndarray, list[_Piece]]]
    """Each part's stretch and pieces, from back to front."""
    gaps: np.ndarray | None
    """Like `solid`: where the backdrop shows through lace."""

    def colours(self, garment: Garment) -> np.ndarray:
        size = size_of(self.solid)
        continued = cut(garment.cloth, self.source, size, garment.frame)
        texture = mix(continued, _shrunk(garment.photo, self.source, size), self.solid)
        palest = palest_cloth(garment.cloth, garment.parts)
        texture = cv2.min(texture, cut(palest, self.source, size, garment.frame))
        if self.gaps is not None:  # threads keep none of the backdrop's white
            threads = cv2.min(texture, (*thread_colour(garment.cloth, garment.parts).tolist(), 0))
            texture = mix(texture, threads, ramp(blur(self.gaps, 0.7), 0, 0.2))
        colours = np.zeros((*self.alpha.shape, 3), np.uint8)
        for stretch, pieces in self.parts:
            smooth = _band_limited(texture, stretch)
            for piece in pieces:
                colours[piece.region] = mix(
                    colours[piece.region], piece.sample(smooth), piece.weight
                )
        return colours


def _shrunk(photo: np.ndarray, box: Box, size: Size) -> np.ndarray:
    """OpenCV's area filter would leave moire in fine stripes; Pillow's bicubic one does not."""
    crop = np.ascontiguousarray(photo[box.slices])
    if size == box.size:
        return crop
    return np.array(Image.fromarray(crop).resize(size, Image.Resampling.BICUBIC))


def _opacity(garment: Garment, box: Box, size: Size) -> tuple[np.ndarray, np.ndarray | None]:
    """Of the cloth in the product photo, without its backdrop and its inside; and its gaps."""
    density = min(garment.chances.shape[0] / garment.span.height, size[1] / box.height)
    coarse = (max(round(box.width * density), 2), max(round(box.height * density), 2))
    found, inside = cv2.split(cut(garment.chances, box, coarse, garment.span, fill=0))
    photo, gaps = _shrunk(garment.photo, box, size), None
    if garment.outline is None:
        alpha = opacity_of(photo, found, 1.4)
    else:
        alpha = _shrunk(garment.outline, box, size) / np.float32(255)
    if garment.category not in BOTTOMS and (garment.outline is None or garment.sheer is not None):
        panels = None if garment.sheer is None else cut(garment.sheer, box, coarse, garment.frame)
        threads = thread_colour(garment.cloth, garment.parts)
        gaps = see_through(photo, found - inside, panels, threads)
    hidden = blur(inside / np.maximum(found, 0.02) * grow(inside > 0.2, 3), 1.0)
    return alpha * ramp(cv2.resize(hidden, size), 0.48, 0.36), gaps


def _stretch(warp: Warp, part: Part) -> np.ndarray:
    """Product pixels per photo pixel under a part's flow: along the product's x, and its y."""
    flow, layout = warp.flows[part], warp.layout
    worn = cv2.resize(
        (layout.parts == part).astype(np.float32), size_of(flow), interpolation=cv2.INTER_AREA
    )
    slope = np.hypot(*np.gradient(flow, axis=(0, 1))) * len(flow) / layout.frame.height
    slope = np.minimum(slope, 3 * np.median(slope[worn >= worn.max()], 0))  # a fold is a jump
    frame = layout.garment.frame
    return np.average(slope, (0, 1), worn + 1e-9) * (frame.width / 2, frame.height / 2)


def _neck_opening(parts: np.ndarray) -> np.ndarray:
    """The product's inside, and the gaps between its straps."""
    torso = parts == Part.TORSO
    if not torso.any():
        return np.zeros_like(torso)
    gaps = hull(torso) & (parts == Part.BACKGROUND)
    gaps[int(np.nonzero(torso)[0].mean()) :] = False
    columns = np.nonzero(torso)[1]
    middle = np.abs(np.arange(SIZE[0]) - columns.mean()) < 0.5 * columns.std()
    between = main_pieces(grow(gaps, -1), 0.01, holding=np.broadcast_to(middle, gaps.shape))
    return grow(between | (parts == Part.INSIDE), 4)


def _next_door(parts: np.ndarray, part: Part) -> np.ndarray:
    """A sleeve that hangs beside the torso is not the torso's outline, nor the other way round."""
    others = SLEEVE_PARTS if part == Part.TORSO else [Part.TORSO] * (part in SLEEVE_PARTS)
    return ramp(blur(among(parts, others) & ~grow(parts == part, 1), 1.5), 0.05, 0.4)


def _limits(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Fields that are positive where cloth may be, and where it must be."""
    cover = layout.parts > 0
    depth = blur(depth_in(cover), 1.8)
    rows = np.nonzero(layout.body == Body.TORSO)[0]
    shoulders = grow(layout.body == Body.TORSO, 1) & (layout.parts == Part.TORSO).any()
    shoulders[int(np.quantile(rows, 0.35)) :] = False
    on_body = np.minimum(blur(depth_in(shoulders), 1.0), depth + _STRAP_REACH)
    if find_straps(layout.garment):
        on_body = np.maximum(on_body, blur(depth_in(shoulders_of(layout)), 1.0) + 0.5)
    # Where a sleeve meets the torso two flowed outlines would leave a step, so the layout's rules.
    sleeves = among(layout.parts, SLEEVE_PARTS)
    seams = grow(sleeves, 2) & grow(layout.parts == Part.TORSO, 2)
    if layout.garment.category in BOTTOMS:  # a waistband sags when it is not worn
        seams = cover & (np.cumsum(cover.any(1))[:, None] < 4)
    freedom = ramp(distance_to(seams), 5, 16)
    may = np.maximum(depth + _REACH * freedom, on_body - 10 * (1 - freedom))
    must = depth - _CORE * freedom
    if layout.tucked and layout.garment.category not in BOTTOMS:
        visible = layout.person.framed(layout.person.visible, layout.frame, SIZE)
        room = 16 * (0.5 - blur(beside_the_waistband(layout.parts, visible), 1.5))
        may, must = -2 * np.logaddexp(-may / 2, -room / 2), np.minimum(must, room)  # round corners
    return may, must


def drape(warp: Warp) -> Drape:
    """The flows, upscaled to pixels.

    The layout says which part is where. The product's own outline, flowed, gives the edges, so
    that collars, straps and hems keep their cut.
    """
    layout, garment = warp.layout, warp.layout.garment
    frame, photo_size = layout.frame, size_of(layout.person.photo)
    may, must = _limits(layout)
    box = frame.around(may > -1).within(photo_size)
    stretches = {part: _stretch(warp, part) for part in warp.flows}
    shrink = float(stretches[min(stretches)].min())
    shrink = shrink / 1.15 if shrink > 1.5 else 1.0
    source = garment.frame.within(size_of(garment.photo))
    size = (max(round(source.width / shrink), 2), max(round(source.height / shrink), 2))
    cut_out, gaps = _opacity(garment, source, size)
    density = np.divide(size, source.size)
    scale = density * (garment.frame.width, garment.frame.height) / 2
    origin = density * (garment.frame.x - source.x, garment.frame.y - source.y) - 0.5

    opening = blur(_neck_opening(garment.parts), 1.5)
    owner = nearest_known(layout.parts, layout.parts > 0)
    edge = max(0.8 * SIZE[1] / frame.height, 0.2)
    unlined = np.ones_like(may) if gaps is None else 1 - lining(layout)
    alpha, parts = np.zeros(box.size[::-1], np.float32), []
    for part, coarse in warp.flows.items():
        own, flow = blur(owner == part, 1.2), blur(cv2.resize(coarse, SIZE), 1.2)
        needed = must - 40 * carried(opening, flow)
        stray = carried(_next_door(garment.parts, part), flow)
        limit = may + np.maximum(stray, 0.75 * (part in warp.folded)) * (must - may)
        places = ((flow + 1) * scale + origin).astype(np.float32)
        # A part runs on a little under the next that it touches, so that no seam opens.
        beneath = part in (*TRUNK_PARTS, Part.LEFT_LEG)
        claim = ramp(own, 0.12, 0.25) if beneath else 4 * (own - 0.5)
        stretch, pieces = stretches[part] / shrink, []
        outline = _band_limited(cut_out, stretch)
        for tile in frame.around((own > 0.02) & (may > -1)).within(photo_size).tiles():
            full = partial(cut, target=tile, size=tile.size, source=frame)
            allowed = ramp(full(limit), -edge, edge)
            weight = full(claim) if beneath else ramp(full(claim), -edge, edge)
            if (allowed * weight).any():
                piece = _Piece(tile.slices_in(box), full(places), weight)
                opacity = np.maximum(piece.sample(outline), ramp(full(needed), -edge, edge))
                if gaps is not None:
                    opacity *= 1 - piece.sample(gaps).clip(0, 1) * full(unlined)
                alpha[piece.region] = mix(alpha[piece.region], np.minimum(opacity, allowed), weight)
                pieces.append(piece)
        parts.append((stretch, pieces))
    solid = cv2.erode(ramp(cut_out, 0.6, 1), np.ones((3, 3), np.uint8))  # edges keep a pale rim
    return Drape(box, alpha, source, solid, parts, gaps)
