"""What MediaPipe's landmarks say of a street photo, which comes without keypoints or sleeves."""

import cv2
import numpy as np

from mtvton_core.labels import ARMS, BARE_ARMS, SKIN, WORN_TOP, Visible
from mtvton_core.masks import among, grow, hull

from .fit import OPENPOSE, Evidence

_LEFT = {"eye": 2, "ear": 7, "shoulder": 11, "elbow": 13, "wrist": 15, "hip": 23, "knee": 25}
_LEFT |= {"ankle": 27, "heel": 29, "big_toe": 31}
_MARKS = (
    {"nose": 0}
    | {f"left_{name}": index for name, index in _LEFT.items()}
    | {f"right_{name}": index + 1 for name, index in _LEFT.items()}
    | {"right_eye": 5}
)
_TRUNK, _FINGERS = [11, 12, 24, 23], np.array([17, 19])
_THICKNESS = 0.2
"""An arm's in its sleeve, as a share of the way from the shoulders to the hips."""


def _stroke(like: np.ndarray, points: np.ndarray, width: float) -> np.ndarray:
    line = points[:, :2].round().astype(np.int32)
    return cv2.polylines(np.zeros_like(like), [line], False, (1,), max(round(width), 1)) > 0


def _with_arms(visible: np.ndarray, marks: np.ndarray, size: float) -> np.ndarray:
    """Cloth along an arm is its sleeve. A forearm is before the trunk if its hand is seen."""
    visible, skin = visible.copy(), among(visible, SKIN) & (visible != Visible.FACE)
    top = among(visible, WORN_TOP)
    trunk = grow(hull(_stroke(visible, marks[_TRUNK], 1)), round(0.08 * size))
    for side, arm in enumerate(ARMS):
        chain = marks[[11 + side, 13 + side, 15 + side]]
        if chain[1:, 2].min() < 0.3:
            continue
        fingers = np.stack([chain[2], marks[_FINGERS + side].mean(0)])
        hand = _stroke(visible, fingers, 1.2 * _THICKNESS * size) & skin
        before = hand.sum() > 0.006 * size**2
        upper, fore = (_stroke(visible, chain[n : n + 2], _THICKNESS * size) for n in (0, 1))
        visible[top & (upper & ~trunk | fore & (before | ~trunk))] = arm.sleeved
        visible[hand & ~among(visible, BARE_ARMS) & before] = arm.bare
    return visible


def street_evidence(looks: np.ndarray, visible: np.ndarray) -> Evidence | None:
    """`looks` is from landmarks.py. A landmark is trusted as far as its two looks agree."""
    if not np.isfinite(looks).all():
        return None
    marks = looks.mean(0)
    size = float(np.linalg.norm(marks[_TRUNK[:2], :2].mean(0) - marks[_TRUNK[2:], :2].mean(0)))
    apart = np.linalg.norm(looks[0, :, :2] - looks[1, :, :2], axis=1) / size
    if not np.median(apart) < 0.1:
        return None
    marks[:, 2] = (0.5 + 0.4 * marks[:, 2]) / (1 + np.square(apart / 0.15))
    pose = np.array([marks[_MARKS[name]] if name in _MARKS else (0, 0, 0) for name in OPENPOSE])
    keypoints = {
        f"hand_{name}": np.tile(marks[_FINGERS + side].mean(0) * (1, 1, 0.7), (21, 1))
        for side, name in enumerate(("left", "right"))
    }
    return Evidence(keypoints | {"pose": pose}, [_with_arms(visible, marks, size)])
