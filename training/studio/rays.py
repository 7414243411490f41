"""Parallel rays cast on a triangle mesh, by Warp on the CPU."""

from typing import no_type_check

import numpy as np
import warp as wp

_START = 1000.0
wp.config.log_level = wp.LOG_WARNING


@wp.kernel(enable_backward=False)
@no_type_check
def _cast(mesh: wp.uint64, starts: wp.array(dtype=wp.vec3), hits: wp.array(dtype=wp.vec3)) -> None:
    ray = wp.tid()
    hit = wp.mesh_query_ray(mesh, starts[ray], wp.vec3(0.0, 0.0, -1.0), 2.0 * _START)
    if hit.result:
        hits[ray] = wp.vec3(float(hit.face), hit.u, hit.v)


def first_hits(
    vertices: np.ndarray, faces: np.ndarray, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Looking down z at each (x, y): the face seen, or -1, and the weights of its corners."""
    with wp.ScopedDevice("cpu"):
        mesh = wp.Mesh(wp.array(vertices, dtype=wp.vec3), wp.array(faces.ravel(), dtype=wp.int32))
        starts = wp.array(np.dstack([x, y, np.full_like(x, _START)]).reshape(-1, 3), dtype=wp.vec3)
        hits = wp.full(x.size, -1.0, dtype=wp.vec3)
        wp.launch(_cast, x.size, [mesh.id, starts, hits])
        face, u, v = hits.numpy().T.reshape(3, *x.shape)
        return face.astype(int), np.dstack([u, v, 1 - u - v])
