"""The example's adult, and her poses. Her face and hair are painted to fit this very body."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import torch

from mtvton_core.labels import BODY_ARMS, BODY_HANDS

from ...body.rig import JOINTS, Rig
from ..bodies import HIP, WAIST, Stance, limb_turns

_PHENOTYPE = {"gender": 1.0, "age": 0.7, "muscle": 0.5, "weight": 0.55, "proportions": 0.3}
_FEATURES = {
    "mouth-angles-up": 0.9,
    "mouth-upperlip-volume-incr": 0.3,
    "mouth-lowerlip-volume-incr": 0.3,
    "nose-scale-horiz-incr": -0.25,
    "chin-width-incr": -0.2,
    "measure-neck-height-incr": -0.2,
} | {
    f"{side}-{name}": amount
    for side in "lr"
    for name, amount in {
        "hand-fingers-distance-incr": -0.5,
        "hand-scale-incr": -0.3,
        "eye-scale-incr": 0.5,
        "eye-bag-incr": -0.5,
        "cheek-bones-incr": 0.3,
    }.items()
}
_LEAN = {"root": -0.03, "spine03": 0.035, "spine01": 0.02, "neck01": -0.025}
"""The hips swing one way and the shoulders the other. The sum is 0, so the head stays upright."""
_LENS = 0.6


def _thumbs_in(model: Any, vertices: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
    """Turn each thumb towards its forefinger: the rig has no joints in the hand."""
    import roma

    for side in "LR":
        thumb = [model.bone_labels.index(f"finger1-{joint}.{side}") for joint in (1, 2, 3)]
        base, forefinger = heads[thumb[0]], heads[model.bone_labels.index(f"finger2-3.{side}")]
        axis = torch.linalg.cross(heads[thumb[2]] - base, forefinger - base)
        moved = torch.isin(model.vertex_bone_indices, torch.tensor(thumb))
        angles = 0.45 * (model.vertex_bone_weights * moved).sum(1, keepdim=True)
        turning = roma.rotvec_to_rotmat(angles * axis / axis.norm())
        vertices = base + (turning @ (vertices - base)[..., None])[..., 0]
    return vertices


@cache
def _rig() -> Rig:
    import anny

    rig = Rig.from_anny([])
    model = anny.Anny(local_changes="default", skinning_method="lbs").to(dtype=torch.float32)
    rest = model(phenotype_kwargs=_PHENOTYPE, local_changes_kwargs=_FEATURES)
    heads, count = rest["rest_bone_heads"], len(rig.keypoints)
    vertices = _thumbs_in(model, rest["rest_vertices"][0], heads[0])
    keypoints = anny.KeypointsRegressor.coco(model).regression_weights @ vertices
    return replace(
        rig,
        keypoints=rig.keypoints[: len(keypoints)],
        points=torch.cat([keypoints, vertices])[None],
        joints=heads[:, [model.bone_labels.index(name) for name in JOINTS]],
        weights=torch.cat([rig.weights[: len(keypoints)], rig.weights[count:]]),
    )


def standing() -> Stance:
    """At ease, with her arms a little out."""
    left, right = (
        {
            "clavicle": (0, 0.04, 0),
            "upperarm01": (0, 0.49 - 0.03 * side, 0),
            "lowerarm01": (0.36, -0.03, 0.36),
            "wrist": (0.1, 0.02, -0.17),
            "upperleg01": (0, 0.085 + 0.025 * side, 0.1),
            "foot": (0, -0.08, 0.12),
        }
        for side in (1, -1)
    )
    turns = limb_turns(left, right)
    for joint, angle in _LEAN.items():
        turns[JOINTS.index(joint), 1] = angle
    return Stance.posed(_rig(), np.zeros(0), turns, _LENS, clearance=0)


def mannequin(arms: float, hips: float) -> Stance:
    """A form for products. The greater `arms`, the closer they hang; `hips` scales their width."""
    side = {
        "upperarm01": (0, arms, 0),
        "lowerarm01": (0.55, 0.12, 0.45),
        "upperleg01": (0, 0.0, 0),
    }
    form = Stance.posed(_rig(), np.zeros(0), limb_turns(side, side))
    trunk = ~np.isin(form.rig.parts.numpy(), (*BODY_ARMS, *BODY_HANDS))
    levels = form.level_of(form.vertices[trunk])
    form.vertices[trunk, 0] *= np.interp(levels, [WAIST - 0.1, HIP], [1, hips])
    return form
