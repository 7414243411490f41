"""Stage 4.5: lay the garment on the photo, behind hair, hands and crossed arms."""

import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from PIL import Image

from ..anatomy import BUST, heights, whole_torso
from ..arms import resting_hands
from ..errors import TryOnError
from ..framing import SIZE
from ..geometry import Box, Size, cut, size_of
from ..holes import cleared, kept_labels
from ..labels import BARE_ARMS, BODY_HANDS, BOTTOMS, SLEEVE_PARTS, WORN_SLEEVES, Body, Visible
from ..layering import REMNANT, UNCHANGED, dressed_person, uncovered, underlayer_of
from ..lighting import contact_depth
from ..masks import among, blur, grow, mix, nearest_known
from ..models import Models
from ..networks.rebuilder import Beneath
from ..occlusion import free_arms, in_front, over_a_bottom
from ..rebuilding import Clearing, Rebuilding
from ..records import Cloth, Layout, Result
from ..removal import bulges, old_clothes, old_coat
from ..tensors import to_pixels

MODES = ("auto", "replace", "layer")
"""Replace takes the old garment off, and layer leaves the photo under the new one as it is. Auto
replaces, except under outerwear, where it only clears away what would stick out, and the tail of
an old coat."""
_SHADOW = 0.3
TORSO_ROWS = 175
"""Superimpose's maps have at least this many rows from chin to crotch, as its network expects."""


def _working_frame(layout: Layout, extent: Box) -> tuple[Box, Size]:
    """A frame around that extent and the face, whose tone it needs; and a size that it can take."""
    torso = whole_torso(layout.person.body, layout.person.span)
    head = Box(torso.x, torso.y - 0.25 * torso.height, torso.width, 1.3 * torso.height)
    frame = extent.joined(head).padded(0.06 * torso.height)
    pixel = min(layout.frame.height / SIZE[1], torso.height / TORSO_ROWS)
    pixel = max(pixel, frame.height / 512, frame.width / 512)
    width, height = (
        16 * math.ceil(side / pixel / 16 - 0.01) for side in (frame.width, frame.height)
    )
    return Box(frame.x, frame.y, width * pixel, height * pixel), (width, height)


def _worn_parts(cloth: Cloth, frame: Box, size: Size) -> np.ndarray:
    """The layout's parts, within the outline that the cloth really has."""
    layout = cloth.layout
    owner = nearest_known(layout.parts, layout.parts > 0)
    alpha = cut(cloth.alpha, frame, size, cloth.box, fill=0)
    cover = (alpha > 0.5) | grow(alpha > 0.12, -1)  # lace counts
    beyond = cut(layout.parts, frame, size, layout.frame, nearest=True, fill=0) > 0
    on_photo = frame.overlap(Box.whole(layout.person.photo), size)
    return cut(owner, frame, size, layout.frame, nearest=True) * np.where(on_photo, cover, beyond)


def _require_cover(category: str, body: np.ndarray, worn: np.ndarray) -> None:
    """The old clothes come off only if the new garment covers what they must."""
    level, torso = heights(body, Box.whole(body)), grow(body == Body.TORSO, -4)
    for name, where, needed in (
        ("chest", np.abs(level - BUST) < 0.05, category not in BOTTOMS),
        ("hips", level > 0.87, category in (*BOTTOMS, "dress")),
    ):
        if needed and (worn[torso & where] > 0).sum() < 0.55 * (torso & where).sum():
            raise TryOnError(
                f"The garment would leave the {name} bare, so the old clothes cannot come off; "
                "set the mode to layer, or give a photo of the whole garment from the front."
            )


def _contact_shadow(worn: np.ndarray, visible: np.ndarray, beneath: np.ndarray) -> np.ndarray:
    """The shade that hems and cuffs cast on the real skin and cloth just below them."""
    size = size_of(worn)
    cast = blur(cut((worn > 0).astype(np.float32), Box(0, -1.3, *size), size), 1.2)
    spared = among(visible, (Visible.BACKGROUND, Visible.FACE, Visible.HAIR))
    spared |= among(beneath, (Beneath.BACKGROUND, Beneath.SKIN))
    return np.maximum(_SHADOW * cast * blur(grow(~spared, -1), 0.7) - 0.01, 0)


def _real_arms(
    visible: np.ndarray, body: np.ndarray, beneath: np.ndarray, worn: np.ndarray
) -> np.ndarray:
    """Hands keep their own edge, but for where the old cuff gives way to a painted wrist.

    Real skin laps a little over painted skin, or the cloth would show in the seam.
    """
    wrists = grow(among(visible, WORN_SLEEVES), 3) & ~grow(among(worn, SLEEVE_PARTS), 3)
    real, painted = beneath >= REMNANT, beneath == Beneath.SKIN
    hands = among(body, BODY_HANDS) & ~(wrists & painted) | grow(resting_hands(body), 2)
    return real | grow(real, 2) & painted | hands


def _skin_seams(visible: np.ndarray, body: np.ndarray, beneath: np.ndarray) -> np.ndarray:
    """From 0 to 1: where a real arm runs into a painted one. A matte would draw a line there."""
    painted = grow(grow(beneath == Beneath.SKIN, -2), 5) & grow(among(visible, WORN_SLEEVES), 7)
    others = among(visible, (Visible.HAIR, Visible.FACE, Visible.HELD))
    others |= grow(resting_hands(body), 2)
    return blur(painted & grow(among(visible, BARE_ARMS), 3) & ~grow(others, 2), 0.8)


def _under_the_top(layout: Layout, visible: np.ndarray) -> np.ndarray:
    """The shade that a top casts on new trousers. It is not in their cloth: the top may go."""
    cast = np.minimum(2 * blur(np.roll(among(visible, over_a_bottom(layout)), 1, 0), 2.5), 1)
    return cast * contact_depth(layout.garment)


def superimpose(
    models: Models, cloth: Cloth, mode: str = "auto", protect: np.ndarray | None = None
) -> Result:
    """`protect` is a soft mask over the person's photo of what must stay as it is."""
    if mode not in MODES:
        raise TryOnError(f"The mode must be one of {', '.join(MODES)}, not {mode!r}.")
    layout, person = cloth.layout, cloth.layout.person
    category = layout.garment.category
    if mode == "auto" and category == "outer":
        gone, bulging = old_coat(layout), bulges(layout)
    else:
        gone, bulging = old_clothes(layout) & (mode != "layer"), np.zeros(person.body.shape, bool)
    either = grow(gone | bulging, 8)
    extent = cloth.box.joined(person.span.around(either)) if either.any() else cloth.box
    before, underlayer = person.photo, underlayer_of(cloth, protect)
    if underlayer is person.underlayer and gone.any():
        person, gone = uncovered(person, gone)
        layout = replace(layout, person=person)
    frame, size = _working_frame(layout, extent)
    box = extent.padded(4 * frame.height / size[1]).within(size_of(person.photo))
    visible, body = (person.framed(x, frame, size) for x in (person.visible, person.body))
    worn = _worn_parts(cloth, frame, size)
    free = free_arms(body, worn, person.turn, among(visible, BARE_ARMS))

    rebuilding: Clearing | None = None
    beside = cleared(person, bulging, frame, size) if bulging.any() else np.zeros(worn.shape, bool)
    if gone.any():
        if category != "outer" or mode == "replace":
            _require_cover(category, body, worn)
        kept = kept_labels(layout, gone, frame, worn)
        rebuilding = Rebuilding(models, person, kept, frame, worn, beside)
    elif bulging.any():
        rebuilding = Clearing(person, beside, frame, worn)
    beneath = rebuilding.beneath if rebuilding else np.full_like(worn, UNCHANGED)
    shade, crossing = _contact_shadow(worn, visible, beneath), blur(free, 0.8)
    seams = _skin_seams(visible, body, beneath)
    veil = _under_the_top(layout, visible) if category in BOTTOMS else None
    real_arms = free & _real_arms(visible, body, beneath, worn)
    matting = in_front(layout, frame, box, worn, real_arms, stays_on=not gone.any())
    if protect is not None:
        protect = cut(protect, box, box.size, Box.whole(person.photo))

    photo, layer = before.copy(), np.zeros((*person.photo.shape[:2], 4), np.uint8)
    changed, rebuilt = np.zeros((2, *photo.shape[:2]), np.uint8)
    for tile in box.tiles():
        full, original = partial(cut, target=tile, size=tile.size), before[tile.slices]
        colours, alpha = (
            full(x, source=cloth.box, nearest=True, fill=0) for x in (cloth.colours, cloth.alpha)
        )
        if veil is not None:
            colours = mix(colours, np.zeros_like(colours), full(veil, source=frame))
        shadow, under, painted = full(shade, source=frame), original, np.zeros_like(alpha)
        if rebuilding:
            under, painted, arms = rebuilding.over(tile)
            alpha *= 1 - arms * full(crossing, source=frame)
        touched = np.maximum(alpha, painted)
        if not touched.any() and not shadow.any() and np.array_equal(under, original):
            continue
        image = mix(mix(under, np.zeros_like(under), shadow), colours, alpha)
        front, own_colours = matting.over(tile)
        if front.any():
            own_colours = mix(person.photo[tile.slices], own_colours, touched)
            image = mix(image, mix(own_colours, under, full(seams, source=frame)), front)
        if protect is not None:
            spared = protect[tile.slices_in(box)]
            image, front = mix(image, original, spared), 1 - (1 - front) * (1 - spared)
        opacity = to_pixels(alpha * (1 - front))
        photo[tile.slices] = image
        layer[tile.slices] = cv2.merge([cv2.copyTo(colours, opacity), opacity])
        rebuilt[tile.slices] = fill = to_pixels(painted * (1 - alpha) * (1 - front))
        moved = cv2.transform(cv2.absdiff(image, original), np.ones((1, 3)))
        changed[tile.slices] = ((moved | opacity | fill) > 0) * np.uint8(255)

    seen = worn * (cut(layer, frame, size, nearest=True, fill=0)[..., 3] > 127)
    dressed = dressed_person(person, category, frame, seen, beneath)
    return Result(
        image=Image.fromarray(photo),
        garment=Image.fromarray(layer),
        changed=Image.fromarray(changed),
        rebuilt=Image.fromarray(rebuilt),
        category=category,
        person=replace(dressed, photo=photo, underlayer=underlayer),
    )
