"""A shop's own photos: folders `person` and `garment` whose files share names, or `pairs.csv`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mtvton_core.catalog.jobs import read_pairs
from mtvton_core.labels import CATEGORIES

from .records import Entry, Skipped

_TABLE = "pairs.csv"


def fits(source: Path) -> bool:
    folders = (source / "person").is_dir() and (source / "garment").is_dir()
    return folders or (source / _TABLE).is_file()


def _entry(name: str, person: Path, garment: Path) -> Entry:
    folder = garment.parent.name.casefold()
    return Entry(name, person, garment, (folder,) if folder in CATEGORIES else CATEGORIES)


def _files(folder: Path) -> dict[str, list[Path]]:
    """The files that are not hidden, under their paths within the folder less their endings."""
    found = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        within = path.relative_to(folder)
        if not path.is_dir() and not any(part.startswith(".") for part in within.parts):
            found[within.with_suffix("").as_posix()].append(path)
    return found


def match(people: Path, garments: Path) -> Iterator[Entry | Skipped]:
    """The pairs of files that share a name. Where several do, nothing says which go together."""
    wearers, products = _files(people), _files(garments)
    for name in sorted({*wearers, *products}):
        persons, items = wearers[name], products[name]
        if len(persons) == len(items) == 1:
            yield _entry(name, persons[0], items[0])
            continue
        if persons and items:
            reason = f"More than two files are called {name}; keep one in each folder."
        else:
            reason = f"{garments if persons else people} has no photo called {name}."
        yield from (Skipped(path, reason) for path in persons + items)


def read(source: Path, split: str) -> Iterator[Entry | Skipped]:
    if (source / _TABLE).is_file():
        jobs = read_pairs(source / _TABLE)
        return (_entry(job.person.stem, job.person, job.garment) for job in jobs)
    return match(source / "person", source / "garment")
