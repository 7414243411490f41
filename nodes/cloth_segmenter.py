"""The node that analyses the garment."""

from comfy_api.latest import io
from torch import Tensor

from ..mtvton_core.records import Garment
from ..mtvton_core.stages.cloth_segmenter import segment_cloth
from . import previews, sockets
from .batches import each
from .convert import read_images, read_masks, to_tensor
from .host import Managed

PHOTO_TOOLTIP = "One garment from the front: laid flat, on a hanger or on a person."


def segment_garments(
    models: Managed, photos: Tensor, category: str, masks: Tensor | None, marks: str
) -> list[Garment]:
    networks, stated = models.on_device(), None if category == "auto" else category
    return each(
        lambda picture, mask: segment_cloth(networks, picture.outlined(mask, marks), stated),
        garment=read_images(photos),
        garment_mask=read_masks(masks),
    )


class ClothSegmenter(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MTVTON_ClothSegmenter",
            display_name="MT-VTON Cloth Segmenter",
            category=sockets.STAGES_MENU,
            description="Finds a product photo's category, outline and parts.",
            inputs=[
                sockets.models,
                io.Image.Input("image", tooltip=PHOTO_TOOLTIP),
                sockets.category,
                sockets.mask_marks,
                sockets.garment_mask,
            ],
            outputs=[
                sockets.GARMENT.Output(display_name="garment", tooltip="The analysed garment."),
                sockets.preview("The garment's parts, in colour."),
                io.Mask.Output(
                    display_name="garment_mask", tooltip="The garment, white, over its photo."
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        models: Managed,
        image: Tensor,
        category: str,
        mask_marks: str,
        garment_mask: Tensor | None = None,
    ) -> io.NodeOutput:
        garments = segment_garments(models, image, category, garment_mask, mask_marks)
        return io.NodeOutput(
            garments,
            to_tensor(map(previews.of_garment, garments)),
            to_tensor(map(previews.garment_mask, garments)),
        )
