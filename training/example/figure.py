"""An adult Anny body, posed for a shop's photo, as the camera sees it.

The clothes, the hair and the face's paint are cut to this body: change it, and they must follow.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree

from training.body.rig import JOINTS, Rig

from .canvas import Canvas
from .rays import first_hits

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
_LEFT_TURNS = {
    "clavicle": (0, 0.04, 0),
    "upperarm01": (0, 0.48, 0),
    "lowerarm01": (0.36, -0.05, 0.36),
    "wrist": (0.1, 0.02, -0.17),
    "upperleg01": (0, 0.06, 0),
}
_CAMERA_DISTANCE, _CAMERA_HEIGHT = 3.5, 0.6
_UNITS_PER_METRE, _CROWN = 860, 52
_EYEBALL_VERTICES = 400
"""The eyeballs are the only pieces of the subdivided mesh with fewer vertices than this."""


@dataclass(frozen=True)
class Figure:
    """Maps of the bare body. Heights are towards the camera, in canvas units."""

    mask: np.ndarray
    height: np.ndarray
    normals: np.ndarray
    parts: np.ndarray
    """`Body` labels."""
    eyeballs: np.ndarray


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


def _posed() -> tuple[np.ndarray, Rig]:
    import anny

    rig = Rig.from_anny()
    model = anny.Anny(local_changes="default", skinning_method="lbs").to(dtype=torch.float32)
    rest = model(phenotype_kwargs=_PHENOTYPE, local_changes_kwargs=_FEATURES)
    rig = replace(
        rig,
        keypoints=[],
        points=_thumbs_in(model, rest["rest_vertices"][0], rest["rest_bone_heads"][0])[None],
        joints=rest["rest_bone_heads"][:, [model.bone_labels.index(name) for name in JOINTS]],
        weights=rig.weights[len(rig.keypoints) :],
    )
    turns = torch.zeros(1, len(JOINTS), 3)
    for bone, (x, y, z) in _LEFT_TURNS.items():
        turns[0, JOINTS.index(f"{bone}.L")] = torch.tensor([x, y, z])
        turns[0, JOINTS.index(f"{bone}.R")] = torch.tensor([x, -y, -z])
    return rig.pose(torch.zeros(1, 0), turns)[1][0].numpy(), rig


def _projected(vertices: np.ndarray) -> np.ndarray:
    """Canvas x and y, and height."""
    x, back, up = vertices.T
    zoom = _CAMERA_DISTANCE / (_CAMERA_DISTANCE + back)
    points = _UNITS_PER_METRE * np.column_stack([x * zoom, (_CAMERA_HEIGHT - up) * zoom, -back])
    return points + np.array([0, _CROWN - points[:, 1].min(), 0])


def view_figure(canvas: Canvas) -> Figure:
    import trimesh

    vertices, rig = _posed()
    coarse = trimesh.Trimesh(_projected(vertices), rig.faces.numpy()[:, ::-1], process=False)
    mesh = coarse.subdivide_loop(1)
    face, weights = first_hits(mesh.vertices, mesh.faces, canvas.x, canvas.y)
    mask = face >= 0
    corners = mesh.faces[face[mask]]

    def interpolated(values: np.ndarray) -> np.ndarray:
        image = np.zeros((*mask.shape, values.shape[1]), np.float32)
        image[mask] = np.einsum("nc,ncd->nd", weights[mask], values[corners])
        return image

    parts, eyeballs = canvas.blank(np.uint8), canvas.blank(bool)
    original = KDTree(coarse.vertices).query(mesh.vertices)[1][corners[:, 0]]
    pieces = trimesh.graph.connected_component_labels(mesh.edges)
    parts[mask] = rig.parts.numpy()[original]
    eyeballs[mask] = (np.bincount(pieces) < _EYEBALL_VERTICES)[pieces[corners[:, 0]]]
    return Figure(
        mask,
        interpolated(mesh.vertices)[..., 2],
        interpolated(mesh.vertex_normals),
        parts,
        eyeballs,
    )
