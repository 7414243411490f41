"""Small data sets in each layout that `prepare` reads."""

import json
import shutil

import cv2
import numpy as np
from PIL import Image

from mtvton_core.cli import EXAMPLE
from mtvton_core.labels import Part, Visible
from tests.figures import openpose

V = Visible
_VITON_HD = {
    V.HAIR: 2, V.FACE: 13, V.TRUNK_SKIN: 10, V.LEFT_ARM: 14, V.RIGHT_ARM: 15, V.INNER: 5,
    V.LEFT_SLEEVE: 5, V.RIGHT_SLEEVE: 5, V.PANTS: 9,
}  # fmt: skip
_DRESS_CODE = {
    V.HAIR: 2, V.FACE: 11, V.TRUNK_SKIN: 11, V.LEFT_ARM: 14, V.RIGHT_ARM: 15, V.INNER: 4,
    V.LEFT_SLEEVE: 4, V.RIGHT_SLEEVE: 4, V.PANTS: 6,
}  # fmt: skip
_AIHUB_PERSON = {
    V.HAIR: "hair", V.FACE: "face", V.TRUNK_SKIN: "neck", V.LEFT_ARM: "left_arm",
    V.RIGHT_ARM: "right_arm", V.INNER: "inner_torso", V.LEFT_SLEEVE: "inner_lsleeve",
    V.RIGHT_SLEEVE: "inner_rsleeve", V.PANTS: "pants_hip",
}  # fmt: skip
# Here left is the viewer's, which the reader must put right.
_AIHUB_ITEM = {
    Part.TORSO: "torso", Part.LEFT_SLEEVE: "rsleeve", Part.RIGHT_SLEEVE: "lsleeve",
    Part.INSIDE: "top_hidden",
}  # fmt: skip


def put(path, content):
    """Pixels, a file's copy, text, or anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        Image.fromarray(content).save(path, quality=95)
    elif hasattr(content, "read_bytes"):
        shutil.copyfile(content, path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))


def _doubled(pixels):
    return pixels.repeat(2, 0).repeat(2, 1)


def _put_palette(path, drawn, table):
    ids = np.array([table.get(label, 0) for label in Visible], np.uint8)[_doubled(drawn.visible)]
    picture = Image.fromarray(ids)
    picture.putpalette(np.random.default_rng(0).integers(256, size=768).tolist())
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path)


def plain(root, *names):
    for name in names:
        put(root / "person" / f"{name}.png", EXAMPLE / "person.png")
        put(root / "garment" / f"{name}.png", EXAMPLE / "top.png")
    return root


def viton_hd(root, drawn):
    for split, name in (("train", "00001_00"), ("test", "00002_00"), ("test", "00003_00")):
        put(root / split / "image" / f"{name}.jpg", _doubled(drawn.photo))
        put(root / split / "cloth" / f"{name}.jpg", _doubled(drawn.product))
        _put_palette(root / split / "image-parse-v3" / f"{name}.png", drawn, _VITON_HD)
        person = {"pose_keypoints_2d": (openpose(drawn)["pose"] * (2, 2, 1)).ravel().tolist()}
        put(root / split / "openpose_json" / f"{name}_keypoints.json", {"people": [person]})
    put(root / "test_pairs.txt", "00002_00.jpg 00003_00.jpg\n00003_00.jpg 00002_00.jpg\n")
    return root


def dress_code(root, drawn):
    points = np.delete(openpose(drawn)["pose"], 8, 0)[:18]
    rows = [[*(row if row[2] else (-1, -1, 0)), n] for n, row in enumerate(points.tolist())]
    for n, name in enumerate(("upper_body", "lower_body", "dresses")):
        folder = root / name
        put(folder / "images" / f"00000{n}_0.jpg", _doubled(drawn.photo))
        put(folder / "images" / f"00000{n}_1.jpg", _doubled(drawn.product))
        _put_palette(folder / "label_maps" / f"00000{n}_4.png", drawn, _DRESS_CODE)
        put(folder / "keypoints" / f"00000{n}_2.json", {"keypoints": rows})
        put(folder / "train_pairs.txt", f"00000{n}_0.jpg\t00000{n}_1.jpg\n")
    return root


def _regions(labels, names, key):
    """The 2021 release numbers its regions; the 2023 one, without `key`, names them."""
    regions = {"file_name": "x.jpg"}
    for n, (label, name) in enumerate(names.items(), 1):
        mask = (labels == label).view(np.uint8)
        contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        polygons = [contour[:, 0].tolist() for contour in contours]
        shape = {"segmentation": polygons[0] if len(polygons) == 1 else polygons}
        regions |= {f"region{n}": {key: name, **shape}} if key else {name: shape}
    return regions


def aihub(root, drawn, year):
    old = year == 2021
    splits = (
        ("Training", "Validation") if old else ("01.데이터/1.Training", "01.데이터/2.Validation")
    )
    ending = "_f" if old else ""
    coco = openpose(drawn)["pose"][[0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11]]
    for split, person, index in zip(
        splits, ("1008_A001", "1009_B002"), ("train", "val"), strict=True
    ):
        photos, labels = root / split / "원천데이터", root / split / "라벨링데이터"
        people = photos / ("Model-Image_deid" if old else "model-image")
        put(people / f"{person}_000.jpg", drawn.photo if old else np.rot90(drawn.photo))
        put(people / f"{person}_090.jpg", drawn.photo)
        put(photos / "Item-Image/0928015_F.jpg", drawn.product)
        put(photos / "Item-Image/0928015_B.jpg", drawn.photo)
        put(
            labels / f"Item-Parse{ending}/0928015_F{'' if old else '.Item-Parse'}.json",
            _regions(drawn.parts, _AIHUB_ITEM, "product_type" if old else None),
        )
        put(
            labels / f"Model-Parse{ending}/{person}_000.json",
            _regions(drawn.visible, _AIHUB_PERSON, "category_name" if old else None),
        )
        put(labels / f"Model-Pose{ending}/{person}_000.json", {"landmarks": coco.ravel().tolist()})
        outfit = {"hat": None, "main_top": "0928015", "inner_top": None, "bottom": "0928016"}
        rows = [outfit | {"wearing": f"{person}_{angle}.jpg"} for angle in ("000", "090")]
        put(labels / f"{'wearing_info' if old else 'winfo'}_{index}.json", rows)
    return root
