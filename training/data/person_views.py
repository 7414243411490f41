"""What the PersonParser learns from: studio and street people, and pictures with nobody in them."""

from collections.abc import Iterator

import numpy as np

from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.labels import (
    BODY_ARMS,
    BODY_HANDS,
    BODY_THIGHS,
    WORN_BOTTOM,
    WORN_TOP,
    WORN_TORSO,
    Body,
    Visible,
)
from mtvton_core.masks import among, blur, grow, mix
from mtvton_core.networks.parsers import SIZE

from .allowed import ANY, bits, exactly, roughly
from .corpus import Corpus
from .views import View, recolour, seeded

_LEGS = (*BODY_THIGHS, Body.LEFT_SHIN, Body.RIGHT_SHIN)
_FEET = (Body.LEFT_FOOT, Body.RIGHT_FOOT)


def only(sets: np.ndarray, *labels: int) -> np.ndarray:
    """Where partial labels allow nothing but those labels."""
    return sets & (ANY ^ bits(*labels)) == 0


def _body_hints(visible: np.ndarray) -> np.ndarray:
    """What the visible map alone says of the body beneath it."""
    body = np.full_like(visible, ANY)
    upper = (Body.TORSO, *BODY_ARMS, *BODY_THIGHS, Body.BACKGROUND)
    body[only(visible, *WORN_TOP)] = bits(*upper, Body.LEFT_SHIN, Body.RIGHT_SHIN)
    pants = only(visible, Visible.PANTS)
    body[pants] = bits(Body.TORSO, *_LEGS, Body.BACKGROUND)
    body[grow(pants, -5)] = bits(Body.TORSO, *_LEGS)
    body[grow(only(visible, Visible.INNER, *WORN_TOP[3:]), -6)] = bits(Body.TORSO, *BODY_ARMS)
    body[only(visible, Visible.SHOES)] = bits(*_FEET, *_LEGS, Body.BACKGROUND)
    skin = (visible & bits(Visible.LEFT_ARM) > 0) & (visible != ANY)
    body[skin] = bits(Body.HEAD, Body.TORSO, *BODY_ARMS, *BODY_HANDS, *_LEGS, *_FEET)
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
        visible[grow(made == Visible.DRESS, 8) & among(made, WORN_TORSO)] = bits(
            Visible.INNER, *WORN_BOTTOM
        )
        visible[among(made, WORN_BOTTOM)] |= bits(*WORN_BOTTOM)
    fitted = corpus.label("body", "studio", name)
    body = _body_hints(visible) if fitted is None else exactly(fitted)
    return View(name, corpus.photo(group, name), {Visible: visible, Body: body}, weight)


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
    maps = {Visible: visible, Body: _body_hints(visible)}
    return View(name, corpus.photo("street", name), maps, 0.7)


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


def _scenery(corpus: Corpus, name: str, like: np.ndarray) -> np.ndarray:
    """The strip of a street photo beside its subject, mirrored to fill a picture."""
    photo = corpus.photo("street", name)
    strip = photo[: photo.shape[0] * 2 // 3, : photo.shape[1] // 4]
    tiled = np.hstack([strip, strip[:, ::-1], strip])
    return cut(tiled, Box.whole(tiled), size_of(like))


def person_views(corpus: Corpus) -> Iterator[View]:
    streets = corpus.names("street")
    for group in ("studio", "swap"):
        for name in corpus.names(group):
            rng, view = seeded(group, name), _studio(corpus, group, name)
            if view is None:
                continue
            yield view.framed()
            if view.weight > 1 or rng.random() < 0.2:
                outdoors = streets and rng.random() < 0.45
                scenery = _scenery(corpus, rng.choice(streets), view.image) if outdoors else None
                yield _varied(view, scenery, rng)
    for name in streets:
        rng, view = seeded("street", name), _street(corpus, name)
        if rng.random() < 0.5:
            yield view.framed()
            continue
        person = Box.whole(view.image).around(~only(view.maps[Visible], Visible.BACKGROUND))
        upper = Box(person.x, person.y, person.width, person.height * rng.uniform(0.55, 0.75))
        yield view.framed(upper.shaped(SIZE, 1.08), mirror=rng.random() < 0.5)
    for group in ("product", "phone"):
        for name in corpus.names(group)[::12]:
            image = corpus.photo(group, name)
            nobody = np.full(image.shape[:2], bits(Body.BACKGROUND), np.uint16)
            yield View(name, image, {Visible: nobody, Body: nobody}, 0.4).framed()
