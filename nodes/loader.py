"""The node that loads the networks."""

import torch
from comfy_api.latest import io

from ..mtvton_core.models import Models
from . import host, sockets
from . import weights as library

_PRECISIONS = {"auto": None, "bf16": torch.bfloat16, "fp32": torch.float32}


class Loader(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_Loader",
            display_name="MT-VTON Loader",
            category=sockets.MENU,
            description="Loads all the try-on networks. The first run downloads DINOv2.",
            inputs=[
                io.Combo.Input(
                    "weights",
                    options=list(library.sets()),
                    default=library.DEFAULT,
                    tooltip="Default is the shipped weights, or those directly in models/mtvton. "
                    "The other choices are its subfolders.",
                ),
                io.Combo.Input(
                    "precision",
                    options=list(_PRECISIONS),
                    default="auto",
                    tooltip="Auto is bf16 where the hardware has it and ComfyUI allows it, "
                    "and otherwise fp32.",
                ),
            ],
            outputs=[sockets.MODELS.Output(display_name="models", tooltip="All the networks.")],
        )

    @classmethod
    def fingerprint_inputs(cls, weights: str | None = None, **_: object) -> str:
        """ComfyUI keeps the loaded networks until this changes, as when a file is replaced."""
        files = library.files_in(library.sets().get(weights or library.DEFAULT))
        return str([(path, path.stat().st_mtime_ns) for path in files])

    @classmethod
    def execute(cls, weights: str, precision: str) -> io.NodeOutput:
        dtype = _PRECISIONS[precision] or host.preferred_dtype()
        models = Models(library.folder_of(weights), "cpu", dtype, library.dinov2_folder())
        return io.NodeOutput(host.Managed(models))
