"""A second node pack, loaded just before ours, through which the tests look inside the server."""

import gc
import sys
from collections import Counter

import psutil
import torch
from aiohttp import web
from comfy import model_management
from huggingface_hub import constants
from server import PromptServer

from .checkpoint import write_checkpoint
from .images import Convert

NODE_CLASS_MAPPINGS = {"Probe_Convert": Convert}
RECORDS = ("Models", "Person", "Garment", "Layout", "Warp", "Cloth", "Result", "Picture")


def torch_settings():
    return {
        "threads": torch.get_num_threads(),
        "dtype": str(torch.get_default_dtype()),
        "device": str(torch.get_default_device()),
        "matmul": torch.get_float32_matmul_precision(),
        "deterministic": torch.are_deterministic_algorithms_enabled(),
        "mkldnn": torch.backends.mkldnn.enabled,
        "cudnn": [torch.backends.cudnn.benchmark, torch.backends.cudnn.allow_tf32],
        "generator": hash(torch.get_rng_state().numpy().tobytes()),
    }


def note_network_use(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        network.append(f"{event} {arguments}")


def count_call(module, *_):
    if "mtvton_core" in type(module).__module__:
        calls[type(module).__name__] += 1


network, calls = [], Counter()
first_settings, first_modules = torch_settings(), set(sys.modules)
sys.addaudithook(note_network_use)
torch.nn.modules.module.register_module_forward_pre_hook(count_call)
routes = PromptServer.instance.routes


@routes.get("/probe/state")
async def state(_):
    managed = [patcher.model for patcher in model_management.loaded_models() if patcher]
    return web.json_response(
        {
            "first_settings": first_settings,
            "settings": torch_settings(),
            "imported": sorted(set(sys.modules) - first_modules),
            "network": network,
            "calls": calls,
            "precisions": [str(m.precision) for m in managed if type(m).__name__ == "Models"],
        }
    )


@routes.get("/probe/memory")
async def memory(_):
    gc.collect()
    kinds = Counter(map(type, gc.get_objects()))
    alive = {
        kind.__name__: count
        for kind, count in kinds.items()
        if kind is torch.Tensor or (kind.__name__ in RECORDS and "mtvton_core" in kind.__module__)
    }
    return web.json_response({"alive": alive, "resident": psutil.Process().memory_info().rss})


@routes.post("/probe/checkpoint")
async def checkpoint(request):
    write_checkpoint((await request.json())["path"])
    return web.json_response({})


@routes.post("/probe/hub")
async def hub(request):
    """Set the Hugging Face client's constants, and answer with what they were."""
    wanted = await request.json()
    before = {name: getattr(constants, name) for name in wanted}
    vars(constants).update(wanted)
    return web.json_response(before)
