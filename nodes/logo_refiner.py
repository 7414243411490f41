"""The node that restores the product photo's detail."""

from comfy_api.latest import io
from torch import Tensor

from ..mtvton_core.records import Warp
from ..mtvton_core.stages.logo_refiner import refine_logos
from . import previews, sockets
from .batches import each
from .convert import read_masks, to_tensor


class LogoRefiner(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_LogoRefiner",
            display_name="MT-VTON Logo Refiner",
            category=sockets.STAGES_MENU,
            description="Brings prints, logos and weave back from the product photo, at full size.",
            inputs=[
                sockets.WARP.Input("warp", tooltip="From GFLA Cloth Warper."),
                sockets.refinement,
                io.Mask.Input(
                    "logo_mask",
                    optional=True,
                    tooltip="Over the person photo: white where the product's detail is wanted. "
                    "It replaces the mask found.",
                ),
            ],
            outputs=[
                sockets.CLOTH.Output(display_name="cloth", tooltip="The finished garment."),
                sockets.preview("The finished garment, beside its logo mask."),
                io.Mask.Output(
                    display_name="logo_mask",
                    tooltip="Over the person photo: where the product's own detail was used.",
                ),
            ],
        )

    @classmethod
    def execute(
        cls, warp: list[Warp], refinement: str, logo_mask: Tensor | None = None
    ) -> io.NodeOutput:
        cloths = each(
            lambda one, logos: refine_logos(one, refinement, logos),
            warp=warp,
            logo_mask=read_masks(logo_mask),
        )
        return io.NodeOutput(
            cloths,
            to_tensor(map(previews.of_cloth, cloths)),
            to_tensor(map(previews.logo_mask, cloths)),
        )
