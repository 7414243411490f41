"""CPU tensors that claim to be on a GPU, so that CUDA's autocast and device rules apply to them.

    python -m tests.pretend_gpu

This dresses the example and prints the mean difference from the CPU's result, of 255. It patches
torch for good, so it needs a process of its own. It has no backward pass.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from mtvton_core import TryOn
from mtvton_core.cli import EXAMPLE
from mtvton_core.models import Models

GPU = torch.device("cuda", 0)


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, real):
        layout = {"strides": real.stride(), "storage_offset": real.storage_offset()}
        claimed = cls._make_wrapper_subclass(
            cls, real.shape, **layout, dtype=real.dtype, device=GPU
        )
        claimed.real_tensor = real
        return claimed

    def tolist(self):
        return self.real_tensor.tolist()

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return on_the_cpu(operator, args, kwargs or {})


def unwrapped(value):
    return value.real_tensor if isinstance(value, OnGpu) else value


def on_the_cpu(operator, args, kwargs):
    tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
    claimed = any(isinstance(x, OnGpu) for x in tensors)
    if claimed and "copy_" not in str(operator) and "index" not in str(operator):
        assert all(isinstance(x, OnGpu) or not x.ndim for x in tensors), f"{operator} mixes devices"
    if kwargs.get("device") is not None:
        claimed, kwargs = kwargs["device"].type == "cuda", kwargs | {"device": torch.device("cpu")}
    with torch._C._DisableTorchDispatch(), torch._C._DisableAutocast():
        result = operator(*tree_map(unwrapped, args), **tree_map(unwrapped, kwargs))
    if operator._schema.is_mutable and result is unwrapped(tensors[0]):
        return tensors[0]
    return tree_map(lambda x: OnGpu(x) if claimed and torch.is_tensor(x) else x, result)


class Factories(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return on_the_cpu(operator, args, kwargs or {})


class Shortcuts(TorchFunctionMode):
    """These would reach for the driver without passing through the dispatcher."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if args and isinstance(args[0], OnGpu):
            if function is torch.Tensor.new_tensor:
                return torch.tensor(args[1], dtype=args[0].dtype).to(GPU)
            if function is F.scaled_dot_product_attention:
                plain = tree_map(unwrapped, (args, kwargs or {}))
                return OnGpu(function(*plain[0], **plain[1]))
            if function is torch.Tensor.__getitem__ and isinstance(args[1], tuple):
                index = (torch.tensor(i) if isinstance(i, list | tuple) else i for i in args[1])
                args = args[0], tuple(index)
        return function(*args, **kwargs or {})


def main():
    try_on = TryOn(device="cpu")
    photos = EXAMPLE / "person.png", EXAMPLE / "sweater.png"
    expected = np.array(try_on(*photos).image, int)
    torch.cuda._lazy_init, torch.cuda.is_available = lambda: None, lambda: True
    torch.cuda.is_bf16_supported, torch.backends.cudnn.enabled = lambda: True, False
    torch._C._ensureCUDADeviceGuardSet()
    for module in try_on.models.modules():
        for store in (module._parameters, module._buffers):
            store |= {name: OnGpu(x.detach()) for name, x in store.items() if x is not None}
    Models.run = torch.no_grad()(Models.run.__wrapped__)
    try_on.models.precision = torch.bfloat16
    with Factories(), Shortcuts():
        print(np.abs(np.array(try_on(*photos).image) - expected).mean())


if __name__ == "__main__":
    main()
