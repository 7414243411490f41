"""Fit the body to a photo's keypoints and silhouettes, under a camera without perspective."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from mtvton_core.labels import ARMS, BODY_THIGHS, WORN_TORSO, Body, Visible
from mtvton_core.masks import among, distance_to, grow

from .rig import JOINTS, Rig

_OPENPOSE = (
    "nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist hips "
    "right_hip right_knee right_ankle left_hip left_knee left_ankle right_eye left_eye right_ear "
    "left_ear left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel"
)
_LOWER = (Body.TORSO, *BODY_THIGHS, Body.LEFT_SHIN, Body.RIGHT_SHIN)
# What is seen, the parts that must reach its outline, and how firmly: cloth may hang loose.
_PULLS = (
    *(((arm.bare,), arm.body, 1.0) for arm in ARMS),
    *(((arm.sleeved,), (*arm.body, Body.TORSO), 0.15) for arm in ARMS),
    ((Visible.FACE,), (Body.HEAD,), 0.5),
    ((Visible.TRUNK_SKIN,), (Body.TORSO, Body.HEAD), 0.6),
    ((Visible.PANTS, Visible.LEG_SKIN), _LOWER, 1.0),
    ((Visible.SKIRT,), _LOWER, 0.2),
    (WORN_TORSO, (Body.TORSO, *BODY_THIGHS, Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM), 0.4),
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
        found = dict(zip(_OPENPOSE.split(), self.keypoints["pose"], strict=True))
        found |= {
            f"{side}_knuckle": self.keypoints[f"hand_{side}"][9] for side in ("left", "right")
        }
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


def fit_bodies(rig: Rig, people: Sequence[Evidence], steps: int = 170) -> np.ndarray:
    """People x vertices x 2: where each vertex of each fitted body falls in its photo."""
    light = rig.thinned(0.03)
    targets = torch.from_numpy(np.stack([person.targets(rig.keypoints) for person in people]))
    rooms = torch.from_numpy(np.stack([person.rooms() for person in people]))
    outlines = torch.from_numpy(np.stack([person.outlines() for person in people]))
    trust = targets[..., 2].square() * (targets[..., 2] > 0.15)
    frame = torch.tensor(people[0].visible[0].shape[::-1])
    members = [
        torch.isin(light.parts, torch.tensor(parts)).nonzero()[:, 0] for _, parts, _ in _PULLS
    ]
    arms = torch.stack([torch.isin(light.parts, torch.tensor(arm.body)) for arm in ARMS])
    confined = torch.cat([torch.ones(1, len(light.parts)) / 40, arms / 150])
    firmness = torch.tensor([pull[2] for pull in _PULLS])[:, None] * outlines[..., 2] / 4
    stiffness = torch.tensor([_STIFFNESS[joint.partition(".")[0]] for joint in JOINTS])[:, None]
    relaxed = torch.tensor([_ARMS_DOWN.get(joint, (0.0, 0, 0)) for joint in JOINTS])

    shape = torch.zeros(len(people), len(rig.points) - 1, requires_grad=True)
    turns = torch.zeros(len(people), len(JOINTS), 3, requires_grad=True)
    camera = torch.zeros(len(people), 3, requires_grad=True)
    flat = light.pose(shape, turns + relaxed)[0].detach()[..., ::2] * torch.tensor([1, -1])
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
        [{"params": [turns, camera]}, {"params": [shape]}], betas=(0.8, 0.95)
    )
    for step in range(steps):
        rate = 0.06 * (1 - step / steps) + 0.002
        optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, 2 * rate
        keypoints, vertices = map(project, light.pose(shape, turns + relaxed))
        loss = 2 * (trust * _robust(_length((keypoints - targets[..., :2]) / scale), 0.025)).sum()
        loss = loss + 1.5 * (stiffness * turns.square()).sum() + 0.25 * shape.square().sum()
        if step >= steps // 4:  # the keypoints alone find the pose first
            grid = (2 * vertices / frame - 1)[:, None]
            outside = F.grid_sample(rooms, grid, align_corners=False)[:, :, 0] / scale
            loss = loss + 4 * (confined * _robust(outside, 0.01)).sum()
            if step == steps // 4 or step % 4 == 0:
                nearest = torch.cat(
                    [
                        own[torch.cdist(outlines[:, n, :, :2], vertices.detach()[:, own]).argmin(2)]
                        for n, own in enumerate(members)
                    ],
                    1,
                )[..., None].expand(-1, -1, 2)
            gaps = _length((vertices.gather(1, nearest) - outlines[..., :2].flatten(1, 2)) / scale)
            loss = loss + (firmness.flatten(1) * _robust((gaps - 0.008).relu(), 0.015)).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        return project(rig.pose(shape, turns + relaxed)[1]).numpy()
