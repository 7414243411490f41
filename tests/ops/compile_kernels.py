"""Compiles every kernel for GPUs that are not here, and prints what each build needs.

    python -m tests.ops.compile_kernels

The real launch code runs against a driver that only names a target, so the builds are specialised
exactly as they would be on that GPU.
"""

import re
import subprocess
import tempfile
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import JITFunction

from mtvton_core.ops import deform_conv2d, kernels, library, local_attention
from tests.ops.cases import Attention, Deform, results

CAPABILITIES = [80, 90]
CASES = [
    (deform_conv2d, Deform(16, 64, 64, (32, 24), offset_groups=4), torch.bfloat16),
    (deform_conv2d, Deform(1, 96, 96, (16, 12), offset_groups=4), torch.float16),
    (deform_conv2d, Deform(8, 256, 256, (32, 32)), torch.float32),
    (local_attention, Attention(1, 32, (64, 48), (64, 48), k=5), torch.bfloat16),
    (local_attention, Attention(1, 64, (32, 24), (32, 24), k=3), torch.float16),
    (local_attention, Attention(1, 37, (7, 9), (5, 3), k=1), torch.float32),
]


class Build(NamedTuple):
    kernel: str
    target: str
    registers: int
    spilled_bytes: int
    shared_bytes: int
    tensor_cores: bool


def describe(compiled):
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(compiled.asm["cubin"])
        file.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", file.name]
        usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    registers, stack = re.search(r"REG:(\d+) STACK:(\d+)", usage).groups()
    ptx = compiled.asm["ptx"]
    target = re.search(r"\.target (sm_\d+)", ptx)[1]
    shared = compiled.metadata.shared
    return Build(compiled.name, target, int(registers), int(stack), shared, "mma" in ptx)


def build(operator, case, dtype, capability):
    """The builds that one forward and backward pass of `operator` asks for."""
    driver = SimpleNamespace(
        get_current_device=lambda: f"sm_{capability}",
        get_current_stream=lambda device: None,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
    )
    builds, run = [], JITFunction.run

    def compile_only(kernel, *arguments, warmup, **settings):
        builds.append(describe(run(kernel, *arguments, warmup=True, **settings)))

    with (
        mock.patch("triton.runtime.jit.driver", SimpleNamespace(active=driver)),
        mock.patch.object(JITFunction, "run", compile_only),
        mock.patch.object(library, "choose", lambda *_: kernels),
    ):
        results(operator, case.arguments(dtype, "cpu"))
    return builds


def main():
    print("| Operator | Channels | Type | " + " | ".join(Build._fields) + " |")
    print("|---" * (3 + len(Build._fields)) + "|")
    for operator, case, dtype in CASES:
        for capability in CAPABILITIES:
            for each in build(operator, case, dtype, capability):
                cells = operator.__name__, case.channels, str(dtype).removeprefix("torch."), *each
                print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    main()
