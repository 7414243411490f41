"""The whole person cut out of their photo."""

import numpy as np

from .geometry import Box
from .labels import Visible
from .matting import opacity_of
from .records import Person


def silhouette(person: Person) -> np.ndarray:
    """A soft mask of the person and all they wear and hold, at the photo's size."""
    whole, scale = Box.whole(person.photo), min(len(person.body) / person.span.height, 1)
    size = (max(round(whole.width * scale), 2), max(round(whole.height * scale), 2))
    chance = person.framed(1 - person.chance([Visible.BACKGROUND]), whole, size)
    return opacity_of(person.photo, chance, 1.3)
