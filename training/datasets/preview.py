"""A sheet of prepared pairs with their labels."""

from pathlib import Path

import numpy as np

from mtvton_core.palette import colour_labels

from ..data.corpus import Corpus
from ..sheets import write_sheet

_PAIRS = 24
_COLUMNS = {"studio": ("visible", "parsed"), "product": ("parts",)}


def _row(corpus: Corpus, name: str) -> list[np.ndarray]:
    row = []
    for group, kinds in _COLUMNS.items():
        photo = corpus.photo(group, name)
        maps = (corpus.label(kind, group, name) for kind in kinds)
        row += [photo, *(np.zeros_like(photo) if m is None else colour_labels(m) for m in maps)]
    return row


def write_preview(corpus: Corpus, path: Path) -> None:
    """Pairs spread evenly over the folder."""
    names = corpus.names("studio")
    rows = [_row(corpus, name) for name in names[:: -(len(names) // -_PAIRS)]]
    write_sheet(rows, path, titles=("person", "visible map", "body map", "garment", "parts"))
