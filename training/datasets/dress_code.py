"""DressCode: tops, bottoms and dresses, each in a folder with its own lists of pairs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mtvton_core.geometry import size_of
from mtvton_core.labels import BARE_ARMS, BOTTOMS, WORN_BOTTOM, WORN_SLEEVES, WORN_TORSO
from mtvton_core.labels import Visible as V

from ..data.allowed import bits
from .annotations import OPENPOSE_18, as_body_25, read_json, read_list, read_visible, reading
from .records import TOPS, Entry, Pair, Skipped

_FOLDERS = {"upper_body": TOPS, "lower_body": BOTTOMS, "dresses": ("dress",)}
_LISTS = {"train": "train_pairs.txt", "test": "test_pairs_paired.txt"}
_KEYPOINT_SIZE = (384, 512)
# There is no label for the neck or the chest: they are counted with the head or the arms.
_ARM = [*BARE_ARMS, V.TRUNK_SKIN]
_LABELS = {
    0: [V.BACKGROUND], 1: [V.HAIR], 2: [V.HAIR], 3: [V.FACE], 4: [V.INNER, V.OUTER, *WORN_SLEEVES],
    5: [V.SKIRT], 6: [V.PANTS], 7: [V.DRESS, *WORN_SLEEVES], 8: [*WORN_BOTTOM, *WORN_TORSO],
    9: [V.SHOES], 10: [V.SHOES], 11: [V.FACE, V.TRUNK_SKIN], 12: [V.LEG_SKIN], 13: [V.LEG_SKIN],
    14: _ARM, 15: _ARM, 16: [V.HELD],
}  # fmt: skip


def fits(source: Path) -> bool:
    return any((source / folder / "images").is_dir() for folder in _FOLDERS)


def _annotate(folder: Path, number: str, pair: Pair) -> Pair:
    visible = read_visible(folder / "label_maps" / f"{number}_4.png", _LABELS, pair.person)
    if visible is not None and pair.categories == BOTTOMS:
        pants, skirt = ((visible == bits(label)).sum() for label in (V.PANTS, V.SKIRT))
        if pants or skirt:
            pair = replace(pair, categories=("pants" if pants > skirt else "skirt",))
    path = folder / "keypoints" / f"{number}_2.json"
    if path.exists():
        with reading(path):
            points = np.array(read_json(path)["keypoints"], float).reshape(18, -1)[:, :3]
            points[:, :2] *= np.divide(size_of(pair.person), _KEYPOINT_SIZE)
            pair = replace(pair, keypoints=as_body_25(points, OPENPOSE_18))
    return replace(pair, visible=visible)


def read(source: Path, split: str) -> Iterator[Entry | Skipped]:
    for name, categories in _FOLDERS.items():
        folder, images = source / name, source / name / "images"
        if images.is_dir() and not (folder / _LISTS[split]).exists():
            yield Skipped(images, f"{folder / _LISTS[split]} is missing.")
        others = dict(read_list(folder / "test_pairs_unpaired.txt"))
        for person, garment in read_list(folder / _LISTS[split]):
            yield Entry(
                Path(person).stem,
                images / person,
                images / garment,
                categories,
                partial(_annotate, folder, person.rpartition("_")[0]),
                images / others[person] if person in others else None,
            )
