"""Tests both back ends on a real GPU, then times them.

python -m tests.ops.gpu_check
"""

import sys

import torch

from tests.ops.process import python

TESTS = [f"tests/ops/test_{name}.py" for name in ("deform", "attention", "library")]


def main():
    if not torch.cuda.is_available():
        sys.exit("This check needs a CUDA device, and torch finds none.")
    for backend in ("torch", "triton"):
        print(f"Testing the {backend} back end on {torch.cuda.get_device_name()}", flush=True)
        if python("-m", "pytest", "-q", *TESTS, capture=False, MTVTON_BACKEND=backend).returncode:
            sys.exit(f"The {backend} back end failed its tests.")
    sys.exit(python("-m", "tests.benchmarks.ops", "--device", "cuda", capture=False).returncode)


if __name__ == "__main__":
    main()
