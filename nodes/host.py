"""Every call to ComfyUI's folders, devices and progress bar, which change between releases."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import folder_paths
import torch
from comfy import model_management
from comfy.model_patcher import ModelPatcher
from comfy.utils import ProgressBar

from ..mtvton_core.cli import EXAMPLE
from ..mtvton_core.images import PICTURE_ENDINGS
from ..mtvton_core.models import Models
from ..mtvton_core.precision import fast_dtype

_FOLDER = "mtvton"
_WORKING_MEMORY = 512 * 2**20
"""Device memory to ask for beside the weights. The networks see one small crop at a time."""

logger = logging.getLogger(__name__)


def prepare_folders() -> None:
    """Register models/mtvton, and put the example where the templates' Load Image nodes look."""
    folder_paths.add_model_folder_path(_FOLDER, str(Path(folder_paths.models_dir, _FOLDER)))
    try:
        for picture in EXAMPLE.glob("*.png"):
            copy = Path(folder_paths.get_input_directory(), f"mtvton_example_{picture.name}")
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(picture, copy)
    except OSError as error:
        logger.warning("MT-VTON's templates will open without their example pictures: %s", error)


def input_files() -> list[str]:
    files = Path(folder_paths.get_input_directory()).glob("*.*")
    return sorted(path.name for path in files if path.suffix.lower() in PICTURE_ENDINGS)


def uploaded(name: str) -> Path | None:
    """The file that an image widget's value names, if it is in one of ComfyUI's picture folders."""
    path = Path(os.path.abspath(folder_paths.get_annotated_filepath(name)))
    folders = map(folder_paths.get_directory_by_type, ("input", "output", "temp"))
    inside = any(path.is_relative_to(os.path.abspath(folder)) for folder in folders)
    return path if inside and path.is_file() else None


def model_folders() -> list[Path]:
    """Those that extra_model_paths.yaml names, then models/mtvton. They need not exist."""
    return [Path(folder) for folder in folder_paths.get_folder_paths(_FOLDER)]


def preferred_dtype() -> torch.dtype:
    device = model_management.get_torch_device()
    if model_management.args.force_fp32:
        return torch.float32
    if device.type == "cuda" and not model_management.should_use_bf16(device):
        return torch.float32
    return fast_dtype(device)


class Managed:
    """The networks in ComfyUI's care: it moves them off the device when others need the room."""

    def __init__(self, models: Models) -> None:
        self._patcher = ModelPatcher(
            models,
            load_device=model_management.get_torch_device(),
            offload_device=model_management.unet_offload_device(),
        )

    def on_device(self) -> Models:
        model_management.load_models_gpu([self._patcher], _WORKING_MEMORY, force_full_load=True)
        return self._patcher.model


def with_progress[T](items: Sequence[T]) -> Iterator[T]:
    """Advance the node's bar after each item, and raise there if the user has cancelled."""
    bar = ProgressBar(len(items))
    for item in items:
        model_management.throw_exception_if_processing_interrupted()
        yield item
        bar.update(1)
