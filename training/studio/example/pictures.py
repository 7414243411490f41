"""The example's pictures, by file name."""

from collections.abc import Iterator

import cv2
import numpy as np

from mtvton_core.densepose import palettes
from mtvton_core.geometry import Box, Size
from mtvton_core.labels import Body
from mtvton_core.masks import blur, nearest_known, ramp
from mtvton_core.tensors import to_pixels

from ..bodies import ANKLE, Stance
from ..camera import Camera
from ..garments import Garment, Sheet
from ..light import Softbox
from ..scene import dressed, laid_out
from . import model
from .canvas import colour, soften
from .portrait import Portrait
from .sneakers import sneakers
from .wardrobe import OUTFIT, PRODUCTS, Design

_SIZE, _SHOP_WHITE = (768, 1024), 246
_LIGHT = Softbox(np.array([-0.42, -0.42, 0.8], np.float32), ambient=0.13)
_DENSEPOSE_PARTS = {
    Body.TORSO: 2, Body.RIGHT_HAND: 3, Body.LEFT_HAND: 4, Body.RIGHT_THIGH: 9, Body.LEFT_THIGH: 10,
    Body.LEFT_UPPER_ARM: 15, Body.RIGHT_UPPER_ARM: 16, Body.LEFT_FOREARM: 19,
    Body.RIGHT_FOREARM: 20, Body.HEAD: 23,
}  # fmt: skip


def _backdrop(stance: Stance, camera: Camera) -> np.ndarray:
    """A grey sweep, brightest behind the figure, with her shadow on its floor."""
    x, y = cv2.split(camera.grid)
    glow = 1 - 0.05 * ramp(np.hypot(x, 0.6 * (y - 0.2)), 0.15, 0.8)
    for heel, toe in zip(stance.pair("heel"), stance.pair("big_toe"), strict=True):
        middle = 0.3 * heel + 0.7 * toe
        for across, down, depth in ((0.075, 0.06, 0.3), (0.26, 0.075, 0.08)):
            reach = np.hypot((x - middle[0] * 1.1) / across, (y - middle[1]) / down)
            glow *= 1 - depth * np.exp(-(reach**2))
    return to_pixels(colour(234, 234, 235) * glow[..., None])


def _person(stance: Stance, portrait: Portrait) -> np.ndarray:
    camera, skin, rng = portrait.camera, portrait.skin(), np.random.default_rng(0)
    outfit = [
        design.cloth(
            Garment.sewn(design.style, stance, 0.05, 0, rng).worn(stance, camera, rng), camera
        )
        for design in OUTFIT
    ]
    extras = [sneakers(stance, skin, portrait.body, camera, ANKLE), *portrait.hair()]
    shot, _ = dressed(outfit, camera, skin, portrait.body, extras, _LIGHT)
    return portrait.retouched(shot).on(_backdrop(stance, camera), 0.04, camera)


def _densepose(portrait: Portrait) -> np.ndarray:
    """In the Viridis palette."""
    body, camera = portrait.body, portrait.camera
    labels, best = np.zeros_like(body), camera.blank()
    for part, number in _DENSEPOSE_PARTS.items():
        share = soften(body == part, 0.01 * camera.scale) * (body > 0)
        labels[share > best], best = number, np.maximum(best, share)
    labels[(labels == _DENSEPOSE_PARTS[Body.HEAD]) & (portrait.places[..., 0] > 0)] += (
        1  # two halves
    )
    return palettes()[0][labels]


def _from_above(picture: np.ndarray, sheet: Sheet, camera: Camera) -> np.ndarray:
    """The lower part is seen from a little above, so stripes and hems bend over the folds."""
    cover = sheet.parts > 0
    bow = soften(nearest_known(sheet.height, cover), 0.03 * camera.scale)
    folds = soften(nearest_known(sheet.folds, cover), 0.005 * camera.scale)
    rows, columns = cv2.split(np.dstack([*np.indices(cover.shape, np.float32)]))
    sag = 0.2 * (bow - np.median(bow[cover])) + 0.45 * folds
    rows -= camera.scale * sag * ramp(rows, 0.2 * len(cover), 0.9 * len(cover))
    return cv2.remap(picture, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _product(design: Design, size: Size) -> np.ndarray:
    rng = np.random.default_rng(1)
    garment = Garment.sewn(design.style, model.mannequin(design.arms, design.hips), 0.15, 0, rng)
    camera = Camera.around(garment.points, size, design.zoom)
    cloth = design.cloth(garment.laid(camera, rng), camera)
    backdrop = camera.blank(3, value=_SHOP_WHITE, dtype=np.uint8)
    picture = laid_out(cloth, camera, _LIGHT, 0.85).on(backdrop, 0, camera)
    return _from_above(picture, cloth.sheet, camera)


def render(scale: float = 1.0, samples: int = 2) -> Iterator[tuple[str, np.ndarray]]:
    """At `scale` times 768 x 1024, with `samples` samples along each side of a pixel."""
    size = round(_SIZE[0] * scale), round(_SIZE[1] * scale)
    fine, stance = (samples * size[0], samples * size[1]), model.standing()

    def developed(picture: np.ndarray, step: int = 1) -> np.ndarray:
        """Levels that are multiples of `step` make a smaller file."""
        small = cv2.resize(blur(picture, 0.3 * samples), size, interpolation=cv2.INTER_AREA)
        return (step * np.round(small / step)).clip(0, 255).astype(np.uint8)

    crown = float(stance.vertices[:, 1].min())
    half = Portrait(stance, Camera(Box(-0.4455, crown - 0.06, 0.891, 1.188), fine))
    yield "person.png", developed(_person(stance, half))
    yield "densepose.png", _densepose(half)[::samples, ::samples]
    whole = Portrait(stance, Camera.around(stance.vertices, fine, 1.1))
    yield "full_length.png", developed(_person(stance, whole))
    for name, design in PRODUCTS.items():
        yield f"{name}.png", developed(_product(design, fine), 2)
