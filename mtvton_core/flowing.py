"""The product photo carried through the flows, pixel by pixel, at the person photo's resolution."""

import cv2
import numpy as np

from .framing import SIZE
from .geometry import Box, cut, size_of
from .labels import Body, Part
from .masks import blur, distance_to, grow, hull, mix, nearest_known, ramp
from .matting import matte
from .records import Garment, Layout, Warp
from .tensors import to_pixels

_REACH, _STRAP_REACH, _CORE = 3.0, 14.0, 3.0
"""In the frame's pixels: how far the product's own outline may pass the layout's, how far it may
on the shoulders, and how deep inside the layout there is cloth whatever the outline says."""


def _texture(garment: Garment, shrink: float) -> tuple[np.ndarray, Box]:
    """The product as RGBA, free of its backdrop, and the box of the photo that this covers."""
    box = garment.frame.within(size_of(garment.photo))
    size = (max(round(box.width / shrink), 2), max(round(box.height / shrink), 2))
    photo = cv2.resize(garment.photo[box.slices], size, interpolation=cv2.INTER_AREA)
    density = min(garment.chances.shape[0] / garment.span.height, 1 / shrink)
    coarse = (max(round(box.width * density), 2), max(round(box.height * density), 2))
    found, inside = cv2.split(cut(garment.chances, box, coarse, garment.span, fill=0))
    if garment.outline is None:
        alpha, photo = matte(photo, found)
    else:
        alpha = cv2.resize(
            garment.outline[box.slices], size, interpolation=cv2.INTER_AREA
        ) / np.float32(255)
    hidden = blur(inside / np.maximum(found, 0.02) * grow(inside > 0.2, 3), 1.0)
    alpha *= ramp(cv2.resize(hidden, size), 0.48, 0.36)
    solid = cv2.erode(ramp(alpha, 0.5, 1), np.ones((3, 3), np.uint8))  # edges keep a pale rim
    colours = mix(cut(garment.cloth, box, size, garment.frame), photo, solid)
    return cv2.merge([colours, to_pixels(alpha)]), box


def _stretch(warp: Warp, part: Part) -> np.ndarray:
    """Product pixels per photo pixel under a part's flow: along the product's x, and its y."""
    flow, layout = warp.flows[part], warp.layout
    worn = cv2.resize(
        (layout.parts == part).astype(np.float32), size_of(flow), interpolation=cv2.INTER_AREA
    )
    slope = np.hypot(*np.gradient(flow, axis=(0, 1))) * len(flow) / layout.frame.height
    frame = layout.garment.frame
    return np.average(slope, (0, 1), worn + 1e-9) * (frame.width / 2, frame.height / 2)


def _neck_opening(parts: np.ndarray) -> np.ndarray:
    """The product's inside, and the gaps between its straps."""
    torso = parts == Part.TORSO
    gaps = hull(torso) & (parts == Part.BACKGROUND)
    gaps[int(np.nonzero(torso)[0].mean()) :] = False
    return grow(grow(gaps, -2) | (parts == Part.INSIDE), 4)


def _limits(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Fields that are positive where cloth may be, and where it must be."""
    cover = layout.parts > 0
    depth = blur(distance_to(~cover) - distance_to(cover), 1.5)
    rows = np.nonzero(layout.body == Body.TORSO)[0]
    shoulders = grow(layout.body == Body.TORSO, 1)
    shoulders[int(np.quantile(rows, 0.35)) :] = False
    on_body = np.minimum(
        blur(distance_to(~shoulders) - distance_to(shoulders), 1.0), depth + _STRAP_REACH
    )
    return np.maximum(depth + _REACH, on_body), depth - _CORE


def flow_product(warp: Warp) -> tuple[Box, np.ndarray, np.ndarray]:
    """A box of the person's photo, and the flowed product's colours and opacity within it.

    The layout says which part is where. The product's own outline, flowed, gives the edges, so
    that collars, straps and hems keep their cut.
    """
    layout, garment = warp.layout, warp.layout.garment
    frame, photo_size = layout.frame, size_of(layout.person.photo)
    zoom = frame.height / SIZE[1]
    may, must = _limits(layout)
    box = frame.around(may > -1).within(photo_size)
    stretches = {part: _stretch(warp, part) for part in warp.flows}
    shrink = float(stretches[Part.TORSO].min())
    shrink = shrink / 1.15 if shrink > 1.5 else 1.0
    texture, source = _texture(garment, shrink)
    opening = blur(_neck_opening(garment.parts), 1.5)
    owner = nearest_known(layout.parts, layout.parts > 0)
    colours, alpha = np.zeros((*box.size[::-1], 3), np.uint8), np.zeros(box.size[::-1], np.float32)
    for part, coarse in warp.flows.items():
        own = blur(owner == part, 1.2)
        area = frame.around((own > 0.02) & (may > -1) | (layout.parts == part)).within(photo_size)
        if not area.width or not area.height:
            continue
        flow = blur(cv2.resize(coarse, SIZE), 1.2)
        open_here = cv2.remap(
            opening, (flow + 1) * np.float32(SIZE) / 2 - 0.5, None, cv2.INTER_LINEAR
        )  # type: ignore[call-overload]
        fields = cv2.merge([may, must - 40 * open_here, 4 * (own - 0.5)])
        allowed, needed, mine = cv2.split(cut(fields, area, area.size, frame))
        # Blur away what the flow would squeeze past the pixel grid, or stripes would alias.
        sigmas = 0.45 * np.sqrt(np.maximum((stretches[part] / shrink) ** 2 - 1.2, 0.01))
        smooth = (
            texture
            if sigmas.max() < 0.3
            else cv2.GaussianBlur(texture, (0, 0), sigmas[0], sigmaY=sigmas[1])
        )
        places = (flow + 1) / 2 * (garment.frame.width, garment.frame.height)
        places = (
            (places + (garment.frame.x - source.x, garment.frame.y - source.y))
            * size_of(texture)
            / source.size
        )
        places = cut((places - 0.5).astype(np.float32), area, area.size, frame)
        flowed = cv2.remap(smooth, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)  # type: ignore[call-overload]
        edge = max(0.8 / zoom, 0.2)
        opacity = np.maximum(
            cv2.extractChannel(flowed, 3) / np.float32(255), ramp(needed, -edge, edge)
        )
        opacity *= ramp(allowed, -edge, edge)
        weight = ramp(mine, -1.5, -1) if part == Part.TORSO else ramp(mine, -edge, edge)
        region = area.moved(-box.x / area.width, -box.y / area.height).slices
        colours[region] = mix(colours[region], cv2.cvtColor(flowed, cv2.COLOR_RGBA2RGB), weight)
        alpha[region] = mix(alpha[region], opacity, weight)
    return box, colours, alpha
