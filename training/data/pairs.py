"""People with the products that they wear, framed as the warpers see them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from mtvton_core.anatomy import whole_torso
from mtvton_core.framing import SIZE, framed_cloth, product_frame
from mtvton_core.geometry import Box, cut
from mtvton_core.labels import BOTTOMS, LEG_PARTS, PARTS_OF, WORN_BOTTOM, WORN_TORSO, Part, Visible
from mtvton_core.masks import among, blur, grow, main_pieces
from mtvton_core.part_maps import BRIEF_LEGS
from mtvton_core.worn import seen_parts

from .allowed import mirror_labels
from .corpus import Corpus, gathered
from .flat_lays import laid_flat
from .matches import spotted_flow, turn_of
from .recuts import askew, reframed, trimmed
from .rendered import Rendered
from .split import held_out
from .wearers import Wearer, unsteady

_TRIMMED = {"inner": 0.3, "dress": 0.3, "skirt": 0.05}


class Product(NamedTuple):
    cloth: np.ndarray
    parts: np.ndarray
    laid_flat: bool = False

    @classmethod
    def of(cls, photo: np.ndarray, parts: np.ndarray) -> "Product":
        frame = product_frame(parts, Box.whole(parts))
        parts = cut(parts, frame, SIZE, nearest=True, fill=0)
        return cls(framed_cloth(photo, frame, parts), parts)

    def mirrored(self) -> "Product":
        return self._replace(cloth=cv2.flip(self.cloth, 1), parts=mirror_labels(self.parts, Part))

    def jittered(self, rng: np.random.Generator) -> tuple["Product", np.ndarray]:
        """Also the affine map from this frame's places, -1 to 1, to the new one's."""
        box = Box.whole(self.parts).shaped(SIZE, np.exp(rng.normal(0, 0.025)))
        box, angle = box.moved(*rng.normal(0, 0.01, 2)), rng.normal(0, 0.02)
        parts = cut(self.parts, box, SIZE, nearest=True, fill=0, angle=angle)
        turning = cv2.getRotationMatrix2D((0, 0), np.degrees(angle), 1)[:, :2]
        offset = np.subtract(SIZE, (2 * box.x + box.width, 2 * box.y + box.height))
        moved = turning @ np.column_stack([np.diag(SIZE), offset]) / [[box.width], [box.height]]
        return self._replace(cloth=cut(self.cloth, box, SIZE, angle=angle), parts=parts), moved


def _in_frame(pixels: np.ndarray, frame: Box) -> np.ndarray:
    """Places in a photo as places from -1 to 1 over a frame on it."""
    across, down = 2 / frame.width, 2 / frame.height
    framing = np.array([[across, 0, -across * frame.x - 1], [0, down, -down * frame.y - 1]])
    return cv2.transform(pixels.astype(np.float32), framing)


@dataclass(frozen=True)
class RealPair:
    wearer: Wearer
    product: Product

    @property
    def name(self) -> str:
        return self.wearer.name

    def draw(self, rng: np.random.Generator) -> tuple[Wearer, Product]:
        wearer = self.wearer.framed(rng, self.product.parts)
        product, moved = self.product.jittered(rng)
        if wearer.places is not None:
            wearer = replace(wearer, places=cv2.transform(wearer.places, moved))
        return wearer, product


@dataclass(frozen=True)
class RenderedPair:
    """It has exact maps and flows, and blank pictures: real photos teach how cloth looks."""

    figure: Rendered
    index: int

    @property
    def name(self) -> str:
        return self.figure.name

    @property
    def category(self) -> str:
        return self.figure.categories[self.index]

    @property
    def snapshot(self) -> bool:
        return self.figure.snapshots[self.index]

    def exact(self) -> tuple[Wearer, Product]:
        """The wearer is not framed yet, and its places run from -1 to 1 over the product."""
        keys = (f"{key}{self.index}" for key in ("worn", "flow", "parts"))
        body, worn, flow, parts = self.figure.read("body", *keys)
        frame = product_frame(parts, Box.whole(parts))
        blank, nothing = np.zeros((*SIZE[::-1], 3), np.uint8), np.zeros_like(body)
        wearer = Wearer(self.name, self.category, blank, nothing, worn, [body], nothing)
        wearer = replace(
            wearer, places=_in_frame(flow, frame), turn=self.figure.turn, rendered=True
        )
        parts = cut(parts, frame, SIZE, nearest=True, fill=0)
        return wearer, Product(blank, parts, self.snapshot)

    def draw(self, rng: np.random.Generator) -> tuple[Wearer, Product]:
        wearer, product = self.exact()
        body = unsteady(wearer.bodies[0], rng)
        if rng.random() < 0.25:  # a half-length photo
            torso = whole_torso(body, Box.whole(body))
            least = 1.1 if self.category in BOTTOMS else 0.9
            body = body[: round(torso.y + rng.uniform(least, 1.7) * torso.height)]
        # A segmenter's outlines are rounder than the renderer's.
        parts = cv2.medianBlur(product.parts, int(rng.choice([1, 3, 5])))
        legs = among(parts, LEG_PARTS)
        if legs.sum() < BRIEF_LEGS * (parts == Part.HIP).sum() and rng.random() < 0.6:
            parts[legs] = Part.HIP
        assert wearer.places is not None
        worn, places, lens = wearer.worn, wearer.places, None
        if rng.random() < _TRIMMED.get(self.category, 0):
            (parts, worn), lens = trimmed(parts, worn, places, wearer.bodies[0], rng), np.eye(3)
        if product.laid_flat and rng.random() < (0.6 if self.category == "pants" else 0.2):
            lens = askew(self.category, rng)
        if lens is not None:
            parts, places = reframed(parts, places, lens)
        wearer = replace(wearer, worn=worn, places=places)
        # Now and then the segmenter mistakes one kind of photo for the other.
        product = Product(product.cloth, parts, product.laid_flat != (rng.random() < 0.04))
        return replace(wearer, bodies=[body]).framed(rng, parts), product


Pair = RealPair | RenderedPair


def drawn(
    pair: Pair, rng: np.random.Generator, mirror: bool, flat: float = 0.0
) -> tuple[Wearer, Product]:
    """`flat` is the share of real tops whose parts are laid flat, though not their cloth."""
    wearer, product = pair.draw(rng)
    if flat and not wearer.rendered and wearer.category == "inner" and rng.random() < flat:
        product = Product(product.cloth, laid_flat(product.parts, rng), laid_flat=True)
        wearer = replace(wearer, places=None)
    return (wearer.mirrored(), product.mirrored()) if mirror else (wearer, product)


def squash(worn: np.ndarray, parts: np.ndarray) -> float:
    """How much shorter, for its width, a torso is worn than it is in the product photo."""
    if not (worn == Part.TORSO).any():
        return 1.0
    (worn_y, worn_x), (y, x) = (np.std(np.nonzero(m == Part.TORSO), 1) + 1 for m in (worn, parts))
    return y / x * worn_x / worn_y


def product_parts(corpus: Corpus, name: str) -> np.ndarray | None:
    parts = corpus.label("parts", "product", name)
    if parts is None or (parts == PARTS_OF[corpus.category(name)][0]).mean() < 0.01:
        return None
    return parts * main_pieces(parts > 0, 0.05)


def matched(corpus: Corpus, pair: RealPair) -> RealPair:
    """With its true flow and turn, if its print was found again on the wearer."""
    matches, wearer = corpus.numbers("matches", "studio", pair.name), pair.wearer
    parts = product_parts(corpus, pair.name)
    if matches is None or not len(matches) or parts is None:
        return pair
    frame = product_frame(parts, Box.whole(parts))
    places = _in_frame(spotted_flow(matches, wearer.worn.shape), frame)
    turn = np.nan_to_num(turn_of(matches, parts, wearer.worn), nan=wearer.turn)
    return replace(pair, wearer=replace(wearer, places=places, turn=float(turn)))


def load_pairs(corpus: Corpus, swaps: bool) -> list[RealPair]:
    """The real pairs and, if asked for, the generated ones whose product is at hand."""

    def named_product(name: str) -> tuple[str, Product] | None:
        parts = product_parts(corpus, name)
        return None if parts is None else (name, Product.of(corpus.photo("product", name), parts))

    def pair(names: tuple[str, str, str]) -> RealPair | None:
        group, name, garment = names
        if garment not in products or (group == "swap" and (held_out(name) or held_out(garment))):
            return None
        wearer, product = Wearer.load(corpus, group, name), products[garment]
        # A top far longer than its product has been run together with a skirt by the labels.
        fits = wearer and squash(wearer.worn, product.parts) > 0.8
        return RealPair(wearer, product) if wearer and fits else None

    products = dict(gathered(named_product, corpus.names("product"), "Loading products"))
    wanted = [("studio", name, name) for name in corpus.names("studio")]
    if swaps:
        wanted += [("swap", person, garment) for person, garment in corpus.swaps().items()]
    return gathered(pair, wanted, "Loading pairs")


def rendered_pairs(figures: Sequence[Rendered]) -> list[RenderedPair]:
    return [RenderedPair(f, index) for f in figures for index in range(len(f.categories))]


def rendered_weights(
    pairs: Sequence[RenderedPair], total: float, shares: Mapping[str, float]
) -> list[float]:
    """For a `Sampler`. A category has its share of the total, however many of it were rendered."""
    counts = Counter(pair.category for pair in pairs)
    return [total * shares[pair.category] / counts[pair.category] for pair in pairs]


def street_wearers(corpus: Corpus) -> list[Wearer]:
    """Each street photo's outermost top, and its trousers or skirt."""

    def wearers(name: str) -> list[Wearer | None]:
        visible = corpus.label("visible", "street", name)
        areas = np.bincount([] if visible is None else visible.ravel(), minlength=len(Visible))
        top = (
            Visible.OUTER if areas[Visible.OUTER] > 500 else max(WORN_TORSO, key=areas.__getitem__)
        )
        labels = (top, max(WORN_BOTTOM, key=areas.__getitem__))
        return [Wearer.load(corpus, "street", name, label.name.lower()) for label in labels]

    both = gathered(wearers, corpus.names("street"), "Loading street photos")
    return list(filter(None, chain.from_iterable(both)))


def named_wearers(corpus: Corpus, group: str, names: Sequence[str]) -> list[Wearer]:
    return gathered(partial(Wearer.load, corpus, group), names, "Loading people")


def _if_plain(wearer: Wearer) -> RealPair | None:
    seen = grow(seen_parts(wearer.visible, wearer.bodies[0], wearer.category) > 0, -3)
    if seen.sum() < 2500:
        return None
    light = np.log(wearer.photo + np.float32(20))
    hues = np.diff(light[seen], axis=1)
    detail = np.abs(light - blur(light, 2))[seen]
    if hues.std(0).max() > 0.07 or detail.mean() > 0.06 or np.quantile(detail, 0.995) > 0.3:
        return None
    flat = np.full_like(wearer.photo, np.median(wearer.photo[seen], 0))
    return RealPair(wearer, Product.of(flat, wearer.worn))


def plain_pairs(corpus: Corpus) -> list[RealPair]:
    """Plain worn garments, each with its own flat colour as the product: they teach shading."""
    unpaired = sorted(set(corpus.names("studio")) - set(corpus.names("product")))
    wearers = named_wearers(corpus, "studio", unpaired)
    wearers += named_wearers(corpus, "swap", corpus.names("swap")) + street_wearers(corpus)
    return gathered(_if_plain, wearers, "Finding plain cloth")
