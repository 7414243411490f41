"""Fixed, augmented views for the parsers. Being fixed is what lets their tokens be cached."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mtvton_core.geometry import Box, cut
from mtvton_core.masks import blur, mix
from mtvton_core.networks.parsers import SIZE
from mtvton_core.tensors import to_pixels

from .allowed import ANY, mirror_sets
from .features import Features
from .split import Sampler


def seeded(*words: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(words).encode()))


@dataclass
class View:
    """A picture with partial labels. `weight` is how often it is drawn, relative to others."""

    name: str
    image: np.ndarray
    maps: dict[type[IntEnum], np.ndarray]
    weight: float = 1.0
    categories: int = ANY
    tokens: Path = field(init=False)

    def framed(self, box: Box | None = None, angle: float = 0.0, mirror: bool = False) -> "View":
        """At the parsers' size. With no box, the whole picture as the stages frame it."""
        box = box or Box.whole(self.image).shaped(SIZE)
        image = cut(self.image, box, SIZE, angle=angle)
        maps = {
            kind: cut(sets, box, SIZE, nearest=True, fill=ANY, angle=angle)
            for kind, sets in self.maps.items()
        }
        if mirror:
            image = image[:, ::-1].copy()
            maps = {kind: mirror_sets(sets, kind) for kind, sets in maps.items()}
        return View(self.name, image, maps, self.weight, self.categories)


def recolour(image: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dye the masked cloth a random colour, keeping its light and shade."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    shade = np.clip((grey + 60) / (np.median(grey[mask]) + 60), 0.3, 1.6)
    dyed = to_pixels(shade[..., None] * rng.uniform(0.05, 0.95, 3))
    return mix(image, dyed, blur(mask, 0.6))


class ViewBank:
    """Views with their tokens."""

    def __init__(self, views: Iterable[View], features: Features) -> None:
        self.views: list[View] = []
        for view in tqdm(views, "Encoding views", mininterval=5):
            view.tokens = features.file(view.image)
            self.views.append(view)
        self.sampler = Sampler([v.name for v in self.views], [v.weight for v in self.views])

    def draw(self, rng: np.random.Generator, count: int, validation: bool) -> Sequence[View]:
        return [self.views[index] for index in self.sampler.draw(rng, count, validation)]
