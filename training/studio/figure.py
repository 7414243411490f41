"""A figure's own surfaces: skin, face, hair, shoes and a bag."""

from typing import NamedTuple

import cv2
import numpy as np

from mtvton_core.labels import ARMS, LEGS, Body, Visible
from mtvton_core.masks import among, blur, distance_to, grow, hull, mix, nearest_known

from .bodies import ANKLE, KNEE, Stance
from .camera import Camera
from .fabrics import dye
from .garments import FAR

_TONES = np.array([(246, 214, 194), (228, 180, 150), (186, 134, 100), (132, 88, 62), (78, 52, 40)])
_HAIRS = np.array([(24, 20, 20), (60, 42, 32), (116, 80, 52), (196, 164, 116), (190, 186, 180)])


class Layer(NamedTuple):
    """One thing in a scene. Where its label is 0 it is absent."""

    labels: np.ndarray
    height: np.ndarray
    colours: np.ndarray
    facing: np.ndarray | None = None
    """Its normals, where they are not those of the height."""


def _between(table: np.ndarray, place: float) -> np.ndarray:
    steps = np.linspace(0, 1, len(table))
    return np.array([np.interp(place, steps, channel) for channel in table.T], np.float32) / 255


def _blob(
    camera: Camera, centre: np.ndarray, across: float, down: float, power: float = 2
) -> np.ndarray:
    """Less than 1 inside an ellipse, or with a higher power inside a rounded box."""
    x, y = camera.grid[:1, :, 0] - centre[0], camera.grid[:, :1, 1] - centre[1]
    return (np.abs(x / across) ** power + np.abs(y / down) ** power).astype(np.float32)


def skin_labels(body: np.ndarray) -> np.ndarray:
    labels = np.where(body > 0, Visible.LEG_SKIN, 0).astype(np.uint8)
    labels[body == Body.HEAD], labels[body == Body.TORSO] = Visible.FACE, Visible.TRUNK_SKIN
    for arm in ARMS:
        labels[among(body, arm.body)] = arm.bare
    return labels


def bare(stance: Stance, camera: Camera, rng: np.random.Generator) -> tuple[Layer, np.ndarray]:
    """The skin, and the body map."""
    faces = stance.rig.faces.numpy()
    where, face, height = camera.view(stance.vertices, faces, stance.vertices[:, 2:])
    body, heights = camera.blank(dtype=np.uint8), camera.blank(value=FAR)
    body.ravel()[where] = stance.rig.parts.numpy()[faces[face, 0]]
    heights.ravel()[where] = height[:, 0]
    body = np.where(body > 0, nearest_known(cv2.medianBlur(body, 5), grow(body > 0, -1)), 0)
    tone = _between(_TONES, rng.random() ** 1.4) * rng.normal(1, 0.02, 3).astype("f")
    colours = camera.blank(3) + tone
    mouth = stance.keypoints["nose"] + (0, 0.036, 0)
    marks = [(mouth, 0.024, 0.009, (0.85, 0.55, 0.58))]
    for eye in stance.pair("eye") if stance.keypoints["nose"][2] > 0 else []:
        marks += [(eye, 0.014, 0.006, (0.3,) * 3), (eye - (0, 0.02, 0), 0.02, 0.004, (0.5,) * 3)]
    for centre, across, down, tint in marks:
        mark = (1.5 - _blob(camera, centre, across, down)).clip(0, 1)
        colours = mix(colours, colours * np.array(tint, "f"), mark)
    return Layer(skin_labels(body), heights, colours), body


def hair(stance: Stance, camera: Camera, rng: np.random.Generator, from_behind: bool) -> Layer:
    ears, eyes = stance.pair("ear").mean(0), stance.pair("eye").mean(0)
    length, volume = rng.choice([0.0, rng.uniform(0.08, 0.34)]), rng.uniform(0.082, 0.105)
    dome = _blob(camera, ears - (0, 0.042, 0), volume, volume + 0.012)
    fall = _blob(
        camera,
        ears + np.array([0, length / 2 - 0.03, 0]),
        volume + length / 12,
        length / 2 + 0.04,
        3,
    )
    strands = cv2.resize(rng.standard_normal((8, camera.size[0]), np.float32), camera.size)
    shape = np.minimum(dome, fall + 0.15 * strands if length else 9)
    height = (ears[2] + 0.11 * np.sqrt((1.1 - shape).clip(0))).astype(np.float32)
    below = camera.grid[..., 1] > ears[1]
    if from_behind:
        height += 0.12
    else:
        parted = np.abs(camera.grid[..., 0] - eyes[0]) < 0.06
        shape[
            _blob(camera, eyes + np.array([0, 0.025, 0]), 0.066, rng.uniform(0.07, 0.095)) < 1
        ] = 9
        height += np.where(below, np.where(parted | (rng.random() < 0.5), -0.3, 0.1), 0.04)
    colours = _between(_HAIRS, rng.random() ** 2) * (1 + 0.2 * strands[..., None])
    return Layer((shape < 1) * np.uint8(Visible.HAIR), height, colours)


def shod(stance: Stance, body: np.ndarray, camera: Camera, top: float) -> np.ndarray:
    """The outline of shoes that reach up to that level."""
    low = camera.grid[..., 1] > stance.y_at(np.array(top), np.array(0.0))
    outline = np.zeros_like(low)
    for shin, foot in (leg.body[1:] for leg in LEGS):
        outline |= hull((body == foot) & low) | (body == shin) & low
    return grow(outline, max(round(0.005 * camera.scale), 1))


def shoes(
    stance: Stance, skin: Layer, body: np.ndarray, camera: Camera, rng: np.random.Generator
) -> Layer:
    top = rng.choice(
        [ANKLE + 0.01, ANKLE - 0.03, rng.uniform(KNEE + 0.05, ANKLE)], p=[0.4, 0.4, 0.2]
    )
    outline = shod(stance, body, camera, top)
    if not (outline & (body > 0)).any():
        return Layer(0 * body, skin.height, skin.colours)
    height = blur(nearest_known(skin.height, outline & (body > 0)), 0.008 * camera.scale) + 0.01
    sole = outline & ~np.roll(outline, -round(0.018 * camera.scale), 0)
    colours = np.where(sole[..., None], dye(rng), dye(rng) * rng.choice([0.4, 1]))
    return Layer(outline * np.uint8(Visible.SHOES), height, colours.astype(np.float32))


def bag(stance: Stance, camera: Camera, rng: np.random.Generator) -> Layer:
    hand, (across, down) = stance.pair("knuckle")[rng.integers(2)], rng.uniform(0.06, 0.17, 2)
    centre = hand + np.array([rng.normal(0, 0.03), down + rng.uniform(-0.05, 0.1), 0])
    shape = _blob(camera, centre, across, down, 6) < 1
    height = hand[2] + 0.04 * np.tanh(distance_to(~shape) / camera.scale / 0.04)
    return Layer(shape * np.uint8(Visible.HELD), height, camera.blank(3) + dye(rng))
