import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core import TryOnError
from mtvton_core.checkpoints import load_network
from mtvton_core.framing import SIZE
from mtvton_core.networks.parsers import PersonParserNet
from tests.figures import write_corpus
from training.data.matches import find_matches, spotted_flow, turn_of
from training.data.pairs import Product
from training.tasks.base import Setup
from training.turns import fit_turns

PARTS = np.pad(np.ones((300, 200), np.uint8), ((106, 106), (92, 92)))
SPECKS = np.random.default_rng(0).integers(0, 256, (43, 32, 3), np.uint8)
PRINT = cv2.resize(SPECKS, (384, 512), interpolation=cv2.INTER_CUBIC)


def worn(turn):
    """The print a little lower, with its middle moved aside; and its true flow."""
    rows, columns = np.indices(PARTS.shape, np.float32)
    across = ((columns - 192) / 100).clip(-1, 1)
    flow = np.dstack([columns - 100 * turn * (1 - across**2), rows - 9])
    return cv2.remap(PRINT, flow, None, cv2.INTER_LINEAR), flow + 0.5


@pytest.mark.parametrize("turn", [-0.25, 0, 0.15])
def test_a_print_gives_the_turn_and_spots_of_the_true_flow(turn):
    photo, flow = worn(turn)
    matches = find_matches(PRINT, PARTS, photo, PARTS)
    assert turn_of(matches, PARTS, PARTS) == pytest.approx(turn, abs=0.02)
    misses = np.linalg.norm(spotted_flow(matches, PARTS.shape) - flow, axis=2)
    assert np.isfinite(misses[PARTS > 0]).mean() > 0.1 and np.isnan(misses[:90]).all()
    assert np.nanmean(misses) < 1


@pytest.mark.parametrize("photo", [np.full_like(PRINT, 90), np.rot90(PRINT, 2).copy()])
def test_plain_cloth_and_impossible_matches_give_nothing(photo):
    assert len(find_matches(PRINT, PARTS, photo, PARTS)) == 0


@given(st.integers(0, 999))
def test_a_jittered_products_places_move_with_it(seed):
    parts = np.zeros(SIZE[::-1], np.uint8)
    parts[47:54, 137:144] = 1
    product, moved = Product(np.dstack([parts] * 3), parts).jittered(np.random.default_rng(seed))
    place = moved @ (2 * 140.5 / SIZE[0] - 1, 2 * 50.5 / SIZE[1] - 1, 1)
    found = np.argwhere(product.parts)[:, ::-1].mean(0) + 0.5
    assert (place + 1) / 2 * SIZE == pytest.approx(found, abs=0.7)


def test_the_read_out_is_not_refitted_to_a_few_photos(tmp_path):
    setup = Setup(write_corpus(tmp_path / "data", tmp_path), tmp_path, torch.device("cpu"))
    with pytest.raises(TryOnError, match="Too few photos"):
        fit_turns(setup)
    assert not list(tmp_path.glob("*.safetensors"))


def test_the_fitted_read_out_is_written_into_the_parser(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    features, truth = rng.normal(0, 3, (1500, 769)), rng.normal(0, 0.003, 769)
    rows = [(str(n), row, row @ truth) for n, row in enumerate(features)]
    monkeypatch.setattr("training.turns.equations", lambda _: rows)
    fit_turns(Setup(None, tmp_path, torch.device("cpu")))
    assert load_network(PersonParserNet, tmp_path).turn.numpy() == pytest.approx(truth, abs=5e-4)
