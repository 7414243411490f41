"""The node that fits the garment's shape to the person."""

from functools import partial
from typing import Any

from comfy_api.latest import io

from ..mtvton_core.records import Garment, Person
from ..mtvton_core.stages.seg_warper import Fit, warp_segments
from . import previews, sockets
from .batches import each
from .convert import to_tensor
from .host import Managed


class SegWarper(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_SegWarper",
            display_name="MT-VTON Seg Warper",
            category=sockets.STAGES_MENU,
            description="Predicts the shape that the garment takes on this person.",
            inputs=[
                sockets.models,
                sockets.person,
                sockets.GARMENT.Input("garment", tooltip="From Cloth Segmenter."),
                sockets.hem,
                sockets.length,
                sockets.looseness,
                sockets.nudge_x,
                sockets.nudge_y,
            ],
            outputs=[
                sockets.LAYOUT.Output(display_name="layout", tooltip="The parts as worn."),
                sockets.preview("The parts as worn, in colour, over the person."),
            ],
        )

    @classmethod
    def execute(
        cls, models: Managed, person: list[Person], garment: list[Garment], **fit: Any
    ) -> io.NodeOutput:
        stage = partial(warp_segments, models.on_device(), fit=Fit(**fit))
        layouts = each(stage, person=person, garment=garment)
        return io.NodeOutput(layouts, to_tensor(map(previews.of_layout, layouts)))
