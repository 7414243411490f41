"""Weights files: finding, reading and writing them. docs/weights.md describes the format."""

import json
import zlib
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from .errors import TryOnError
from .files import replacing
from .networks import dinov2
from .networks.blocks import Network

FORMAT = 1
SHIPPED = Path(__file__).parent / "weights"
ENCODER_FILE = Path("dinov2") / "model.safetensors"


def file_name(kind: type[Network]) -> str:
    return f"{kind.name}.safetensors"


def write_tensors(tensors: dict[str, Tensor], metadata: dict[str, str], path: Path) -> None:
    """Write whole or not at all, so that a killed run leaves the earlier file."""
    plain = {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(plain, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    with safe_open(path, "pt") as file:
        return {key: file.get_tensor(key) for key in file.keys()}, file.metadata() or {}  # noqa: SIM118


def _checksum(tensors: dict[str, Tensor]) -> str:
    """A file can be damaged and still parse; its network would then paint garbage."""
    total = 0
    for key in sorted(tensors):
        total = zlib.crc32(tensors[key].cpu().numpy().tobytes(), total)
    return f"{total:08x}"


def save_network(network: Network, folder: Path) -> Path:
    tensors = {k: v.half() if v.is_floating_point() else v for k, v in network.state_dict().items()}
    metadata = {
        "format": str(FORMAT),
        "network": network.name,
        "settings": json.dumps(network.settings),
        "crc32": _checksum(tensors),
    }
    path = folder / file_name(type(network))
    write_tensors(tensors, metadata, path)
    return path


def weights_file(kind: type[Network], folder: Path | None) -> Path:
    """The folder's weights for that network, or the shipped ones if it has none."""
    path = (folder or SHIPPED) / file_name(kind)
    return path if path.exists() else SHIPPED / file_name(kind)


def load_network[N: Network](kind: type[N], folder: Path | None = None) -> N:
    path = weights_file(kind, folder)
    damaged = TryOnError(
        f"{path} is damaged or does not hold the {kind.name} network; replace it with a good copy."
    )
    try:
        tensors, metadata = read_tensors(path)
        if int(metadata["format"]) > FORMAT:
            raise TryOnError(f"{path} was made by a newer mtvton; update mtvton to use it.")
        with torch.random.fork_rng(devices=[]):
            network = kind(**json.loads(metadata["settings"]))
        network.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise damaged from error
    if metadata.get("crc32") != _checksum(tensors):
        raise damaged
    return network.to(memory_format=torch.channels_last).eval()


def cap_hub_timeout() -> None:
    """Mirrors of the hub advise an HF_HUB_ETAG_TIMEOUT of decades, which overflows its client."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86400)


def load_encoder(folder: Path | None = None) -> dinov2.Dinov2:
    """DINOv2 from the folder if it is there, else from Hugging Face, which is asked only once."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, path = f"timm/{dinov2.MODEL}", (folder or SHIPPED) / ENCODER_FILE
    if not path.exists():
        cap_hub_timeout()
        cached = try_to_load_from_cache(repository, ENCODER_FILE.name)
        try:
            path = Path(
                cached
                if isinstance(cached, str)
                else hf_hub_download(repository, ENCODER_FILE.name)
            )
        except Exception as error:  # the hub's errors have no common base
            raise TryOnError(
                f"DINOv2 could not be downloaded; fetch {ENCODER_FILE.name} from "
                f"https://huggingface.co/{repository} and put it in {path.parent}."
            ) from error
    try:
        return dinov2.Dinov2(path)
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise TryOnError(
            f"{path} is damaged or is not DINOv2-S; delete it, and it will be downloaded again."
        ) from error
