import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.checkpoints import load_network
from mtvton_core.errors import TryOnError
from mtvton_core.networks.parsers import ClothSegmenterNet
from tests.figures import write_corpus
from training.sheer import fit_sheer, skin_through
from training.tasks.base import Setup


@given(st.sampled_from([(225, 175, 150), (130, 88, 62)]), st.floats(0.7, 1.3))
def test_skin_in_the_gaps_tells_of_lace_and_shade_does_not(skin, light):
    product = np.full((96, 64, 3), 25, np.float32)
    product[:24, ::2] = 230
    worn = product * light
    worn[:24, ::2], worn[70:] = np.multiply(skin, light), 0.5 * worn[70:]
    through = skin_through(product, worn, np.ones((96, 64), bool))
    assert through[4:18].min() > 0.8
    assert through[36:].max() == 0


def test_the_read_out_is_not_refitted_without_lace(tmp_path):
    setup = Setup(write_corpus(tmp_path / "data", tmp_path), tmp_path, torch.device("cpu"))
    with pytest.raises(TryOnError, match="Too little lace"):
        fit_sheer(setup)
    assert not list(tmp_path.glob("*.safetensors"))


def test_the_fitted_read_out_is_written_into_the_segmenter(tmp_path, monkeypatch):
    tokens = np.random.default_rng(0).normal(1, 1, (4000, 768)).astype(np.float32)
    lace = np.arange(4000) % 10 == 0
    tokens[lace, :40] += 1.5
    monkeypatch.setattr("training.sheer.patches", lambda _: [(tokens[:3000], lace[:3000])])
    fit_sheer(Setup(None, tmp_path, torch.device("cpu")))
    weights = load_network(ClothSegmenterNet, tmp_path).sheer.numpy()
    assert ((tokens @ weights[:-1] + weights[-1] > 0) == lace)[3000:].mean() > 0.99
