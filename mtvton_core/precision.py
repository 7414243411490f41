"""Which device and number type the networks run in."""

import torch

from .errors import TryOnError


def resolve_device(wanted: str | torch.device | None) -> torch.device:
    """The device asked for, or else the best one present."""
    if wanted is None:
        apple = torch.backends.mps.is_available()
        wanted = "cuda" if torch.cuda.is_available() else "mps" if apple else "cpu"
    try:
        return torch.zeros(1, device=wanted).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise TryOnError(f"The device {wanted} is not available here; try cpu.") from error


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    if dtype == torch.float32:
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(device.type, dtype)
