"""An inpainting checkpoint with random weights, as small as ComfyUI will take for SD 1.5."""

import json
from pathlib import Path

import comfy.ops
import torch
from comfy import sd1_clip
from comfy.clip_model import CLIPTextModel
from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel
from comfy.taesd.taesd import TAESD
from safetensors.torch import save_file


def networks():
    """One UNet level of four, the small autoencoder, and the text encoder, whose size is fixed."""
    unet = UNetModel(
        image_size=32,
        in_channels=9,
        out_channels=4,
        model_channels=320,
        channel_mult=[1],
        num_res_blocks=[1],
        num_heads=8,
        use_spatial_transformer=True,
        context_dim=768,
        transformer_depth=[1],
        transformer_depth_middle=-1,
        transformer_depth_output=[0, 0],
    )
    config = json.loads(Path(sd1_clip.__file__).with_name("sd1_clip_config.json").read_text())
    text = CLIPTextModel(config, torch.float32, "meta", comfy.ops.manual_cast)
    return {
        "model.diffusion_model": unet,
        "first_stage_model": TAESD(),
        "cond_stage_model.transformer": text,
    }


def write_checkpoint(path):
    pool = 0.02 * torch.randn(2**16 + 1, generator=torch.Generator().manual_seed(0)).half()
    with torch.device("meta"):
        parts = networks()
    tensors = {}
    for prefix, network in parts.items():
        for name, like in network.state_dict().items():
            values = pool.repeat(like.numel() // len(pool) + 1)[: like.numel()]
            tensors[f"{prefix}.{name}"] = values.reshape(like.shape).clone()
    tensors["first_stage_model.vae_scale"].fill_(1)
    colour = [name for name in tensors if "taesd_decoder" in name][-1]
    tensors[colour].fill_(0.5)  # the last bias: grey, where black would look like NaN
    save_file(tensors, path)
