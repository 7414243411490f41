"""VITON-HD: tops, with people's label maps that do not tell sleeves from torso."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from mtvton_core.labels import BARE_ARMS, WORN_BOTTOM, WORN_SLEEVES, WORN_TOP
from mtvton_core.labels import Visible as V

from ..data.corpus import read_keypoints
from .annotations import read_list, read_visible, reading
from .plain import match
from .records import TOPS, Entry, Pair, Skipped

_TOP = [V.INNER, V.OUTER, *WORN_SLEEVES]
# Their "dress" (6) is mostly a top and a bottom run together.
_LABELS = {
    0: [V.BACKGROUND], 1: [V.HAIR], 2: [V.HAIR], 3: [*BARE_ARMS], 4: [V.FACE], 5: _TOP,
    6: [*WORN_TOP, *WORN_BOTTOM], 7: _TOP, 8: [V.SHOES], 9: [V.PANTS], 10: [V.TRUNK_SKIN],
    12: [V.SKIRT], 13: [V.FACE], 14: [V.LEFT_ARM], 15: [V.RIGHT_ARM], 16: [V.LEG_SKIN],
    17: [V.LEG_SKIN], 18: [V.SHOES], 19: [V.SHOES],
}  # fmt: skip


def fits(source: Path) -> bool:
    return any((source / split / "cloth").is_dir() for split in ("train", "test"))


def _annotate(folder: Path, name: str, pair: Pair) -> Pair:
    visible = read_visible(folder / "image-parse-v3" / f"{name}.png", _LABELS, pair.person)
    path = folder / "openpose_json" / f"{name}_keypoints.json"
    with reading(path):
        return replace(pair, visible=visible, keypoints=read_keypoints(path) or None)


def read(source: Path, split: str) -> Iterator[Entry | Skipped]:
    folder, others = source / split, dict(read_list(source / f"{split}_pairs.txt"))
    for entry in match(folder / "image", folder / "cloth"):
        if isinstance(entry, Skipped):
            yield entry
            continue
        other = others.get(entry.person.name)
        yield replace(
            entry,
            categories=TOPS,
            annotate=partial(_annotate, folder, entry.name),
            other=folder / "cloth" / other if other else None,
        )
