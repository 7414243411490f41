"""Products in other colours, prints and cuts, whose labels stay as exact as they were."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from mtvton_core.geometry import Box, size_of
from mtvton_core.labels import CATEGORIES, SLEEVE_PARTS, Part
from mtvton_core.masks import among, blur, distance_to, grow, mix, nearest_known, ramp
from mtvton_core.networks.parsers import SIZE
from mtvton_core.tensors import to_pixels

from .allowed import bits, roughly
from .corpus import Corpus
from .views import View

INNER, _DRESS = (bits(CATEGORIES.index(category)) for category in ("inner", "dress"))
_BUSY = 22
"""The spread of the brightness in a swatch with a print."""


def swatch(photo: np.ndarray, parts: np.ndarray) -> np.ndarray | None:
    """A square from the middle of a product, if it is printed all over."""
    _, half, _, (x, y) = cv2.minMaxLoc(distance_to(np.pad(parts != Part.TORSO, 1, "maximum")))
    half = int(0.65 * half)
    square = photo[y - half : y + half, x - half : x + half]
    quarters = (q for rows in np.array_split(square, 2) for q in np.array_split(rows, 2, 1))
    return square if half > 20 and min(q.mean(2).std() for q in quarters) > _BUSY else None


def all_swatches(corpus: Corpus) -> list[np.ndarray]:
    return [
        square
        for name in corpus.names("product")
        if (made := corpus.label("parts", "product", name)) is not None
        and (square := swatch(corpus.photo("product", name), made)) is not None
    ]


def tiled(
    swatches: Sequence[np.ndarray], shape: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    """One of those prints over a picture of that height and width, from 0 to 1."""
    square, zoom = swatches[int(rng.integers(len(swatches)))], rng.uniform(0.7, 1.4)
    square = cv2.resize(square[..., rng.permutation(3)], None, fx=zoom, fy=zoom)
    tiles = np.pad(square, ((0, shape[0]), (0, shape[1]), (0, 0)), "symmetric")
    return np.roll(tiles, rng.integers(60, size=2), (0, 1))[: shape[0], : shape[1]] / 255


def printed(
    view: View, parts: np.ndarray, swatches: Sequence[np.ndarray], rng: np.random.Generator
) -> Iterator[View]:
    """A plain product with a busy print, which hides the neckline. Its own is known."""
    grey, cloth = view.image.mean(2), parts > 0
    core = grow(cloth, -2)
    front = grey[core & (parts != Part.INSIDE)]
    if not swatches or front.std() > 0.6 * _BUSY:
        return
    pattern = tiled(swatches, grey.shape, rng)
    back = np.roll(pattern, rng.integers(8, 40, 2), (0, 1))
    back += (rng.choice([0.8, back.mean()]) - back) * rng.choice([0, 0, 0.3, 0.6])
    pattern += (back - pattern) * blur(parts == Part.INSIDE, 0.5)[..., None]
    shade = nearest_known((grey + 25) / (np.median(front) + 25), core)[..., None]
    dyed = to_pixels((pattern + 0.1) * shade.clip(0.3, 1.3) ** rng.uniform(0.6, 1.3) - 0.1)
    dyed = mix(dyed, view.image, blur(core & (shade[..., 0] > 2), 0.5))  # the label
    view.image = mix(np.full_like(dyed, view.image[2, 2]), dyed, blur(cloth, 0.6))
    yield view.framed(mirror=rng.random() < 0.5)


def backlit(view: View, parts: np.ndarray, rng: np.random.Generator) -> Iterator[View]:
    """The backdrop shining through the back of thin cloth, or through a keyhole in it."""
    inside, (rows, columns) = parts == Part.INSIDE, np.indices(parts.shape)
    single = inside & (np.cumsum(parts > 0, 0) > rng.uniform(3, 22))  # the collar is double
    if single.sum() < 300:
        return
    backdrop, box = np.full_like(view.image, view.image[2, 2]), Box.whole(parts).around(inside)
    if rng.random() < 0.75:
        cells = rng.normal(0, 1, (len(parts), parts.shape[1] // rng.choice([1, 3, 8])))
        slubs = blur(cv2.resize(cells, size_of(parts)), 0.5) * rng.uniform(0, 0.8)
        through = rng.uniform(0.08, 0.5) * (1 + slubs).clip(0, 2) * blur(single, 0.7)
        view.image = mix(view.image, backdrop, through.astype(np.float32))
    else:
        width, height = rng.uniform(3, 11), rng.uniform(0.35, 0.8) * box.height
        aside, down = columns - box.x - box.width / 2, rows - box.y - 8 - height
        hole = (np.hypot(aside / width, down / height) < 1) & inside
        view.image = mix(view.image, backdrop, blur(hole, 0.6))
        view.maps[Part][hole] |= bits(Part.BACKGROUND)
    yield view.framed(mirror=rng.random() < 0.5)


def paled(view: View, parts: np.ndarray, rng: np.random.Generator) -> Iterator[View]:
    """A dark product, or its trim, made nearly white. Real ones have no exact outline."""
    backdrop, cloth = view.image[2, 2].astype(np.float32), view.maps[Part] != bits(Part.BACKGROUND)
    contrast = np.abs(view.image - backdrop).max(2)
    if np.quantile(contrast[cloth], 0.1) < 40:
        return
    grey = np.log(view.image.mean(2) + 30)
    shade = ((grey - np.median(grey[cloth])) / (grey[grow(cloth, -2)].std() + 0.02)).clip(-3, 1.5)
    shade = nearest_known(shade, grow(cloth, -2))
    tint = rng.uniform(236, 253) + rng.normal(0, 3, 3)
    form = cv2.resize(
        rng.normal(0, rng.uniform(0, 7), (5, 6)), size_of(shade), interpolation=cv2.INTER_CUBIC
    )
    pale = tint + (rng.uniform(1, 6) * shade + form)[..., None]
    if rng.random() < 0.5:  # highlights that are cut off at the backdrop's own level
        pale = np.minimum(pale, backdrop)
    pale = to_pixels(pale / 255)
    edge = ramp(contrast, 4, np.quantile(contrast[cloth], 0.1)) * grow(cloth, 1)
    pale = mix(np.full_like(pale, backdrop), pale, edge.astype(np.float32))
    sleeves, rows = among(parts, SLEEVE_PARTS), np.indices(parts.shape)[0]
    if sleeves.any() and rng.random() < 0.7:
        band = rng.uniform(5, 14)
        cuffs = sleeves & (rows > np.quantile(rows[sleeves], rng.uniform(0.8, 0.95)))
        collar = distance_to(parts == Part.INSIDE) < band
        stripes = (rows + rng.uniform(0, 80)) % (8 * band) < rng.uniform(1, 4) * band
        yoke = rows < np.quantile(rows[cloth], rng.uniform(0.2, 0.5))
        unprinted = distance_to(grow(parts == Part.TORSO, -60)) > rng.uniform(10, 45)
        trims = collar | cuffs, collar, sleeves, stripes, yoke, unprinted
        trim = grow(trims[rng.integers(len(trims))], 2)
        pale = mix(view.image, pale, blur(trim, 0.6))
    view.image = cv2.imdecode(cv2.imencode(".jpg", pale, (cv2.IMWRITE_JPEG_QUALITY, 90))[1], 1)
    yield view.framed(mirror=rng.random() < 0.5)


def recut(name: str, photo: np.ndarray, parts: np.ndarray, rng: np.random.Generator) -> View:
    """A top made flared, or long enough to be a dress: then only its proportions tell which."""
    bounds, dress = Box.whole(parts).around(parts > 0), rng.random() < 0.5
    chest, (height, width) = bounds.y + 0.35 * bounds.height, parts.shape
    stretch = rng.uniform(1.6, 2.8) if dress else rng.uniform(0.9, 1.15)
    flare = rng.uniform(0, 0.9) * (rng.random() < 0.6) if dress else rng.uniform(0.2, 0.7)
    rows, columns = np.indices((2 * height + 200, 2 * width), np.float32)
    rows = np.where(rows < chest, rows, chest + (rows - chest) / stretch)
    widening = 1 + flare * ramp(rows, chest - 0.15 * bounds.height, bounds.bottom)
    places = cv2.merge([bounds.x + bounds.width / 2 + (columns - width) / widening, rows])
    photo = cv2.remap(photo, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    parts = cv2.remap(parts, places, None, cv2.INTER_NEAREST)
    view = View(name, photo, {Part: roughly(parts, 1)}, 1.2, _DRESS if dress else INNER)
    box = Box.whole(parts).around(parts > 0).shaped(SIZE, rng.uniform(1.05, 1.3))
    return view.framed(box, mirror=rng.random() < 0.5)
