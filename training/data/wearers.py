"""People in a garment, with their maps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mtvton_core.framing import SIZE, body_beyond, worn_frame
from mtvton_core.geometry import Box, Size, cut, pixel_places, size_of
from mtvton_core.labels import PARTS_OF, Body, Part, Visible
from mtvton_core.worn import whole_parts

from .allowed import mirror_labels
from .corpus import Corpus

OUTSIDE = 255
"""In a framed visible map, beyond the photo's edge."""
_MIRROR = np.diag([-1.0, 1.0])


def _swaying(size: Size, cells: Size, spread: float, rng: np.random.Generator) -> np.ndarray:
    """Each pixel's place, moved by a smooth random field."""
    sway = rng.normal(0, spread, (*cells[::-1], 2)).astype(np.float32)
    return pixel_places(size) + cv2.resize(sway, size, interpolation=cv2.INTER_CUBIC)


def unsteady(body: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An exact body map with the parser's faults: rounded off, and out by a centimetre or so."""
    places = _swaying(size_of(body), (10, 14), rng.uniform(0.3, 2.2), rng)
    return cv2.medianBlur(cv2.remap(body, places, None, cv2.INTER_NEAREST), 5)


@dataclass(frozen=True)
class Wearer:
    name: str
    category: str
    photo: np.ndarray
    visible: np.ndarray
    worn: np.ndarray
    bodies: Sequence[np.ndarray]
    """The parser's body maps. The last is from a photo in another top, if there is one."""
    other: np.ndarray
    """The visible map in another top, or in this one if there is none."""
    places: np.ndarray | None = None
    """Where each worn pixel lies in the product photo; NaN where that is not known."""
    turn: float = 0.0
    rendered: bool = False

    @classmethod
    def load(
        cls, corpus: Corpus, group: str, name: str, category: str | None = None
    ) -> "Wearer | None":
        twin = {"studio": ["swap"], "swap": ["studio"]}.get(group, [])
        visibles, bodies = (
            [made for g in (group, *twin) if (made := corpus.label(kind, g, name)) is not None]
            for kind in ("visible", "parsed")
        )
        if not bodies or not all((body == Body.TORSO).any() for body in bodies):
            return None
        category = category or corpus.category(name)
        worn = whole_parts(visibles[0], bodies[0], category)
        if (worn == PARTS_OF[category][0]).sum() < 0.1 * (bodies[0] == Body.TORSO).sum():
            return None
        photo, turn = corpus.photo(group, name), float(corpus.numbers("turn", group, name) or 0)
        return cls(name, category, photo, visibles[0], worn, bodies, visibles[-1], turn=turn)

    def framed(self, rng: np.random.Generator, parts: np.ndarray | None = None) -> "Wearer":
        """About as the warpers frame a product with those parts, or else the garment worn.

        One body map is kept: mostly that of the other top.
        """
        body = self.bodies[-1 if rng.random() < 0.75 else 0]
        box = worn_frame(
            body, Box.whole(body), self.category, self.worn if parts is None else parts
        )
        box = box.shaped(SIZE, np.exp(rng.normal(0, 0.045))).moved(*rng.normal(0, 0.018, 2))
        # Real people are few, and fewer are large, so they are given other builds and stances.
        varied = not self.rendered and rng.random() < 0.7
        box = box.widened(np.exp(rng.normal(-0.01, 0.06))) if varied else box
        wearer = replace(self, bodies=[body]).within(box, SIZE, rng.normal(0, 0.03))
        return wearer._bent(_swaying(SIZE, (3, 4), 2.5, rng)) if varied else wearer

    def _bent(self, places: np.ndarray) -> "Wearer":
        def moved(array: np.ndarray, how: int = cv2.INTER_NEAREST) -> np.ndarray:
            return cv2.remap(array, places, None, how, borderMode=cv2.BORDER_REPLICATE)

        return replace(
            self,
            photo=moved(self.photo, cv2.INTER_CUBIC),
            visible=moved(self.visible),
            worn=moved(self.worn),
            bodies=[moved(body) for body in self.bodies],
            other=moved(self.other),
            places=None if self.places is None else moved(self.places),
        )

    def within(self, box: Box, size: Size, angle: float = 0.0) -> "Wearer":
        """The body map may end sooner than the others, as if the photo did."""

        def labels(array: np.ndarray, fill: int | None = None) -> np.ndarray:
            return cut(array, box, size, nearest=True, fill=fill, angle=angle)

        body = labels(self.bodies[0], OUTSIDE)
        return replace(
            self,
            photo=cut(self.photo, box, size, angle=angle),
            visible=labels(self.visible, OUTSIDE),
            worn=labels(self.worn),
            bodies=[body_beyond(body, body != OUTSIDE)],
            other=labels(self.other, OUTSIDE),
            places=None if self.places is None else labels(self.places),
        )

    def mirrored(self) -> "Wearer":
        """`places` must run from -1 to 1."""
        return replace(
            self,
            photo=cv2.flip(self.photo, 1),
            visible=mirror_labels(self.visible, Visible),
            worn=mirror_labels(self.worn, Part),
            bodies=[mirror_labels(body, Body) for body in self.bodies],
            other=mirror_labels(self.other, Visible),
            turn=-self.turn,
            places=None
            if self.places is None
            else cv2.transform(cv2.flip(self.places, 1), _MIRROR),
        )
