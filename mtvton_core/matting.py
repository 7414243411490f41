"""Exact edges at full size, from a network's coarse mask and the photo's own colours."""

from typing import NamedTuple

import cv2
import numpy as np

from .geometry import Box, cut, size_of
from .masks import blur, grow, ramp

_DOUBT, _DOUBT_ON_FLAT = 22.0**2, 5.0**2
"""Colours that differ by less than this, squared, say little; the coarse mask then decides.
Against a shop's perfectly flat backdrop a far smaller difference tells."""
_SMOOTHING, _CHOKE = 1.1, 0.58
"""Of a solid outline, in the mask's pixels; and the level, just inside it, at which it is cut."""


class Matte(NamedTuple):
    alpha: np.ndarray
    colours: np.ndarray
    """The picture, with what lay behind the subject taken out of its soft edge."""


def _local_colour(small: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weighted = cv2.merge([*(plane * weight for plane in cv2.split(small)), weight])
    near = blur(weighted, 1.2) + 0.02 * cv2.blur(weighted, (21, 21))
    return cv2.divide(near, cv2.merge([cv2.extractChannel(near, 3) + 1e-9] * 4))


def _pick(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Bilinear colours at N x 2 places, which OpenCV needs folded into short rows."""
    folded = np.pad(places, ((0, -len(places) % 512), (0, 0))).reshape(-1, 512, 2)
    picked = cv2.remap(image, folded, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return picked.reshape(-1, image.shape[2])[: len(places), :3]


def _combed(alpha: np.ndarray, hair: np.ndarray, doubts: np.ndarray, scale: float) -> np.ndarray:
    """Hair hangs. Where the colours leave doubt, what runs across it is a print or a speck."""
    doubt = ramp(cv2.blur(doubts, (2 * round(2.5 * scale) + 1,) * 2), 0.05, 0.18)
    combed = ramp(cv2.GaussianBlur(alpha, (0, 0), 0.3 * scale, sigmaY=1.8 * scale), 0.25, 0.85)
    return alpha - hair * doubt * np.maximum(alpha - combed, 0)


class Matting:
    """Cuts a subject out of a photo, given a coarse soft mask that covers `area` of it.

    Within about twice `reach` of the mask's pixels from its edge, each pixel's opacity is where
    its colour lies between the subject's colour nearby and the surroundings'. Near what is
    `loose`, such as hair, that band is wider. A weave or a print would fray the edge, so it is
    smoothed: except there, where the subject is thin, and where it stands out on a flat backdrop.
    """

    def __init__(
        self,
        photo: np.ndarray,
        area: Box,
        chance: np.ndarray,
        reach: float = 1.0,
        loose: np.ndarray | None = None,
    ) -> None:
        self.photo, self.area, self.chance, self.soft = photo, area, chance, blur(chance, reach)
        broad = grow(grow(chance > 0.5, -2), 3)
        self.exact = blur(grow((chance > 0.4) & ~broad, 2), 0.7)
        self.strands = None if loose is None else ramp(blur(loose, 4), 0.02, 0.15)
        if self.strands is not None:
            self.soft += self.strands * (blur(chance, 2.6 * reach) - self.soft)
            self.exact = np.maximum(self.exact, self.strands)
        small = cut(photo, area, size_of(chance)).astype(np.float32)
        behind = small[self.soft < 0.01][::7]
        flat = len(behind) and np.quantile(np.abs(behind - np.median(behind, 0)), 0.9) < 1
        self.doubt = _DOUBT_ON_FLAT if flat else _DOUBT
        self.sides = [
            _local_colour(small, np.square(np.square(side * sure)))
            for side, sure in ((chance, self.soft), (1 - chance, 1 - self.soft))
        ]
        if flat:
            contrast = cv2.transform(cv2.absdiff(*self.sides), np.ones((1, 4)))
            self.exact = np.maximum(self.exact, ramp(contrast, 45, 90))

    def over(self, box: Box) -> Matte:
        """For a box of the photo's whole pixels."""
        smoothing = max(_SMOOTHING * self.area.height / len(self.chance), 0.6)
        wider = box.padded(4 * smoothing).within(size_of(self.photo))
        return Matte(*(x[box.slices_in(wider)] for x in self._over(wider, smoothing)))

    def _over(self, box: Box, smoothing: float) -> Matte:
        area, colours = self.area, self.photo[box.slices].copy()
        alpha = ramp(cut(self.chance, box, box.size, area), 0.3, 0.7)
        sureness = np.abs(cut(self.soft, box, box.size, area) - 0.5).ravel()
        band = np.flatnonzero(sureness < 0.46)
        if not len(band):
            return Matte(alpha, colours)
        rows, columns = np.divmod(band, box.size[0])
        xs = (columns + (box.x - area.x + 0.5)) * (self.chance.shape[1] / area.width)
        ys = (rows + (box.y - area.y + 0.5)) * (self.chance.shape[0] / area.height)
        front, back = (
            _pick(side, np.stack([xs, ys], 1, dtype=np.float32) - 0.5) for side in self.sides
        )
        seen, gap = colours.reshape(-1, 3)[band].astype(np.float32), front - back
        contrast = np.einsum("nc,nc->n", gap, gap)
        share = (np.einsum("nc,nc->n", seen - back, gap) / (contrast + 1e-3)).clip(0, 1)
        miss = seen - back - share[:, None] * gap  # a print or a third thing fits neither
        trust = contrast / (contrast + self.doubt + 6 * np.einsum("nc,nc->n", miss, miss))
        doubts = np.zeros_like(alpha)
        doubts.ravel()[band] = 1 - trust
        trust *= ramp(sureness[band], 0.46, 0.36)
        opacity = ramp(trust * share + (1 - trust) * alpha.ravel()[band], 0.15, 0.9)
        alpha.ravel()[band] = opacity
        exact, half = cut(self.exact, box, box.size, area), 0.2 * max(1.5 / smoothing, 0.7)
        if exact.ravel()[band].min() < 0.99:
            even = ramp(blur(alpha, smoothing), max(_CHOKE - half, 0.1), min(_CHOKE + half, 0.97))
            alpha = even + exact * (alpha - even)
        if self.strands is not None and (strands := cut(self.strands, box, box.size, area)).any():
            alpha = _combed(alpha, strands, doubts, smoothing)
        own = np.square(np.minimum(opacity, alpha.ravel()[band]))[:, None]
        colours.reshape(-1, 3)[band] = (front + own * (seen - front) + 0.5).clip(0, 255)
        return Matte(alpha, colours)


def opacity_of(photo: np.ndarray, chance: np.ndarray, reach: float = 1.0) -> np.ndarray:
    """A subject's opacity over a whole photo."""
    matting, alpha = (
        Matting(photo, Box.whole(photo), chance, reach),
        np.empty(photo.shape[:2], np.float32),
    )
    for tile in Box.whole(photo).tiles():
        alpha[tile.slices] = matting.over(tile).alpha
    return alpha
