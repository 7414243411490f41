"""Whole runs: killed, shared between processes, and chained by a preset."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from mtvton_core.checkpoints import load_network, read_tensors, save_network
from mtvton_core.networks.gfla import ClothWarperNet
from mtvton_core.networks.seg_warper import SegWarperNet
from tests.figures import write_corpus
from training.cli import main
from training.presets import PRESETS, Make, Train
from training.tasks import TASKS
from training.tasks.gfla_cloth_warper import RECIPES
from training.tasks.superimpose import PARTS

ROOT = Path(__file__).parents[2]
ALONE = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}


@pytest.fixture
def options(tmp_path):
    """For small networks on labelled data, in one thread as the other processes are."""
    write_corpus(tmp_path / "data", tmp_path / "data")
    for kind in (SegWarperNet, ClothWarperNet):
        save_network(kind(widths=(16, 16, 32, 32)), tmp_path / "small")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    places = ["--data", str(tmp_path / "data"), "--init", str(tmp_path / "small")]
    yield [*places, "--device", "cpu", "--batch-size", "2"]
    torch.set_num_threads(threads)


def test_a_killed_run_ends_exactly_where_an_unbroken_one_does(options, tmp_path):
    command = ["train", "seg-warper", "--steps", "16", "--no-labelling", *options, "--out"]
    whole, broken = (tmp_path / name / "seg_warper.default.state" for name in ("whole", "broken"))
    assert main([*command, str(whole.parent)]) == 0

    often = [sys.executable, "-m", "training", *command, broken.parent, "--save-seconds", "0"]
    with subprocess.Popen(often, env=ALONE) as process:
        while not broken.exists() or int(read_tensors(broken)[1]["step"]) < 3:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert int(read_tensors(broken)[1]["step"]) < 16
    assert main([*command, str(broken.parent), "--workers", "1"]) == 0

    for name in (whole.name, "seg_warper.safetensors"):
        ours, wanted = (read_tensors(state.with_name(name))[0] for state in (broken, whole))
        torch.testing.assert_close(ours, wanted, rtol=0, atol=0)


def test_two_processes_share_gradients_and_only_the_first_writes(options, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        meeting = ["--master-addr", "127.0.0.1", "--master-port", str(free.getsockname()[1])]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", *meeting]
    script = [Path(__file__).with_name("one_process.py"), tmp_path]
    command = ["train", "gfla-cloth-warper", "--steps", "3", *options, "--out", tmp_path / "run"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    done = subprocess.run(
        [*torchrun, *script, *command],
        env=ALONE | loopback,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["parameters"] == second["parameters"] and first["unused"]
    assert len({*first["batches"], *second["batches"]}) == 6
    assert first["labelled"] and "gfla_cloth_warper.safetensors" in first["written"]
    assert second["labelled"] == second["written"] == []
    assert done.stdout.count("samples a second") == 1


def test_a_rebuild_goes_on_from_the_step_that_failed(options, tmp_path, monkeypatch):
    starts, calls = [], []

    def fail_once(setup):
        calls.append(setup.out)
        if len(calls) == 1:
            raise KeyboardInterrupt

    def noted(kind, folder):
        starts.append(folder.name)
        return load_network(kind, folder)

    steps = [Train("seg-warper", 1), Make("render", fail_once), Train("seg-warper", 1, "paper")]
    monkeypatch.setitem(PRESETS, "default", steps)
    monkeypatch.setattr("training.runs.load_network", noted)
    command = ["rebuild", "--scale", "1e-5", *options, "--out", str(tmp_path / "run")]
    with pytest.raises(KeyboardInterrupt):
        main(command)
    assert main(command) == main(command) == 0
    assert starts == ["small", "run"] and calls == [tmp_path / "run"] * 2
    assert len(list((tmp_path / "run").glob("*.state"))) == 2


def test_our_preset_trains_every_network():
    runs = {name: [s for s in steps if isinstance(s, Train)] for name, steps in PRESETS.items()}
    assert {run.stage for run in runs["default"]} == set(TASKS)
    known = [*RECIPES, *PARTS]
    assert all(run.stage in TASKS and run.preset in known for r in runs.values() for run in r)
