import numpy as np
import pytest
import torch

from tests.figures import write_corpus
from training.loop import Trainer
from training.tasks import TASKS
from training.tasks.base import Setup

CPU = torch.device("cpu")
SMALL = {"widths": (16, 16, 32, 32)}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("run"))


def task_on_one_batch(stage, corpus, preset):
    task = TASKS[stage](Setup(corpus, corpus.labels.parent, CPU, preset))
    task.batch_size, task.rate = 2, 6e-3
    batch = task.batch(np.random.default_rng(0), validation=preset != "default")
    task.batch = lambda *_, **__: batch
    return task


@pytest.mark.parametrize(
    ("stage", "preset", "terms"),
    [
        ("person-parser", "default", ["visible", "body"]),
        ("cloth-segmenter", "default", ["parts", "category"]),
        ("seg-warper", "default", ["parts"]),
        ("gfla-cloth-warper", "flow", ["outline"]),
        ("gfla-cloth-warper", "default", ["l1"]),
        ("superimpose", "outline", ["beneath", "colour"]),
        ("superimpose", "skin", ["painted_form"]),
    ],
)
def test_each_network_overfits_a_few_samples(corpus, tmp_path, monkeypatch, stage, preset, terms):
    monkeypatch.setattr("training.loop.WARM_UP_STEPS", 2)
    torch.manual_seed(0)
    task = task_on_one_batch(stage, corpus, preset)
    trainer = Trainer(task, task.kind(**SMALL), tmp_path, CPU)
    first = trainer.step(0)
    for _ in range(120):
        last = trainer.step(0)
        # Pixels on the outline itself keep its soft loss from falling far.
        if all(last[term] < (0.75 if term == "outline" else 0.4) * first[term] for term in terms):
            return
    pytest.fail(f"{first} only fell to {last}")


def test_the_paper_preset_trains_every_parameter_with_all_six_terms(corpus, tmp_path):
    task = task_on_one_batch("gfla-cloth-warper", corpus, "paper")
    trainer = Trainer(task, task.kind(**SMALL), tmp_path, CPU)
    terms = [trainer.step(0) for _ in range(4)][-1]
    assert all(
        terms[k] > 0 for k in ("correctness", "affine", "l1", "fooling", "perceptual", "style")
    )
    idle = [n for n, p in trainer.network.named_parameters() if p.grad is None or not p.grad.any()]
    assert [name for name in idle if not name.startswith(("flow.slant", "flow.skirt"))] == []
