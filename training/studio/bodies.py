"""Adults of every build, posed, as the camera sees them.

Points are in metres: x to the picture's right, y down, and height towards the camera.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from mtvton_core.labels import Body

from ..body.fit import Evidence, fit_bodies
from ..body.rig import JOINTS, Rig

_BUILDS = [
    {"gender": gender, **build}
    for gender in (1.0, 0.0)
    for build in (
        {"weight": 0.4, "height": 0.55, "proportions": 0.1},
        {"weight": 0.1, "muscle": 0.4, "height": 0.68, "proportions": 0.1},
        {"weight": 0.4, "muscle": 0.3, "height": 0.4},
        {"weight": 1.0, "muscle": 0.1},
        {"weight": 0.7, "muscle": 0.95},
        {"weight": 0.7, "age": 0.95},
    )
]
_FAT = slice(2, 8)
"""Among the rig's measures: the girths, from the upper arm's to the thigh's."""
SHOULDER, ARMPIT, WAIST, HIP, CROTCH, KNEE, ANKLE = 0.073, 0.2, 0.41, 0.598, 0.67, 1.011, 1.416
"""Levels: how far below the neck's base each lies, on a body of average build."""
_CAMERA_DISTANCE = 4.0


@dataclass(frozen=True)
class Stance:
    """One posed body."""

    rig: Rig
    vertices: np.ndarray
    keypoints: dict[str, np.ndarray]

    @classmethod
    def posed(
        cls,
        rig: Rig,
        shape: np.ndarray,
        turns: np.ndarray,
        lens: float | None = None,
        clearance: float = 0.09,
    ) -> "Stance":
        """`lens` is the camera's height above the hips. Without it there is no perspective.

        A fit to keypoints may sink an arm into the trunk, so the forearms are brought forward by
        `clearance`, which changes no outline.
        """
        batch = (torch.tensor(x, dtype=torch.float32)[None] for x in (shape, turns))
        x, back, up = torch.cat(rig.pose(*batch), 1)[0].numpy().T
        zoom = 1 if lens is None else _CAMERA_DISTANCE / (_CAMERA_DISTANCE + back)
        lower = [n for n, joint in enumerate(JOINTS) if joint.startswith(("lowerarm", "wrist"))]
        forward = clearance * rig.weights[:, lower].sum(1).numpy()
        points = np.column_stack([x * zoom, ((lens or 0) - up) * zoom, forward - back])
        count = len(rig.keypoints)
        return cls(rig, points[count:], dict(zip(rig.keypoints, points, strict=False)))

    def pair(self, name: str) -> np.ndarray:
        """The wearer's right keypoint of that name, then the left."""
        return np.stack([self.keypoints[f"{side}_{name}"] for side in ("right", "left")])

    def points(self, *parts: Body) -> np.ndarray:
        """Points spread closely over those parts."""
        own = np.isin(self.rig.parts.numpy(), parts)
        faces = self.rig.faces.numpy()
        corners = self.vertices[faces[own[faces[:, 0]]]]
        return np.concatenate([self.vertices[own], (corners[:, 0] + corners[:, 2]) / 2])

    @cached_property
    def _landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        ys = [self.pair(name)[:, 1].mean() for name in ("shoulder", "hip", "knee", "ankle")]
        levels = np.array([SHOULDER - 1, SHOULDER, HIP, KNEE, ANKLE, ANKLE + 1])
        return levels, np.array([ys[0] - (ys[1] - ys[0]) / (HIP - SHOULDER), *ys, ys[3] + 1])

    def _tilt(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each y: the x of the body's middle, and the slope of its level lines."""
        pairs = np.stack([self.pair("shoulder"), self.pair("hip")])
        middles, across = pairs.mean(1), pairs[:, 1] - pairs[:, 0]
        slopes = (across[:, 1] / np.maximum(np.abs(across[:, 0]), 0.12)).clip(-0.25, 0.25)
        return np.interp(y, middles[:, 1], middles[:, 0]), np.interp(y, middles[:, 1], slopes)

    def level_of(self, points: np.ndarray) -> np.ndarray:
        middle, slope = self._tilt(points[..., 1])
        return np.interp(points[..., 1] - slope * (points[..., 0] - middle), *self._landmarks[::-1])

    def y_at(self, level: np.ndarray, x: np.ndarray) -> np.ndarray:
        y = np.interp(level, *self._landmarks)
        middle, slope = self._tilt(y)
        return y + slope * (x - middle)

    @property
    def turn(self) -> float:
        """The sine of the angle by which the trunk faces the picture's right."""
        across = np.diff(self.pair("shoulder") + self.pair("hip"), axis=0)[0]
        return float(-across[2] / np.linalg.norm(across))


def limb_turns(
    left: Mapping[str, Sequence[float]], right: Mapping[str, Sequence[float]]
) -> np.ndarray:
    """Both sides' turns are given as if for the left."""
    turns = np.zeros((len(JOINTS), 3), np.float32)
    for side, mirror, bones in (("L", (1, 1, 1), left), ("R", (1, -1, -1), right)):
        for bone, turn in bones.items():
            turns[JOINTS.index(f"{bone}.{side}")] = np.multiply(turn, mirror)
    return turns


def _legs(rng: np.random.Generator) -> np.ndarray:
    """The real keypoints end at the hips, so the legs are drawn by lot."""
    inward = rng.choice([0.13, 0.1, 0.06, 0.0, 0.2], p=[0.3, 0.27, 0.18, 0.1, 0.15])
    stride = rng.normal(0, 0.05 + 0.2 * (rng.random() < 0.2)) + 0.12 * (inward > 0.15)
    bend, sway = rng.exponential(0.2) * (rng.random() < 0.5), rng.normal(0, 0.035)
    sides = [
        {
            "upperleg01": (sign * stride - knee / 2, inward + sign * sway, rng.normal(0.12, 0.15)),
            "lowerleg01": (knee, rng.normal(0, 0.025), 0),
            "foot": (heel, 0, rng.normal(0.05, 0.2)),
        }
        for heel in [rng.choice([-0.1, 0, 0.5])]
        for sign, knee in ((1, 0), (-1, min(bend, 0.7)))
    ]
    return limb_turns(*(sides if rng.random() < 0.5 else sides[::-1]))


class Bodies:
    """`poses` holds OpenPose's BODY_25 keypoints of real people."""

    def __init__(self, poses: np.ndarray) -> None:
        self.rig = Rig.from_anny(_BUILDS)
        people = [Evidence({"pose": pose}, []) for pose in poses]
        self.poses = fit_bodies(Rig.from_anny(), people, 120).turns.numpy()

    def shape(self, rng: np.random.Generator, spread: float = 1.0) -> np.ndarray:
        builds = np.zeros((2, len(_BUILDS) // 2))
        builds[int(rng.random() < 0.35)] = rng.dirichlet(np.full(builds.shape[1], 0.4 / spread))
        measures = rng.normal(0, 0.4 * spread, len(self.rig.points) - 1 - len(_BUILDS))
        measures[_FAT] += spread * rng.exponential(1.2) * (rng.random() < 0.2)
        measures[_FAT] -= 0.3
        return np.concatenate([builds.ravel(), measures.clip(-1.5, 3)])

    def person(self, rng: np.random.Generator, from_behind: bool = False) -> Stance:
        turns, legs = self.poses[rng.integers(len(self.poses))].copy(), _legs(rng)
        own = [n for n, joint in enumerate(JOINTS) if "leg" in joint or "foot" in joint]
        turns[own] = legs[own]
        turns[0, :2] *= (0, 0.3)  # with no feet to stand on, a fit leans
        turns[0, 2] += np.pi if from_behind else rng.normal(0, 0.15)
        return Stance.posed(self.rig, self.shape(rng), turns, rng.uniform(-0.4, 0.6))

    def form(self, rng: np.random.Generator) -> Stance:
        """A tailor's dummy for a product photo. It is never the wearer, as sizes never match."""
        hanging, apart = rng.random() < 0.5, rng.uniform(-0.05, 0.11)
        arms = rng.uniform(0.42, 0.6) if hanging else rng.uniform(-0.35, 0.45)
        sides = [
            {
                "upperarm01": (0, arms + rng.normal(0, 0.03 if hanging else 0.1), 0),
                "lowerarm01": (0.55, 0 if hanging else rng.uniform(0, 0.4), 0.45),
                "upperleg01": (0, apart + rng.normal(0, 0.02), 0),
            }
            for _ in "LR"
        ]
        return Stance.posed(self.rig, self.shape(rng, 0.4), limb_turns(*sides))
