"""Partial labels: each pixel holds the set of classes that it may be, one bit per class.

Real labels are often incomplete. Hair hides a shoulder, and one source does not tell sleeves from
torso. A set says exactly what is known, and the loss leaves the rest to the network.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache

import numpy as np

from mtvton_core.masks import grow

ANY = 0xFFFF


def bits(*labels: int) -> int:
    return sum(1 << label for label in set(labels))


def exactly(labels: np.ndarray) -> np.ndarray:
    return np.left_shift(1, labels, dtype=np.uint16)


def roughly(labels: np.ndarray, radius: int) -> np.ndarray:
    """A model's labels, whose edges may be off: each pixel may have any label found nearby."""
    sets = np.zeros(labels.shape, np.uint16)
    for label in np.flatnonzero(np.bincount(labels.ravel())):
        sets[grow(labels == label, radius)] |= 1 << int(label)
    return sets


def translate(labels: np.ndarray, table: Mapping[int, Iterable[int]]) -> np.ndarray:
    """Another label set's ids as sets of ours. Ids that the table lacks may be anything."""
    lookup = np.full(256, ANY, np.uint16)
    for label, ours in table.items():
        lookup[label] = bits(*ours)
    return lookup[labels]


@cache
def other_side(kind: type[IntEnum]) -> np.ndarray:
    """Each label's mirror image: left for right, and the rest for themselves."""
    swap = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
    names = ("_".join(swap.get(word, word) for word in label.name.split("_")) for label in kind)
    return np.array([*(kind[name] for name in names), *range(len(kind), 256)], np.uint8)


@cache
def _mirrored_sets(kind: type[IntEnum]) -> np.ndarray:
    sets = np.arange(ANY + 1)
    moved = [
        (sets >> label & 1) << int(other)
        for label, other in enumerate(other_side(kind)[: len(kind)])
    ]
    return np.sum(moved, 0).astype(np.uint16)


def mirror_sets(sets: np.ndarray, kind: type[IntEnum]) -> np.ndarray:
    return _mirrored_sets(kind)[sets[:, ::-1]]


def mirror_labels(labels: np.ndarray, kind: type[IntEnum]) -> np.ndarray:
    return other_side(kind)[labels[:, ::-1]]
