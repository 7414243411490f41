"""Reading the label, keypoint and list files of other people's data sets."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mtvton_core.errors import TryOnError
from mtvton_core.geometry import Box, cut, size_of

from ..data.allowed import translate
from ..data.corpus import read_labels

# Where BODY_25 keeps each point of the other orders.
OPENPOSE_18 = (0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18)
COCO_17 = (0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11)
_NECK, _SHOULDERS, _PELVIS, _HIPS = 1, [2, 5], 8, [9, 12]
_RIGHT, _LEFT = [2, 3, 4, 9, 10, 11, 15, 17], [5, 6, 7, 12, 13, 14, 16, 18]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever is wrong within the file becomes an error that names it."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
        raise TryOnError(
            f"{path} is damaged or not in the data set's format ({error}); replace it."
        ) from error


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_bytes())


def read_list(path: Path) -> list[tuple[str, str]]:
    """Lines that begin with a person's file name and a garment's. A missing list is empty."""
    with reading(path):
        lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
        return [(words[0], words[1]) for line in lines if (words := line.split())]


def read_visible(
    path: Path, table: Mapping[int, Iterable[int]], photo: np.ndarray
) -> np.ndarray | None:
    """A map of another label set as sets of ours, at the photo's size."""
    if not path.exists():
        return None
    with reading(path):
        labels = read_labels(path)
        if abs(labels.shape[0] * photo.shape[1] / labels.shape[1] / photo.shape[0] - 1) > 0.01:
            raise ValueError("it has another shape than its photo")
        return translate(cut(labels, Box.whole(labels), size_of(photo), nearest=True), table)


def as_body_25(points: np.ndarray, order: tuple[int, ...]) -> dict[str, np.ndarray] | None:
    """Rows of x, y and confidence as OpenPose gives them; None unless of someone upright."""
    pose = np.zeros((25, 3))
    pose[list(order)] = points
    pose[:, 2] = pose[:, 2].clip(0, 1)
    pose[(pose <= 0).any(1)] = 0
    if not pose[[0, *_SHOULDERS, *_HIPS], 2].all():
        return None
    pose[_NECK], pose[_PELVIS] = pose[_SHOULDERS].mean(0), pose[_HIPS].mean(0)
    if not pose[0, 1] < pose[_NECK, 1] < pose[_PELVIS, 1]:
        return None
    if pose[_RIGHT[0], 0] > pose[_LEFT[0], 0]:  # the source means the viewer's right
        pose[_RIGHT + _LEFT] = pose[_LEFT + _RIGHT]
    return {"pose": pose, "hand_left": np.zeros((21, 3)), "hand_right": np.zeros((21, 3))}
