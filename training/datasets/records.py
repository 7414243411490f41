"""What the readers give to `prepare`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtvton_core.images import read_picture
from mtvton_core.labels import CATEGORIES
from mtvton_core.stages.cloth_segmenter import SHOP_BACKDROP

TOPS = ("inner", "outer")


@dataclass(frozen=True)
class Pair:
    """A person and the garment that they wear, with whatever labels came with them."""

    person: np.ndarray
    garment: np.ndarray
    categories: tuple[str, ...] = CATEGORIES
    """Those that the garment may have, the likeliest first."""
    visible: np.ndarray | None = None
    """Sets of `Visible` labels over the person's photo."""
    parts: np.ndarray | None = None
    """`Part` labels over the garment's photo."""
    keypoints: dict[str, np.ndarray] | None = None
    """As `Corpus.keypoints` gives them, in the pixels of the person's photo."""


def _unlabelled(pair: Pair) -> Pair:
    return pair


@dataclass(frozen=True)
class Entry:
    """Where a pair lies. `annotate` adds the data set's labels to its photos."""

    name: str
    person: Path
    garment: Path
    categories: tuple[str, ...] = CATEGORIES
    annotate: Callable[[Pair], Pair] = _unlabelled
    other: Path | None = None
    """The garment that the data set tries on this person in its unpaired setting."""

    def load(self) -> Pair:
        person = read_picture(self.person, "person photo").flattened()
        garment = read_picture(self.garment, "garment photo").flattened(SHOP_BACKDROP)
        return self.annotate(Pair(person, garment, self.categories))


class Skipped(NamedTuple):
    file: Path
    reason: str
