"""What the ClothSegmenter learns from: products, worn tops and their ghosts, and phone photos."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.labels import CATEGORIES, NO_GARMENT, ON_A_PERSON, SLEEVE_PARTS, Part
from mtvton_core.masks import among, blur, distance_to, grow, mix
from mtvton_core.networks.parsers import SIZE

from .allowed import ANY, bits, exactly, roughly
from .backdrops import Backdrops, plain
from .corpus import Corpus
from .garment_hints import phone_hints, product_hints, worn_deeper
from .ghosts import ghost
from .rendered import Rendered
from .restyling import INNER, all_swatches, backlit, paled, printed, recut
from .views import View, recolour, seeded

_RENDERED = {"inner": 0.1, "outer": 0.8, "pants": 0.55, "skirt": 0.6, "dress": 0.7}
"""The share of the rendered products that is worth encoding."""
_DEEPER = 50
"""How many rows lower than the model's label a product's neckline may lie."""
_RESTAGED = (0.1, 0.8, 0.25, 0.5, 0.5, 0)
"""Likewise of each category's phone photos, moved to a shop's backdrop."""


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
        backdrop = plain(rng, SIZE)
    else:
        shadow = np.roll(blur(cloth, rng.uniform(1, 6)), rng.integers(-5, 6, 2), (0, 1))
        backdrop = mix(backdrop, np.zeros_like(backdrop), shadow * float(rng.uniform(0.1, 0.6)))
        view.image = mix(
            view.image, np.zeros_like(backdrop), np.full_like(shadow, rng.uniform(0, 0.3))
        )
        cloth = grow(cloth, -1)
    view.image = mix(backdrop, view.image, blur(cloth, 0.6))
    return view


def _short_sleeved(parts: np.ndarray) -> bool:
    bounds, sleeves = Box.whole(parts).around(parts > 0), among(parts, SLEEVE_PARTS)
    return (
        bounds.height > bounds.width and not sleeves[round(bounds.y + 0.55 * bounds.height) :].any()
    )


def _labelled(corpus: Corpus, group: str, name: str, hints: np.ndarray) -> np.ndarray:
    """The hints, narrowed to the model's labels away from the lines between two parts."""
    made = corpus.label("parts", group, name)
    if made is None:
        return hints
    sets = roughly(made, 2)
    # A model taught by its own labels finds ever less inside, so that edge is left to the ghosts.
    inside = (made == Part.INSIDE).view(np.uint8)
    deeper = cv2.dilate(inside, np.ones((_DEEPER, 1), np.uint8), anchor=(0, _DEEPER - 1))
    doubt = deeper if group == "product" else inside
    sets[(distance_to(doubt > 0) < 14) & (made > 0)] |= bits(Part.INSIDE)
    doubted = (made == Part.BACKGROUND) & (hints != bits(Part.BACKGROUND)) & (group == "product")
    return np.where(doubted, hints, sets & hints | exactly(made))


def _products(corpus: Corpus, backdrops: Backdrops) -> Iterator[View]:
    swatches = all_swatches(corpus)
    for name in corpus.names("product"):
        rng, photo = seeded("product", name), corpus.photo("product", name)
        hints, kind = (
            product_hints(corpus, name, photo),
            bits(CATEGORIES.index(corpus.category(name))),
        )
        sets = _labelled(corpus, "product", name, hints)
        made = corpus.label("parts", "product", name)
        doubted = made is not None and worn_deeper(corpus, name, made)
        if doubted:
            sets[sets & bits(Part.TORSO) > 0] |= bits(Part.INSIDE)
        yield View(name, photo, {Part: sets}, 1.0, kind).framed()
        if made is None or not made.any() or doubted:
            continue
        if backdrops.phones and rng.random() < 0.4:
            backdrop = backdrops.indoors(rng, SIZE) if rng.random() < 0.8 else None
            yield _staged(View(name, photo, {Part: exactly(made)}, 1.0, kind), backdrop, rng)
        if rng.random() < (0.35 if among(made, SLEEVE_PARTS).any() else 0.8):
            yield from paled(View(name, photo, {Part: exactly(made)}, 1.5, kind), made, rng)
        if corpus.label("inside", "product", name) is not None:
            view = View(name, photo, {Part: exactly(made)}, 1.5, kind)
            yield from printed(view, made, swatches, seeded("print", name))
            view = View(name, photo, {Part: exactly(made)}, 1.5, kind)
            yield from backlit(view, made, seeded("backlit", name))
        rng = seeded("recut", name)
        if kind == INNER and _short_sleeved(made):
            for _ in range(1 if among(made, SLEEVE_PARTS).any() else 3):
                yield recut(name, photo, made, rng)


def _people(corpus: Corpus, backdrops: Backdrops) -> Iterator[View]:
    """Ghosts of worn tops; and people, whose clothes the PersonParser tells apart."""
    for name in corpus.names("studio"):
        rng, visible = seeded("ghost", name), corpus.label("visible", "studio", name)
        if visible is None:
            continue
        photo = corpus.photo("studio", name)
        if seeded("worn", name).random() < 0.4:
            yield _person(name, photo).framed()
        cut_out = ghost(photo, visible, rng) if corpus.category(name) == "inner" else None
        if cut_out is not None:
            view = View(name, cut_out[0], {Part: exactly(cut_out[1])}, 1.5)
            real = backdrops.phones and rng.random() < 0.3
            yield _staged(view, backdrops.indoors(rng, SIZE) if real else None, rng)
    for number, name in enumerate(backdrops.streets[::3]):
        view, rng = _person(name, corpus.photo("street", name)), seeded("worn", name)
        width, height = size_of(view.image)
        headless = Box(0, rng.uniform(0.15, 0.42) * height, width, 0.58 * height).shaped(SIZE)
        yield view.framed(headless if number % 2 else None)


def _person(name: str, photo: np.ndarray) -> View:
    anything = np.full(photo.shape[:2], ANY, np.uint16)
    return View(name, photo, {Part: anything}, 0.2, bits(ON_A_PERSON))


def _nothing(corpus: Corpus, backdrops: Backdrops) -> Iterator[View]:
    """Pictures without a garment: backdrops, street scenery, plain colours and noise."""
    empty = np.full(SIZE[::-1], bits(Part.BACKGROUND), np.uint16)
    for n in range(len(backdrops.phones) // 14):
        rng = seeded("nothing", n)
        if n % 4 == 0:
            grain = rng.normal(rng.uniform(0, 255, 3), rng.choice([0, 3, 60]), (*empty.shape, 3))
            image = grain.clip(0, 255).astype(np.uint8)
        elif n % 4 == 1 or not backdrops.streets:
            image = backdrops.indoors(rng, SIZE)
        else:
            photo = corpus.photo("street", rng.choice(backdrops.streets))
            width = size_of(photo)[0] / 4
            image = cut(photo, Box(0, rng.uniform(0, 2 * width), width, 1.6 * width), SIZE)
        yield View(f"nothing/{n}", image, {Part: empty}, 0.7, bits(NO_GARMENT))


def rendered_views(figures: Sequence[Rendered]) -> Iterator[View]:
    for figure in figures:
        for index, category in enumerate(figure.categories):
            if seeded(figure.name, index).random() < _RENDERED[category]:
                photo, parts = figure.read(f"product{index}", f"parts{index}")
                # Drawn jackets and tops look alike, so they say nothing of which is which.
                kinds = ("inner", "outer") if category in ("inner", "outer") else (category,)
                yield View(
                    figure.name,
                    photo,
                    {Part: exactly(parts)},
                    1.3,
                    bits(*map(CATEGORIES.index, kinds)),
                )


def garment_views(corpus: Corpus, figures: Sequence[Rendered]) -> Iterator[View]:
    backdrops = Backdrops(corpus)
    yield from _products(corpus, backdrops)
    yield from _people(corpus, backdrops)
    for name in backdrops.phones:
        photo = corpus.photo("phone", name)
        sets = _labelled(corpus, "phone", name, phone_hints(corpus, name, photo))
        kinds, made = corpus.categories(name), corpus.label("parts", "phone", name)
        yield View(name, photo, {Part: sets}, 0.7, bits(*kinds)).framed()
        # Otherwise a shop's backdrop would mean a top, since all the real products are tops.
        rng = seeded("shop", name)
        if made is not None and made.any() and rng.random() < _RESTAGED[kinds[0]]:
            bright = cv2.convertScaleAbs(photo, alpha=rng.uniform(1, 1.3))
            yield _staged(View(name, bright, {Part: exactly(made)}, 1.2, bits(*kinds)), None, rng)
    yield from rendered_views(figures)
    yield from _nothing(corpus, backdrops)
