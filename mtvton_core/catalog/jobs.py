"""Which pairs a catalogue holds, and where each result goes."""

import csv
import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ..errors import TryOnError
from ..images import PICTURE_ENDINGS


class Job(NamedTuple):
    person: Path
    garment: Path
    design: Path | None = None

    @property
    def inputs(self) -> list[Path]:
        return [path for path in self if path is not None]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def pictures_in(place: Path, output: Path) -> list[Path]:
    """One picture, or all in a folder and below it, except hidden files and the catalogue's own."""
    place, output = _absolute(place), output.resolve()
    if place.is_file():
        return [place]
    if not place.is_dir():
        raise TryOnError(f"{place} does not exist; check the path.")
    if place.resolve().is_relative_to(output / "results") or place.resolve() == output:
        raise TryOnError(
            f"{place} holds inputs, so results cannot go there; choose another folder."
        )
    found = [
        path
        for path in sorted(place.rglob("*"))
        if path.suffix.lower() in PICTURE_ENDINGS
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(place).parts)
        and not path.resolve().is_relative_to(output)
    ]
    if not found:
        raise TryOnError(f"{place} holds no pictures; give a folder of photos.")
    return found


def every_pair(people: Path, garments: Path, designs: Path | None, output: Path) -> list[Job]:
    wearers, tops = pictures_in(people, output), pictures_in(garments, output)
    if designs is not None and len(tops) > 1:
        raise TryOnError(
            f"Designs belong to one product photo, but {garments} holds {len(tops)}; give one."
        )
    variants: Sequence[Path | None] = [None] if designs is None else pictures_in(designs, output)
    return [Job(*paths) for paths in product(wearers, tops, variants)]


def read_pairs(path: Path) -> list[Job]:
    """A table with the columns person, garment and perhaps design. Paths are relative to it."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
        tables = [list(csv.reader(lines, delimiter=d, skipinitialspace=True)) for d in ",;\t"]
    except OSError as error:
        raise TryOnError(f"{path} cannot be read ({error.strerror}); check the path.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise TryOnError(f'{path} is not UTF-8 text; save it as "CSV UTF-8".') from error
    for rows in tables:
        for number, row in enumerate(rows):
            header = [cell.strip().casefold() for cell in row]
            if "person" in header and "garment" in header:
                return _jobs(path, header, rows[number + 1 :], number + 2)
    raise TryOnError(f"{path} has no row naming the columns; add one with person and garment.")


def _jobs(path: Path, header: list[str], rows: list[list[str]], first: int) -> list[Job]:
    for name in Job._fields:
        if header.count(name) > 1:
            raise TryOnError(f"{path} has two columns named {name}; keep one.")
    jobs = []
    for number, row in enumerate(rows, first):
        cells = dict(zip(header, (cell.strip().replace("\\", "/") for cell in row), strict=False))
        person, garment, design = (
            _absolute(path.parent / cells[name]) if cells.get(name) else None
            for name in Job._fields
        )
        if person and garment:
            jobs.append(Job(person, garment, design))
        elif person or garment or design:
            lacking = "garment" if person else "person"
            raise TryOnError(
                f"Row {number} of {path} names no {lacking}; fill it in or delete the row."
            )
    if not jobs:
        raise TryOnError(f"{path} lists no pairs; add a row for each.")
    return list(dict.fromkeys(jobs))


def _distinct_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Each file's stem, marked after its path if another has the same in any letter case."""
    stems = {path: path.stem.strip(". ") or "_" for path in paths}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        path: stem
        if uses[stem.casefold()] == 1
        else f"{stem}-{hashlib.sha1(bytes(path)).hexdigest()[:8]}"
        for path, stem in stems.items()
    }


def place_results(jobs: Sequence[Job], output: Path, ending: str) -> dict[Job, Path]:
    """`results/PERSON/GARMENT.ending`, or `results/PERSON/GARMENT/DESIGN.ending`."""
    names = [_distinct_names(filter(None, column)) for column in zip(*jobs, strict=True)]
    places = {}
    for job in jobs:
        *folders, stem = (column[path] for column, path in zip(names, job.inputs, strict=False))
        places[job] = output.joinpath("results", *folders, f"{stem}.{ending}")
    inputs = {path.resolve() for column in names for path in column}
    for place in places.values():
        if place.resolve() in inputs:
            raise TryOnError(f"{place} is one of the inputs; choose another output folder.")
    return places
