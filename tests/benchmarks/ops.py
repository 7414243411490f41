"""Times DCNv2 and local attention against their peers, and prints a Markdown table.

python -m tests.benchmarks.ops [--device cuda] [--batch 1 16] [--only DCNv2]
"""

import argparse
import math
import os
import platform
import statistics
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import torch
import torchvision
from torch.nn import functional as F

from mtvton_core import ops
from mtvton_core.ops import backend
from tests.ops.cases import Attention, Deform, Draw, channels_last, each_tensor

SECONDS_EACH = 0.3
HIDDEN_WIDTH = 32
# The networks' two shapes, a larger one and an odd one.
DEFORM_SHAPES = [(96, (16, 12), 4), (64, (32, 24), 4), (128, (48, 36), 1), (51, (37, 23), 3)]
ATTENTION_SHAPES = [(64, (32, 24), 3), (32, (64, 48), 5), (128, (64, 48), 3), (51, (37, 23), 5)]


class Case(NamedTuple):
    name: str
    shape: str
    ours: Callable
    peer: Callable
    arguments: Callable
    flops: int


def patches(image, flow, k):
    """B x C x k² x H x W, sampled in a single pass as GFLA's extractor does."""
    height, width = flow.shape[2:]
    steps = torch.arange(max(height, width, k), device=flow.device)
    taps = steps[:k] - k // 2
    x = flow[:, None, 0] + steps[:width] + taps.repeat(k)[:, None, None]
    y = flow[:, None, 1] + steps[:height, None] + taps.repeat_interleave(k)[:, None, None]
    grid = torch.stack([x * (2 / (width - 1)) - 1, y * (2 / (height - 1)) - 1], -1).flatten(1, 2)
    sampled = F.grid_sample(image, grid, padding_mode="border", align_corners=True)
    return sampled.unflatten(2, (k * k, height))


def weigh(taps, logits):
    return (taps * logits.softmax(1)[:, None]).sum(2)


def patch_attention(source, logits, flow):
    return weigh(patches(source, flow, math.isqrt(logits.shape[1])), logits)


def patch_block(source, target, flow, source_weight, target_weight, bias, head):
    k = source_weight.shape[-1]
    taps = patches(source, flow, k)
    both = torch.cat([taps, patches(target, torch.zeros_like(flow), k)], 1).flatten(1, 2)
    weight = torch.cat([source_weight, target_weight], 1).flatten(1)[..., None, None]
    return weigh(taps, F.conv2d(F.leaky_relu(F.conv2d(both, weight, bias), 0.1), head))


def our_block(head, **arguments):
    logits = F.conv2d(F.leaky_relu(ops.attention_hidden(**arguments), 0.1), head)
    return ops.local_attention(arguments["source"], logits, arguments["flow"])


def block_arguments(level, dtype, device):
    head = Draw(2, dtype, device).features(level.k**2, HIDDEN_WIDTH, 1, 1, scale=0.02)
    return level.hidden_arguments(HIDDEN_WIDTH, dtype, device) | {"head": head}


def cases(batch):
    for channels, size, groups in DEFORM_SHAPES:
        layer = Deform(batch, channels, channels, size, offset_groups=groups)
        shape = f"{batch} x {channels} x {size[0]} x {size[1]}, g = {groups}"
        flops = 2 * batch * math.prod(size) * 9 * channels**2
        peer = torchvision.ops.deform_conv2d
        yield Case("DCNv2", shape, ops.deform_conv2d, peer, layer.arguments, flops)
    for index, (channels, size, k) in enumerate(ATTENTION_SHAPES):
        level = Attention(batch, channels, size, size, k)
        shape = f"{batch} x {channels} x {size[0]} x {size[1]}, k = {k}"
        per_tap = 2 * batch * math.prod(size) * channels
        flops = per_tap * (k + 1) ** 2
        yield Case("Attention", shape, ops.local_attention, patch_attention, level.arguments, flops)
        if index < 2:
            flops += per_tap * 2 * k**2 * HIDDEN_WIDTH
            yield Case(
                "Block", shape, our_block, patch_block, partial(block_arguments, level), flops
            )


def seconds(work, device):
    """The median time of a call. On a GPU calls are queued ten at a time, as a network does."""
    calls = 10 if device.type == "cuda" else 1

    def lap():
        start = time.perf_counter()
        for _ in range(calls):
            work()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return (time.perf_counter() - start) / calls

    lap()
    laps = [lap()]
    while sum(laps) * calls < SECONDS_EACH:
        laps.append(lap())
    return statistics.median(laps)


def megabytes(work, device):
    """The GPU memory that a call needs beyond its arguments."""
    torch.cuda.reset_peak_memory_stats(device)
    before = torch.cuda.memory_allocated(device)
    work()
    return (torch.cuda.max_memory_allocated(device) - before) / 1e6


@cache
def peak_rates(device, dtype):
    """Bytes a second in a large copy, and operations a second in a large matrix product."""
    source = torch.ones(1 << 27, device=device, dtype=dtype)
    target = torch.empty_like(source)
    matrix = source[: 4096**2].view(4096, 4096)
    copying = seconds(lambda: target.copy_(source), device)
    return 2 * source.nbytes / copying, 2 * 4096**3 / seconds(lambda: matrix @ matrix, device)


def floor(case, tensors, backward):
    """Seconds to move each argument, result and gradient once, or to multiply, if that is more."""
    bandwidth, rate = peak_rates(tensors[0].device, tensors[0].dtype)
    moved = sum(each.nbytes for each in tensors)
    return max(
        moved * (2 if backward else 1) / bandwidth, case.flops * (3 if backward else 1) / rate
    )


def workload(function, arguments, grad):
    """A forward pass, with its backward pass if there is a `grad`."""
    if grad is None:
        return partial(function, **arguments)
    arguments = each_tensor(arguments, lambda v: v.detach().requires_grad_())
    leaves = [v for v in arguments.values() if torch.is_tensor(v)]
    return lambda: torch.autograd.grad(function(**arguments), leaves, grad)


def measure(case, dtype, device):
    """One row of the table, as a dict from heading to cell."""
    ours = channels_last(case.arguments(dtype, device))
    theirs = each_tensor(ours, lambda v: v.to(dtype).contiguous())
    output = case.peer(**theirs)
    row = {"Operator": case.name, "Shape": case.shape, "Type": str(dtype).removeprefix("torch.")}
    for label, grad in (("Forward", None), ("With backward", torch.randn_like(output))):
        peer = workload(case.peer, theirs, grad)
        work = workload(case.ours, ours, channels_last({"grad": grad})["grad"])
        baseline = seconds(peer, device)
        row[f"{label}: peer ms"] = f"{baseline * 1e3:.2f}"
        for name in ("torch", "triton") if device.type == "cuda" else ("torch",):
            os.environ[backend.VARIABLE] = name
            if dtype == torch.float32 and grad is None:
                torch.testing.assert_close(work(), output, rtol=0, atol=0.02)
            taken = seconds(work, device)
            row[f"{label}: {name} ms"] = f"{taken * 1e3:.2f} (**{baseline / taken:.1f}x**)"
        if device.type == "cuda":
            tensors = [output, *filter(torch.is_tensor, ours.values())]
            row[f"{label}: floor ms"] = f"{floor(case, tensors, grad is not None) * 1e3:.3f}"
            sizes = (f"{megabytes(each, device):.1f}" for each in (peer, work))
            row[f"{label}: MB, peer and triton"] = " and ".join(sizes)
    return row


def hardware(device):
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, threads: {torch.get_num_threads()}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--batch", type=int, nargs="+", default=[1, 16])
    parser.add_argument("--only", choices=["DCNv2", "Attention", "Block"])
    options = parser.parse_args()
    dtypes = [torch.float32, torch.float16] if options.device.type == "cuda" else [torch.float32]
    rows = (
        measure(case, dtype, options.device)
        for dtype in dtypes
        for batch in options.batch
        for case in cases(batch)
        if options.only in (None, case.name)
    )
    versions = f"torch {torch.__version__}, torchvision {torchvision.__version__}"
    print(f"{hardware(options.device)}; {versions}.\n")
    for index, row in enumerate(rows):
        if index == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(row.values()) + " |", flush=True)


if __name__ == "__main__":
    main()
