"""What is known of a garment photo's parts before any network has seen it."""

import cv2
import numpy as np

from mtvton_core.geometry import Box
from mtvton_core.labels import BOTTOMS, CATEGORIES, NO_GARMENT, PARTS_OF, WORN_SLEEVES, Part
from mtvton_core.masks import among, blur, grow, hull, main_pieces

from .allowed import ANY, bits, exactly
from .corpus import Corpus
from .wearers import Wearer


def _against_backdrop(photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where there is surely cloth, and surely a shop's backdrop.

    The backdrop is perfectly flat, so most white cloth differs from it, if only by two levels. But
    highlights and white stripes may not, so little is said of a garment that has pale parts.
    """
    off = photo.astype(np.float32) - photo[2, 2]
    contrast = np.abs(off).max(2)
    sure = contrast > np.maximum(12, 0.5 * cv2.dilate(contrast, np.ones((5, 5), np.uint8)))
    # JPEG's rings around strong edges cancel when blurred; white cloth does not.
    lasting = np.abs(blur(off * ~grow(sure, 1)[..., None], 1.5)).max(2)
    faint, strong = grow(grow(lasting > 1.5, -3), 3), sure & (contrast > 40)
    figure = main_pieces(grow(grow(sure | faint, 7), -7), 0.02)
    cloth = sure & figure & (strong | grow(figure, -4)) | grow(faint & figure, -4)
    if strong.sum() > 0.85 * figure.sum():
        _, pieces = cv2.connectedComponents((~sure).view(np.uint8), connectivity=4)
        outside = (pieces == pieces[2, 2]) | grow(grow(contrast < 2, -2), 6) & ~sure
        whiter = grow(grow(blur(off.min(2), 0.6) > 2.5, -1), 3)
        trim = grow(faint, 2) | whiter | grow(grow(sure, 3), -3)
        return sure & figure, outside & ~trim
    figure = main_pieces(grow(grow(blur(contrast, 1.5) > 0.6, 7), -7), 0.02)
    bounds, (rows, columns) = Box.whole(figure).around(figure), np.indices(figure.shape)
    middle = np.abs(columns - bounds.x - bounds.width / 2) < 0.25 * bounds.width
    return cloth, ~figure & ~(hull(figure) & (middle | (rows < bounds.y + 0.3 * bounds.height)))


def _with_inside(sets: np.ndarray, inside: np.ndarray | None) -> np.ndarray:
    """Narrowed to a collar's inside, if that is known, and to the cloth in front of it."""
    if inside is None:
        return sets
    own, back = inside > 0, np.maximum.accumulate(inside[::-1] > 0, 0)[::-1]
    cloth = sets != bits(Part.BACKGROUND)
    sets = np.where(own & cloth, sets & bits(Part.BACKGROUND) | bits(Part.INSIDE), sets)
    sets[grow(own, 20) & ~grow(back, 1)] &= ANY ^ bits(Part.INSIDE)
    return sets


def product_hints(corpus: Corpus, name: str, photo: np.ndarray) -> np.ndarray:
    """What a shop's plain backdrop, a top's layout and the worn photo say of a product's parts."""
    cloth, backdrop = _against_backdrop(photo)
    mask = ~backdrop
    category = corpus.category(name)
    parts = (*PARTS_OF[category], Part.INSIDE)
    sets = np.full(mask.shape, bits(Part.BACKGROUND, *parts), np.uint16)
    if np.ptp(photo[[2, 2, -3, -3], [2, -3, 2, -3]], axis=0).max() > 6:  # it is not a flat backdrop
        return sets
    sets[cloth], sets[backdrop] = bits(*parts), bits(Part.BACKGROUND)
    if category != "inner" or not mask.any():
        return sets
    box = Box.whole(photo).around(main_pieces(mask, 0.05))
    rows, columns = np.indices(mask.shape)
    x, y = (columns - box.x) / box.width - 0.5, (rows - box.y) / box.height
    worn = corpus.label("visible", "studio", name)
    sleeveless = worn is not None and not among(worn, WORN_SLEEVES).any()
    for part, impossible in (
        (Part.INSIDE, (np.abs(y - 0.68) < 0.16) | ((np.abs(x) > 0.38) & (y < 0.8))),
        (Part.LEFT_SLEEVE, (x < 0.1) | sleeveless),
        (Part.RIGHT_SLEEVE, (x > -0.1) | sleeveless),
    ):
        sets[impossible] &= ANY ^ bits(part)
    return _with_inside(sets, corpus.label("inside", "product", name))


def _neck_depth(torso: np.ndarray) -> float:
    """As a share of the chest's width."""
    rows, columns = np.nonzero(torso)
    chest = columns[rows <= np.median(rows)]
    width = 12**0.5 * chest.std() + 1
    middle = np.abs(np.arange(torso.shape[1]) - chest.mean()) < 0.2 * width
    return (torso.argmax(0)[middle].max(initial=0) - np.quantile(rows, 0.001)) / width


def worn_deeper(corpus: Corpus, name: str, parts: np.ndarray) -> bool:
    """Whether the wearer's neckline is much lower than those parts have it: they may be wrong."""
    wearer = Wearer.load(corpus, "studio", name)
    if wearer is None or not all((x == Part.TORSO).any() for x in (parts, wearer.worn)):
        return False
    own, worn = (_neck_depth(x == Part.TORSO) for x in (parts, wearer.worn))
    return own < 0.72 * worn - 0.06


def trouser_parts(mask: np.ndarray) -> np.ndarray:
    """The hip ends where the legs part, or where they would if they did not touch."""
    bounds, (rows, columns) = Box.whole(mask).around(mask), np.indices(mask.shape)
    width = np.median(mask[round(bounds.y) :][: round(min(bounds.size) / 2) + 1].sum(1))
    middle = (mask * columns).sum(1, keepdims=True) / mask.sum(1, keepdims=True).clip(1)
    central = (np.abs(columns - middle) < 0.15 * width) & (rows > bounds.y + 0.3 * width)
    gap = main_pieces(hull(mask) & ~mask & central)
    crotch = min([bounds.y + 0.72 * width, *np.nonzero(gap)[0][:1]])
    parted = gap.sum(1, keepdims=True)
    middle = np.where(parted, (gap * columns).sum(1, keepdims=True) / parted.clip(1), middle)
    legs = np.where(columns > middle, Part.LEFT_LEG, Part.RIGHT_LEG)
    return np.where(rows < crotch, Part.HIP, legs).astype(np.uint8)


def phone_hints(corpus: Corpus, name: str, photo: np.ndarray) -> np.ndarray:
    """A phone photo's garment has its category's parts, within its first outline."""
    index, outline = corpus.categories(name)[0], corpus.label("outline", "phone", name)
    if index == NO_GARMENT or outline is None or not grow(outline > 0, -3).any():
        return np.full(photo.shape[:2], ANY, np.uint16)
    category, mask = CATEGORIES[index], grow(grow(outline > 0, -1), 2) & (outline > 0)
    sets = np.full(mask.shape, bits(*PARTS_OF[category]), np.uint16)
    rows, widths = np.arange(len(mask))[:, None], mask.sum(1, keepdims=True)
    if category in BOTTOMS:  # a hanger's hook and clips are narrower than a waistband
        top = np.argmax(widths > 0.6 * np.quantile(widths[widths > 0], 0.25))
        mask &= rows >= top - 3
    bounds = Box.whole(mask).around(mask)
    if category == "pants":
        sets = exactly(trouser_parts(mask))
    inside = rows < bounds.y + (1 if category == "outer" else 0.35) * bounds.height
    if category in BOTTOMS:  # the back of a waistband shows as a thin lens, deepest in the middle
        waist = np.nonzero(mask[top : top + 20])[1]
        across = (np.arange(mask.shape[1]) - waist.mean()) / (1.7 * waist.std() + 1)
        inside = inside & (np.cumsum(mask, 0) < 0.2 * waist.std() * (1 - across**2))
    sets[inside & mask] |= bits(Part.INSIDE)
    sets[~grow(mask, -1)] |= bits(Part.BACKGROUND)
    sets[~mask] = bits(Part.BACKGROUND)
    return _with_inside(sets, corpus.label("inside", "phone", name))
