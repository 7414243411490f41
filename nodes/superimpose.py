"""The node that lays the finished garment on the photo."""

from comfy_api.latest import io
from torch import Tensor

from ..mtvton_core.records import Cloth
from ..mtvton_core.stages.superimpose import superimpose
from . import sockets
from .batches import each
from .convert import read_masks
from .host import Managed


class Superimpose(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_Superimpose",
            display_name="MT-VTON Superimpose",
            category=sockets.STAGES_MENU,
            description="Lays the garment on the photo, behind hair, hands and crossed arms.",
            inputs=[
                sockets.models,
                sockets.CLOTH.Input("cloth", tooltip="From Logo Refiner."),
                sockets.mode,
                sockets.protect,
            ],
            outputs=sockets.result_outputs(),
        )

    @classmethod
    def execute(
        cls, models: Managed, cloth: list[Cloth], mode: str, protect: Tensor | None = None
    ) -> io.NodeOutput:
        networks = models.on_device()
        results = each(
            lambda one, spared: superimpose(networks, one, mode, spared),
            cloth=cloth,
            protect=read_masks(protect),
        )
        return sockets.result_values(results)
