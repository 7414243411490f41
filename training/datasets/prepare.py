"""From a data set in any known layout to a labelled folder that every stage can train on."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import torch
from tqdm import tqdm

from mtvton_core.errors import TryOnError
from mtvton_core.models import Models

from ..data.corpus import Corpus
from ..data.places import LABELS, PAIRS
from ..labelling import label
from ..tasks.base import Setup
from ..text import write_table
from . import aihub, dress_code, plain, viton_hd
from .completing import completed
from .preview import write_preview
from .records import Entry, Skipped
from .shaping import FRAMINGS, shaped
from .writing import Writer

LAYOUTS = {"plain": plain, "viton-hd": viton_hd, "dress-code": dress_code, "aihub": aihub}
_UNFINISHED = ".preparing"
_SKIPPED, _PREVIEW = "skipped.csv", "preview.png"
_MOST_PRINTED = 20


def read_source(source: Path, split: str) -> list[Entry | Skipped]:
    if not source.is_dir():
        raise TryOnError(f"{source} is not a folder; give the folder that holds the data set.")
    for layout in LAYOUTS.values():
        if layout.fits(source):
            return list(layout.read(source, split))
    raise TryOnError(
        f"{source} is not laid out as AIHub, VITON-HD or DressCode; put photos of the same "
        "names in its folders person and garment, or list them in its pairs.csv."
    )


def _require_unused(source: Path, out: Path) -> None:
    if out.resolve().is_relative_to(source.resolve()):
        raise TryOnError(f"{out} is within the data set; choose a folder outside it.")
    if source.resolve().is_relative_to(out.resolve()):
        raise TryOnError(f"{out} holds the data set; choose a new folder.")
    leftovers = (_UNFINISHED, _SKIPPED)
    if out.exists() and (not out.is_dir() or any(p.name not in leftovers for p in out.iterdir())):
        raise TryOnError(f"{out} is not an empty folder; choose a new one.")


def _convert(
    found: Iterable[Entry | Skipped], writer: Writer, preset: str, device: torch.device
) -> list[Skipped]:
    models, skipped = Models(device=device), []
    for entry in tqdm(found, "Preparing", unit="pair", mininterval=1):
        if isinstance(entry, Skipped):
            skipped.append(entry)
            continue
        try:
            pair = completed(models, shaped(entry.load(), FRAMINGS[preset]))
        except TryOnError as error:
            skipped.append(Skipped(entry.person, f"With {entry.garment}: {error}"))
        else:
            writer.add(entry, pair)
    return skipped


def _report(skipped: list[Skipped], path: Path) -> None:
    write_table(path, Skipped._fields, skipped)
    for file, reason in skipped[:_MOST_PRINTED]:
        print(f"Skipped {file}: {reason}".encode(errors="backslashreplace").decode())
    if len(skipped) > _MOST_PRINTED:
        print(f"{len(skipped) - _MOST_PRINTED} more are named in {path}.")


def prepare(
    source: Path, out: Path, device: torch.device, split: str = "train", preset: str = "default"
) -> None:
    """The pairs appear in `out` only when all is done, so half a folder is never trained on."""
    _require_unused(source, out)
    found, draft = read_source(source, split), out / _UNFINISHED
    if not found:
        raise TryOnError(
            f"{source} has no pairs in its {split} split; check the folder or --split."
        )
    shutil.rmtree(draft, ignore_errors=True)
    writer = Writer(draft)
    skipped = _convert(found, writer, preset, device)
    _report(skipped, out / _SKIPPED)
    if not writer.entries:
        raise TryOnError(f"No pair in {source} could be used; {out / _SKIPPED} says why.")
    writer.finish()
    corpus = Corpus(draft, draft / LABELS)
    for kind in ("people", "garments"):
        label(Setup(corpus, draft, device), kind)
    write_preview(corpus, draft / _PREVIEW)
    for name in (_PREVIEW, LABELS, PAIRS):
        (draft / name).rename(out / name)
    shutil.rmtree(draft)
    print(f"Prepared {len(writer.entries)} pairs and skipped {len(skipped)}; see {out / _PREVIEW}")
