"""The figure's lace-up shoes."""

import numpy as np

from mtvton_core.labels import Visible
from mtvton_core.masks import distance_to, nearest_known, ramp

from ..bodies import Stance
from ..camera import Camera
from ..figure import Layer, shod
from ..light import normals
from .canvas import bell, colour, paint, soften

_CANVAS, _RUBBER = colour(58, 58, 64), colour(244, 240, 232)


def sneakers(stance: Stance, skin: Layer, body: np.ndarray, camera: Camera, top: float) -> Layer:
    outline = shod(stance, body, camera, top)
    if not outline.any():
        return Layer(0 * body, skin.height, skin.colours)
    outline = soften(outline, 0.008 * camera.scale) > 0.45
    inwards = soften(distance_to(~outline) / camera.scale, 0.004 * camera.scale)
    height = soften(nearest_known(skin.height, outline & (body > 0)), 0.02 * camera.scale)
    facing = normals(camera, (0.3 * height + 0.2 * np.sqrt(inwards)).astype(np.float32))

    def above_floor(lift: float) -> np.ndarray:
        return soften(np.roll(outline, -round(lift * camera.scale), 0), 0.0006 * camera.scale)

    upper, vamp = above_floor(0.02), above_floor(0.044)
    colours = paint(_RUBBER, _CANVAS, vamp)
    colours *= 1 - 1.2 * (upper * (1 - upper))[..., None]
    toes = (stance.pair("big_toe") + stance.pair("small_toe")) / 2
    for ankle, toe in zip(stance.pair("ankle"), toes, strict=True):
        along = (camera.grid[..., 1] - ankle[1]) / (toe[1] - ankle[1])
        aside = np.abs(camera.grid[..., 0] - ankle[0] - 0.8 * along * (toe[0] - ankle[0]))
        tongue = ramp(aside, 0.019, 0.017) * ramp(along, 0.66, 0.64)
        laces = tongue * bell((along + aside) % 0.11 - 0.055, 0.022)
        colours = paint(paint(colours, 0.7 * _CANVAS, tongue), _RUBBER, 1.4 * laces)
    colours = paint(colour(150, 116, 84), colours, above_floor(0.005))
    return Layer(outline * np.uint8(Visible.SHOES), height + 0.04, colours, facing)
