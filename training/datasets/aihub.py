"""AIHub's "Fashion product and wearing images", the paper's data, in both its releases."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mtvton_core.errors import TryOnError
from mtvton_core.geometry import size_of
from mtvton_core.labels import BOTTOMS, Part, Visible

from ..data.allowed import bits, exactly
from ..data.split import JOINT
from .aihub_regions import ITEM, PERSON, draw_regions
from .annotations import COCO_17, as_body_25, read_json, reading
from .records import TOPS, Entry, Pair, Skipped
from .shaping import contrast

_FOLDERS = ("item-image", "model-image", "item-parse", "model-parse", "model-pose")
_FRONTAL = "000"

Files = Mapping[str, Mapping[str, Path]]


def _is_index(path: Path) -> bool:
    name = path.name.casefold()
    return name.startswith(("wearing_info", "winfo")) and name.endswith(".json")


def fits(source: Path) -> bool:
    return any(map(_is_index, source.rglob("*")))


def _stem(name: str) -> str:
    return name.partition(".")[0].casefold()


def _split_of(path: Path) -> str | None:
    """By the nearest folder or file name that tells. Their validation set is our test set."""
    for part in reversed(path.parts):
        name = part.casefold()
        if name.endswith(("validation", "_val.json")):
            return "test"
        if name.endswith(("training", "_train.json")):
            return "train"
    return None


def _find(source: Path, split: str) -> tuple[list[Path], Files]:
    """The split's indexes, and its other files by folder and stem."""
    indexes, files = [], defaultdict[str, dict[str, Path]](dict)
    for path in sorted(source.rglob("*")):
        within = path.relative_to(source)
        if path.is_dir() or _split_of(within) not in (split, None):
            continue
        if _is_index(path):
            indexes.append(path)
        for folder in _FOLDERS:
            if any(folder in part.casefold() for part in within.parts[:-1]):
                files[folder][_stem(path.name)] = path
    return indexes, files


def _upright(
    photo: np.ndarray, path: Path | None, table: Mapping[str, IntEnum]
) -> tuple[np.ndarray, np.ndarray | None]:
    """The photo and its labels. One stored sideways is turned the way that fits them."""
    width, height = sorted(size_of(photo))
    labels = draw_regions(path, table, (width, height)) if path else None
    if photo.shape[1] == width:
        return photo, labels
    if labels is None:
        raise TryOnError("A photo is stored sideways, and has no labels to tell which way is up.")
    turns = (np.ascontiguousarray(np.rot90(photo, turn)) for turn in (1, 3))
    return max(turns, key=lambda turned: contrast(turned)[labels > 0].mean()), labels


def _categories(
    guess: tuple[str, ...], parts: np.ndarray | None, visible: np.ndarray | None
) -> tuple[str, ...]:
    if parts is not None and (parts == Part.SKIRT).any():
        return ("dress",) if (parts == Part.TORSO).any() else ("skirt",)
    if parts is not None and guess == BOTTOMS:
        return ("pants",)
    if visible is not None and guess == TOPS and (visible == Visible.OUTER).any():
        return ("outer",)
    return guess


def _annotate(files: Files, person: str, item: str, pair: Pair) -> Pair:
    photo, visible = _upright(pair.person, files["model-parse"].get(person), PERSON)
    garment, parts = _upright(pair.garment, files["item-parse"].get(item), ITEM)
    pair = Pair(photo, garment, _categories(pair.categories, parts, visible), parts=parts)
    if parts is not None and pair.categories == ("dress",):  # its torso runs down to its hem
        parts[parts == Part.SKIRT] = Part.TORSO
    if visible is not None:
        sets = exactly(visible)
        if pair.categories == ("dress",):  # there is no label for one
            sets[np.isin(visible, (Visible.INNER, Visible.SKIRT))] = bits(Visible.DRESS)
        pair = replace(pair, visible=sets)
    if path := files["model-pose"].get(person):
        with reading(path):
            points = np.array(read_json(path)["landmarks"], float).reshape(17, 3)
            pair = replace(pair, keypoints=as_body_25(points, COCO_17))
    return pair


def _outfit(index: Path, files: Files, row: dict[str, Any]) -> Iterator[Entry | Skipped]:
    """A pair for each garment that the photo shows whole."""
    stem = _stem(row["wearing"])
    photo = files["model-image"].get(stem)
    if photo is None:
        yield Skipped(Path(row["wearing"]), f"{index} lists it, but it is in no Model-Image.")
        return
    if not stem.endswith(f"_{_FRONTAL}"):
        yield Skipped(photo, "The person does not face the camera.")
        return
    both = row.get("main_top") and row.get("inner_top")
    slots = {"main_top": ("outer",) if both else TOPS, "inner_top": ("inner",), "bottom": BOTTOMS}
    for slot, categories in slots.items():
        if not row.get(slot):
            continue
        number = _stem(str(row[slot])).removesuffix("_f")
        item = f"{number}_f"
        garment = files["item-image"].get(item)
        if garment is None:
            yield Skipped(Path(f"{number}_F.jpg"), f"{photo} shows it, but it is in no Item-Image.")
        elif both and slot == "inner_top":
            yield Skipped(garment, f"In {photo} it is hidden under another top.")
        else:
            name = f"{photo.stem}{JOINT}{number}"
            yield Entry(name, photo, garment, categories, partial(_annotate, files, stem, item))


def read(source: Path, split: str) -> Iterator[Entry | Skipped]:
    indexes, files = _find(source, split)
    for index in indexes:
        with reading(index):
            outfits = [found for row in read_json(index) for found in _outfit(index, files, row)]
        yield from outfits
