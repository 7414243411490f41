"""Which floating-point type holds what."""

import torch
from torch import Tensor


def feature_type(features: Tensor) -> torch.dtype:
    """The type of an operator's features and result. As in `conv2d`, autocast decides it."""
    device = features.device.type
    autocast = device in ("cpu", "cuda") and torch.is_autocast_enabled(device)
    if autocast and features.dtype != torch.float64:
        return torch.get_autocast_dtype(device)
    return features.dtype


def wide_type(dtype: torch.dtype) -> torch.dtype:
    """The type of coordinates and sums: never narrower than fp32."""
    return torch.float64 if dtype == torch.float64 else torch.float32
