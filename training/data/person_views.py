"""What the PersonParser learns from: studio and street people, and pictures with nobody in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mtvton_core.geometry import Box, size_of
from mtvton_core.labels import (
    ARMS,
    BODY_ARMS,
    BODY_FEET,
    BODY_HANDS,
    BODY_LEGS,
    BODY_THIGHS,
    SKIN,
    WORN_BOTTOM,
    WORN_TOP,
    WORN_TORSO,
    Body,
    Visible,
)
from mtvton_core.masks import among, blur, grow, hull, mix
from mtvton_core.networks.parsers import SIZE

from .allowed import ANY, bits, exactly, roughly
from .backdrops import Backdrops
from .corpus import Corpus
from .hair import cloth_among_hair, in_other_cloth, wisps, with_wisps
from .rendered import Rendered
from .restyling import all_swatches
from .views import View, recolour, seeded

_RENDERED = 1500
"""How many rendered figures are worth encoding."""


def only(sets: np.ndarray, *labels: int) -> np.ndarray:
    """Where partial labels allow nothing but those labels."""
    return sets & (ANY ^ bits(*labels)) == 0


def _body_hints(visible: np.ndarray) -> np.ndarray:
    """What the visible map alone says of the body beneath it."""
    body = np.full_like(visible, ANY)
    upper = (Body.TORSO, *BODY_ARMS, *BODY_THIGHS, Body.BACKGROUND)
    body[only(visible, *WORN_TOP)] = bits(*upper, Body.LEFT_SHIN, Body.RIGHT_SHIN)
    pants = only(visible, Visible.PANTS)
    body[pants] = bits(Body.TORSO, *BODY_LEGS, Body.BACKGROUND)
    body[grow(pants, -8)] = bits(Body.TORSO, *BODY_LEGS)
    body[grow(only(visible, Visible.INNER, *WORN_TOP[3:]), -6)] = bits(Body.TORSO, *BODY_ARMS)
    shoes = only(visible, Visible.SHOES)
    body[shoes] = bits(*BODY_FEET, *BODY_LEGS, Body.BACKGROUND)
    body[grow(shoes, -3)] = bits(*BODY_FEET, *BODY_LEGS)
    skin = (visible & bits(Visible.LEFT_ARM) > 0) & (visible != ANY)
    body[skin] = bits(Body.HEAD, Body.TORSO, *BODY_ARMS, *BODY_HANDS, *BODY_LEGS, *BODY_FEET)
    body[only(visible, Visible.LEG_SKIN)] = bits(*BODY_LEGS, *BODY_FEET)
    body[only(visible, Visible.BACKGROUND)] = bits(Body.BACKGROUND)
    return body


def _studio(corpus: Corpus, group: str, name: str) -> View | None:
    """A swap has its studio photo's body map, which teaches that clothes do not move the body."""
    visible, weight = corpus.published_visible(group, name), 2.0
    if visible is None:
        made, weight = corpus.label("visible", group, name), 1.0
        if made is None:
            return None
        visible = roughly(made, 2)
        if corpus.category(name) == "inner":
            doubtful = grow(made == Visible.DRESS, 8) & among(made, WORN_TORSO)
            visible[doubtful] = bits(Visible.INNER, *WORN_BOTTOM)
        visible[among(made, WORN_BOTTOM)] |= bits(*WORN_BOTTOM)
    fitted = corpus.label("body", "studio", name)
    body = _body_hints(visible) if fitted is None else exactly(fitted)
    return View(name, corpus.photo(group, name), {Visible: visible, Body: body}, weight)


def _restyled(
    view: View, made: np.ndarray, share: np.ndarray, swatches: Sequence[np.ndarray]
) -> Iterator[View]:
    """In other tops; the more hair lies over this one, the more of them."""
    rng, count = seeded("restyled", view.name), min(wisps(made).sum() // 700, 5)
    for _ in range(count):
        image = in_other_cloth(view.image, share, swatches, rng)
        box = Box.whole(image).shaped(SIZE, rng.uniform(0.85, 1.1)).moved(*rng.normal(0, 0.04, 2))
        yield View(view.name, image, view.maps, 2).framed(box, mirror=rng.random() < 0.5)


def _arms_in_front(corpus: Corpus, name: str) -> bool:
    """Folded or raised before the trunk: they are few, and the hardest to find in a sleeve."""
    body = corpus.label("body", "studio", name)
    if body is None:
        return False
    forearms = among(body, [arm.body[1] for arm in ARMS])
    return bool((forearms & hull(body == Body.TORSO)).sum() > 0.3 * forearms.sum())


def _with_limbs(visible: np.ndarray, body: np.ndarray) -> np.ndarray:
    """Cloth and skin on a fitted arm are that arm's, and skin on a leg is the leg's."""
    top, skin = only(visible, *WORN_TOP), only(visible, *SKIN)
    visible = np.where(
        skin & among(body, (*BODY_LEGS, *BODY_FEET)), bits(Visible.LEG_SKIN), visible
    )
    for arm in ARMS:
        visible[top & grow(among(body, arm.body[1:]), -1)] = bits(arm.sleeved)
        visible[skin & among(body, arm.body[1:])] = bits(arm.bare)
    return visible.astype(np.uint16)


def _street(corpus: Corpus, name: str) -> View:
    visible = corpus.published_visible("street", name)
    assert visible is not None
    head = only(visible, Visible.HAIR, Visible.FACE)
    upper = only(visible, *WORN_TOP)
    if head.any() and upper.any():  # these labels do not tell sleeves from torso, but places do
        height = np.ptp(np.nonzero(~only(visible, Visible.BACKGROUND))[0])
        middle = (np.nonzero(head)[1].mean() + 2 * np.nonzero(upper)[1].mean()) / 3
        rows, columns = np.indices(visible.shape)
        across = (columns - middle) / height
        low = rows > np.nonzero(head)[0].min() + 0.58 * height
        visible[upper & (low | (across < 0.07))] &= ANY ^ bits(Visible.LEFT_SLEEVE)
        visible[upper & (low | (across > -0.07))] &= ANY ^ bits(Visible.RIGHT_SLEEVE)
        down = (rows - np.nonzero(head)[0].min()) / height
        skin = visible == bits(*SKIN)
        visible[skin & (down > 0.66)] = bits(Visible.LEG_SKIN)
        visible[skin & (down < 0.44)] &= ANY ^ bits(Visible.LEG_SKIN)
    fitted = corpus.label("body", "street", name)
    if fitted is not None:
        visible = _with_limbs(visible, fitted)
    maps = {Visible: visible, Body: _body_hints(visible) if fitted is None else exactly(fitted)}
    return View(name, corpus.photo("street", name), maps, 1.5)


def _varied(view: View, scenery: np.ndarray | None, rng: np.random.Generator) -> View:
    """Another size, angle, side and colour of top, and perhaps another place."""
    visible = view.maps[Visible]
    top = grow(only(visible, *WORN_TOP), 0 if view.weight > 1 else 2)
    if rng.random() < 0.4 and top.any():
        view.image = recolour(view.image, top, rng)
    if scenery is not None:
        backdrop = only(visible, Visible.BACKGROUND)
        view.image = mix(
            view.image, scenery, blur(grow(backdrop, 1 if view.weight > 1 else 3), 0.7)
        )
    box = Box.whole(view.image).shaped(SIZE, rng.uniform(0.75, 1.35))
    return view.framed(box.moved(*rng.normal(0, 0.06, 2)), rng.normal(0, 0.08), rng.random() < 0.8)


def upper_box(figure: np.ndarray, rng: np.random.Generator) -> Box:
    """As much of a full-length figure as the PersonParser's closer look shows."""
    person = Box.whole(figure).around(figure)
    upper = Box(person.x, person.y, person.width, person.height * rng.uniform(0.55, 0.75))
    return upper.shaped(SIZE, 1.08)


def _upper(view: View, rng: np.random.Generator) -> View:
    box = upper_box(~only(view.maps[Visible], Visible.BACKGROUND), rng)
    return view.framed(box, mirror=rng.random() < 0.5)


def _far(view: View, scenery: np.ndarray, rng: np.random.Generator) -> View:
    """Small, and anywhere in the picture."""
    zoom = rng.uniform(1.4, 3.2)
    box = Box.whole(view.image).shaped(SIZE, zoom)
    box = box.moved(*rng.uniform(-1, 1, 2) * (1 - 1 / zoom) / 2)
    beyond = ~box.overlap(Box.whole(view.image), SIZE)
    view = view.framed(box)
    view.image = mix(view.image, scenery, blur(beyond, 2))
    for kind, sets in view.maps.items():
        sets[beyond] = bits(kind["BACKGROUND"])
    return view


def _unusual(view: View, backdrops: Backdrops, rng: np.random.Generator) -> Iterator[View]:
    """Now and then: far away, cut off at the waist, or lying, which must be seen to be refused."""
    lot, whole = rng.random(), Box.whole(view.image)
    if lot < 0.14:
        yield _far(view, backdrops.outdoors(rng, SIZE), rng)
    elif lot < 0.2:
        legs = Box(0, rng.uniform(0.25, 0.4) * whole.height, whole.width, 0.62 * whole.height)
        yield view.framed(legs.shaped(SIZE))
    elif lot < 0.3:
        angle = rng.choice([-1, 1]) * rng.choice([np.pi / 2, np.pi / 2, rng.uniform(0.8, np.pi)])
        yield view.framed(whole.shaped(SIZE, 1.3), angle)


def person_views(corpus: Corpus, figures: Sequence[Rendered]) -> Iterator[View]:
    backdrops, swatches = Backdrops(corpus), all_swatches(corpus)
    for group in ("studio", "swap"):
        for name in corpus.names(group):
            rng, view = seeded(group, name), _studio(corpus, group, name)
            if view is None:
                continue
            if (made := corpus.label("visible", group, name)) is not None:
                share = cloth_among_hair(view.image, made)
                view.maps[Visible] = with_wisps(view.maps[Visible], made, share)
                if share is not None:
                    yield from _restyled(view, made, share, swatches)
            yield replace(
                view, weight=view.weight * (1 + 2 * _arms_in_front(corpus, name))
            ).framed()
            if view.weight > 1 or rng.random() < 0.2:
                outdoors = backdrops.streets and rng.random() < 0.45
                scenery = backdrops.outdoors(rng, size_of(view.image)) if outdoors else None
                yield _varied(view, scenery, rng)
            elif rng.random() < 0.1:
                yield from _unusual(view, backdrops, rng)
    for name in backdrops.streets:
        rng, view = seeded("street", name), _street(corpus, name)
        yield view.framed()
        yield _upper(view, rng)
        yield from _unusual(view, backdrops, rng)
    for figure in figures[:_RENDERED]:
        rng, (photo, visible, body) = seeded(figure.name), figure.read("photo", "visible", "body")
        view = View(figure.name, photo, {Visible: exactly(visible), Body: exactly(body)}, 1.4)
        yield view.framed() if rng.random() < 0.7 else _upper(view, rng)
    for group in ("product", "phone"):
        for name in corpus.names(group)[::12]:
            image = corpus.photo(group, name)
            nobody = np.full(image.shape[:2], bits(Body.BACKGROUND), np.uint16)
            yield View(name, image, {Visible: nobody, Body: nobody}, 0.4).framed()
