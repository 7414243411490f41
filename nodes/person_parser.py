"""The node that analyses the person."""

from functools import partial

from comfy_api.latest import io
from torch import Tensor

from ..mtvton_core.records import Person
from ..mtvton_core.stages.person_parser import parse_person
from . import previews, sockets
from .batches import each
from .convert import read_images, read_masks, to_tensor
from .host import Managed


def parse_people(
    models: Managed, photos: Tensor, densepose: Tensor | None, pick: Tensor | None
) -> list[Person]:
    return each(
        partial(parse_person, models.on_device()),
        person=read_images(photos),
        densepose=None if densepose is None else read_images(densepose),
        pick=read_masks(pick),
    )


class PersonParser(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_PersonParser",
            display_name="MT-VTON Person Parser",
            category=sockets.STAGES_MENU,
            description="Finds the body under the clothes, and the hair, skin and garments seen.",
            inputs=[
                sockets.models,
                io.Image.Input(
                    "image", tooltip="Somebody facing the camera, head to hips or more."
                ),
                sockets.densepose,
                sockets.pick,
            ],
            outputs=[
                sockets.PERSON.Output(display_name="person", tooltip="The analysed person."),
                sockets.preview("The body map, beside the map of what is visible."),
            ],
        )

    @classmethod
    def execute(
        cls,
        models: Managed,
        image: Tensor,
        densepose: Tensor | None = None,
        pick: Tensor | None = None,
    ) -> io.NodeOutput:
        people = parse_people(models, image, densepose, pick)
        return io.NodeOutput(people, to_tensor(map(previews.of_person, people)))
