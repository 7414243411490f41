"""Flat cartoon people and tops with exact labels, and a small data folder made of them."""

import json
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from mtvton_core.labels import ARMS, Body, Part, Visible
from training.data.corpus import Corpus

SIZE = (384, 512)
SKIN = (205, 160, 135)
_GP_VTON = {1: 2, 2: 14, 3: 11, 4: 15, 5: 16, 7: 5, 10: 21, 11: 22, 12: 9}


class Figure(NamedTuple):
    photo: np.ndarray
    visible: np.ndarray
    body: np.ndarray
    product: np.ndarray
    parts: np.ndarray
    joints: dict


def blank():
    return np.zeros(SIZE[::-1], np.uint8)


def towards(start, end, share):
    return tuple(int(a + share * (b - a)) for a, b in zip(start, end, strict=True))


def figure(seed):
    """Someone in a top whose colour, sleeve length and arm pose depend on the seed."""
    rng = np.random.default_rng(seed)
    colour, sleeve, out = rng.integers(30, 200, 3), rng.uniform(0.3, 0.9), rng.integers(15, 50)
    body, visible, parts, joints = blank(), blank(), blank(), {}
    for side, thigh in ((1, Body.LEFT_THIGH), (-1, Body.RIGHT_THIGH)):
        cv2.line(body, (192 + 30 * side, 390), (192 + 34 * side, 512), thigh, 56)
    cv2.rectangle(body, (137, 150), (247, 385), Body.TORSO, -1)
    cv2.rectangle(body, (177, 115), (207, 150), Body.TORSO, -1)
    cv2.ellipse(body, (192, 80), (34, 46), 0, 0, 360, Body.HEAD, -1)
    visible[body > 0] = Visible.PANTS
    visible[:150][body[:150] > 0] = Visible.TRUNK_SKIN
    visible[body == Body.HEAD] = Visible.FACE
    visible[:60][body[:60] == Body.HEAD] = Visible.HAIR
    cv2.rectangle(visible, (132, 148), (252, 325), Visible.INNER, -1)
    cv2.ellipse(visible, (192, 148), (22, 18), 0, 0, 180, Visible.TRUNK_SKIN, -1)
    cv2.rectangle(parts, (112, 110), (272, 380), Part.TORSO, -1)
    cv2.ellipse(parts, (192, 110), (30, 26), 0, 0, 180, Part.INSIDE, -1)
    for side, arm in zip((1, -1), ARMS, strict=True):
        shoulder, wrist = (192 + 66 * side, 168), (192 + int(66 + out) * side, 370)
        elbow = towards(shoulder, wrist, 0.52)
        joints[side] = (shoulder, elbow, wrist)
        cv2.line(body, shoulder, elbow, arm.body[0], 28)
        cv2.line(body, elbow, wrist, arm.body[1], 24)
        cv2.circle(body, towards(shoulder, wrist, 1.08), 16, arm.body[2], -1)
        visible[np.isin(body, arm.body)] = arm.bare
        cv2.line(visible, shoulder, towards(shoulder, wrist, sleeve), arm.sleeved, 36)
        top, cuff = (192 + 98 * side, 135), (192 + 140 * side, 420)
        cv2.line(parts, top, towards(top, cuff, sleeve), arm.sleeve, 46)
    colours = np.full((len(Visible), 3), SKIN, np.uint8)
    colours[[0, Visible.HAIR, Visible.PANTS]] = [(228, 228, 230), (50, 35, 25), (40, 60, 110)]
    colours[[Visible.INNER, Visible.LEFT_SLEEVE, Visible.RIGHT_SLEEVE]] = colour
    light = 1 + 0.15 * np.sin(np.arange(SIZE[0]) / 30)[:, None] * (visible > 0)[..., None]
    product = np.where(parts[..., None] > 0, colour, 246).astype(np.uint8)
    product[parts == Part.INSIDE] //= 2
    photo = (colours[visible] * light).clip(0, 255).astype(np.uint8)
    return Figure(photo, visible, body, product, parts, joints)


def openpose(drawn):
    pose = np.zeros((25, 3))
    places = {0: (192, 88), 15: (178, 74), 16: (206, 74), 9: (160, 365), 12: (224, 365)}
    places |= dict(zip((2, 3, 4, 5, 6, 7), (*drawn.joints[-1], *drawn.joints[1]), strict=True))
    for index, place in places.items():
        pose[index] = (*place, 0.9)
    return {"pose": pose, "hand_left": np.zeros((21, 3)), "hand_right": np.zeros((21, 3))}


def write_corpus(root, out, count=3):
    """A data folder in the documented layout, with every model-made label already in `out`."""
    train = root / "viton-hd" / "train"
    for folder in ("image", "cloth", "parse-parts", "openpose_json"):
        (train / folder).mkdir(parents=True)
    drawings = {f"{n:05}_00": figure(n) for n in range(count)}
    for name, drawn in drawings.items():
        Image.fromarray(drawn.photo).save(train / "image" / f"{name}.jpg", quality=95)
        Image.fromarray(drawn.product).save(train / "cloth" / f"{name}.jpg", quality=95)
        published = np.array([_GP_VTON.get(label, 0) for label in Visible], np.uint8)
        Image.fromarray(published[drawn.visible]).save(train / "parse-parts" / f"{name}.png")
        person = {f"{k}_keypoints_2d": v.ravel().tolist() for k, v in openpose(drawn).items()}
        path = train / "openpose_json" / f"{name}_keypoints.json"
        path.write_text(json.dumps({"people": [person]}))
    corpus = Corpus(root, out / "labels")
    for name, drawn in drawings.items():
        for kind, labels in (
            ("visible", drawn.visible),
            ("body", drawn.body),
            ("parsed", drawn.body),
        ):
            corpus.write_label(kind, "studio", name, labels)
        corpus.write_label("parts", "product", name, drawn.parts)
    return corpus
