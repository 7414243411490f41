"""The whole person cut out of their photo."""

import numpy as np

from .geometry import Box, cut
from .labels import Visible
from .masks import grow, main_pieces
from .matting import opacity_of
from .models import Models
from .networks.parsers import SIZE
from .records import Person
from .tensors import to_array


def silhouette(models: Models, person: Person) -> np.ndarray:
    """A soft mask of the person and all they wear and hold, at the photo's size."""
    whole, scale = Box.whole(person.photo), min(SIZE[1] / person.span.height, 1)
    size = (max(round(whole.width * scale), 2), max(round(whole.height * scale), 2))
    chance = person.framed(1 - person.chance([Visible.BACKGROUND]), whole, size)
    analysed = grow(whole.overlap(person.span, size), -2)
    if not analysed.all():  # the analysis of a distant figure ends at the knees
        span = whole.shaped(SIZE)
        visible, _ = models.parse(models.person_parser, cut(person.photo, span, SIZE))
        distant = 1 - to_array(visible.softmax(0))[..., Visible.BACKGROUND]
        known = analysed & (chance > 0.5)
        chance = np.where(analysed, chance, cut(distant, whole, size, span))
        chance *= main_pieces(grow(chance > 0.5, 3), holding=known)
    return opacity_of(person.photo, chance, 1.3)
