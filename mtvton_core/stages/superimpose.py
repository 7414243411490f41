"""Stage 4.5: lay the garment on the photo, behind hair, hands and crossed arms."""

from functools import partial

import cv2
import numpy as np
from PIL import Image

from ..errors import TryOnError
from ..framing import SIZE
from ..geometry import Box, cut, size_of
from ..labels import BODY_HANDS, Body, Visible
from ..layering import UNCHANGED, dressed_person
from ..masks import among, blur, grow, mix, nearest_known
from ..models import Models
from ..networks.rebuilder import Beneath
from ..occlusion import free_arms, in_front
from ..rebuilding import Rebuilding
from ..records import Cloth, Result
from ..removal import old_top
from ..tensors import to_pixels

MODES = ("auto", "replace", "layer")
"""Replace takes the old top off and layer keeps it on. Auto layers outerwear only."""
_SHADOW = 0.3


def _worn_parts(cloth: Cloth, frame: Box) -> np.ndarray:
    """The layout's parts, within the outline that the cloth really has."""
    layout = cloth.layout
    owner = nearest_known(layout.parts, layout.parts > 0)
    cover = cut(cloth.alpha, frame, SIZE, cloth.box, fill=0) > 0.5
    beyond = cut(layout.parts, frame, SIZE, layout.frame, nearest=True, fill=0) > 0
    on_photo = frame.overlap(Box.whole(layout.person.photo), SIZE)
    return cut(owner, frame, SIZE, layout.frame, nearest=True) * np.where(on_photo, cover, beyond)


def _require_cover(body: np.ndarray, worn: np.ndarray) -> None:
    """The old top comes off only if the new one covers the bust."""
    torso = body == Body.TORSO
    bounds, rows = Box.whole(body).around(torso), np.arange(len(body))[:, None]
    tall = max(bounds.height, 1.5 * bounds.width)  # a photo may end at the waist
    bust = grow(torso, -4) & (np.abs(rows - bounds.y - 0.37 * tall) < 0.05 * tall)
    if (worn[bust] > 0).sum() < 0.55 * bust.sum():
        raise TryOnError(
            "The garment would leave the chest bare, so the old top cannot come off; "
            "set the mode to layer, or give a photo of the whole garment from the front."
        )


def _contact_shadow(worn: np.ndarray, visible: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """The shade that hems and cuffs cast on the real skin and cloth just below them."""
    cast = blur(cut((worn > 0).astype(np.float32), Box(0, -1.3, *SIZE), SIZE), 1.2)
    spared = among(visible, (Visible.BACKGROUND, Visible.FACE, Visible.HAIR)) | painted
    return np.maximum(_SHADOW * cast * blur(grow(~spared, -1), 0.7) - 0.01, 0)


def superimpose(
    models: Models, cloth: Cloth, mode: str = "auto", protect: np.ndarray | None = None
) -> Result:
    """`protect` is a soft mask over the person's photo of what must stay as it is."""
    if mode not in MODES:
        raise TryOnError(f"The mode must be one of {', '.join(MODES)}, not {mode!r}.")
    layout, person = cloth.layout, cloth.layout.person
    category = layout.garment.category
    top = old_top(layout)
    replacing = top.any() and (mode == "replace" or (mode == "auto" and category != "outer"))
    extent = cloth.box.joined(person.span.around(grow(top, 8))) if replacing else cloth.box
    frame = layout.frame.joined(extent).shaped(SIZE)
    box = extent.padded(4 * frame.height / SIZE[1]).within(size_of(person.photo))
    visible, body = (person.framed(x, frame, SIZE) for x in (person.visible, person.body))
    worn = _worn_parts(cloth, frame)
    free = free_arms(body, worn)

    rebuilding, beneath = None, np.full_like(worn, UNCHANGED)
    if replacing:
        _require_cover(body, worn)
        rebuilding = Rebuilding(models, person, top, frame, worn)
        beneath = rebuilding.beneath
    shade, crossing = _contact_shadow(worn, visible, beneath == Beneath.SKIN), blur(free, 0.8)
    matting = in_front(
        layout, frame, box, worn, free & ((beneath == UNCHANGED) | among(body, BODY_HANDS))
    )
    if protect is not None:
        protect = cut(protect, box, box.size, Box.whole(person.photo))

    photo, layer = person.photo.copy(), np.zeros((*person.photo.shape[:2], 4), np.uint8)
    changed, rebuilt = np.zeros((2, *photo.shape[:2]), np.uint8)
    for tile in box.tiles():
        full, original = partial(cut, target=tile, size=tile.size), person.photo[tile.slices]
        colours, alpha = (
            full(x, source=cloth.box, nearest=True, fill=0) for x in (cloth.colours, cloth.alpha)
        )
        shadow, under, painted = full(shade, source=frame), original, np.zeros_like(alpha)
        if rebuilding:
            under, painted, arms = rebuilding.over(tile)
            alpha *= 1 - arms * full(crossing, source=frame)
        touched = np.maximum(alpha, painted)
        if not touched.any() and not shadow.any():
            continue
        image = mix(mix(under, np.zeros_like(under), shadow), colours, alpha)
        front, own_colours = matting.over(tile)
        if front.any():
            image = mix(image, mix(original, own_colours, touched), front)
        if protect is not None:
            spared = protect[tile.slices_in(box)]
            image, front = mix(image, original, spared), 1 - (1 - front) * (1 - spared)
        opacity = to_pixels(alpha * (1 - front))
        photo[tile.slices] = image
        layer[tile.slices] = cv2.merge([cv2.copyTo(colours, opacity), opacity])
        rebuilt[tile.slices] = fill = to_pixels(painted * (1 - alpha) * (1 - front))
        moved = cv2.transform(cv2.absdiff(image, original), np.ones((1, 3)))
        changed[tile.slices] = ((moved | opacity | fill) > 0) * np.uint8(255)

    seen = worn * (cut(layer, frame, SIZE, nearest=True, fill=0)[..., 3] > 127)
    return Result(
        image=Image.fromarray(photo),
        garment=Image.fromarray(layer),
        changed=Image.fromarray(changed),
        rebuilt=Image.fromarray(rebuilt),
        category=category,
        person=dressed_person(layout, photo, frame, seen, beneath),
    )
