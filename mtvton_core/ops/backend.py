"""The one place that chooses between the torch form and the Triton kernels."""

import logging
import os
from functools import cache
from importlib import import_module
from types import ModuleType

import torch
from torch.torch_version import TorchVersion

from . import torch_form

VARIABLE = "MTVTON_BACKEND"
# The kernels have not yet run on a GPU, so they are not the default on one.
DEFAULT = "torch"
OLDEST_TRITON = "3.8"

logger = logging.getLogger(__name__)


def choose(device: torch.device, dtype: torch.dtype) -> ModuleType:
    """The module whose forward and backward functions serve features of this device and type."""
    if dtype == torch.float64:
        return torch_form
    return _load(os.environ.get(VARIABLE) or DEFAULT, device)


@cache
def _load(wanted: str, device: torch.device) -> ModuleType:
    if wanted == "torch":
        logger.info("The operators use the torch form on %s.", device)
        return torch_form
    obstacle = _obstacle(wanted, device)
    if obstacle:
        logger.warning("The operators use the torch form on %s: %s.", device, obstacle)
        return torch_form
    logger.info("The operators use the Triton kernels on %s.", device)
    return import_module(".kernels", __package__)


def _obstacle(wanted: str, device: torch.device) -> str | None:
    """Why the kernels cannot be used, if they cannot."""
    if wanted != "triton":
        return f'{VARIABLE} must be "torch" or "triton", not "{wanted}"'
    interpreted = os.environ.get("TRITON_INTERPRET") == "1"
    capable = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)
    if not (interpreted or capable):
        return "the kernels need a CUDA device of compute capability 8.0 or more"
    try:
        version = import_module("triton").__version__
    except (ImportError, OSError) as error:
        return f"Triton does not import ({error})"
    if TorchVersion(version) < OLDEST_TRITON:
        return f"the kernels need Triton {OLDEST_TRITON} or later, not {version}"
    return None
