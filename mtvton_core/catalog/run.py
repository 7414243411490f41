"""Working through a catalogue, analysing each person and each garment once."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from tqdm import tqdm

from ..errors import TryOnError
from ..images import read_picture, write_picture
from ..models import Models
from ..pipeline import Options
from ..records import Garment
from ..stages.cloth_segmenter import SHOP_BACKDROP, segment_cloth
from ..stages.person_parser import parse_person
from .jobs import Job
from .ledger import Ledger

_PHOTO_BYTES = 1 << 30
"""Garments that wait beyond this much are kept without their photos, which are read again."""


class _Once[T]:
    """Works out a value for each file once, and forgets it after its last use. So too a refusal."""

    def __init__(self, make: Callable[[Path], T], uses: Sequence[Path]) -> None:
        self.make, self.uses = make, Counter(uses)
        self.kept: dict[Path, T | str] = {}

    @contextmanager
    def __call__(self, path: Path) -> Iterator[Callable[[], T]]:
        def value() -> T:
            if path not in self.kept:
                try:
                    self.kept[path] = self.make(path)
                except TryOnError as error:
                    self.kept[path] = str(error)
            kept = self.kept[path]
            if isinstance(kept, str):
                raise TryOnError(kept)
            return kept

        yield value
        self.uses[path] -= 1
        if not self.uses[path]:
            self.kept.pop(path, None)


def _by_pair(jobs: Sequence[Job]) -> list[list[Job]]:
    ordered = sorted(jobs, key=lambda job: job[:2])
    return [list(group) for _, group in groupby(ordered, lambda job: job[:2])]


def share_of(jobs: Sequence[Job], rank: int, processes: int) -> list[Job]:
    """One process's run of the pairs. People are kept together, so few are analysed twice."""
    ordered = sorted(jobs, key=lambda job: job[:2])
    return ordered[rank * len(jobs) // processes : (rank + 1) * len(jobs) // processes]


def make_results(
    models: Models, jobs: Sequence[Job], ledger: Ledger, options: Options
) -> dict[Job, str]:
    """Write each job's picture, carry on past any that cannot be made, and return their reasons."""

    def analyse(path: Path) -> Garment:
        garment = segment_cloth(models, read_picture(path, "garment photo"), options.category)
        waiting = sum(g.photo.nbytes for g in garments.kept.values() if isinstance(g, Garment))
        if waiting < _PHOTO_BYTES:
            return garment
        return replace(garment, photo=garment.photo[:0].copy(), outline=None)

    def whole(garment: Garment, path: Path) -> Garment:
        if garment.photo.size:
            return garment
        picture = read_picture(path, "garment photo")
        return replace(garment, photo=picture.flattened(SHOP_BACKDROP), outline=picture.cut_out)

    pairs, failures = _by_pair(jobs), {}
    garments: _Once[Garment] = _Once(analyse, [group[0].garment for group in pairs])
    people = _Once(
        lambda path: parse_person(models, read_picture(path, "person photo")),
        [group[0].person for group in pairs],
    )
    with tqdm(total=len(jobs), unit="picture", desc="Dressing", mininterval=1) as progress:
        for group in pairs:
            first, fitting, refusal = group[0], None, ""
            with people(first.person) as person, garments(first.garment) as garment:
                try:
                    fitting = options.fitting(models, person(), whole(garment(), first.garment))
                except TryOnError as error:
                    refusal = str(error)
            for job in group:
                failure = refusal
                if fitting:
                    try:
                        design = job.design and read_picture(job.design, "design")
                        result = fitting.redesign(design) if design else fitting.result
                        write_picture(result.image, ledger.places[job])
                    except TryOnError as error:
                        failure = str(error)
                if failure:
                    failures[job] = failure
                ledger.record(job, failure)
                progress.update()
    return failures
