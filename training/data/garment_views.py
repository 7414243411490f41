"""What the ClothSegmenter learns from: products, worn tops and their ghosts, and phone photos."""

from collections.abc import Iterator

import cv2
import numpy as np

from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.labels import CATEGORIES, NO_GARMENT, SLEEVE_PARTS, WORN_SLEEVES, Part
from mtvton_core.masks import among, blur, distance_to, grow, main_pieces, mix, nearest_known, ramp
from mtvton_core.networks.parsers import SIZE
from mtvton_core.tensors import to_pixels

from .allowed import ANY, bits, exactly, roughly
from .corpus import Corpus
from .ghosts import ghost, top_parts
from .views import View, recolour, seeded

_INNER = bits(CATEGORIES.index("inner"))
_TOP = (Part.TORSO, *SLEEVE_PARTS, Part.INSIDE)
_PARTS_OF = {
    "inner": _TOP,
    "outer": _TOP,
    "pants": (Part.HIP, Part.LEFT_LEG, Part.RIGHT_LEG),
    "skirt": (Part.SKIRT,),
    "dress": (*_TOP, Part.SKIRT),
}


def _against_backdrop(photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where there is surely cloth, and surely a shop's backdrop.

    The backdrop is perfectly flat, so even a white garment differs from it, if only by two levels.
    """
    contrast = np.abs(photo.astype(np.int16) - photo[2, 2]).max(2).astype(np.uint8)
    strongest = cv2.dilate(contrast, np.ones((15, 15), np.uint8))  # JPEG rings around strong edges
    differs = contrast > np.maximum(1, 0.1 * strongest)
    solid = main_pieces(grow(grow(differs, 2), -2), 0.02)
    _, pieces = cv2.connectedComponents((~solid).view(np.uint8), connectivity=4)
    mean = np.bincount(pieces.ravel(), (contrast > 0).ravel()) / np.bincount(pieces.ravel()).clip(1)
    outside = pieces == pieces[2, 2]
    filled = solid | ((mean > 0.6)[pieces] & ~outside)
    sure = contrast > np.maximum(12, 0.5 * cv2.dilate(contrast, np.ones((5, 5), np.uint8)))
    cloth = filled & (sure | grow(filled, -6) & (differs | (strongest < 80)))
    if np.median(contrast[solid]) < 25:  # beside its own print, pale cloth would pass for backdrop
        _, pieces = cv2.connectedComponents(grow(blur(contrast, 1.5) < 0.6, -2).view(np.uint8))
        flat = grow(pieces == pieces[2, 2], 2)
        return (cloth | grow(~flat, -8) & (blur(contrast, 2) > 1)) & ~flat, flat
    return cloth, outside | (grow(outside, 2) & ~sure & (strongest > 40))


def product_hints(corpus: Corpus, name: str, photo: np.ndarray) -> np.ndarray:
    """What a shop's plain backdrop, a top's layout and the worn photo say of a product's parts."""
    cloth, backdrop = _against_backdrop(photo)
    mask = ~backdrop
    sets = np.full(mask.shape, bits(Part.BACKGROUND, *_TOP), np.uint16)
    sets[cloth], sets[backdrop] = bits(*_TOP), bits(Part.BACKGROUND)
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
    return sets


def phone_hints(corpus: Corpus, name: str, photo: np.ndarray) -> np.ndarray:
    """A phone photo's garment has its category's parts, and keeps out of the corners."""
    category = corpus.categories(name)[0]
    if category == NO_GARMENT:
        return np.full(photo.shape[:2], ANY, np.uint16)
    parts = _PARTS_OF[CATEGORIES[category]]
    sets = np.full(photo.shape[:2], bits(Part.BACKGROUND, *parts), np.uint16)
    rows, columns = np.indices(sets.shape)
    x, y = 2 * columns / photo.shape[1] - 1, 2 * rows / photo.shape[0] - 1
    sets[(np.abs(x) ** 4 + np.abs(y) ** 4 > 1.2) & (y < 0)] = bits(Part.BACKGROUND)
    solid = -0.4 if CATEGORIES[category] == "pants" else 0  # trousers part in the middle
    sets[np.hypot(x, y - solid) < 0.15] = bits(*parts)
    return sets


def _backdrop(corpus: Corpus, phones: list[str], rng: np.random.Generator) -> np.ndarray:
    """A bed, floor or wall: a phone photo's upper corner, mirrored to fill a view."""
    photo = corpus.photo("phone", rng.choice(phones))[:, :: rng.choice([1, -1])]
    corner = photo[: photo.shape[0] // 6, : photo.shape[1] // 6]
    height, width = (int(side * rng.uniform(0.5, 2.5)) for side in corner.shape[:2])
    tiled = np.pad(corner, ((0, height), (0, width), (0, 0)), "symmetric")
    return cv2.resize(tiled, SIZE, interpolation=cv2.INTER_CUBIC)


def _staged(view: View, backdrop: np.ndarray | None, rng: np.random.Generator) -> View:
    """An exactly labelled garment, reframed on a real backdrop or a shop's plain one."""
    cloth = view.maps[Part] != bits(Part.BACKGROUND)
    if rng.random() < 0.15:
        view.image = recolour(view.image, cloth, rng)
    box = Box.whole(cloth).around(cloth).shaped(SIZE, rng.uniform(1.05, 1.4))
    angle = rng.normal(0, 0.02 if backdrop is None else 0.07)
    view = view.framed(box.moved(*rng.normal(0, 0.015, 2)), angle, rng.random() < 0.5)
    sets = view.maps[Part]
    sets[sets == ANY] = bits(Part.BACKGROUND)
    sets[:] = cv2.medianBlur(sets, 3)  # enlarged labels are jagged
    cloth = sets != bits(Part.BACKGROUND)
    if backdrop is None:
        shade = rng.choice([246, 246, 246, 255, int(rng.integers(256))])
        backdrop = np.full_like(view.image, shade)
    else:
        shadow = np.roll(blur(cloth, rng.uniform(1, 6)), rng.integers(-5, 6, 2), (0, 1))
        backdrop = mix(backdrop, np.zeros_like(backdrop), shadow * float(rng.uniform(0.1, 0.6)))
        view.image = mix(
            view.image, np.zeros_like(backdrop), np.full_like(shadow, rng.uniform(0, 0.3))
        )
        cloth = grow(cloth, -1)
    view.image = mix(backdrop, view.image, blur(cloth, 0.6))
    return view


def _paled(view: View, rng: np.random.Generator) -> Iterator[View]:
    """A dark product made nearly white. Real white ones have no exact outline to learn from."""
    backdrop, cloth = view.image[2, 2].astype(np.float32), view.maps[Part] != bits(Part.BACKGROUND)
    contrast = np.abs(view.image - backdrop).max(2)
    if np.quantile(contrast[cloth], 0.1) < 40:
        return
    grey = np.log(view.image.mean(2) + 30)
    shade = ((grey - np.median(grey[cloth])) / (grey[grow(cloth, -2)].std() + 0.02)).clip(-3, 1.5)
    shade = nearest_known(shade, grow(cloth, -2))
    tint = rng.uniform(236, 253) + rng.normal(0, 3, 3)
    pale = to_pixels((tint + rng.uniform(2, 6) * shade[..., None]) / 255)
    edge = ramp(contrast, 4, np.quantile(contrast[cloth], 0.1)) * grow(cloth, 1)
    view.image = mix(np.full_like(pale, backdrop), pale, edge.astype(np.float32))
    yield view.framed(mirror=rng.random() < 0.5)


def _labelled(corpus: Corpus, group: str, name: str, hints: np.ndarray) -> np.ndarray:
    """The hints, narrowed to the model's labels away from the lines between two parts."""
    made = corpus.label("parts", group, name)
    if made is None:
        return hints
    sets = roughly(made, 2)
    # A model taught by its own labels finds ever less inside, so that edge is left to the ghosts.
    sets[(distance_to(made == Part.INSIDE) < 14) & (made > 0)] |= bits(Part.INSIDE)
    return sets & hints | exactly(made)


def garment_views(corpus: Corpus) -> Iterator[View]:
    phones = corpus.names("phone")
    for name in corpus.names("product"):
        rng, photo = seeded("product", name), corpus.photo("product", name)
        hints = product_hints(corpus, name, photo)
        made = corpus.label("parts", "product", name)
        yield View(
            name, photo, {Part: _labelled(corpus, "product", name, hints)}, 1.0, _INNER
        ).framed()
        if phones and made is not None and rng.random() < 0.4:
            view = View(name, photo, {Part: exactly(made)}, 1.0, _INNER)
            yield _staged(view, _backdrop(corpus, phones, rng) if rng.random() < 0.8 else None, rng)
        if made is not None and rng.random() < (0.15 if among(made, SLEEVE_PARTS).any() else 0.8):
            yield from _paled(View(name, photo, {Part: exactly(made)}, 1.5, _INNER), rng)
    for name in corpus.names("studio"):
        rng, visible = seeded("ghost", name), corpus.label("visible", "studio", name)
        if visible is None:
            continue
        photo = corpus.photo("studio", name)
        if seeded("worn", name).random() < 0.4:  # shops also show a top on a model
            yield View(name, photo, {Part: exactly(top_parts(visible))}, 0.6, _INNER).framed()
        cut_out = ghost(photo, visible, rng)
        if cut_out is not None:
            view = View(name, cut_out[0], {Part: exactly(cut_out[1])}, 1.5)
            real = phones and rng.random() < 0.3
            yield _staged(view, _backdrop(corpus, phones, rng) if real else None, rng)
    for name in phones:
        photo = corpus.photo("phone", name)
        sets = phone_hints(corpus, name, photo)
        if corpus.categories(name)[0] <= CATEGORIES.index("outer"):  # only tops have had a teacher
            sets = _labelled(corpus, "phone", name, sets)
        yield View(name, photo, {Part: sets}, 0.5, bits(*corpus.categories(name))).framed()
    yield from _nothing(corpus, phones)


def _nothing(corpus: Corpus, phones: list[str]) -> Iterator[View]:
    """Pictures without a garment: backdrops, street scenery, plain colours and noise."""
    streets = corpus.names("street")
    empty = np.full(SIZE[::-1], bits(Part.BACKGROUND), np.uint16)
    for n in range(len(phones) // 14):
        rng = seeded("nothing", n)
        if n % 4 == 0:
            grain = rng.normal(rng.uniform(0, 255, 3), rng.choice([0, 3, 60]), (*empty.shape, 3))
            image = grain.clip(0, 255).astype(np.uint8)
        elif n % 4 == 1 or not streets:
            image = _backdrop(corpus, phones, rng)
        else:
            photo = corpus.photo("street", rng.choice(streets))
            width = size_of(photo)[0] / 4
            image = cut(photo, Box(0, rng.uniform(0, 2 * width), width, 1.6 * width), SIZE)
        yield View(f"nothing/{n}", image, {Part: empty}, 0.7, bits(NO_GARMENT))
