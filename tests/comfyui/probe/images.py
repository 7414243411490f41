"""A node that makes the tensors that other packs and newer ComfyUI releases can hand to ours."""

import torch


class Convert:
    RETURN_TYPES = ("IMAGE", "MASK")
    FUNCTION = "convert"

    @classmethod
    def INPUT_TYPES(cls):
        forms = ["fp16", "rgba", "flat mask"]
        return {"required": {"image": ("IMAGE",), "mask": ("MASK",), "form": (forms,)}}

    def convert(self, image, mask, form):
        if form == "fp16":
            return image.half(), mask.half()
        if form == "rgba":
            return torch.cat([image, 1 - mask[..., None]], 3), mask
        return image, mask[0]
