"""Seeded outfits, rendered to one file each."""

from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mtvton_core.errors import TryOnError
from mtvton_core.files import replacing
from mtvton_core.geometry import Box, cut

from ..body.fit import OPENPOSE
from ..data import backdrops
from ..data.corpus import Corpus
from ..data.rendered import FOLDER, PHOTO_SIZE, PRODUCT_SIZE, SKETCHES, Rendered
from ..data.split import held_out
from ..data.views import seeded
from . import figure
from .bodies import Bodies, Stance
from .camera import Camera
from .fabrics import Fabric
from .garments import Garment, Sheet
from .light import Light
from .scene import Cloth, dressed, laid_out
from .snapshots import photographed, snapped
from .styles import Style, draw_style

_POSES = 1500
_SNAPSHOTS = 0.7
_SKETCHED = (["outer"], ["skirt"], ["skirt", "outer"], ["inner", "dress", "pants"])


def _outfit(rng: np.random.Generator) -> list[str]:
    """Categories, innermost first. Nobody is without a top and a bottom."""
    bottom = rng.choice(["pants", "skirt", "dress"], p=[0.46, 0.24, 0.3])
    base = ["dress"] if bottom == "dress" else list(rng.permutation([bottom, "inner"]))
    return [str(category) for category in base] + ["outer"] * (rng.random() < 0.42)


def _made_of(fabric: Fabric, style: Style, sheet: Sheet) -> Cloth:
    return Cloth(style, sheet, fabric.albedo(sheet, style))


def _product_camera(garment: Garment, rng: np.random.Generator) -> Camera:
    return Camera.around(garment.points, PRODUCT_SIZE, rng.uniform(1.03, 1.3))


def _figure_camera(stance: Stance, rng: np.random.Generator) -> Camera:
    return Camera.around(stance.vertices, PHOTO_SIZE, rng.uniform(1.06, 1.16))


def _pair(index: int, worn: Sheet, lens: Camera, **product: np.ndarray) -> dict[str, np.ndarray]:
    flow = lens.pixels(worn.places) * (worn.parts > 0)[..., None]
    maps = product | {"worn": worn.parts, "flow": flow.astype(np.float16)}
    return {f"{key}{index}": value for key, value in maps.items()}


def _poses(corpus: Corpus) -> np.ndarray:
    """Real people's keypoints: the data's own list if it has one, else those of its photos."""
    listed = next(corpus.root.glob("*/poses.npy"), None)
    if listed:
        poses = np.load(listed)
    else:
        names = filter(corpus.has_keypoints, corpus.names("studio"))
        poses = np.reshape(
            [corpus.keypoints(name)["pose"] for name in names], (-1, len(OPENPOSE), 3)
        )
    left, right = (poses[:, OPENPOSE.index(f"{side}_shoulder"), 0] for side in ("left", "right"))
    return poses[left > right]  # facing the camera


def _chosen(poses: np.ndarray, count: int) -> np.ndarray:
    """Few shop models lift an elbow, so those who do are likelier to be taken."""
    shoulders, elbows = (
        poses[:, [OPENPOSE.index(f"{side}_{joint}") for side in ("left", "right")]].astype(float)
        for joint in ("shoulder", "elbow")
    )
    across, down, _ = (elbows - shoulders).T
    chances = 1 + 19 * ((elbows[..., 2].T > 0.1) & (down < 0.6 * np.abs(across))).any(0)
    count = min(count, len(poses), _POSES)
    return seeded("poses").choice(poses, count, replace=False, p=chances / chances.sum())


class Studio:
    def __init__(self, corpus: Corpus, count: int = _POSES) -> None:
        self.corpus, poses = corpus, _poses(corpus)
        if not len(poses):
            raise TryOnError("The data has no keypoints to pose figures by; see docs/studio.md.")
        self.bodies = Bodies(_chosen(poses, count))
        self.backdrops, self.products = backdrops.Backdrops(corpus), corpus.names("product")

    def _real_cloth(self, rng: np.random.Generator) -> np.ndarray | None:
        if not self.products or rng.random() > 0.25:
            return None
        photo = self.corpus.photo("product", rng.choice(self.products))
        return cut(photo, Box.whole(photo).shaped((1, 1), 0.24).moved(0, 0.35), (128, 128))

    def _sewn(self, category: str, at_home: bool, rng: np.random.Generator) -> Garment:
        style = draw_style(category, rng)
        laid = rng.uniform(0.6, 1) if at_home else rng.uniform(0.05, 1)
        return Garment.sewn(style, self.bodies.form(rng), laid, 0.1 + 0.9 * at_home, rng)

    def _product(
        self, garment: Garment, fabric: Fabric, at_home: bool, rng: np.random.Generator
    ) -> tuple[Camera, dict[str, np.ndarray]]:
        camera, light = _product_camera(garment, rng), Light.drawn(rng)
        cloth = _made_of(fabric, garment.style, garment.laid(camera, rng))
        shot = laid_out(cloth, camera, light, rng.uniform(0.75, 1))
        if at_home:
            picture = snapped(shot, self.backdrops.indoors(rng, PRODUCT_SIZE), camera, rng)
        else:
            picture = shot.on(backdrops.plain(rng, PRODUCT_SIZE), 0, camera)
        return camera, {"product": photographed(picture, rng), "parts": shot.labels}

    def shoot(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """One figure and its garments, as docs/studio.md lists them."""
        behind = rng.random() < 0.04
        stance, categories = self.bodies.person(rng, behind), _outfit(rng)
        camera = _figure_camera(stance, rng)
        outfit, at_home = [], rng.random(len(categories)) < _SNAPSHOTS
        for category, untidy in zip(categories, at_home, strict=True):
            garment = self._sewn(category, untidy, rng)
            outfit.append((garment, Fabric.drawn(garment.style, rng, self._real_cloth(rng))))
        skin, body = figure.bare(stance, camera, rng)
        extras = [
            figure.shoes(stance, skin, body, camera, rng),
            figure.hair(stance, camera, rng, behind),
        ]
        extras += [figure.bag(stance, camera, rng)] if rng.random() < 0.25 else []
        light = Light.drawn(rng)
        worn = [
            _made_of(fabric, garment.style, garment.worn(stance, camera, rng))
            for garment, fabric in outfit
        ]
        shot, shown = dressed(worn, camera, skin, body, extras, light)
        outdoors = rng.random() < 0.8
        backdrop = (self.backdrops.outdoors if outdoors else backdrops.plain)(rng, PHOTO_SIZE)
        record = {
            "photo": photographed(shot.on(backdrop, 0.05, camera), rng),
            "visible": shot.labels,
            "body": body,
            "shading": (128 * shot.shading * (shot.labels > 0)).clip(0, 255).astype(np.uint8),
            "shown": shown,
            "turn": np.array(stance.turn, np.float32),
            "snapshots": at_home[: 0 if behind else None],
            "categories": np.array([] if behind else categories, str),
        }
        for index, (_, sheet, _) in enumerate([] if behind else worn):
            lens, maps = self._product(*outfit[index], at_home[index], rng)
            record |= _pair(index, sheet, lens, **maps)
        return record

    def sketch(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """One figure in several garments in turn, as maps alone: the warpers need no pictures."""
        stance = self.bodies.person(rng)
        camera, at_home = _figure_camera(stance, rng), rng.random(len(_SKETCHED)) < _SNAPSHOTS
        categories = [str(rng.choice(choices)) for choices in _SKETCHED]
        record = {
            "body": figure.bare(stance, camera, rng)[1],
            "turn": np.array(stance.turn, np.float32),
            "snapshots": at_home,
            "categories": np.array(categories),
        }
        for index, category in enumerate(categories):
            garment = self._sewn(category, at_home[index], rng)
            lens = _product_camera(garment, rng)
            parts = garment.laid(lens, rng).parts
            record |= _pair(index, garment.worn(stance, camera, rng), lens, parts=parts)
        return record


def render_pairs(
    corpus: Corpus,
    out: Path,
    count: int,
    seed: int = 0,
    only_held_out: bool = False,
    sketches: bool = False,
) -> Path:
    """Render that many figures into OUT/rendered. Those that are there already are kept."""
    folder = out / (SKETCHES if sketches else FOLDER)
    files = [folder / f"{seed}-{number:05}.npz" for number in range(count)]
    missing = [path for path in files if not path.exists()]
    missing = [path for path in missing if not only_held_out or held_out(Rendered(path).name)]
    studio = Studio(corpus) if missing else None
    for path in tqdm(missing, "Rendering", mininterval=5):
        assert studio is not None
        with replacing(path) as partial, partial.open("wb") as file:
            draw, lots = (studio.sketch, "sketch") if sketches else (studio.shoot, "studio")
            record: dict[str, Any] = draw(seeded(lots, path.stem))
            np.savez_compressed(file, **record)
    return folder
