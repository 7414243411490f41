"""The node that moves the cloth into the predicted shape."""

from functools import partial

from comfy_api.latest import io

from ..mtvton_core.records import Layout
from ..mtvton_core.stages.gfla_cloth_warper import warp_cloth
from . import previews, sockets
from .batches import each
from .convert import to_tensor
from .host import Managed


class GFLAClothWarper(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_GFLAClothWarper",
            display_name="MT-VTON GFLA Cloth Warper",
            category=sockets.STAGES_MENU,
            description="Flows each part of the cloth into place, and generates folds and shadows.",
            inputs=[sockets.models, sockets.LAYOUT.Input("layout", tooltip="From Seg Warper.")],
            outputs=[
                sockets.WARP.Output(display_name="warp", tooltip="The flows and the shading."),
                sockets.preview("The flow as a bent chequerboard, beside the generated garment."),
            ],
        )

    @classmethod
    def execute(cls, models: Managed, layout: list[Layout]) -> io.NodeOutput:
        warps = each(partial(warp_cloth, models.on_device()), layout=layout)
        return io.NodeOutput(warps, to_tensor(map(previews.of_warp, warps)))
