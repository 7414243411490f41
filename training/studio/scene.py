"""The two photos of a pair: a dressed figure, and a garment on its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtvton_core.labels import ARMS, BARE_ARMS, BODY_HANDS, SLEEVE_PARTS, Body, Part, Visible
from mtvton_core.masks import among, blur, mix, nearest_known
from mtvton_core.tensors import to_pixels

from .bodies import ARMPIT
from .camera import Camera
from .figure import Layer
from .garments import Sheet
from .light import Light, beside, normals
from .styles import Style

_FREE = (Body.LEFT_FOREARM, Body.RIGHT_FOREARM, *BODY_HANDS)


class Shot(NamedTuple):
    """A subject without its backdrop."""

    colours: np.ndarray
    labels: np.ndarray
    shading: np.ndarray

    def on(self, backdrop: np.ndarray, shadow: float, camera: Camera) -> np.ndarray:
        cover = (self.labels > 0).astype(np.float32)
        shade = beside(blur(cover, 0.008 * camera.scale), np.array([0, -0.006 * camera.scale]))
        backdrop = mix(backdrop, np.zeros_like(backdrop), shadow * shade)
        return mix(backdrop, to_pixels(self.colours), cover)


class Cloth(NamedTuple):
    """A garment as one picture shows it, before it is lit."""

    style: Style
    sheet: Sheet
    colours: np.ndarray


def _facing(layer: Layer, camera: Camera) -> np.ndarray:
    return normals(camera, layer.height) if layer.facing is None else layer.facing


def _over_body(sheet: Sheet, skin: Layer, body: np.ndarray, camera: Camera) -> np.ndarray:
    """The cloth's height, pressed out where the bust or a knee is higher than its plain tube."""
    trunk = (body > Body.HEAD) & ~among(body, [part for arm in ARMS for part in arm.body])
    form = blur(nearest_known(skin.height, trunk), 0.014 * camera.scale) + 0.012
    pressed = np.logaddexp(sheet.height / 0.008, form / 0.008) * np.float32(0.008)
    return np.where(among(sheet.parts, SLEEVE_PARTS), sheet.height, pressed)


def dressed(
    outfit: Sequence[Cloth],
    camera: Camera,
    skin: Layer,
    body: np.ndarray,
    extras: Sequence[Layer],
    light: Light,
) -> tuple[Shot, np.ndarray]:
    """The outfit goes on innermost first. Also gives which garment each pixel shows."""
    labels, height, colours = (x.copy() for x in (skin.labels, skin.height, skin.colours))
    facing, shown = _facing(skin, camera).copy(), np.full(labels.shape, -1, np.int8)
    # Hands, forearms and their sleeves may pass in front of a garment; the rest lies under it.
    free = among(body, _FREE)

    def put(layer: Layer, where: np.ndarray) -> None:
        labels[where], colours[where] = layer.labels[where], layer.colours[where]
        facing[where] = _facing(layer, camera)[where]
        height[where] = np.maximum(layer.height, height + 0.004)[where]

    for layer in extras:
        if (layer.labels == Visible.SHOES).any():
            put(layer, layer.labels > 0)
    for index, (style, sheet, dyed) in enumerate(outfit):
        own = (sheet.parts > 0) * np.uint8(Visible[style.category.upper()])
        in_front = free & (height > sheet.height - 0.01) | (labels == Visible.FACE) & (
            body == Body.HEAD
        )
        low = sheet.pattern[..., 1] > ARMPIT
        in_front |= among(labels, BARE_ARMS) & low & (height > sheet.height + 0.03)
        for arm in ARMS:
            sleeve = sheet.parts == arm.sleeve
            own[sleeve] = arm.sleeved
            in_front &= ~(
                sleeve & among(labels, (arm.bare, arm.sleeved)) & ~among(body, BODY_HANDS)
            )
        where = (own > 0) & ~in_front
        if index == 0 and style.category == "inner":  # it is tucked into what comes next
            where &= (sheet.pattern[..., 1] < outfit[1].style.top + 0.02) | (own != Visible.INNER)
        pressed = _over_body(sheet, skin, body, camera)
        put(Layer(own, pressed, dyed, normals(camera, pressed + sheet.folds)), where)
        shown[where], free = index, np.where(where, among(sheet.parts, SLEEVE_PARTS), free)
    for layer in extras:
        where = (layer.labels > 0) & (layer.labels != Visible.SHOES) & (layer.height > height)
        put(layer, where)
        shown[where] = -1
    height = np.where(labels > 0, height, height[labels > 0].min())
    shading = light.shading(camera, height, facing)
    return Shot(colours * shading[..., None], labels, shading), shown


def laid_out(cloth: Cloth, camera: Camera, light: Light, inside: float) -> Shot:
    """`inside` is how much of the light reaches the inner side."""
    sheet = cloth.sheet
    height = np.where(sheet.parts > 0, sheet.height, sheet.height[sheet.parts > 0].min())
    shading = light.shading(camera, height, normals(camera, height + sheet.folds))
    shading[sheet.parts == Part.INSIDE] *= inside
    return Shot(cloth.colours * shading[..., None], sheet.parts, shading)
