"""Anny's adult body, cut down to the joints and shapes that a photo can tell apart.

Axes are Anny's, in metres: x to the body's left, y to its back, z up.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from mtvton_core.labels import Body

_PAIRED = ("clavicle", "upperarm01", "lowerarm01", "wrist", "upperleg01", "lowerleg01", "foot")
_SPINE = ("root", "spine03", "spine01", "neck01", "head")
JOINTS = (*_SPINE, *(f"{bone}.{side}" for side in "LR" for bone in _PAIRED))
_PARTS = {
    "upperarm01": "UPPER_ARM",
    "lowerarm01": "FOREARM",
    "wrist": "HAND",
    "upperleg01": "THIGH",
    "lowerleg01": "SHIN",
    "foot": "FOOT",
}
_ADULT = {
    "gender": 0.9,
    "age": 0.7,
    "muscle": 0.5,
    "weight": 0.5,
    "height": 0.5,
    "proportions": 0.5,
}
_NEIGHBOURS = ({"gender": 0.75}, {"muscle": 0.7}, {"weight": 0.8}, {"height": 0.6})
_MEASURES = (
    "upperarm-length",
    "lowerarm-length",
    "upperarm-circ",
    "shoulder-dist",
    "bust-circ",
    "waist-circ",
    "hips-circ",
    "thigh-circ",
    "napetowaist-dist",
    "waisttohip-dist",
    "neck-height",
    "neck-circ",
)
_STOUT = {"upperarm-circ": 1, "bust-circ": 1.2, "waist-circ": 2.6, "hips-circ": 1, "thigh-circ": 1}
GIRTH = (0.0, 0.0, 0.9, 0.0, *(_STOUT.get(name, 0.0) for name in _MEASURES))
"""Amounts of the default shapes that go together in a larger body."""


def _part_of(joint: str) -> Body:
    bone, _, side = joint.partition(".")
    if bone in _PARTS:
        return Body[f"{'LEFT' if side == 'L' else 'RIGHT'}_{_PARTS[bone]}"]
    return Body.HEAD if bone == "head" else Body.TORSO


@dataclass(frozen=True)
class Rig:
    """Points that are linear in shape and skinned to joints: the keypoints, then the vertices."""

    keypoints: list[str]
    points: Tensor
    """1 + shapes x points x 3: the mean body, then the change that each shape makes."""
    joints: Tensor
    parents: list[int]
    weights: Tensor
    parts: Tensor
    """Each vertex's `Body` label."""
    faces: Tensor

    @classmethod
    def from_anny(cls, builds: Sequence[Mapping[str, float]] = _NEIGHBOURS) -> "Rig":
        """Its shapes lead from an average woman to each build, and then change single measures."""
        import anny

        model = anny.Anny(local_changes="default", skinning_method="lbs").to(dtype=torch.float32)
        shapes = [model(phenotype_kwargs={**_ADULT, **build}) for build in ({}, *builds)]
        shapes += [
            model(phenotype_kwargs=_ADULT, local_changes_kwargs={f"measure-{name}-incr": 0.5})
            for name in _MEASURES
        ]
        vertices, heads = (
            torch.cat([s[k] for s in shapes]) for k in ("rest_vertices", "rest_bone_heads")
        )
        vertices[1:] -= vertices[0].clone()
        heads[1:] -= heads[0].clone()

        owners: list[int] = []  # the kept joint that each of Anny's bones moves with
        for name, parent in zip(model.bone_labels, model.bone_parents, strict=True):
            owners.append(JOINTS.index(name) if name in JOINTS else owners[parent])
        bones = [model.bone_labels.index(name) for name in JOINTS]
        weights = torch.zeros(vertices.shape[1], len(JOINTS)).scatter_add_(
            1, torch.tensor(owners)[model.vertex_bone_indices], model.vertex_bone_weights
        )
        joint_parts = torch.eye(len(Body))[[_part_of(joint) for joint in JOINTS]]

        coco = anny.KeypointsRegressor.coco(model)
        knuckles = heads[0, [model.bone_labels.index(f"finger3-1.{side}") for side in "LR"]]
        near = (-200 * torch.cdist(knuckles, vertices[0])).softmax(1)
        regressor = torch.cat([coco.regression_weights, near])
        return cls(
            keypoints=[*coco.labels, "left_knuckle", "right_knuckle"],
            points=torch.cat([regressor @ vertices, vertices], 1),
            joints=heads[:, bones],
            parents=[-1, *(owners[model.bone_parents[bone]] for bone in bones[1:])],
            weights=torch.cat([regressor @ weights, weights]),
            parts=(weights @ joint_parts).argmax(1),
            faces=model.faces,
        )

    def thinned(self, spacing: float) -> "Rig":
        """About one vertex per cube of that side, and no faces: enough for fitting."""
        count = len(self.keypoints)
        _, cell = (self.points[0, count:] / spacing).round().unique(dim=0, return_inverse=True)
        kept = torch.zeros(int(cell.max()) + 1, dtype=torch.long).scatter_reduce(
            0, cell, torch.arange(len(cell)), "amax"
        )
        rows = torch.cat([torch.arange(count), kept + count])
        return replace(
            self,
            points=self.points[:, rows],
            weights=self.weights[rows],
            parts=self.parts[kept],
            faces=self.faces[:0],
        )

    def pose(self, shape: Tensor, turns: Tensor) -> tuple[Tensor, Tensor]:
        """Keypoints and vertices, from B x shapes amounts and B x joints x 3 rotation vectors."""
        import roma

        amounts = torch.cat([torch.ones(len(shape), 1), shape], 1)
        points, joints = (
            torch.einsum("bs,snd->bnd", amounts, x) for x in (self.points, self.joints)
        )
        turning = roma.rotvec_to_rotmat(turns)
        about = joints[..., None] - turning @ joints[..., None]
        moves: list[Tensor] = []
        for local, parent in zip(
            torch.cat([turning, about], 3).unbind(1), self.parents, strict=True
        ):
            if parent >= 0:
                above = moves[parent]
                local = above[..., :3] @ local + above * torch.tensor([0.0, 0, 0, 1])
            moves.append(local)
        blend = (self.weights @ torch.stack(moves, 1).flatten(2)).unflatten(2, (3, 4))
        posed = (blend[..., :3] * points[:, :, None]).sum(3) + blend[..., 3]
        return posed[:, : len(self.keypoints)], posed[:, len(self.keypoints) :]
