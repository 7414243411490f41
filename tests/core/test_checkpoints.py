import json

import pytest
import torch

from mtvton_core import TryOnError, checkpoints
from mtvton_core.checkpoints import SHIPPED, file_name, load_network, read_tensors, write_tensors
from mtvton_core.models import NETWORKS
from mtvton_core.networks.rebuilder import RebuilderNet
from mtvton_core.networks.seg_warper import SegWarperNet


def test_shipped_weights_are_half_precision_described_and_small():
    for kind in NETWORKS:
        tensors, metadata = read_tensors(SHIPPED / file_name(kind))
        assert {t.dtype for t in tensors.values() if t.is_floating_point()} == {torch.float16}
        assert metadata["format"] == "1"
        assert json.loads(metadata["settings"]) == load_network(kind).settings
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.safetensors")) <= 25_000_000


def test_the_file_gives_the_architecture_and_absent_files_fall_back(tmp_path):
    small = SegWarperNet((8, 8, 16, 16))
    checkpoints.save_network(small, tmp_path)
    loaded = load_network(SegWarperNet, tmp_path)
    assert torch.equal(loaded.head.weight, small.head.weight.half().float())
    assert load_network(RebuilderNet, tmp_path).settings == load_network(RebuilderNet).settings


def rewrite(path, value=None, **changes):
    tensors, metadata = read_tensors(path)
    if value is not None:
        tensors["head.bias"] = tensors["head.bias"] + value
    write_tensors(tensors, metadata | changes, path)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_text("version https://git-lfs"), "damaged"),
        (
            lambda path: path.write_bytes((SHIPPED / file_name(RebuilderNet)).read_bytes()),
            "damaged",
        ),
        (lambda path: rewrite(path, torch.nan), "damaged"),
        (flip_a_bit, "damaged"),
        (lambda path: rewrite(path, format="2"), "newer mtvton"),
    ],
)
def test_bad_weights_are_refused_by_name(tmp_path, damage, message):
    damage(checkpoints.save_network(SegWarperNet((8, 8, 16, 16)), tmp_path))
    with pytest.raises(TryOnError, match=rf"seg_warper\.safetensors .*{message}"):
        load_network(SegWarperNet, tmp_path)


def test_offline_dinov2_comes_from_the_folder_that_the_error_names(tmp_path, monkeypatch):
    import huggingface_hub

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    checkpoints.load_encoder()
    real = huggingface_hub.hf_hub_download(f"timm/{checkpoints.dinov2.MODEL}", "model.safetensors")
    assert huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT * 1000 < 2**31  # what a socket can wait

    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(TryOnError, match=r"fetch model\.safetensors") as error:
        checkpoints.load_encoder(tmp_path)
    assert str(tmp_path / "dinov2") in str(error.value)
    (tmp_path / "dinov2").mkdir()
    (tmp_path / "dinov2" / "model.safetensors").write_text("half a download")
    with pytest.raises(TryOnError, match="damaged"):
        checkpoints.load_encoder(tmp_path)
    (tmp_path / "dinov2" / "model.safetensors").unlink()
    (tmp_path / "dinov2" / "model.safetensors").symlink_to(real)
    tokens = checkpoints.load_encoder(tmp_path)(torch.zeros(1, 3, 64, 48, dtype=torch.uint8))
    assert tokens.shape == (1, 433, 768)
