"""The all-in-one node."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..mtvton_core.errors import TryOnError
from ..mtvton_core.pipeline import dress
from ..mtvton_core.records import Person
from ..mtvton_core.stages.seg_warper import Fit
from . import sockets
from .batches import common_count, each
from .cloth_segmenter import PHOTO_TOOLTIP, segment_garments
from .convert import read_masks
from .host import Managed
from .memory import recall_people


class TryOn(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_TryOn",
            display_name="MT-VTON Try On",
            category=sockets.MENU,
            description="Dresses the person in the garment: all the stages in one node.",
            inputs=[
                sockets.models,
                io.MultiType.Input(
                    "person",
                    [io.Image, sockets.PERSON],
                    tooltip="A photo of somebody facing the camera, head to hips or more; "
                    "or another node's person output, to add a layer.",
                ),
                io.Image.Input("garment", tooltip=PHOTO_TOOLTIP),
                sockets.category,
                sockets.mode,
                sockets.hem,
                sockets.length,
                sockets.looseness,
                sockets.refinement,
                sockets.mask_marks,
                sockets.garment_mask,
                sockets.densepose,
                sockets.protect,
                sockets.pick,
            ],
            outputs=sockets.result_outputs(),
        )

    @classmethod
    def execute(
        cls,
        models: Managed,
        person: Tensor | list[Person],
        garment: Tensor,
        category: str,
        mode: str,
        refinement: str,
        mask_marks: str,
        garment_mask: Tensor | None = None,
        densepose: Tensor | None = None,
        protect: Tensor | None = None,
        pick: Tensor | None = None,
        **fit: Any,
    ) -> io.NodeOutput:
        protected, wearing = read_masks(protect), Fit(**fit)
        common_count(person=person, garment=garment, protect=protected)  # before the slow part
        if isinstance(person, Tensor):
            person = recall_people(models, person, densepose, pick)
        elif densepose is not None or read_masks(pick):
            raise TryOnError(
                "This person is already analysed, so a DensePose picture or picking mask would be "
                "ignored; connect it to the node that takes the person photo."
            )
        garments = segment_garments(models, garment, category, garment_mask, mask_marks)
        networks = models.on_device()
        results = each(
            lambda wearer, product, spared: dress(
                networks, wearer, product, wearing, refinement, mode, spared
            ),
            person=person,
            garment=garments,
            protect=protected,
        )
        return sockets.result_values(results)
