import logging
import sys
from types import SimpleNamespace

import pytest
import torch

from mtvton_core.ops import backend, torch_form
from tests.ops.process import python

CPU, CUDA = torch.device("cpu"), torch.device("cuda", 0)

IMPORT_TWICE = """
import importlib.util, sys, torch

def load(name):
    spec = importlib.util.spec_from_file_location(name, "mtvton_core/ops/__init__.py")
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]

copies = [load("first"), load("custom nodes/mt-vton")]
print("triton" in sys.modules, "mtvton_core" in sys.modules)
for ops in copies:
    source = torch.full((1, 1, 1, 1), 3.0, requires_grad=True)
    output = ops.local_attention(source, torch.zeros(1, 1, 1, 1), torch.zeros(1, 2, 1, 1))
    output.backward()
    print(output.item(), source.grad.item())
"""


@pytest.fixture(autouse=True)
def undecided(monkeypatch, caplog):
    """No choice made yet, on a machine that claims an sm_80 GPU."""
    monkeypatch.delenv(backend.VARIABLE, raising=False)
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (8, 0))
    caplog.set_level(logging.INFO, backend.logger.name)
    backend._load.cache_clear()
    yield
    backend._load.cache_clear()


def test_the_torch_form_is_the_default_on_cuda_and_is_logged_once(caplog):
    assert backend.choose(CUDA, torch.float32) is torch_form
    assert backend.choose(CUDA, torch.float16) is torch_form
    assert caplog.messages == ["The operators use the torch form on cuda:0."]


def test_the_variable_opts_in_except_for_fp64(monkeypatch):
    pytest.importorskip("triton", minversion=backend.OLDEST_TRITON)
    monkeypatch.setenv(backend.VARIABLE, "triton")
    assert backend.choose(CUDA, torch.bfloat16).__name__ == "mtvton_core.ops.kernels"
    assert backend.choose(CUDA, torch.float64) is torch_form


@pytest.mark.parametrize(
    ("wanted", "device", "capability", "triton", "reason"),
    [
        ("triton", CPU, (9, 0), None, "need a CUDA device"),
        ("triton", torch.device("mps"), (9, 0), None, "need a CUDA device"),
        ("triton", CUDA, (7, 5), None, "capability 8.0"),
        ("triton", CUDA, (9, 0), None, "Triton does not import"),
        ("triton", CUDA, (9, 0), SimpleNamespace(__version__="3.1.0"), "later, not 3.1.0"),
        ("tritone", CUDA, (9, 0), None, 'not "tritone"'),
    ],
)
def test_a_wish_that_cannot_be_met_falls_back_and_says_why(
    wanted, device, capability, triton, reason, monkeypatch, caplog
):
    monkeypatch.setenv(backend.VARIABLE, wanted)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    monkeypatch.setitem(sys.modules, "triton", triton)
    assert backend.choose(device, torch.float32) is torch_form
    assert reason in caplog.text


def test_two_copies_import_without_triton_and_both_work():
    run = python("-c", IMPORT_TWICE)
    assert "Sparse" not in run.stderr
    assert run.stdout.splitlines() == ["False False", "3.0 1.0", "3.0 1.0"], run.stderr
