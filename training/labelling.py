"""Model-made labels for the photos that came without them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from mtvton_core.checkpoints import load_network
from mtvton_core.densepose import decode_densepose
from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.images import read_picture
from mtvton_core.labels import NO_GARMENT, Body, Part
from mtvton_core.networks.parsers import SIZE, ClothSegmenterNet, PersonParserNet
from mtvton_core.part_maps import solid_torso
from mtvton_core.person_maps import within_the_figure
from mtvton_core.precision import autocast, fast_dtype
from mtvton_core.tensors import to_array, to_batch

from .body.draw import draw_body
from .body.fit import Evidence, fit_bodies
from .body.rig import Rig
from .body.street import street_evidence
from .corrections import fit_skirts, fit_slants
from .data.corpus import Corpus
from .data.features import Features
from .data.garment_hints import phone_hints, product_hints
from .data.matches import find_matches
from .data.views import View
from .data.wearers import Wearer
from .outlines import Outliner
from .sheer import fit_sheer
from .tasks.base import Setup
from .turns import fit_turns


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
    """Visible maps, which keep to the published labels where there are any, bodies and turns."""
    corpus = setup.corpus
    network = load_network(PersonParserNet, setup.out)
    groups = ("studio", "swap", "street")
    for group, name, photo, (visible, body, turn) in _predictions(setup, network, groups):
        sets = corpus.published_visible(group, name)
        seen = _best_allowed(_on_photo(visible, photo), sets)
        parsed = within_the_figure(_best_allowed(_on_photo(body, photo), None), seen)
        corpus.write_label("visible", group, name, seen)
        corpus.write_label("parsed", group, name, parsed)
        corpus.write_numbers("turn", group, name, turn.cpu().numpy())


def label_outlines(setup: Setup) -> None:
    """The phone photos' outlines, and the inside of any garment's collar."""
    corpus = setup.corpus
    network, outliner = load_network(ClothSegmenterNet, setup.out), Outliner(setup.device)
    for group, name, photo, (logits, *_) in _predictions(setup, network, ["product", "phone"]):
        parts = _best_allowed(_on_photo(logits, photo), None)
        if not parts.any() or (group == "phone" and corpus.categories(name)[0] == NO_GARMENT):
            continue
        if group == "phone":
            outline = outliner.outline(photo, parts)
            corpus.write_label("outline", group, name, outline.view(np.uint8))
        if (inside := outliner.inside(photo, parts)) is not None:
            corpus.write_label("inside", group, name, inside.view(np.uint8))


def label_garments(setup: Setup) -> None:
    """Part maps of products and phone photos, within what is known of each."""
    corpus, hints = setup.corpus, {"product": product_hints, "phone": phone_hints}
    network = load_network(ClothSegmenterNet, setup.out)
    for group, name, photo, (parts, *_) in _predictions(setup, network, list(hints)):
        sets = hints[group](corpus, name, photo)
        labels = _best_allowed(_on_photo(parts, photo), sets)
        if group == "product" and labels.any():
            labels = solid_torso(np.eye(len(Part), dtype=np.float32)[labels], photo).argmax(2)
        corpus.write_label("parts", group, name, labels.astype(np.uint8))


def label_matches(setup: Setup) -> None:
    """The points of each print that are found again on its wearer."""
    corpus = setup.corpus
    for name in tqdm(corpus.names("product"), "Matching", mininterval=5):
        parts, wearer = corpus.label("parts", "product", name), Wearer.load(corpus, "studio", name)
        if parts is not None and wearer:
            found = find_matches(corpus.photo("product", name), parts, wearer.photo, wearer.worn)
            corpus.write_numbers("matches", "studio", name, found)


def _evidence(corpus: Corpus, group: str, name: str) -> Evidence | None:
    twins = (group, "swap") if group == "studio" else (group,)
    maps = [made for g in twins if (made := corpus.label("visible", g, name)) is not None]
    if group == "studio":
        return Evidence(corpus.keypoints(name), maps) if corpus.has_keypoints(name) else None
    looks = corpus.numbers("landmarks", group, name)
    return None if looks is None or not maps else street_evidence(looks, maps[0])


def label_bodies(setup: Setup, groups: Sequence[str] = ("studio",), together: int = 64) -> None:
    """Body maps, by fitting Anny to each photo and, if it has one, its swap."""
    corpus, rig = setup.corpus, Rig.from_anny()
    photos = [(group, name) for group in groups for name in corpus.names(group)]
    for first in tqdm(range(0, len(photos), together), "Fitting bodies"):
        some = photos[first : first + together]
        people = {photo: person for photo in some if (person := _evidence(corpus, *photo))}
        if not people:
            continue
        fits = fit_bodies(rig, list(people.values()))
        placed = fits.project(rig.pose(fits.shape, fits.turns)[1]).numpy()
        for ((group, name), person), vertices in zip(people.items(), placed, strict=True):
            corpus.write_label("body", group, name, draw_body(rig, vertices, person))


LABELLERS: dict[str, Callable[[Setup], None]] = {
    "people": label_people,
    "bodies": label_bodies,
    "street-bodies": partial(label_bodies, groups=["street"]),
    "outlines": label_outlines,
    "garments": label_garments,
    "matches": label_matches,
    "turns": fit_turns,
    "sheer": fit_sheer,
    "slants": fit_slants,
    "skirts": fit_skirts,
}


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
