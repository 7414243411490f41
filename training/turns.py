"""The PersonParser's read-out of how far a person is turned.

Only the few hundred real pairs with a print say so: too few for gradient descent, and enough for
ridge regression. Photos without a label still say what must not change the answer.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from tqdm import tqdm

from mtvton_core.checkpoints import load_network, save_network
from mtvton_core.errors import TryOnError
from mtvton_core.labels import Body
from mtvton_core.networks.parsers import PersonParserNet, torso_token

from .data.allowed import bits, exactly
from .data.features import Features
from .data.matches import turn_of
from .data.person_views import upper_box
from .data.rendered import FOLDER, rendered_figures
from .data.views import View, seeded
from .data.wearers import Wearer
from .tasks.base import Setup

_RIDGE, _OTHERS, _FEWEST, _FOLDS = 80.0, 250, 200, 8


def ridge(features: np.ndarray, wanted: np.ndarray, penalty: float) -> np.ndarray:
    """The weights of a linear read-out."""
    gram = features.T @ features + penalty * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ wanted)


def equations(setup: Setup) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each has a photo's name, features, and what the read-out should make of them."""
    corpus, features = setup.corpus, Features(setup.out, setup.device)

    def seen(photo: np.ndarray, body: np.ndarray, mirror: bool, upper: bool = False) -> np.ndarray:
        box = upper_box(body > 0, seeded(body.sum())) if upper else None
        view = View("", photo, {Body: exactly(body)}).framed(box, mirror=mirror)
        tokens = torch.from_numpy(np.load(features.file(view.image)))[None]
        torso = torch.from_numpy(view.maps[Body] == bits(Body.TORSO))[None, None]
        return torso_token(tokens, torso)[0].numpy()

    for name in tqdm(corpus.names("studio"), "Reading turns", mininterval=5):
        wearer = Wearer.load(corpus, "studio", name)
        if wearer is None:
            continue
        own, body = seen(wearer.photo, wearer.bodies[0], False), wearer.bodies[-1]
        if len(wearer.bodies) > 1:  # the same pose in another top
            yield name, (own - seen(corpus.photo("swap", name), body, False)) / 2, 0
        matches, parts = (
            corpus.numbers("matches", "studio", name),
            corpus.label("parts", "product", name),
        )
        if matches is not None and len(matches) and parts is not None:
            turn = turn_of(matches, parts, wearer.worn)
            yield from ((name, own, turn), (name, seen(wearer.photo, body, True), -turn))
    for name in corpus.names("street")[:_OTHERS]:
        photo, parsed = corpus.photo("street", name), corpus.label("parsed", "street", name)
        if parsed is not None and parsed.any():  # a mirror reverses the turn
            yield name, seen(photo, parsed, False, True) + seen(photo, parsed, True, True), 0
    for figure in rendered_figures(setup.out)[:_OTHERS]:
        if figure.categories:
            photo, body = figure.read("photo", "body")
            yield figure.name, seen(photo, body, False, True), figure.turn


def _cross_validated(names: Sequence[str], features: np.ndarray, turns: np.ndarray) -> str:
    folds = np.array([zlib.crc32(name.encode()) % _FOLDS for name in names])
    guesses = np.zeros_like(turns)
    for left_out in (folds == fold for fold in range(_FOLDS)):
        guesses[left_out] = features[left_out] @ ridge(
            features[~left_out], turns[~left_out], _RIDGE
        )
    real = (turns != 0) & ~np.char.startswith(names, FOLDER)
    return (
        f"Prints in {real.sum() // 2} real photos lie {np.abs(turns[real]).mean():.3f} half-widths "
        f"from the middle, and {np.abs(turns - guesses)[real].mean():.3f} from where it is guessed."
    )


def fit_turns(setup: Setup) -> None:
    """Write the parser, with a new read-out, into the run's folder."""
    known = [row for row in equations(setup) if np.isfinite(row[2])]
    if len(known) < _FEWEST:
        raise TryOnError(
            f"Too few photos tell how people are turned ({len(known)} equations, of {_FEWEST} "
            "needed); add pairs with prints, and make the `matches` labels."
        )
    names, rows, values = zip(*known, strict=True)
    features, turns = np.stack(rows), np.array(values, float)
    print(_cross_validated(names, features, turns))
    network = load_network(PersonParserNet, setup.out)
    network.turn.copy_(torch.from_numpy(ridge(features, turns, _RIDGE)))
    save_network(network, setup.out)
