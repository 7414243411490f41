"""The operators as torch sees them, on whichever back end the environment selects."""

import os

import pytest
import torch

from mtvton_core.ops import attention_hidden, backend, deform_conv2d, library, local_attention
from tests.ops.cases import DEVICE, INTERPRETED, Attention, Deform, assert_near, results

LAYER = Deform(batch=1, kernel=(1, 1), padding=(0, 0))
CALLS = pytest.mark.parametrize(
    ("operator", "arguments"),
    [
        (deform_conv2d, LAYER.arguments),
        (local_attention, Attention(batch=1).arguments),
        (attention_hidden, lambda: Attention(batch=1).hidden_arguments(4)),
    ],
    ids=["deform", "attention", "hidden"],
)
independent_of_back_end = pytest.mark.skipif(INTERPRETED, reason="covered with the torch form")


def test_these_tests_run_on_the_back_end_that_was_asked_for():
    chosen = backend.choose(torch.zeros(1, device=DEVICE).device, torch.float32).__name__
    asked = os.environ.get(backend.VARIABLE) == "triton"
    assert chosen.endswith("kernels" if asked else "torch_form")


@independent_of_back_end
@pytest.mark.parametrize("name", ["deform", "attention"])
def test_schema_fake_tensors_and_gradients_are_registered(name):
    def maps(arguments, *names):
        return [arguments[each].permute(0, 2, 3, 1).requires_grad_() for each in names]

    layer = LAYER.arguments()
    arguments = {
        "deform": [
            *maps(layer, "input", "offset", "mask", "weight"),
            layer["bias"],
            [1, 1, 0, 0, 1, 1],
        ],
        "attention": maps(Attention().arguments(), "source", "logits", "flow"),
    }
    report = torch.library.opcheck(getattr(library, name), tuple(arguments[name]))
    assert set(report.values()) == {"SUCCESS"}


@independent_of_back_end
@CALLS
def test_torch_compile_takes_one_graph(operator, arguments):
    compiled = torch.compile(operator, backend="aot_eager", fullgraph=True)
    assert_near(results(compiled, arguments()), results(operator, arguments()), torch.float32)


@CALLS
def test_inference_mode(operator, arguments):
    expected = operator(**arguments())
    with torch.inference_mode():
        torch.testing.assert_close(operator(**arguments()), expected)


@independent_of_back_end
@CALLS
def test_a_second_derivative_is_refused(operator, arguments):
    arguments = arguments()
    moves = arguments.get("flow", arguments.get("offset")).requires_grad_()
    (grad,) = torch.autograd.grad(operator(**arguments).sum(), moves, create_graph=True)
    with pytest.raises(RuntimeError, match="first-order"):
        grad.sum().backward()


@pytest.mark.skipif(DEVICE != "cuda", reason="needs a GPU")
@CALLS
def test_a_cuda_graph_replays_on_new_values(operator, arguments):
    arguments = arguments()
    results(operator, arguments)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = operator(**arguments)
    next(iter(arguments.values())).neg_()
    graph.replay()
    torch.testing.assert_close(output, operator(**arguments))
