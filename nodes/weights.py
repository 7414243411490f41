"""Finding weights in ComfyUI's model folders."""

from pathlib import Path

from ..mtvton_core.checkpoints import ENCODER_FILE, file_name
from ..mtvton_core.errors import TryOnError
from ..mtvton_core.models import NETWORKS
from .host import model_folders

DEFAULT = "default"


def files_in(folder: Path | None) -> list[Path]:
    paths = [] if folder is None else [folder / file_name(kind) for kind in NETWORKS]
    return [path for path in paths if path.is_file()]


def sets() -> dict[str, Path | None]:
    """The default, which is any loose files or else the shipped ones, then each subfolder."""
    roots = model_folders()
    found = {DEFAULT: next((root for root in roots if files_in(root)), None)}
    for root in roots:
        for folder in sorted(root.glob("*")):
            if files_in(folder):
                found.setdefault(folder.name, folder)
    return found


def folder_of(name: str) -> Path | None:
    found = sets()
    if name not in found:
        raise TryOnError(
            f"models/mtvton has no weights called {name}; choose one of {', '.join(found)}."
        )
    return found[name]


def dinov2_folder() -> Path:
    """The model folder that has DINOv2, or else the one where it should be put."""
    roots = model_folders()
    return next((root for root in roots if (root / ENCODER_FILE).is_file()), roots[-1])
