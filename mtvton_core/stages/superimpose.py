"""Stage 4.5: lay the garment on the photo, behind hair, hands and crossed arms."""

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
from ..rebuilding import old_top, rebuild
from ..records import Cloth, Result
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


def _on_photo(patch: np.ndarray, box: Box, photo: np.ndarray) -> Image.Image:
    whole = np.zeros((*photo.shape[:2], *patch.shape[2:]), np.uint8)
    whole[box.slices] = patch
    return Image.fromarray(whole)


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

    original = person.photo[box.slices]
    colours, alpha = (
        cut(x, box, box.size, cloth.box, nearest=True, fill=0) for x in (cloth.colours, cloth.alpha)
    )
    under, painted, beneath = original, np.zeros_like(alpha), np.full_like(worn, UNCHANGED)
    if replacing:
        _require_cover(body, worn)
        fill, painted, arms, beneath = rebuild(models, person, top, frame, box, worn)
        under = mix(original, fill, painted)
        alpha *= 1 - arms * cut(blur(free, 0.8), box, box.size, frame)
    shadow = cut(_contact_shadow(worn, visible, beneath == Beneath.SKIN), box, box.size, frame)
    image = mix(mix(under, np.zeros_like(under), shadow), colours, alpha)

    real_arms = free & ((beneath == UNCHANGED) | among(body, BODY_HANDS))
    front, own_colours = in_front(layout, frame, box, worn, real_arms)
    own_colours = mix(original, own_colours, np.maximum(alpha, painted))
    image = mix(image, own_colours, front)
    if protect is not None:
        spared = cut(protect, box, box.size, Box.whole(person.photo))
        image, front = mix(image, original, spared), np.maximum(front, spared)

    photo = person.photo.copy()
    photo[box.slices] = image
    opacity, rebuilt = (
        to_pixels(alpha * (1 - front)),
        to_pixels(painted * (1 - alpha) * (1 - front)),
    )
    moved = cv2.transform(cv2.absdiff(image, original), np.ones((1, 3)))
    changed = cv2.compare(cv2.max(moved, cv2.max(opacity, rebuilt)), 0, cv2.CMP_GT)
    seen = worn * (cut(opacity, frame, SIZE, box, fill=0) > 127)
    return Result(
        image=Image.fromarray(photo),
        garment=_on_photo(cv2.merge([cv2.copyTo(colours, opacity), opacity]), box, photo),
        changed=_on_photo(changed, box, photo),
        rebuilt=_on_photo(rebuilt, box, photo),
        category=category,
        person=dressed_person(layout, photo, frame, seen, beneath),
    )
