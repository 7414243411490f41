"""People in tops, with the products that they wear, framed as the warpers see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from tqdm import tqdm

from mtvton_core.framing import SIZE, framed_cloth, product_frame, worn_frame
from mtvton_core.geometry import Box, cut
from mtvton_core.labels import BARE_ARMS, Body, Part, Visible
from mtvton_core.masks import among, grow, hull, main_pieces, nearest_known

from .allowed import mirror_labels
from .corpus import Corpus
from .ghosts import top_parts
from .split import held_out

OUTSIDE = 255
"""In a framed visible map, beyond the photo's edge."""


def whole_top(visible: np.ndarray, body: np.ndarray) -> np.ndarray:
    """The worn top's parts, continued behind arms, hair and things held."""
    parts = top_parts(visible)
    parts[~main_pieces(parts > 0, 0.01)] = Part.BACKGROUND
    hidden = among(visible, (Visible.HAIR, Visible.HELD))
    parts[
        among(visible, BARE_ARMS) & hull(parts == Part.TORSO) & grow(grow(parts > 0, 30), -30)
    ] = Part.TORSO
    behind = hidden & grow(body > Body.HEAD, 3)
    parts[behind] = nearest_known(parts, ~hidden & (visible != Visible.BACKGROUND))[behind]
    return parts


@dataclass(frozen=True)
class Wearer:
    name: str
    photo: np.ndarray
    visible: np.ndarray
    worn: np.ndarray
    bodies: Sequence[np.ndarray]
    """The parser's body maps. The last is from a photo in another top, if there is one."""
    other: np.ndarray
    """The visible map in another top, or in this one if there is none."""

    @classmethod
    def load(cls, corpus: Corpus, group: str, name: str) -> "Wearer | None":
        groups = (group, "swap" if group == "studio" else "studio")
        visibles, bodies = (
            [made for g in groups if (made := corpus.label(kind, g, name)) is not None]
            for kind in ("visible", "parsed")
        )
        worn = whole_top(visibles[0], bodies[0])
        if (worn == Part.TORSO).mean() < 0.02 or not all((b == Body.TORSO).any() for b in bodies):
            return None
        return cls(name, corpus.photo(group, name), visibles[0], worn, bodies, visibles[-1])

    def framed(self, rng: np.random.Generator, mirror: bool = False) -> "Wearer":
        """In a slightly random frame, with one body map: mostly that of the other top."""
        body = self.bodies[-1 if rng.random() < 0.75 else 0]
        box = worn_frame(body, Box.whole(body)).shaped(SIZE, np.exp(rng.normal(0, 0.05)))
        box, angle = box.moved(*rng.normal(0, 0.02, 2)), rng.normal(0, 0.04)
        photo = cut(self.photo, box, SIZE, angle=angle)
        visible, other = (
            cut(labels, box, SIZE, nearest=True, fill=OUTSIDE, angle=angle)
            for labels in (self.visible, self.other)
        )
        worn, body = (
            cut(labels, box, SIZE, nearest=True, angle=angle) for labels in (self.worn, body)
        )
        if mirror:
            photo = photo[:, ::-1].copy()
            visible, other = mirror_labels(visible, Visible), mirror_labels(other, Visible)
            worn, body = mirror_labels(worn, Part), mirror_labels(body, Body)
        return Wearer(self.name, photo, visible, worn, [body], other)


@dataclass(frozen=True)
class Product:
    cloth: np.ndarray
    parts: np.ndarray

    @classmethod
    def load(cls, corpus: Corpus, name: str) -> "Product | None":
        parts = corpus.label("parts", "product", name)
        if parts is None or (parts == Part.TORSO).mean() < 0.02:
            return None
        parts[~main_pieces(parts > 0, 0.05)] = Part.BACKGROUND
        frame = product_frame(parts, Box.whole(parts))
        parts = cut(parts, frame, SIZE, nearest=True, fill=0)
        return cls(framed_cloth(corpus.photo("product", name), frame, parts), parts)

    @cached_property
    def mirrored(self) -> "Product":
        return Product(self.cloth[:, ::-1].copy(), mirror_labels(self.parts, Part))

    def jittered(self, rng: np.random.Generator) -> "Product":
        box = Box.whole(self.parts).shaped(SIZE, np.exp(rng.normal(0, 0.025)))
        box, angle = box.moved(*rng.normal(0, 0.01, 2)), rng.normal(0, 0.02)
        parts = cut(self.parts, box, SIZE, nearest=True, fill=0, angle=angle)
        return replace(self, cloth=cut(self.cloth, box, SIZE, angle=angle), parts=parts)


Pair = tuple[Wearer, Product]


def squash(worn: np.ndarray, parts: np.ndarray) -> float:
    """How much shorter, for its width, a torso is worn than it is in the product photo."""
    (worn_y, worn_x), (y, x) = (np.std(np.nonzero(m == Part.TORSO), 1) + 1 for m in (worn, parts))
    return y / x * worn_x / worn_y


def load_pairs(corpus: Corpus, swaps: bool) -> list[Pair]:
    """The real pairs and, if asked for, the generated ones whose product is at hand."""
    products = {name: Product.load(corpus, name) for name in corpus.names("product")}
    wanted = [("studio", name, name) for name in corpus.names("studio")]
    if swaps:
        wanted += [("swap", person, garment) for person, garment in corpus.swaps().items()]
    pairs = []
    for group, name, garment in tqdm(wanted, "Loading pairs", mininterval=5):
        product = products.get(garment)
        if group == "swap" and (held_out(name) or held_out(garment)):
            continue
        wearer = Wearer.load(corpus, group, name) if product else None
        # A top far longer than its product has been run together with a skirt by the labels.
        if product and wearer and squash(wearer.worn, product.parts) > 0.8:
            pairs.append((wearer, product))
    return pairs
