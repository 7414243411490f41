"""The held-out split, and drawing batches from either side of it."""

import zlib
from collections.abc import Sequence

import numpy as np

from mtvton_core.errors import TryOnError

JOINT = "+"
"""Pairs whose names agree up to this sign share a photo, and so a side of the split."""


def held_out(name: str) -> bool:
    """One name in twenty is kept for validation, the same for every network."""
    return zlib.crc32(name.partition(JOINT)[0].encode()) % 20 == 0


class Sampler:
    """Draws indices, by weight, from the named items to train on or from those held out."""

    def __init__(self, names: Sequence[str], weights: Sequence[float] | None = None) -> None:
        kept = np.array([held_out(name) for name in names])
        if kept.all():
            raise TryOnError(
                f"This stage has nothing to train on: {len(names)} samples are usable, and "
                f"{kept.sum()} held out; add more photos, and check their labels."
            )
        chances = np.ones(len(names)) if weights is None else np.array(weights, float) + 1e-9
        self.chances = {False: chances * ~kept, True: chances * (kept if kept.any() else 1)}

    def draw(self, rng: np.random.Generator, count: int, validation: bool) -> np.ndarray:
        chances = self.chances[validation]
        return rng.choice(len(chances), count, p=chances / chances.sum())
