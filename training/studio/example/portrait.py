"""The figure's own surfaces in fine detail: smooth skin, the face and the hair."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from mtvton_core.geometry import Box
from mtvton_core.labels import SKIN, Body, Visible
from mtvton_core.masks import among, nearest_known

from ..bodies import Stance
from ..camera import Camera
from ..figure import Layer, skin_labels
from ..garments import FAR
from ..light import normals
from ..scene import Shot
from . import face, hair
from .canvas import Canvas, colour, paint, soften

_HEAD, _CROWN, _UNITS_PER_METRE = Box(-110, 20, 220, 260), 52, 863
_EYEBALL_VERTICES = 400
"""The eyeballs are the only pieces of the subdivided mesh with fewer vertices than this."""
_SCATTER = np.array([-0.24, -0.04, 0.06], np.float32)
"""Added to the shading's exponent. Red travels furthest under the skin, so shadows are warm."""
_HALFWAY = np.array([-0.22, -0.22, 0.95], np.float32)


class Portrait:
    def __init__(self, stance: Stance, camera: Camera) -> None:
        import trimesh

        self.camera, self.canvas = camera, Canvas(_HEAD, camera.scale / _UNITS_PER_METRE)
        crown = np.array([stance.pair("eye")[:, 0].mean(), stance.vertices[:, 1].min()], "f")
        self.places = (camera.grid - crown) * _UNITS_PER_METRE + np.array([0, _CROWN], "f")

        coarse = trimesh.Trimesh(stance.vertices, stance.rig.faces.numpy()[:, ::-1], process=False)
        mesh = coarse.subdivide_loop(1)
        pieces = trimesh.graph.connected_component_labels(mesh.edges)
        eyeballs = (np.bincount(pieces) < _EYEBALL_VERTICES)[pieces]
        parts = stance.rig.parts.numpy()[KDTree(coarse.vertices).query(mesh.vertices)[1]]
        values = np.column_stack([mesh.vertices[:, 2], eyeballs, mesh.vertex_normals])
        where, seen, found = camera.view(mesh.vertices, mesh.faces, values)
        self.body, maps = camera.blank(dtype=np.uint8), camera.blank(5)
        maps[..., 0] = FAR
        self.body.ravel()[where], maps.reshape(-1, 5)[where] = parts[mesh.faces[seen, 0]], found
        self.height, self.eyeballs, self.facing = maps[..., 0].copy(), maps[..., 1], maps[..., 2:]

    def _placed(self, drawing: np.ndarray) -> np.ndarray:
        return self.canvas.at(drawing, self.places)

    def skin(self) -> Layer:
        colours = self._placed(face.complexion(self.canvas))
        return Layer(skin_labels(self.body), self.height, colours, self.facing)

    def hair(self) -> list[Layer]:
        """Behind the neck, and in front."""
        head = nearest_known(self.height, self.body == Body.HEAD)
        in_front = np.maximum(soften(head, 0.01 * self.camera.scale), self.height) + 0.008
        facing = normals(self.camera, self._placed(hair.dome(self.canvas)) / _UNITS_PER_METRE)
        return [
            Layer(
                (self._placed(cover) > 0.5) * np.uint8(Visible.HAIR),
                height,
                self._placed(colours),
                facing,
            )
            for (colours, cover), height in (
                (hair.nape(self.canvas), self.camera.blank(value=-0.05)),
                (hair.bob(self.canvas), in_front),
            )
        ]

    def retouched(self, shot: Shot) -> Shot:
        """With what matt paint cannot show: warm shadows, sheen, and bright eyes."""
        skin, lips = among(shot.labels, SKIN), self._placed(face.lips(self.canvas))
        shading, sheen = shot.shading[skin], (self.facing[skin] @ _HALFWAY).clip(0.5, 1)
        gloss = (0.035 * sheen**24 + 0.12 * lips[skin] * sheen**50) * shading
        image = shot.colours.copy()
        image[skin] = image[skin] * shading[:, None] ** _SCATTER + gloss[:, None]
        image = paint(image, np.maximum(image, colour(140, 72, 70)), lips)
        for colours, cover in (
            (colour(120, 58, 56), self._placed(face.mouth(self.canvas))),
            (self._placed(face.eyes(self.canvas)), cv2.blur(self.eyeballs, (2, 2))),
            (colour(34, 24, 22), self._placed(face.lashes(self.canvas))),
        ):
            image = paint(image, colours, cover * skin)
        return shot._replace(colours=image)
