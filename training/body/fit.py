"""Fit the body to a photo's keypoints and silhouettes, under a camera without perspective."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from mtvton_core.labels import ARMS, BODY_FEET, BODY_LEGS, BODY_THIGHS, Body, Visible
from mtvton_core.masks import among, distance_to, grow

from .rig import GIRTH, JOINTS, Rig

_KEYPOINTS = (
    "nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist hips "
    "right_hip right_knee right_ankle left_hip left_knee left_ankle right_eye left_eye right_ear "
    "left_ear left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel"
)
OPENPOSE = _KEYPOINTS.split()
_LOWER = (Body.TORSO, *BODY_LEGS)
_UPPER = (Body.TORSO, *BODY_THIGHS, Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM)
# What is seen, the parts that must reach its outline, and how firmly: cloth may hang loose.
_PULLS = (
    *(((arm.bare,), arm.body, 1.0) for arm in ARMS),
    *(((arm.sleeved,), (*arm.body, Body.TORSO), 0.15) for arm in ARMS),
    ((Visible.FACE,), (Body.HEAD,), 0.5),
    ((Visible.TRUNK_SKIN,), (Body.TORSO, Body.HEAD), 0.6),
    ((Visible.PANTS, Visible.LEG_SKIN), _LOWER, 1.0),
    ((Visible.SKIRT,), _LOWER, 0.2),
    ((Visible.SHOES,), (*BODY_LEGS, *BODY_FEET), 0.7),
    ((Visible.INNER,), _UPPER, 0.55),
    ((Visible.OUTER, Visible.DRESS), _UPPER, 0.12),
)
_SAMPLES = 40
_STIFFNESS = {
    "root": 2,
    "spine03": 8,
    "spine01": 8,
    "neck01": 4,
    "head": 1,
    "clavicle": 12,
    "upperarm01": 0.15,
    "lowerarm01": 0.08,
    "wrist": 0.4,
    "upperleg01": 1.5,
    "lowerleg01": 1,
    "foot": 1,
}
_ARMS_DOWN = {
    "upperarm01.L": (0, 0.55, 0),
    "upperarm01.R": (0, -0.55, 0),
    "lowerarm01.L": (0.45, 0, 0),
    "lowerarm01.R": (0.45, 0, 0),
    "upperleg01.L": (0, 0.07, 0),
    "upperleg01.R": (0, -0.07, 0),
}


@dataclass(frozen=True)
class Evidence:
    """One person: OpenPose's output, and a visible map for each top that they were seen in."""

    keypoints: dict[str, np.ndarray]
    visible: Sequence[np.ndarray]

    def seen(self, *labels: int) -> np.ndarray:
        """Where any of the photos shows one of those labels."""
        return np.any([among(visible, labels) for visible in self.visible], 0)

    def targets(self, names: Sequence[str]) -> np.ndarray:
        found = dict(zip(OPENPOSE, self.keypoints["pose"], strict=True))
        for side in ("left", "right"):
            found[f"{side}_knuckle"] = self.keypoints.get(f"hand_{side}", np.zeros((10, 3)))[9]
        return np.array([found[name] for name in names], np.float32)

    def rooms(self) -> np.ndarray:
        """Distances from where the body, the left arm and the right arm may be, at half size."""
        inside = ~self.seen(Visible.BACKGROUND)
        places = [
            inside,
            *(self.seen(arm.bare, arm.sleeved, Visible.HAIR) & inside for arm in ARMS),
        ]
        return np.stack([distance_to(place)[::2, ::2].clip(max=60) for place in places])

    def outlines(self) -> np.ndarray:
        """Pulls x samples x (x, y, present): points on the outline of each thing seen."""
        samples = np.zeros((len(_PULLS), _SAMPLES, 3), np.float32)
        inside = ~self.seen(Visible.BACKGROUND)
        for row, (labels, _, _) in zip(samples, _PULLS, strict=True):
            mask = grow(self.seen(*labels) & inside, -2)
            contours, _ = cv2.findContours(
                mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
            )
            if contours:
                points = np.concatenate(contours)[:, 0]
                row[:, :2] = points[np.linspace(0, len(points) - 1, _SAMPLES).astype(int)]
                row[:, 2] = min(len(points) / 400, 1)
        return samples


def _robust(metres: Tensor, scale: float) -> Tensor:
    """Quadratic for errors below `scale`, and all but indifferent to gross ones."""
    return torch.log1p((metres / scale).square())


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-6).sqrt()


class _Silhouettes:
    """The cost of a body that leaves what was seen of it, or falls short of its outline."""

    def __init__(self, rig: Rig, people: Sequence[Evidence]) -> None:
        rooms = [person.rooms() for person in people]
        shape = np.max([room.shape for room in rooms], 0)
        rooms = [np.pad(room, [(0, n) for n in shape - room.shape], "edge") for room in rooms]
        self.rooms = torch.from_numpy(np.stack(rooms))
        self.outlines = torch.from_numpy(np.stack([person.outlines() for person in people]))
        self.frame = 2 * torch.tensor(shape[:0:-1].tolist())
        self.members = [
            torch.isin(rig.parts, torch.tensor(parts)).nonzero()[:, 0] for _, parts, _ in _PULLS
        ]
        arms = torch.stack([torch.isin(rig.parts, torch.tensor(arm.body)) for arm in ARMS])
        self.confined = torch.cat([torch.ones(1, len(rig.parts)) / 40, arms / 150])
        firmness = torch.tensor([pull[2] for pull in _PULLS])[:, None] * self.outlines[..., 2] / 4
        self.firmness, self.calls = firmness.flatten(1), 0

    def cost(self, vertices: Tensor, scale: Tensor) -> Tensor:
        grid, outlines = (2 * vertices / self.frame - 1)[:, None], self.outlines[..., :2]
        outside = F.grid_sample(self.rooms, grid, align_corners=False)[:, :, 0] / scale
        if self.calls % 4 == 0:
            nearest = [
                own[torch.cdist(outlines[:, n], vertices.detach()[:, own]).argmin(2)]
                for n, own in enumerate(self.members)
            ]
            self.nearest = torch.cat(nearest, 1)[..., None].expand(-1, -1, 2)
        self.calls += 1
        gaps = _length((vertices.gather(1, self.nearest) - outlines.flatten(1, 2)) / scale)
        short = self.firmness * _robust((gaps - 0.008).relu(), 0.015)
        return 4 * (self.confined * _robust(outside, 0.01)).sum() + short.sum()


class Fits(NamedTuple):
    shape: Tensor
    turns: Tensor
    project: Callable[[Tensor], Tensor]
    """From each body's points to its photo's pixels."""


def fit_bodies(rig: Rig, people: Sequence[Evidence], steps: int = 170) -> Fits:
    """People who come without visible maps are fitted to their keypoints alone."""
    light = rig.thinned(0.03 if people[0].visible else 1)
    silhouettes = _Silhouettes(light, people) if people[0].visible else None
    targets = torch.from_numpy(np.stack([person.targets(rig.keypoints) for person in people]))
    trust = targets[..., 2].square() * (targets[..., 2] > 0.15)
    stiffness = torch.tensor([_STIFFNESS[joint.partition(".")[0]] for joint in JOINTS])[:, None]
    relaxed = torch.tensor([_ARMS_DOWN.get(joint, (0.0, 0, 0)) for joint in JOINTS])

    own = torch.zeros(len(people), len(rig.points), requires_grad=True)
    # Clothes hide the waist, so what shows of a large body must tell of the rest.
    girth = torch.tensor(GIRTH) if silhouettes else torch.zeros(len(rig.points) - 1)
    shapes = torch.cat([torch.eye(len(girth)), 2 * girth[None]])
    turns = torch.zeros(len(people), len(JOINTS), 3, requires_grad=True)
    camera = torch.zeros(len(people), 3, requires_grad=True)
    flat = light.pose(own @ shapes, turns + relaxed)[0].detach()[..., ::2] * torch.tensor([1, -1])
    share = (trust / trust.sum(1, keepdim=True).clamp(min=1e-6))[..., None]
    middles = [(x * share).sum(1, keepdim=True) for x in (flat, targets[..., :2])]
    spreads = [
        ((x - middle).square() * share).sum((1, 2), keepdim=True).sqrt().clamp(min=1e-3)
        for x, middle in zip((flat, targets[..., :2]), middles, strict=True)
    ]
    scale = spreads[1] / spreads[0]  # pixels to the metre

    def project(points: Tensor) -> Tensor:
        plane = points[..., ::2] * torch.tensor([1, -1]) - middles[0] + 0.2 * camera[:, None, :2]
        return middles[1] + plane * scale * (0.3 * camera[:, None, 2:]).exp()

    optimiser = torch.optim.Adam(
        [{"params": [turns, camera]}, {"params": [own]}], betas=(0.8, 0.95)
    )
    for step in range(steps):
        rate = 0.06 * (1 - step / steps) + 0.002
        optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, 2 * rate
        keypoints, vertices = map(project, light.pose(own @ shapes, turns + relaxed))
        loss = 2 * (trust * _robust(_length((keypoints - targets[..., :2]) / scale), 0.025)).sum()
        loss = loss + 1.5 * (stiffness * turns.square()).sum() + 0.25 * own.square().sum()
        if silhouettes and step >= steps // 4:  # the keypoints alone find the pose first
            loss = loss + silhouettes.cost(vertices, scale)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    camera.requires_grad_(False)
    return Fits(own.detach() @ shapes, (turns + relaxed).detach(), project)
