"""What the stages hand to each other. No stage changes a record that it is given.

Pictures are uint8 H x W x 3, label maps uint8 H x W, and soft masks float32 from 0 to 1.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from .geometry import Box, Size, cut
from .labels import Part, Visible


@dataclass(frozen=True)
class Underlayer:
    """Trousers or a skirt that were put on, whole even where a top hides them. It covers `box`."""

    label: Visible
    box: Box
    colours: np.ndarray
    alpha: np.ndarray


@dataclass(frozen=True)
class Person:
    """The PersonParser's result. Its maps cover `span`."""

    photo: np.ndarray
    span: Box
    chances: np.ndarray
    """H x W x classes: how likely each `Visible` label is."""
    body: np.ndarray
    turn: float = 0.0
    """How far the middle of the chest lies to the right of the middle of the trunk's outline, as a
    share of half its width."""
    underlayer: Underlayer | None = None

    @cached_property
    def visible(self) -> np.ndarray:
        return self.chances.argmax(2).astype(np.uint8)

    def with_body(self, body: np.ndarray) -> "Person":
        """Unlike `replace`, it keeps the visible map, which is slow to work out."""
        other = replace(self, body=body)
        vars(other)["visible"] = self.visible
        return other

    def chance(self, labels: Iterable[int]) -> np.ndarray:
        """How likely it is that one of those `Visible` labels is seen."""
        wanted = np.isin(np.arange(len(Visible)), list(labels)).astype(np.float32)
        return np.einsum("hwc,c->hw", self.chances, wanted)

    def framed(self, array: np.ndarray, box: Box, size: Size) -> np.ndarray:
        """One of this person's label maps or soft masks in another frame."""
        return cut(array, box, size, self.span, nearest=array.dtype == np.uint8, fill=0)


@dataclass(frozen=True)
class Garment:
    """The ClothSegmenter's result."""

    photo: np.ndarray
    outline: np.ndarray | None
    """The cut-out that came with the photo, as uint8 opacity. It overrules `chances`."""
    category: str
    span: Box
    chances: np.ndarray
    """H x W x 2, covering `span`: how likely the garment is seen, and how likely its inside."""
    frame: Box
    parts: np.ndarray
    """`Part` labels, covering `frame`."""
    cloth: np.ndarray
    """The photo, covering `frame`, with the cloth continued over everything else."""
    laid_flat: bool = False
    """As in a snapshot. A shop's photo shows a top filled out, and so narrower."""
    tunic: bool = False
    """If it is taken for a top, it may be a short dress, and is not tucked in unasked."""
    sheer: np.ndarray | None = None
    """Covering `frame`: where it is lace or mesh, if anywhere."""


@dataclass(frozen=True)
class Layout:
    """The SegWarper's result. Its maps cover `frame`, a box on the person's photo."""

    person: Person
    garment: Garment
    frame: Box
    body: np.ndarray
    parts: np.ndarray
    """`Part` labels as worn, whole even where hair or arms hide them."""
    tucked: bool
    """Whether the waistband goes in front of the top's hem, whichever of the two is new."""


@dataclass(frozen=True)
class Warp:
    """The GFLAClothWarper's result. Its maps cover the layout's frame."""

    layout: Layout
    flows: dict[Part, np.ndarray]
    """H x W x 2 per part: where each place lies in the garment's frame, x and y from -1 to 1."""
    shading: np.ndarray
    """H x W x 3: the log of the gain that turned the flowed product into `generated`."""
    generated: np.ndarray
    folded: tuple[Part, ...] = ()
    """The sleeves on folded arms. Their flows keep inside the product, and give no outline."""


@dataclass(frozen=True)
class Cloth:
    """The LogoRefiner's result: the worn garment at the photo's resolution, covering `box`."""

    layout: Layout
    box: Box
    colours: np.ndarray
    alpha: np.ndarray
    logos: np.ndarray
    """Where `colours` holds the product photo's own detail."""


@dataclass(frozen=True)
class Result:
    """A finished try-on. All its pictures have the size of the upright person photo."""

    image: Image.Image
    garment: Image.Image
    """RGBA: the visible new garment alone."""
    changed: Image.Image
    """L: where it is 0, `image` equals the input exactly."""
    rebuilt: Image.Image
    """L: the skin, waistband and background painted where the old clothes were."""
    category: str
    person: Person
    """The dressed person, already analysed, ready for the next layer."""
