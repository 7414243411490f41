"""What the shipped parsers must settle before a pair can be kept."""

from dataclasses import replace

import numpy as np

from mtvton_core.errors import TryOnError
from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.images import Picture
from mtvton_core.labels import CATEGORIES
from mtvton_core.masks import mix, ramp
from mtvton_core.models import Models
from mtvton_core.stages.cloth_segmenter import SHOP_BACKDROP, segment_cloth
from mtvton_core.stages.person_parser import parse_person

from .records import Pair
from .shaping import border, contrast


def _with_category(models: Models, pair: Pair) -> Pair:
    """Where the data set leaves a choice, the ClothSegmenter makes it."""
    if len(pair.categories) == 1:
        return pair
    try:
        seen = segment_cloth(models, Picture(pair.garment)).category
    except TryOnError:
        if pair.categories == CATEGORIES:  # nothing else says that this is a garment
            raise
        seen = None
    return replace(pair, categories=(seen,) if seen in pair.categories else pair.categories[:1])


def _on_flat_backdrop(models: Models, pair: Pair) -> Pair:
    """A product without labels is outlined against its backdrop, so a bed or a wall must go."""
    photo = pair.garment
    if pair.parts is not None or (border(contrast(photo)) <= 2).mean() > 0.7:
        return pair
    garment = segment_cloth(models, Picture(photo), pair.categories[0])
    found = cut(garment.chances[..., 0], Box.whole(photo), size_of(photo), garment.span, fill=0)
    flat = mix(np.full_like(photo, SHOP_BACKDROP), photo, ramp(found, 0.35, 0.65))
    return replace(pair, garment=flat)


def completed(models: Models, pair: Pair) -> Pair:
    """With one category and a flat backdrop. Photos of nobody, or of no garment, are refused."""
    parse_person(models, Picture(pair.person))
    return _on_flat_backdrop(models, _with_category(models, pair))
