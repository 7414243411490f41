"""The node that reads a photo as the API does, with its colour profile."""

import numpy as np
from comfy_api.latest import io

from ..mtvton_core.errors import TryOnError
from ..mtvton_core.images import read_picture
from . import host, sockets
from .convert import PLACEHOLDER, to_tensor


class LoadPhoto(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_LoadPhoto",
            display_name="MT-VTON Load Photo",
            category=sockets.MENU,
            description="Load Image, but true to the file's colour profile and bit depth.",
            inputs=[
                io.Combo.Input(
                    "image",
                    options=host.input_files(),
                    upload=io.UploadType.image,
                    tooltip="A picture in ComfyUI's input folder.",
                )
            ],
            outputs=[
                io.Image.Output(display_name="image", tooltip="The upright photo, in sRGB."),
                io.Mask.Output(display_name="mask", tooltip="White where the file is transparent."),
            ],
        )

    @classmethod
    def validate_inputs(cls, image: str) -> bool | str:
        return host.uploaded(image) is not None or f"{image} is not among ComfyUI's pictures."

    @classmethod
    def fingerprint_inputs(cls, image: str) -> tuple[int, int] | None:
        path = host.uploaded(image)
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None

    @classmethod
    def execute(cls, image: str) -> io.NodeOutput:
        path = host.uploaded(image)
        if path is None:
            raise TryOnError(f"{image} is not among ComfyUI's pictures; upload it again.")
        picture = read_picture(path, "photo")
        clear = np.zeros(PLACEHOLDER, np.uint8) if picture.alpha is None else 255 - picture.alpha
        return io.NodeOutput(to_tensor([picture.rgb]), to_tensor([clear]))
