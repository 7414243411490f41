"""Backdrops for cut-out subjects, taken from the edges of real photos."""

import cv2
import numpy as np

from mtvton_core.geometry import Box, Size, cut

from .corpus import Corpus


def plain(rng: np.random.Generator, size: Size) -> np.ndarray:
    """A shop's: mostly near white."""
    shade = rng.choice([246, 246, 246, 255, int(rng.integers(256))])
    return np.full((*size[::-1], 3), shade, np.uint8)


class Backdrops:
    """Where the corpus has no photos of the kind, they are plain."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.phones, self.streets = corpus.names("phone"), corpus.names("street")

    def indoors(self, rng: np.random.Generator, size: Size) -> np.ndarray:
        """A bed, floor or wall: a phone photo's upper corner, mirrored to fill a picture."""
        if not self.phones:
            return plain(rng, size)
        photo = self.corpus.photo("phone", rng.choice(self.phones))[:, :: rng.choice([1, -1])]
        corner = photo[: photo.shape[0] // 6, : photo.shape[1] // 6]
        height, width = (int(side * rng.uniform(0.5, 3.5)) for side in corner.shape[:2])
        tiled = np.pad(corner, ((0, height), (0, width), (0, 0)), "symmetric")
        return cv2.resize(tiled, size, interpolation=cv2.INTER_CUBIC)

    def outdoors(self, rng: np.random.Generator, size: Size) -> np.ndarray:
        """The strip of a street photo beside its subject, mirrored to fill a picture."""
        if not self.streets:
            return plain(rng, size)
        photo = self.corpus.photo("street", rng.choice(self.streets))[:, :: rng.choice([1, -1])]
        strip = photo[:, : photo.shape[1] // 4]
        tiled = np.hstack([strip, strip[:, ::-1], strip])
        return cut(tiled, Box.whole(tiled), size)
