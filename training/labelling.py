"""Model-made labels for the photos that came without them."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from mtvton_core.checkpoints import load_network
from mtvton_core.densepose import decode_densepose
from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.images import read_picture
from mtvton_core.labels import Body
from mtvton_core.networks.parsers import SIZE, ClothSegmenterNet, PersonParserNet
from mtvton_core.precision import autocast, fast_dtype
from mtvton_core.tensors import to_array, to_batch

from .body.draw import draw_body
from .body.fit import Evidence, fit_bodies
from .body.rig import Rig
from .data.corpus import Corpus
from .data.features import Features
from .data.garment_views import phone_hints, product_hints
from .data.views import View
from .tasks.base import Setup


def _predictions(
    setup: Setup, network: nn.Module, groups: Sequence[str]
) -> Iterator[tuple[str, str, np.ndarray, list[Tensor]]]:
    """Each photo's group, name and pixels, with the parser's outputs for it."""
    corpus, device = setup.corpus, setup.device
    features, network = Features(setup.out, device), network.to(device)
    photos = [(group, name) for group in groups for name in corpus.names(group)]
    for group, name in tqdm(photos, "Labelling", mininterval=5):
        photo = corpus.photo(group, name)
        image = View(name, photo, {}).framed().image
        tokens = torch.from_numpy(np.load(features.file(image)))[None]
        with torch.no_grad(), autocast(device, fast_dtype(device)):
            outputs = network(to_batch([image]).to(device), tokens.to(device))
        yield group, name, photo, [output[0] for output in outputs]


def _on_photo(logits: Tensor, photo: np.ndarray) -> np.ndarray:
    whole = Box.whole(photo)
    return cut(to_array(logits), whole, size_of(photo), whole.shaped(SIZE))


def _best_allowed(logits: np.ndarray, sets: np.ndarray | None) -> np.ndarray:
    if sets is not None:
        logits = np.where(sets[..., None] >> np.arange(logits.shape[2]) & 1, logits, -np.inf)
    return logits.argmax(2).astype(np.uint8)


def label_people(setup: Setup) -> None:
    """Visible maps, which keep to the published labels where there are any, and parsed bodies."""
    corpus = setup.corpus
    network = load_network(PersonParserNet, setup.out)
    for group, name, photo, (visible, body) in _predictions(setup, network, ("studio", "swap")):
        sets = corpus.published_visible(group, name)
        corpus.write_label("visible", group, name, _best_allowed(_on_photo(visible, photo), sets))
        corpus.write_label("parsed", group, name, _best_allowed(_on_photo(body, photo), None))


def label_garments(setup: Setup) -> None:
    """Part maps of products and phone photos, within what is known of each."""
    corpus, hints = setup.corpus, {"product": product_hints, "phone": phone_hints}
    network = load_network(ClothSegmenterNet, setup.out)
    for group, name, photo, (parts, _) in _predictions(setup, network, list(hints)):
        sets = hints[group](corpus, name, photo)
        corpus.write_label("parts", group, name, _best_allowed(_on_photo(parts, photo), sets))


def label_bodies(setup: Setup, together: int = 64) -> None:
    """Body maps, by fitting Anny to each studio photo and its swap."""
    corpus, rig = setup.corpus, Rig.from_anny()
    names = corpus.names("studio")
    for first in tqdm(range(0, len(names), together), "Fitting bodies"):
        some = names[first : first + together]
        maps = [
            [corpus.label("visible", group, name) for group in ("studio", "swap")] for name in some
        ]
        people = [
            Evidence(corpus.keypoints(name), [visible for visible in both if visible is not None])
            for name, both in zip(some, maps, strict=True)
        ]
        for name, person, vertices in zip(some, people, fit_bodies(rig, people), strict=True):
            corpus.write_label("body", "studio", name, draw_body(rig, vertices, person))


LABELLERS = {"people": label_people, "bodies": label_bodies, "garments": label_garments}


def label(setup: Setup, kind: str, again: bool = True) -> None:
    """Make one kind of label. A marker file tells a finished set from an interrupted one."""
    marker = setup.corpus.labels / f"{kind}.done"
    if again or not marker.exists():
        marker.unlink(missing_ok=True)
        LABELLERS[kind](setup)
        marker.touch()


def body_agreement(corpus: Corpus, kind: str) -> dict[str, float]:
    """Each part's IoU between our body maps (`body`: fitted; `parsed`) and real DensePose ones."""
    both, either = np.zeros(len(Body)), np.zeros(len(Body))
    for path in corpus.densepose_files():
        ours, real = (
            corpus.label(kind, "studio", path.stem),
            decode_densepose(read_picture(path).rgb),
        )
        if ours is not None:
            real = cut(real, Box.whole(real), size_of(ours), nearest=True)
            both += [((ours == part) & (real == part)).sum() for part in Body]
            either += [((ours == part) | (real == part)).sum() for part in Body]
    return {part.name.lower(): both[part] / either[part] for part in Body if part and either[part]}
