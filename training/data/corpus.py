"""The training photos, their published labels, and the model-made labels kept beside a run."""

import csv
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tqdm import tqdm

from mtvton_core.errors import TryOnError
from mtvton_core.files import replacing
from mtvton_core.labels import CATEGORIES, NO_GARMENT, SKIN, WORN_SLEEVES, WORN_TOP
from mtvton_core.labels import Visible as V
from mtvton_core.masks import among, grow

from .allowed import ANY, bits, translate
from .places import CATEGORY_TABLE, LABELS, PAIRS, UNPAIRED_TABLE, Places

# Everyone in the studio wears a top and a bottom; their "dress" (6) is the two run together.
_GP_VTON = {
    0: [V.BACKGROUND], 2: [V.HAIR], 4: [V.FACE], 5: [V.INNER], 6: [V.INNER, V.SKIRT, V.PANTS],
    7: [V.OUTER], 8: [V.SHOES], 9: [V.PANTS], 10: [V.PANTS], 11: [V.TRUNK_SKIN], 13: [V.SKIRT],
    14: [V.FACE], 15: [V.LEFT_ARM], 16: [V.RIGHT_ARM], 17: [V.LEG_SKIN], 18: [V.LEG_SKIN],
    19: [V.SHOES], 20: [V.SHOES], 21: [V.LEFT_SLEEVE], 22: [V.RIGHT_SLEEVE], 23: [V.HELD],
}  # fmt: skip
_STREET = {
    "null": [V.BACKGROUND],
    "hair hat": [V.HAIR],
    "glasses sunglasses": [V.FACE],
    "skin": SKIN,
    "gloves bracelet watch ring": [V.LEFT_ARM, V.RIGHT_ARM],
    "blouse bodysuit bra jumper shirt sweater sweatshirt t-shirt top": [V.INNER, *WORN_SLEEVES],
    "blazer cape cardigan coat jacket": [V.OUTER, *WORN_SLEEVES],
    "hoodie vest tie": WORN_TOP,
    "dress": [V.DRESS, *WORN_SLEEVES],
    "suit romper": [*WORN_TOP, V.PANTS],
    "jeans leggings pants shorts": [V.PANTS],
    "stockings tights": [V.LEG_SKIN, V.PANTS],
    "skirt": [V.SKIRT],
    "belt": [V.PANTS, V.SKIRT, V.DRESS, V.OUTER],
    "boots clogs flats heels loafers pumps sandals shoes sneakers socks wedges": [V.SHOES],
    "bag purse wallet": [V.HELD],
}
_KINDS = {
    "blouse longsleeve polo shirt t-shirt top undershirt": "inner",
    "blazer outwear": "outer",
    "hoodie": "inner outer",
    "pants shorts": "pants",
    "skirt": "skirt",
    "dress": "dress",
}


def gathered[T, U](load: Callable[[T], U | None], items: Sequence[T], title: str) -> list[U]:
    """What `load` makes of each item, if anything, in order. Several load at once."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 6)) as pool:
        loaded = tqdm(pool.map(load, items), title, len(items), mininterval=5)
        return [each for each in loaded if each is not None]


def read_labels(path: Path) -> np.ndarray:
    return np.array(Image.open(path).getchannel(0))


def read_keypoints(path: Path) -> dict[str, np.ndarray]:
    """OpenPose's `pose`, `hand_left` and `hand_right`, as rows of x, y and confidence, if any."""
    people = json.loads(path.read_text())["people"] if path.exists() else []
    return {
        key: np.reshape(person.get(f"{key}_keypoints_2d") or [0.0] * 3 * rows, (rows, 3))
        for person in people[:1]
        for key, rows in (("pose", 25), ("hand_left", 21), ("hand_right", 21))
    }


@dataclass(frozen=True)
class Corpus(Places):
    """Photos in five groups: studio, swap, product, street and phone (docs/training.md).

    A studio photo, its swap and its product share a name.
    """

    labels: Path

    def __post_init__(self) -> None:
        if not self.names("studio"):
            raise TryOnError(
                f"{self.folder('studio')} holds no photos; "
                "make the folder with `python -m training prepare`."
            )

    def _table(self, file: str, key: str, value: str) -> dict[str, str]:
        path = (self.pairs if self.pairs.name == PAIRS else self.pairs.parent) / file
        rows = csv.DictReader(path.read_text("utf-8-sig").splitlines() if path.exists() else [])
        return {row[key]: row[value] for row in rows}

    def names(self, group: str) -> list[str]:
        folder = self.folder(group)
        return sorted(
            p.relative_to(folder).with_suffix("").as_posix() for p in folder.rglob("*.jpg")
        )

    def photo(self, group: str, name: str) -> np.ndarray:
        return np.array(Image.open(self.photo_file(group, name)).convert("RGB"))

    def published_visible(self, group: str, name: str) -> np.ndarray | None:
        """The visible map that came with the photo, as sets of allowed labels."""
        if group == "street":
            ids = (self.root / "street/labels.txt").read_text().split()
            table = {ids.index(w): ours for words, ours in _STREET.items() for w in words.split()}
            return translate(read_labels(self.root / f"street/parse/{name}.png"), table)
        if group == "studio" and self.published_file("visible", name).exists():
            return np.array(Image.open(self.published_file("visible", name)), np.uint16)
        path = self.pairs / f"parse-parts/{name}.png"
        if group != "studio" or not path.exists():
            return None
        theirs = read_labels(path)
        sets = translate(theirs, _GP_VTON)
        # These labels call a bare midriff background, and leave slivers of it between labels.
        lab = cv2.cvtColor(self.photo(group, name), cv2.COLOR_RGB2LAB).astype(np.float32)
        empty, skin = theirs == 0, among(theirs, (11, 14, 15, 16))
        if skin.any():
            tone, backdrop = (np.median(lab[mask], 0) for mask in (skin, empty))
            off_tone, off_backdrop = (np.abs(lab - c)[..., 1:].sum(2) for c in (tone, backdrop))
            stray = empty & (2 * off_tone < off_backdrop) & (off_backdrop > 12)
            sets[stray] = ANY
            sets[grow(grow(stray, -2), 2)] = bits(*SKIN, V.HAIR)
        return sets

    def swaps(self) -> dict[str, str]:
        """The product that each swap photo shows."""
        return self._table("swaps.csv", "person", "garment")

    def unpaired(self) -> dict[str, str]:
        """The other product that the data set's authors try on each person."""
        return self._table(UNPAIRED_TABLE, "person", "garment")

    @cached_property
    def _categories(self) -> dict[str, str]:
        return self._table(CATEGORY_TABLE, "name", "category")

    def category(self, name: str) -> str:
        """The category of a pair's product, or inner if the data does not say."""
        category = self._categories.get(name) or "inner"
        if category not in CATEGORIES:
            raise TryOnError(
                f"{CATEGORY_TABLE} calls {name} {category!r}; use one of {', '.join(CATEGORIES)}."
            )
        return category

    def densepose_files(self) -> list[Path]:
        return sorted((self.pairs / "image-densepose").glob("*.jpg"))

    def has_keypoints(self, name: str) -> bool:
        return bool(self.keypoints(name))

    def keypoints(self, name: str) -> dict[str, np.ndarray]:
        return read_keypoints(self.keypoints_file(name))

    def categories(self, name: str) -> list[int]:
        """The categories that a phone photo may have, by its folder."""
        for folders, allowed in _KINDS.items():
            if name.split("/")[0] in folders.split():
                return [CATEGORIES.index(category) for category in allowed.split()]
        return [NO_GARMENT]

    def label_file(self, kind: str, group: str, name: str) -> Path:
        return self.labels / kind / group / f"{name}.png"

    def _either(self, made: Path) -> list[Path]:
        return [made, self.root / LABELS / made.relative_to(self.labels)]

    def numbers(self, kind: str, group: str, name: str) -> np.ndarray | None:
        """A model-made label that is not a map, if it has been made."""
        paths = self._either(self.label_file(kind, group, name).with_suffix(".npy"))
        return next((np.load(path) for path in paths if path.exists()), None)

    def write_numbers(self, kind: str, group: str, name: str, numbers: np.ndarray) -> None:
        path = self.label_file(kind, group, name).with_suffix(".npy")
        with replacing(path) as partial, partial.open("wb") as file:
            np.save(file, numbers)

    def label(self, kind: str, group: str, name: str) -> np.ndarray | None:
        """A model-made map of the photo's size, if it has been made. Published parts overrule."""
        paths = self._either(self.label_file(kind, group, name))
        if (kind, group) == ("parts", "product"):
            paths.insert(0, self.published_file(kind, name))
        return next((read_labels(path) for path in paths if path.exists()), None)

    def came_labelled(self, kind: str) -> bool:
        """Whether `prepare` has run that labeller."""
        return (self.root / LABELS / f"{kind}.done").exists()

    def write_label(self, kind: str, group: str, name: str, labels: np.ndarray) -> None:
        with replacing(self.label_file(kind, group, name)) as partial:
            Image.fromarray(labels).save(partial, "PNG", compress_level=1)
