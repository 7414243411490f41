"""Stage 4.5: lay the garment on the photo, behind hair, hands and crossed arms."""

import cv2
import numpy as np
from PIL import Image

from ..errors import TryOnError
from ..framing import SIZE
from ..geometry import Box, cut, size_of
from ..labels import ARMS, BARE_ARMS, BODY_ARMS, BODY_HANDS, Body, Part, Visible
from ..masks import among, blur, distance_to, grow, mix, nearest_known
from ..matting import matte
from ..models import Models
from ..networks.rebuilder import Beneath
from ..rebuilding import old_top, rebuild
from ..records import Cloth, Person, Result
from ..tensors import to_pixels

MODES = ("auto", "replace", "layer")
"""Replace takes the old top off and layer keeps it on. Auto layers outerwear only."""
_SHADOW = 0.3


def _worn_parts(cloth: Cloth, frame: Box) -> np.ndarray:
    """The layout's parts, within the outline that the cloth really has."""
    layout = cloth.layout
    owner = cut(
        nearest_known(layout.parts, layout.parts > 0), frame, SIZE, layout.frame, nearest=True
    )
    cover = cut(cloth.alpha, frame, SIZE, cloth.box, fill=0) > 0.5
    beyond = cut(layout.parts, frame, SIZE, layout.frame, nearest=True, fill=0) > 0
    return owner * np.where(frame.overlap(Box.whole(layout.person.photo), SIZE), cover, beyond)


def _free_arms(body: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """Where a bare arm passes in front of the garment: not in its sleeve, nor at the shoulder."""
    free = np.zeros(body.shape, bool)
    arms = among(body, (*BODY_ARMS, *BODY_HANDS))
    if not arms.any():
        return free
    limbs = nearest_known(body, arms)
    torso = np.nonzero(body == Body.TORSO)[0]
    shoulders = (np.arange(len(body)) < np.quantile(torso, 0.24))[:, None]
    for _, _, sleeve, (upper, fore, hand) in ARMS:
        arm = (limbs == fore) | ((limbs == upper) & ~shoulders) | (limbs == hand)
        free |= arm & ~grow(worn == sleeve, 2)
        free |= (limbs == hand) & (distance_to(body == fore) > 5)
    return free


def _in_front(person: Person, frame: Box, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the frame: the chance of what stays in front of the garment, and of hair."""
    size = (SIZE[0] * 3 // 2, SIZE[1] * 3 // 2)
    groups = ((Visible.FACE, Visible.HELD), BARE_ARMS, (Visible.HAIR,))
    always, arms, hair = (person.framed(person.chance(group), frame, size) for group in groups)
    return always + arms * cv2.resize(blur(free, 0.8), size), hair


def _contact_shadow(worn: np.ndarray, visible: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """The shade that hems and cuffs cast on the real skin and cloth just below them."""
    cast = blur(cut((worn > 0).astype(np.float32), Box(0, -1.3, *SIZE), SIZE), 1.2)
    lit = among(visible, (Visible.BACKGROUND, Visible.FACE, Visible.HAIR)) | painted
    return np.maximum(_SHADOW * cast * blur(grow(~lit, -1), 0.7) - 0.01, 0)


def _dressed(
    cloth: Cloth, photo: np.ndarray, frame: Box, seen: np.ndarray, beneath: np.ndarray
) -> Person:
    """The person's maps with the new garment entered in them, so that no layer parses again."""
    person = cloth.layout.person
    body = person.framed(person.body, frame, SIZE)
    labels = np.full_like(seen, 255)
    labels[beneath == Beneath.BACKGROUND] = Visible.BACKGROUND
    labels[beneath == Beneath.BOTTOM] = Visible.PANTS
    labels[beneath == Beneath.SKIN] = Visible.TRUNK_SKIN
    limbs = nearest_known(body, body > 0)
    for arm, worn, sleeve, parts in ARMS:
        labels[(beneath == Beneath.SKIN) & among(limbs, parts)] = arm
        labels[seen == sleeve] = worn
    labels[seen == Part.TORSO] = Visible[cloth.layout.garment.category.upper()]
    labels = cut(labels, person.span, size_of(person.body), frame, nearest=True, fill=255)
    chances, entered = person.chances.copy(), labels != 255
    chances[entered] = np.eye(len(Visible), dtype=np.float32)[labels[entered]]
    return Person(photo, person.span, chances, person.body)


def _full(patch: np.ndarray, box: Box, photo: np.ndarray) -> Image.Image:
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
    top = old_top(cloth) if mode == "replace" or (mode == "auto" and category != "outer") else None
    extent = (
        cloth.box
        if top is None or not top.any()
        else cloth.box.joined(person.span.around(grow(top, 8)))
    )
    frame = layout.frame.joined(extent).shaped(SIZE)
    box = extent.padded(4 * frame.height / SIZE[1]).within(size_of(person.photo))
    original = person.photo[box.slices]
    colours, alpha = (
        cut(x, box, box.size, cloth.box, nearest=True, fill=0) for x in (cloth.colours, cloth.alpha)
    )
    worn, (visible, body) = (
        _worn_parts(cloth, frame),
        (person.framed(x, frame, SIZE) for x in (person.visible, person.body)),
    )
    free = _free_arms(body, worn)

    under, painted, beneath = original, np.zeros_like(alpha), np.full_like(worn, 255)
    if top is not None:
        rebuilt = rebuild(models, cloth, top, frame, box, worn)
        under, painted, beneath = (
            mix(original, rebuilt.colours, rebuilt.alpha),
            rebuilt.alpha,
            rebuilt.beneath,
        )
        alpha = alpha * (1 - rebuilt.arms * cut(blur(free, 0.8), box, box.size, frame))
    shadow = cut(_contact_shadow(worn, visible, beneath == Beneath.SKIN), box, box.size, frame)
    image = mix(mix(under, np.zeros_like(under), shadow), colours, alpha)

    coarse = tuple(max(round(side * 1.5 * SIZE[1] / frame.height), 2) for side in box.size)
    solid, hair = (
        cut(x, box, coarse, frame)
        for x in _in_front(person, frame, free & (beneath == 255) | free & among(body, BODY_HANDS))
    )
    front = matte(original, np.minimum(solid + hair, 1), 1.3)
    touched = np.maximum(alpha, painted)
    image = mix(image, front.colours, front.alpha * np.minimum(touched * 4, 1))
    alpha, painted = alpha * (1 - front.alpha), painted * (1 - front.alpha)
    if protect is not None:
        spared = cut(protect, box, box.size, Box.whole(person.photo))
        image, alpha, painted = (
            mix(image, original, spared),
            alpha * (1 - spared),
            painted * (1 - spared),
        )

    photo = person.photo.copy()
    photo[box.slices] = image
    opacity = to_pixels(alpha)
    moved = cv2.compare(cv2.transform(cv2.absdiff(image, original), np.ones((1, 3))), 0, cv2.CMP_GT)
    seen = worn * (cut(opacity, frame, SIZE, box, fill=0) > 127)
    return Result(
        image=Image.fromarray(photo),
        garment=_full(cv2.merge([cv2.copyTo(colours, opacity), opacity]), box, photo),
        changed=_full(cv2.max(moved, cv2.compare(opacity, 0, cv2.CMP_GT)), box, photo),
        rebuilt=_full(to_pixels(painted * (1 - alpha)), box, photo),
        category=category,
        person=_dressed(cloth, photo, frame, seen, beneath),
    )
