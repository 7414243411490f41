"""Seeded arguments for the operators, and the comparison of values and gradients."""

import os
from dataclasses import dataclass

import torch

INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"
DEVICE = "cuda" if torch.cuda.is_available() and not INTERPRETED else "cpu"

# Largest error, as a share of the reference's largest value.
TOLERANCE = {torch.float64: 1e-11, torch.float32: 2e-5, torch.float16: 3e-3, torch.bfloat16: 3e-2}
FEATURE_TYPES = [torch.float32, torch.float16, torch.bfloat16]
STRAY = [float("nan"), float("inf"), -float("inf"), 3e38, -3e38, 2.0**31, -(2.0**31), 2.0**32]


class Draw:
    def __init__(self, seed, dtype, device):
        self.generator = torch.Generator().manual_seed(seed)
        self.dtype, self.device = dtype, device

    def features(self, *shape, scale=1.0):
        return (torch.randn(shape, generator=self.generator) * scale).to(self.device, self.dtype)

    def displacements(self, *shape, scale):
        """In sixteenths of a pixel: exact in any type, so that all agree on where slopes jump."""
        sixteenths = (torch.randn(shape, generator=self.generator) * scale * 16).round()
        return (sixteenths / 16).to(self.device, torch.promote_types(self.dtype, torch.float32))


@dataclass(frozen=True)
class Deform:
    batch: int = 2
    channels: int = 8
    outputs: int = 6
    size: tuple[int, int] = (4, 5)
    kernel: tuple[int, int] = (3, 3)
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (1, 1)
    dilation: tuple[int, int] = (1, 1)
    groups: int = 1
    offset_groups: int = 1
    reach: float = 2.0
    seed: int = 0

    def arguments(self, dtype=torch.float32, device=DEVICE):
        draw = Draw(self.seed, dtype, device)
        axes = zip(self.size, self.kernel, self.stride, self.padding, self.dilation, strict=True)
        result = [len(range(0, n + 2 * pad - gap * (k - 1), step)) for n, k, step, pad, gap in axes]
        taps = self.offset_groups * self.kernel[0] * self.kernel[1]
        weight = (self.outputs, self.channels // self.groups, *self.kernel)
        return {
            "input": draw.features(self.batch, self.channels, *self.size),
            "offset": draw.displacements(self.batch, 2 * taps, *result, scale=self.reach),
            "weight": draw.features(*weight, scale=0.2),
            "bias": draw.features(self.outputs),
            "mask": draw.features(self.batch, taps, *result),
            "stride": self.stride,
            "padding": self.padding,
            "dilation": self.dilation,
        }


@dataclass(frozen=True)
class Attention:
    batch: int = 2
    channels: int = 6
    source_size: tuple[int, int] = (5, 4)
    size: tuple[int, int] = (4, 5)
    k: int = 3
    reach: float = 3.0
    seed: int = 0

    def arguments(self, dtype=torch.float32, device=DEVICE):
        draw = Draw(self.seed, dtype, device)
        return {
            "source": draw.features(self.batch, self.channels, *self.source_size),
            "logits": draw.features(self.batch, self.k**2, *self.size, scale=2),
            "flow": draw.displacements(self.batch, 2, *self.size, scale=self.reach),
        }

    def hidden_arguments(self, width, dtype=torch.float32, device=DEVICE):
        arguments = self.arguments(dtype, device)
        del arguments["logits"]
        draw = Draw(self.seed + 1, dtype, device)
        weight = (width, self.channels, self.k, self.k)
        return arguments | {
            "target": draw.features(self.batch, self.channels, *self.size),
            "source_weight": draw.features(*weight, scale=0.2),
            "target_weight": draw.features(*weight, scale=0.2),
            "bias": draw.features(width),
        }


def each_tensor(arguments, change):
    return {name: change(v) if torch.is_tensor(v) else v for name, v in arguments.items()}


def channels_last(arguments):
    return each_tensor(
        arguments, lambda v: v.contiguous(memory_format=torch.channels_last) if v.dim() == 4 else v
    )


def results(function, arguments):
    """The output, and the gradient for each tensor argument under a fixed random weighting."""
    arguments = each_tensor(arguments, lambda v: v.detach().requires_grad_())
    output = function(**arguments)
    # Exact in bf16 and fp16 alike.
    weighting = Draw(99, output.dtype, output.device).displacements(*output.shape, scale=1)
    output.backward(weighting.to(output.dtype))
    grads = {name: v.grad for name, v in arguments.items() if torch.is_tensor(v)}
    return {"output": output.detach()} | grads


def assert_near(found, expected, dtype):
    assert found.keys() == expected.keys()
    for name, value in expected.items():
        limit = TOLERANCE[dtype] * max(value.abs().max().item(), 1.0)
        torch.testing.assert_close(
            found[name].cpu().double(),
            value.cpu().double(),
            rtol=0,
            atol=limit,
            msg=lambda text, name=name: f"{name}: {text}",
        )


def assert_matches(function, reference, arguments, dtype=torch.float32, reference_arguments=None):
    """`function` agrees with `reference`, which runs in fp64 on the CPU, and returns `dtype`."""
    exact = each_tensor(reference_arguments or arguments, lambda v: v.cpu().double().contiguous())
    found = results(function, arguments)
    assert found["output"].dtype == dtype
    assert_near(found, results(reference, exact), dtype)


def with_strays(displacements, stand_in):
    """Two copies: one strewn with huge and non-finite values, one with far but tame ones there."""
    wild, tame = displacements.clone(), displacements.clone()
    for start, value in enumerate(STRAY):
        wild.view(-1)[start :: 3 * len(STRAY) - 1] = value
        tame.view(-1)[start :: 3 * len(STRAY) - 1] = stand_in if value > 0 else -stand_in
    return wild, tame
