"""Writing pairs in the one format that `Corpus` reads."""

import json
import re
from collections import Counter
from pathlib import Path

from PIL import Image

from mtvton_core.images import write_picture

from ..data.places import CATEGORY_TABLE, UNPAIRED_TABLE, Places
from ..data.split import JOINT
from ..text import write_table, write_text
from .records import Entry, Pair


class Writer:
    def __init__(self, root: Path) -> None:
        self.places = Places(root)
        self.entries: dict[str, Entry] = {}
        self.categories: dict[str, str] = {}
        self._taken: Counter[str] = Counter()

    def _unique(self, wanted: str) -> str:
        """A name for one file on any system, and like no other in any letter case."""
        plain = re.sub(r"[^\w +.-]", "-", wanted).strip(". ")[:60] or "-"
        name = plain
        while self._taken[name.casefold()]:
            self._taken[plain.casefold()] += 1
            name = f"{plain}{JOINT}{self._taken[plain.casefold()]}"
        self._taken[name.casefold()] = 1
        return name

    def add(self, entry: Entry, pair: Pair) -> None:
        name, places = self._unique(entry.name), self.places
        for path, pixels in (
            (places.photo_file("studio", name), pair.person),
            (places.photo_file("product", name), pair.garment),
            (places.published_file("visible", name), pair.visible),
            (places.published_file("parts", name), pair.parts),
        ):
            if pixels is not None:
                write_picture(Image.fromarray(pixels), path)
        if pair.keypoints:
            person = {f"{k}_keypoints_2d": v.ravel().tolist() for k, v in pair.keypoints.items()}
            write_text(places.keypoints_file(name), json.dumps({"people": [person]}))
        self.entries[name], self.categories[name] = entry, pair.categories[0]

    def finish(self) -> None:
        """Write the tables."""
        folder, entries = self.places.pairs, self.entries.items()
        write_table(
            folder / CATEGORY_TABLE,
            ("name", "category", "person", "garment"),
            [(name, self.categories[name], e.person, e.garment) for name, e in entries],
        )
        products = {entry.garment: name for name, entry in entries}
        unpaired = [(name, products[e.other]) for name, e in entries if e.other in products]
        if unpaired:
            write_table(folder / UNPAIRED_TABLE, ("person", "garment"), unpaired)
