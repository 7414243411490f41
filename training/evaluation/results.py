"""A method's picture for each case: ours are made here, and others' are found in a folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from mtvton_core.errors import TryOnError
from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.images import read_picture, write_picture
from mtvton_core.models import Models
from mtvton_core.pipeline import Options
from mtvton_core.stages.cloth_segmenter import segment_cloth
from mtvton_core.stages.person_parser import parse_person

from .cases import Case

OURS = {"none": "no refinement", "paper": "paper's refinement", "shading": "our refinement"}


@dataclass
class Results:
    """One method's files, in the order of the cases."""

    files: list[Path] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def _dressed(models: Models, case: Case, refinements: Sequence[str]) -> list[Image.Image]:
    person = parse_person(models, read_picture(case.person, "person photo"))
    garment = segment_cloth(models, read_picture(case.garment, "garment photo"), case.category)
    return [
        Options(refinement=refinement, mode="replace").fitting(models, person, garment).result.image
        for refinement in refinements
    ]


def our_results(
    models: Models, cases: Sequence[Case], refinements: Sequence[str], folder: Path, setting: str
) -> dict[str, Results]:
    """A case that is refused is scored by its input, so that every method has the same cases."""
    results = {OURS[refinement]: Results() for refinement in refinements}
    for case in tqdm(cases if refinements else (), f"Dressing, {setting}", mininterval=5):
        try:
            images = _dressed(models, case, refinements)
        except TryOnError as error:
            images = [Image.fromarray(read_picture(case.person).rgb)] * len(refinements)
            for result in results.values():
                result.refused[case.name] = str(error)
        for refinement, image in zip(refinements, images, strict=True):
            path = folder / refinement / setting / f"{case.name}.png"
            write_picture(image, path)
            results[OURS[refinement]].files.append(path)
    return results


def their_results(folder: Path, cases: Sequence[Case]) -> Results:
    """Files called NAME or NAME_GARMENT, with any ending."""
    if not folder.is_dir():
        raise TryOnError(f"{folder} is not a folder; give the folder that holds the results.")
    files = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            files[path.relative_to(folder).with_suffix("").as_posix()].append(path)
    found = {c.name: files[c.name] + files[f"{c.name}_{c.garment_name}"] for c in cases}
    wrong = [name for name, paths in found.items() if len(paths) != 1]
    if wrong:
        raise TryOnError(
            f"{folder} has no result, or several, for {len(wrong)} of the {len(cases)} cases, "
            f"such as {', '.join(wrong[:3])}; give one picture for each, under that name."
        )
    return Results([paths[0] for paths in found.values()])


def read_result(path: Path, real: np.ndarray) -> np.ndarray:
    """At the real photo's size."""
    result = read_picture(path, "result").flattened()
    (width, height), (wide, high) = size_of(real), size_of(result)
    if abs(wide * height / (high * width) - 1) > 0.02:
        raise TryOnError(
            f"{path} is {wide} x {high}, another shape than its photo's {width} x {height}; "
            "run the method on the prepared photos."
        )
    return result if result.shape == real.shape else cut(result, Box.whole(result), size_of(real))
