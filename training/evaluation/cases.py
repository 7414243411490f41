"""Which people are dressed in which garments, and the pictures that a method is given."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtvton_core.errors import TryOnError
from mtvton_core.geometry import Box, size_of
from mtvton_core.images import Picture
from mtvton_core.labels import WORN_BOTTOM, WORN_TOP, Visible
from mtvton_core.masks import among, grow
from mtvton_core.models import Models
from mtvton_core.stages.person_parser import parse_person

from ..data.corpus import Corpus
from ..data.split import held_out

SETTINGS = ("paired", "unpaired")
GREY = 128
_BOTTOM = (*WORN_BOTTOM, Visible.DRESS)
_WORN = {"pants": _BOTTOM, "skirt": _BOTTOM, "dress": (*WORN_TOP, *WORN_BOTTOM)}
_MARGIN = 0.006
"""Of the photo's height: the garment's rim, which labels miss."""


class Case(NamedTuple):
    name: str
    garment_name: str
    category: str
    person: Path
    """What a method is given."""
    garment: Path
    real: Path


def chosen_names(corpus: Corpus, everything: bool, limit: int | None) -> list[str]:
    paired = sorted({*corpus.names("studio")} & {*corpus.names("product")})
    return [name for name in paired if everything or held_out(name)][:limit]


def _partners(corpus: Corpus, names: list[str]) -> dict[str, str]:
    """The data set's own list, or else the next garment of the same category."""
    kinds, partners = defaultdict(list), dict[str, str]()
    for name in names:
        kinds[corpus.category(name)].append(name)
    for alike in kinds.values():
        if len(alike) > 1:
            partners |= dict(zip(alike, alike[1:] + alike[:1], strict=True))
    return partners | corpus.unpaired()


def cases_of(corpus: Corpus, names: list[str], setting: str, inputs: Path) -> list[Case]:
    """In the paired setting the people are those of `without_garment`, to be put in `inputs`."""
    paired = setting == "paired"
    garments = dict(zip(names, names, strict=True)) if paired else _partners(corpus, names)
    return [
        Case(
            name,
            garments[name],
            corpus.category(garments[name]),
            inputs / f"{name}.png" if paired else corpus.photo_file("studio", name),
            corpus.photo_file("product", garments[name]),
            corpus.photo_file("studio", name),
        )
        for name in names
        if name in garments
    ]


def without_garment(models: Models, corpus: Corpus, name: str) -> np.ndarray:
    """The person with their garment painted flat grey, so that no method can copy from it."""
    photo, visible = corpus.photo("studio", name), corpus.label("visible", "studio", name)
    if visible is None:
        person = parse_person(models, Picture(photo))
        visible = person.framed(person.visible, Box.whole(photo), size_of(photo))
    worn = among(visible, _WORN.get(corpus.category(name), WORN_TOP))
    if not worn.any():
        raise TryOnError("The worn garment was not found, so it cannot be hidden.")
    photo[grow(worn, round(_MARGIN * len(photo)))] = GREY
    return photo
