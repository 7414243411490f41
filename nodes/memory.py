"""Spares the all-in-one node from analysing the same person twice.

ComfyUI runs a whole node again when any input changes, but hands it the very same objects for
those that did not. An analysis is therefore filed under its inputs' identity, and it is dropped
as soon as ComfyUI lets go of any of them.
"""

import weakref

from torch import Tensor

from ..mtvton_core.records import Person
from .host import Managed
from .person_parser import parse_people

_analyses: dict[tuple[int, ...], tuple[list[Person], list[weakref.ref]]] = {}


def recall_people(
    models: Managed, photos: Tensor, densepose: Tensor | None, pick: Tensor | None
) -> list[Person]:
    key = tuple(map(id, inputs := (models, photos, densepose, pick)))
    sources = [source for source in inputs if source is not None]
    if key not in _analyses:
        people = parse_people(models, photos, densepose, pick)
        watchers = [weakref.ref(source, lambda _: _analyses.pop(key, None)) for source in sources]
        _analyses[key] = people, watchers
    return _analyses[key][0]
