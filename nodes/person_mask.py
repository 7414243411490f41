"""The node that cuts the person out."""

from comfy_api.latest import io

from ..mtvton_core.records import Person
from ..mtvton_core.silhouette import silhouette
from . import sockets
from .batches import each
from .convert import to_tensor


class PersonMask(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_PersonMask",
            display_name="MT-VTON Person Mask",
            category=sockets.MENU,
            description="Gives a mask of the whole person. Invert it to repaint the background.",
            inputs=[sockets.person],
            outputs=[
                io.Mask.Output(
                    display_name="mask", tooltip="The person, with all they wear and hold, white."
                )
            ],
        )

    @classmethod
    def execute(cls, person: list[Person]) -> io.NodeOutput:
        masks = each(silhouette, person=person)
        return io.NodeOutput(to_tensor(masks))
